#include "model/guesses.h"

#include "base/alloc.h"
#include "base/text.h"

#include <stdlib.h>

// The share of a run's instructions that may ride on one kind of guess before that could decide the answer.
static const double DECISIVE_SHARE = 0.25;

void guesses_note(Guesses *guesses, uint32_t instruction, const Effect *effect)
{
    size_t index = 0;
    while (index < guesses->count && guesses->items[index].assumption != effect->assumption)
        index++;
    if (index == guesses->count) {
        const Instruction *place = &guesses->program->instructions[instruction];
        char *sentence = place->line
                             ? text_format("%s on line %u: %s", place->name, place->line, effect->assumption)
                             : text_format("%s at 0x%04x: %s", place->name, place->pc, effect->assumption);
        notes_add(guesses->assumptions, "%s", sentence);
        ARRAY_PUSH(guesses->items, guesses->count, guesses->capacity,
                   (Guess){effect->assumption, sentence, 0, false});
    }
    guesses->items[index].stake += effect->stake;
    guesses->items[index].is_decisive |= effect->stake == STAKE_DECISIVE;
}

void guesses_add_doubts(const Guesses *guesses, uint64_t instructions, Doubts *doubts)
{
    const char *missing = guesses->program->missing_numbers;
    for (size_t index = 0; index < guesses->count; index++) {
        const Guess *guess = &guesses->items[index];
        if (guess->stake == 0)
            continue;
        if (missing)
            notes_add(&doubts->reasons[CONFIDENCE_LOW], "%s", missing);
        bool decides = guess->is_decisive || (double)guess->stake > DECISIVE_SHARE * (double)instructions;
        bool has_data =
            text_find(guess->assumption, "unknown data") || text_find(guess->assumption, "unknown indices");
        notes_add(&doubts->reasons[decides ? CONFIDENCE_LOW : CONFIDENCE_MEDIUM], "%s%s", guess->sentence,
                  decides && has_data && !missing
                      ? " To supply the data, write ptr:@FILE, ptr:zeros or ptr:iota in --args."
                      : "");
    }
}

void guesses_free(Guesses *guesses)
{
    for (size_t index = 0; index < guesses->count; index++)
        free(guesses->items[index].sentence);
    free(guesses->items);
}
