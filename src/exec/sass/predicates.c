// Logic on predicates.
#include "exec/sass/handlers.h"

#include <string.h>

// The lanes in which some row of the table is possible, given the lanes in which each input may be 0 and 1.
static uint32_t possible(unsigned table, uint32_t may[3][2])
{
    uint32_t lanes = 0;
    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1)
            lanes |= may[0][row >> 2] & may[1][row >> 1 & 1] & may[2][row & 1];
    return lanes;
}

// The result's value, and in `*settled` the lanes where the inputs that are `sure` decide it.
static uint32_t evaluate(unsigned table, const Predicate inputs[3], bool trust_guesses, uint32_t *settled)
{
    uint32_t may[3][2];
    for (unsigned i = 0; i < 3; i++) {
        uint32_t sure = inputs[i].known | (trust_guesses ? inputs[i].guessed : 0);
        may[i][0] = ~inputs[i].value | ~sure;
        may[i][1] = inputs[i].value | ~sure;
    }
    uint32_t may_hold = possible(table, may);
    *settled = may_hold ^ possible(~table, may);
    return may_hold;
}

Predicate predicates_combine(unsigned table, Predicate a, Predicate b, Predicate c)
{
    const Predicate inputs[3] = {a, b, c};
    Predicate result = {0};
    result.value = evaluate(table, inputs, false, &result.known);
    if (a.guessed | b.guessed | c.guessed)
        result.value = evaluate(table, inputs, true, &result.guessed);
    return result;
}

// PLOP3.LUT P0, P1, a, b, c, table, table
void predicates_look_up(SassStep *step)
{
    const SassOperation *operation = step->operation;
    if (operation->condition_count != 3) {
        step_forget(step);
        return;
    }
    Predicate a = condition_read(step->warp, operation->conditions[0]);
    Predicate b = condition_read(step->warp, operation->conditions[1]);
    Predicate c = condition_read(step->warp, operation->conditions[2]);
    for (unsigned i = 0; i < OPERATION_PREDICATE_RESULTS; i++)
        if (operation->predicate_results[i] != PREDICATE_TRUE)
            step_write_predicate(step, operation->predicate_results[i],
                                 predicates_combine((unsigned)operation->sources[i].value, a, b, c));
}

// P2R.B1 R0, PR, rest, mask
void predicates_to_register(SassStep *step)
{
    const SassOperation *operation = step->operation;
    const char *byte = strstr(operation->instruction->mnemonic, ".B");
    unsigned shift = byte ? 8u * ((unsigned char)byte[2] & 3u) : 0;
    LaneValues result;
    source_read(step->warp, &operation->sources[0], &result);
    values_spread(&result);
    FOR_EACH_LANE(bit, (uint32_t)operation->sources[1].value & ((1u << PREDICATE_COUNT) - 1)) {
        Predicate predicate =
            step->warp->predicates[(operation->conditions[0].predicate & UNIFORM_PREDICATES) + bit];
        result.known &= predicate.known;
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            result.lanes[lane] = (result.lanes[lane] & ~(1u << (shift + bit))) | (predicate.value >> lane & 1)
                                                                                     << (shift + bit);
    }
    step_write(step, &result);
}

// R2P PR, R0.B1, mask
void predicates_from_register(SassStep *step)
{
    const SassOperation *operation = step->operation;
    unsigned shift = operation->sass->operand_count > 1 ? 8u * operation->operands[1].byte : 0;
    uint32_t mask = operation->source_count > 1 ? (uint32_t)operation->sources[1].value : UINT32_MAX;
    LaneValues source;
    source_read(step->warp, &operation->sources[0], &source);
    FOR_EACH_LANE(bit, mask & ((1u << PREDICATE_COUNT) - 1)) {
        Predicate predicate = {.known = source.known};
        FOR_EACH_LANE(lane, source.known)
            predicate.value |= (uint32_t)(values_lane(&source, lane) >> (shift + bit) & 1) << lane;
        step_write_predicate(step, (uint8_t)((operation->predicate_results[0] & UNIFORM_PREDICATES) + bit),
                             predicate);
    }
}
