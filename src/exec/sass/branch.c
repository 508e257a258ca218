// Branches, calls, returns and exits, and what is assumed where their condition or target is unknown.
#include "base/alloc.h"
#include "exec/sass/handlers.h"
#include "exec/sass/paths.h"

// A loop may end only through a branch on unknown data. So that none runs for ever, a guess that keeps being
// made is reversed once in this many times.
enum { PATIENCE_WITHOUT_HINT = 4096, PATIENCE_WITH_HINT = 65536 };
enum { SEARCH_ROUNDS = 64 }; // halving any range ends within these
enum { CALL_RESULT = 4, HEAP_BLOCK_BYTES = 256 };

static uint32_t *times_guessed(const Step *step)
{
    return &step->warp->guesses[step->index % GUESS_COUNTERS];
}

// Ordinary numbers do not converge, so only bounds that the code itself narrows can tell when a loop ends.
static bool follows_search(Step *step, Flag condition, uint32_t unknown)
{
    const Operation *operation = step->operation;
    const FlagSource flags[] = {operation->guard, operation->conditions[0]};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (unknown & ~step->warp->flags[flags[i].flag].known &&
            step->warp->flag_bases[flags[i].flag] != BASIS_CHOICE)
            return false;
    uint32_t staying = unknown & (operation->sass->guess_taken ? ~condition.value : condition.value);
    uint32_t *rounds = times_guessed(step);
    bool follows = !(unknown & ~condition.guessed) && *rounds < SEARCH_ROUNDS;
    *rounds = follows && staying ? *rounds + 1 : 0;
    return follows;
}

static uint32_t guess_loop_end(Step *step, Flag condition, uint32_t unknown)
{
    uint32_t staying = step->warp->outbid & unknown;
    step->warp->outbid &= ~unknown;
    if (follows_search(step, condition, unknown)) {
        step->effect->assumption =
            "A loop narrows its bounds by unknown data, as a binary search does; it runs until they meet.";
        return condition.value & unknown;
    }
    step->effect->assumption =
        staying ? "A compare-and-swap on unknown data succeeds for one lane at each address, and the others "
                  "try again."
                : "A loop's end depends on unknown data; the loop is left at its first test.";
    return step->operation->sass->guess_taken ? unknown & ~staying : staying;
}

static uint32_t guess_lanes(Step *step, Flag condition, uint32_t unknown)
{
    static const char *const SENTENCES[] = {
        [GUESS_ORDINARY] = "A branch on unknown data goes as for ordinary numbers, or else straight on.",
        [GUESS_SKIP_CALL] = "A branch on unknown data avoids a call, such as a division's slow path.",
        [GUESS_SKIP_ALARM] = "A branch on unknown data avoids a trap, a failed assert or a printf.",
        [GUESS_STAY] = "A loop's early exit depends on unknown data; it is not taken.",
    };
    const SassInstruction *branch = step->operation->sass;
    if (branch->guess == GUESS_LEAVE_LOOP)
        return guess_loop_end(step, condition, unknown);
    uint32_t hinted = branch->guess <= GUESS_SKIP_CALL ? condition.guessed & unknown : 0;
    uint32_t by_default = branch->guess_taken ? unknown : 0;
    uint32_t taken = (condition.value & hinted) | (by_default & ~hinted);
    step->effect->assumption = SENTENCES[taken == by_default ? branch->guess : GUESS_ORDINARY];
    if (branch->guess == GUESS_SKIP_CALL || branch->guess == GUESS_SKIP_ALARM ||
        ++*times_guessed(step) % (hinted ? PATIENCE_WITH_HINT : PATIENCE_WITHOUT_HINT))
        return taken;
    step->effect->assumption = "A branch on unknown data has gone one way thousands of times; so that no "
                               "loop is endless, it goes the other way once.";
    return unknown & ~taken;
}

// The lanes whose guard holds, and the instruction's own predicate if it has one.
static uint32_t taking_lanes(Step *step)
{
    const Operation *operation = step->operation;
    if (!step->doubtful && !operation->condition_count)
        return step->enabled;
    Flag condition = condition_read(step->warp, operation->guard);
    if (operation->condition_count)
        condition = flags_combine(TABLE_AND, condition, condition_read(step->warp, operation->conditions[0]),
                                  (Flag){0});
    uint32_t unknown = step->lanes & ~condition.known;
    return (step->lanes & condition.known & condition.value) |
           (unknown ? guess_lanes(step, condition, unknown) : 0);
}

// BRA.DIV and BRA.CONV ask whether the lanes of a mask, by default all that live, are here together.
static bool is_converged(const Step *step)
{
    Values mask;
    source_read(step->warp, &step->operation->sources[0], &mask);
    bool has_mask = step->operation->source_count > 1 && mask.known;
    return !(step->warp->live &
             (has_mask ? (uint32_t)values_lane(&mask, first_lane(step->lanes)) : ALL_LANES) & ~step->lanes);
}

static void go_to(Step *step, uint32_t lanes, uint32_t target)
{
    if (target != NO_TARGET) {
        paths_send(step->warp, lanes, target);
    } else if (lanes) {
        step->effect->assumption = "A branch leads out of the listing; its threads end there.";
        paths_end(step, lanes);
    }
}

void branch_direct(Step *step)
{
    const Operation *operation = step->operation;
    uint32_t taken = taking_lanes(step);
    if (operation_has(operation, MOD_DIV) || operation_has(operation, MOD_CONV))
        taken = is_converged(step) == operation_has(operation, MOD_CONV) ? taken : 0;
    else if (operation_has(operation, MOD_U)) // the path goes as a whole
        taken = (operation_has(operation, MOD_ANY) ? taken != 0 : taken == step->lanes) ? step->lanes : 0;
    if (taken == step->lanes && operation->sass->target == step->index + 1)
        step->effect->kind = EFFECT_JUMP;
    if (operation->sass->target <= step->index)
        paths_loop(step->warp, taken, operation->sass->target);
    else
        go_to(step, taken, operation->sass->target);
}

// Sends each lane to its register's address plus `offset`. Returns the lanes whose target is not to be found.
static uint32_t go_by_register(Step *step, uint32_t lanes, uint64_t offset)
{
    Values addresses;
    source_read(step->warp, &step->operation->sources[0], &addresses);
    uint32_t lost = lanes & ~addresses.known;
    for (lanes &= addresses.known; lanes;) {
        uint64_t address = values_lane(&addresses, first_lane(lanes));
        uint32_t alike = 0, target = sass_index_of(step->executor->program, address + offset);
        FOR_EACH_LANE(lane, lanes)
            alike |= (uint32_t)(values_lane(&addresses, lane) == address) << lane;
        lanes &= ~alike;
        if (target == NO_TARGET)
            lost |= alike;
        else
            paths_send(step->warp, alike, target);
    }
    return lost;
}

static uint64_t written_offset(const Operation *operation)
{
    return operation->source_count > 1
               ? (uint64_t)operation->operands[operation->sass->operand_count - 1].value
               : 0;
}

void branch_indirect(Step *step)
{
    const Operation *operation = step->operation;
    uint64_t from =
        operation->opcode == OP_JMX ? 0 : operation->instruction->pc + (uint64_t)INSTRUCTION_BYTES;
    if (go_by_register(step, taking_lanes(step), from + written_offset(operation)))
        step->effect->assumption = "A jump's target is unknown (a cuobjdump listing has no jump tables); the "
                                   "case that follows it is taken.";
}

// The callee is elsewhere, so only its result can be supplied: fresh memory from malloc, else unknown.
static void skip_call(Step *step, uint32_t lanes)
{
    Values callee, result = {0};
    source_read(step->warp, &step->operation->sources[0], &callee);
    Device *device = pages_write(step->pages, step->executor->device);
    FOR_EACH_LANE(lane, lanes & callee.known) {
        if (values_lane(&callee, lane) != ADDRESS_MALLOC)
            continue;
        const Vector *size = &step->warp->vectors[CALL_RESULT];
        uint64_t bytes = size->known >> lane & 1 ? size->lanes[lane] : 0;
        result.lanes[lane] = ADDRESS_HEAP + (uint32_t)device->heap_used;
        result.known |= 1u << lane;
        device->heap_used += (bytes / HEAP_BLOCK_BYTES + 1) * HEAP_BLOCK_BYTES;
    }
    step->enabled = lanes;
    step->doubtful = 0;
    step_write_vector(step, CALL_RESULT, 2, &result);
    if (callee.known & lanes && values_lane(&callee, first_lane(callee.known & lanes)) == ADDRESS_ASSERT)
        step->effect->assumption =
            "Threads fail an assert, which on a GPU aborts the kernel; here they go on.";
    else
        step->effect->assumption =
            "A called function is not in the listing (malloc and printf never are), or "
            "its address is unknown; it takes no time here.";
}

void branch_call(Step *step)
{
    const Operation *operation = step->operation;
    uint32_t lanes = taking_lanes(step);
    step->warp->last_return = step->index + 1;
    if (operation->sass->target != NO_TARGET) {
        paths_send(step->warp, lanes, operation->sass->target);
        return;
    }
    if (operation->sources[0].vector != NO_VECTOR)
        lanes = go_by_register(step, lanes, written_offset(operation));
    if (lanes)
        skip_call(step, lanes);
}

void branch_return(Step *step)
{
    uint32_t lost = go_by_register(step, taking_lanes(step), written_offset(step->operation));
    if (!lost)
        return;
    go_to(step, lost, step->warp->last_return);
    step->warp->last_return = NO_TARGET;
    step->effect->assumption =
        "A return address is unknown; the threads go back to the latest call, or end if there is none.";
}

void branch_exit(Step *step)
{
    uint32_t lanes = taking_lanes(step);
    if (lanes && step->operation->opcode == OP_BPT)
        step->effect->assumption =
            "Threads reach a trap, which on a GPU aborts the kernel; here only they end.";
    paths_end(step, lanes);
}
