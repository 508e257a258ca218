// Parts a kernel's instructions into the few lines or loops that take its time.
#include "analysis/loops.h"
#include "base/alloc.h"
#include "base/text.h"
#include "view/diagram/diagram.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// A line or a loop, with the cycles that warps show it.
typedef struct {
    uint32_t key;   // an instruction of the line, or the index of the loop
    uint32_t order; // in the legend
    double weight;
} Part;

static int compare_weights(const void *left, const void *right)
{
    const Part *a = left, *b = right;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                  : (int)(a->key - b->key);
}

static int compare_order(const void *left, const void *right)
{
    const Part *a = left, *b = right;
    return (int)(a->order != b->order ? a->order - b->order : a->key - b->key);
}

// Keeps the heaviest, in their order. Returns how many.
static size_t choose_parts(Part *parts, size_t count)
{
    qsort(parts, count, sizeof *parts, compare_weights);
    for (count = MIN(count, COLOURING_GROUPS); count > 0 && parts[count - 1].weight <= 0;)
        count--;
    qsort(parts, count, sizeof *parts, compare_order);
    return count;
}

static bool is_same_line(const InstructionLabel *a, const InstructionLabel *b)
{
    return a->line == b->line && a->file == b->file;
}

static void group_by_line(Colouring *colouring, const Timeline *timeline)
{
    const RunFacts *facts = colouring->facts;
    Part *parts = alloc_new((size_t)facts->instruction_count + 1, sizeof *parts);
    size_t count = 0;
    for (uint32_t index = 0; index < facts->instruction_count; index++) {
        InstructionTally tally = timeline_instruction_tally(timeline, index);
        const InstructionLabel *label = &facts->instructions[index];
        if (!label->line || !tally.issues)
            continue;
        size_t at = count;
        while (at > 0 && !is_same_line(&facts->instructions[parts[at - 1].key], label))
            at--;
        if (at == 0) {
            parts[count] = (Part){index, label->line, 0};
            at = ++count;
        }
        parts[at - 1].weight += (double)(tally.caused_cycles + tally.state_cycles[STATE_SELECTED] +
                                         tally.state_cycles[STATE_NOT_SELECTED]);
    }
    colouring->count = choose_parts(parts, count);
    for (size_t group = 0; group < colouring->count; group++) {
        const InstructionLabel *label = &facts->instructions[parts[group].key];
        text_print(colouring->names[group].text, sizeof(ShortText), "line %" PRIu32, label->line);
        for (uint32_t index = 0; index < facts->instruction_count; index++)
            if (is_same_line(&facts->instructions[index], label))
                colouring->groups[index] = (uint8_t)group;
    }
    free(parts);
}

// By the lines that it spans in the file of its last instruction, or else by its address.
static ShortText loop_name(const RunFacts *facts, ProgramLoop loop)
{
    uint32_t first = UINT32_MAX, last = 0;
    for (const InstructionLabel *label = &facts->instructions[loop.first];
         label <= &facts->instructions[loop.last]; label++) {
        if (label->line && label->file == facts->instructions[loop.last].file) {
            first = MIN(first, label->line);
            last = MAX(last, label->line);
        }
    }
    ShortText name;
    if (last)
        text_print(name.text, sizeof name.text, "loop %" PRIu32 "-%" PRIu32, first, last);
    else
        text_print(name.text, sizeof name.text, "loop 0x%" PRIx64, facts->instructions[loop.first].pc);
    return name;
}

static void group_by_loop(Colouring *colouring, const Timeline *timeline)
{
    const Program *program = colouring->facts->program;
    Part *parts = alloc_new(program->loop_count + 1, sizeof *parts);
    for (uint32_t i = 0; i < program->loop_count; i++)
        parts[i] = (Part){i, program->loops[i].first, loop_share(timeline, program->loops[i])};
    colouring->count = choose_parts(parts, program->loop_count);
    for (size_t group = 0; group < colouring->count; group++) {
        ProgramLoop loop = program->loops[parts[group].key];
        colouring->names[group] = loop_name(colouring->facts, loop);
        // An inner loop paints over the one that holds it.
        for (uint32_t index = loop.first; index <= loop.last; index++) {
            uint8_t *own = &colouring->groups[index];
            if (*own == COLOURING_GROUPS || program->loops[parts[*own].key].last >= loop.last)
                *own = (uint8_t)group;
        }
    }
    free(parts);
}

Colouring colouring_new(const Timeline *timeline, ColourBy by)
{
    const RunFacts *facts = timeline_facts(timeline);
    Colouring colouring = {facts, alloc_new((size_t)facts->instruction_count + 1, 1), .count = 0};
    memset(colouring.groups, COLOURING_GROUPS, facts->instruction_count);
    if (by == COLOUR_BY_LINE)
        group_by_line(&colouring, timeline);
    else if (facts->program)
        group_by_loop(&colouring, timeline);
    return colouring;
}

void colouring_free(Colouring *colouring)
{
    free(colouring->groups);
}

size_t colouring_group(const Colouring *colouring, const WarpCell *cell)
{
    uint32_t shown = warp_cell_shown(cell);
    return shown < colouring->facts->instruction_count ? colouring->groups[shown] : COLOURING_GROUPS;
}

Hue colouring_hue(size_t group)
{
    static const Hue hues[COLOURING_GROUPS + 1] = {HUE_MEMORY, HUE_SHARED,   HUE_MATH, HUE_ELIGIBLE,
                                                   HUE_FETCH,  HUE_SELECTED, HUE_SYNC};
    return hues[group];
}

const char *colouring_glyph(size_t group)
{
    static const char *const glyphs[COLOURING_GROUPS + 1] = {"a", "b", "c", "d", "e", "f", "-"};
    return glyphs[group];
}
