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
static uint32_t evaluate(unsigned table, const Flag inputs[3], bool trust_guesses, uint32_t *settled)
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

Flag flags_combine(unsigned table, Flag a, Flag b, Flag c)
{
    const Flag inputs[3] = {a, b, c};
    Flag result = {0};
    result.value = evaluate(table, inputs, false, &result.known);
    if (a.guessed | b.guessed | c.guessed)
        result.value = evaluate(table, inputs, true, &result.guessed);
    return result;
}

// PLOP3.LUT P0, P1, a, b, c, table, table
void flags_look_up(Step *step)
{
    const Operation *operation = step->operation;
    if (operation->condition_count != 3) {
        step_forget(step);
        return;
    }
    Flag a = condition_read(step->warp, operation->conditions[0]);
    Flag b = condition_read(step->warp, operation->conditions[1]);
    Flag c = condition_read(step->warp, operation->conditions[2]);
    for (unsigned i = 0; i < OPERATION_FLAG_RESULTS; i++)
        if (operation->flag_results[i] != FLAG_TRUE)
            step_write_flag(step, operation->flag_results[i],
                            flags_combine((unsigned)operation->sources[i].value, a, b, c));
}

// P2R.B1 R0, PR, rest, mask
void flags_to_register(Step *step)
{
    const Operation *operation = step->operation;
    const char *byte = strstr(operation->instruction->mnemonic, ".B");
    unsigned shift = byte ? 8u * ((unsigned char)byte[2] & 3u) : 0;
    Values result;
    source_read(step->warp, &operation->sources[0], &result);
    values_spread(&result);
    FOR_EACH_LANE(bit, (uint32_t)operation->sources[1].value & ((1u << PREDICATE_COUNT) - 1)) {
        Flag flag = step->warp->flags[(operation->conditions[0].flag & UNIFORM_FLAGS) + bit];
        result.known &= flag.known;
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            result.lanes[lane] = (result.lanes[lane] & ~(1u << (shift + bit))) | (flag.value >> lane & 1)
                                                                                     << (shift + bit);
    }
    step_write(step, &result);
}

// R2P PR, R0.B1, mask
void flags_from_register(Step *step)
{
    const Operation *operation = step->operation;
    unsigned shift = operation->sass->operand_count > 1 ? 8u * operation->operands[1].byte : 0;
    uint32_t mask = operation->source_count > 1 ? (uint32_t)operation->sources[1].value : UINT32_MAX;
    Values source;
    source_read(step->warp, &operation->sources[0], &source);
    FOR_EACH_LANE(bit, mask & ((1u << PREDICATE_COUNT) - 1)) {
        Flag flag = {.known = source.known};
        FOR_EACH_LANE(lane, source.known)
            flag.value |= (uint32_t)(values_lane(&source, lane) >> (shift + bit) & 1) << lane;
        step_write_flag(step, (uint8_t)((operation->flag_results[0] & UNIFORM_FLAGS) + bit), flag);
    }
}
