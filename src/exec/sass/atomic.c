// Atomics, lane after lane.
#include "base/alloc.h"
#include "exec/sass/contents.h"
#include "exec/sass/numbers.h"
#include "exec/sass/unknown/others.h"

uint64_t atomic_combine(const SassOperation *operation, uint64_t old, uint64_t operand)
{
    if (operation_has(operation, MOD_MIN) || operation_has(operation, MOD_MAX)) {
        uint64_t bias = (uint64_t)operation_has(operation, MOD_S32) << 31 |
                        (uint64_t)operation_has(operation, MOD_S64) << 63;
        return ((old ^ bias) < (operand ^ bias)) == operation_has(operation, MOD_MIN) ? old : operand;
    }
    if (operation_has(operation, MOD_POPC))
        return old + 1;
    if (operation_has(operation, MOD_INC))
        return old >= operand ? 0 : old + 1;
    if (operation_has(operation, MOD_DEC))
        return old == 0 || old > operand ? operand : old - 1;
    if (operation_has(operation, MOD_ADD))
        return operation_has(operation, MOD_F32) ? single_bits(as_single(old) + as_single(operand))
                                                 : old + operand;
    if (operation_has(operation, MOD_EXCH))
        return operand;
    if (operation_has(operation, MOD_OR) || operation_has(operation, MOD_XOR))
        return operation_has(operation, MOD_OR) ? old | operand : old ^ operand;
    return old & operand;
}

// Integers and lone singles are followed; packed halves, registers and doubles are not.
static bool is_followed(const SassOperation *operation)
{
    const char *mnemonic = operation->instruction->mnemonic;
    return operation->instruction->access_bytes <= 8 && !strstr(mnemonic, "F16") &&
           !strstr(mnemonic, "F64") && !strstr(mnemonic, "x2");
}

// Of the lanes that try one address, only the first can succeed. So a spin on unknown data takes as many
// rounds as on a GPU.
static uint32_t first_at_each_address(const Access *access)
{
    uint32_t firsts = access->lanes;
    FOR_EACH_LANE(lane, access->lanes)
        FOR_EACH_LANE(earlier, firsts & ((1u << lane) - 1))
            firsts &= ~((uint32_t)(access->addresses[earlier] == access->addresses[lane]) << lane);
    return firsts;
}

typedef struct {
    LaneValues operand, replacement; // a compare-and-swap has both
    LaneValues old;
    Predicate swapped;
} Exchange;

static void update_lane(Contents *contents, uint32_t lane, const Access *access, Exchange *exchange,
                        bool is_exact)
{
    const SassOperation *operation = contents->step->operation;
    unsigned size = MIN(access->width, 8);
    uint64_t address = access->addresses[lane], old, operand = values_lane(&exchange->operand, lane);
    contents_follow(contents, access, lane);
    bool old_known = contents_read(contents, lane, address, size, &old) && is_exact;
    bool known =
        is_exact && exchange->operand.known >> lane & 1 && (old_known || operation_has(operation, MOD_EXCH));
    uint64_t value = atomic_combine(operation, old, operand);
    if (operation_has(operation, MOD_CAS) || operation_has(operation, MOD_CAST)) {
        value = old == operand ? values_lane(&exchange->replacement, lane) : old;
        if (known)
            exchange->swapped.value = (exchange->swapped.value & ~(1u << lane)) | (uint32_t)(old == operand)
                                                                                      << lane;
        known &= old != operand || exchange->replacement.known >> lane & 1;
    }
    exchange->old.lanes[lane] = old;
    exchange->old.known |= (uint32_t)old_known << lane;
    for (unsigned offset = 0; offset < access->width; offset += size)
        contents_write(contents, lane, address + offset, size, value, known);
}

// Each of the others adds what this warp does.
static void add_draws(Contents *contents, const Access *access, const LaneValues *operand, uint64_t draws)
{
    const SassOperation *operation = contents->step->operation;
    uint32_t first = first_lane(access->lanes);
    uint64_t value, each = 0;
    bool is_known = contents_read(contents, first, access->addresses[first], access->width, &value) &&
                    !(access->lanes & ~operand->known);
    FOR_EACH_LANE(lane, access->lanes)
        each += operation_has(operation, MOD_INC) ? 1 : values_lane(operand, lane);
    value += draws * each;
    if (operation_has(operation, MOD_INC))
        value %= (uint64_t)(uint32_t)values_lane(operand, first) + 1;
    contents_write(contents, first, access->addresses[first], access->width, value, is_known);
}

// A tally is worked out afresh for each block, so it keeps its first content.
static void read_tally(SassStep *step, Contents *contents, const Access *access, Exchange *exchange)
{
    uint32_t lane = first_lane(access->lanes);
    uint64_t *old = &exchange->old.lanes[lane];
    if (access->lanes != 1U << lane || !(exchange->operand.known >> lane & 1) ||
        !contents_read(contents, lane, access->addresses[lane], access->width, old))
        return;
    *old += others_draws(step).before *
            (operation_has(step->operation, MOD_INC) ? 1 : values_lane(&exchange->operand, lane));
    exchange->old.known = access->lanes;
}

static void update_lanes(SassStep *step, const Access *access, Exchange *exchange)
{
    const SassOperation *operation = step->operation;
    Contents contents = contents_open(step, access->space);
    uint32_t lanes = access->lanes & ~access->assumed;
    if (!lanes ||
        (!access->is_remote && !contents_may_know(&contents, access->addresses[first_lane(lanes)]) &&
         !operation_has(operation, MOD_EXCH)))
        return;
    bool has_rivals = access->space == ACCESS_GLOBAL && others_exist(step->executor);
    Tie tie = has_rivals && lanes == access->lanes && !step->doubtful && is_followed(operation)
                  ? operation->tie
                  : TIE_NONE;
    if (tie == TIE_TALLY) {
        read_tally(step, &contents, access, exchange);
        return;
    }
    Draws draws = tie == TIE_TICKET ? others_draws(step) : (Draws){0};
    if (tie == TIE_TICKET)
        add_draws(&contents, access, &exchange->operand, draws.before);
    bool is_exact = is_followed(operation) && (!has_rivals || tie == TIE_TICKET);
    FOR_EACH_LANE(lane, lanes)
        update_lane(&contents, lane, access, exchange, is_exact && !(step->doubtful >> lane & 1));
    if (tie == TIE_TICKET)
        add_draws(&contents, access, &exchange->operand, draws.after);
}

void atomic_run(SassStep *step)
{
    const SassOperation *operation = step->operation;
    const Access *access = access_describe(step, 0, ACCESS_ATOMIC, step->enabled);
    bool spins = operation_has(operation, MOD_CAST);
    // Only global memory has every kind of atomic. A generic one that asks is refused elsewhere, and a loop
    // follows.
    if (operation->opcode == OP_ATOM && operation->predicate_results[0] != PREDICATE_TRUE &&
        access->space != ACCESS_GLOBAL) {
        step_forget(step);
        step_write_predicate(step, operation->predicate_results[0], (Predicate){0, ALL_LANES, 0});
        return;
    }
    Exchange exchange = {.swapped = {.value = spins ? first_at_each_address(access) : 0, .known = ALL_LANES}};
    source_read(step->warp, &operation->sources[0], &exchange.operand);
    source_read(step->warp, &operation->sources[1], &exchange.replacement);
    update_lanes(step, access, &exchange);
    if (access->assumed && access->space == ACCESS_SHARED)
        contents_forget_shared(step, step->warp->place.block_slot);
    step_forget(step);
    if (operation_has(operation, MOD_CAS))
        step->warp->lost_swap = access->lanes & ~exchange.old.known & ~first_at_each_address(access);
    if (!spins)
        step_write_predicate(step, operation->predicate_results[0], step->warp->predicates[PREDICATE_TRUE]);
    if (spins) {
        exchange.old.known = ALL_LANES;
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            exchange.old.lanes[lane] = exchange.swapped.value >> lane & 1;
        step_write_predicate(step, operation->predicate_results[0], exchange.swapped);
    }
    step_write(step, &exchange.old);
}
