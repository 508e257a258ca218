// Branches, calls, returns and exits, and what is assumed where their target is unknown.
#include "exec/sass/handlers.h"
#include "exec/sass/paths.h"
#include "exec/sass/unknown/unknown.h"

enum { CALL_RESULT = 4, HEAP_BLOCK_BYTES = 256 };

// The lanes whose guard holds, and the instruction's own predicate if it has one.
static uint32_t taking_lanes(SassStep *step)
{
    const SassOperation *operation = step->operation;
    Steering steering = step->warp->steering;
    if (!step->doubtful && !operation->condition_count && !steering)
        return step->enabled;
    Predicate condition = condition_read(step->warp, operation->guard);
    if (operation->condition_count)
        condition = predicates_combine(TABLE_AND, condition,
                                       condition_read(step->warp, operation->conditions[0]), (Predicate){0});
    uint32_t unknown = step->lanes & ~condition.known;
    uint32_t taking = step->lanes & condition.known & condition.value;
    if (!steering)
        return taking | (unknown ? unknown_taking_lanes(step, condition, unknown) : 0);
    // What was seen wins, unless the lanes are known to part: then it tells only of those that went first.
    bool is_whole = step->warp->path_count == 1 && (!taking || (taking | unknown) == step->lanes);
    return is_whole ? (steering == STEER_TAKEN ? step->lanes : 0)
                    : taking | (steering == STEER_TAKEN ? unknown : 0);
}

// BRA.DIV and BRA.CONV ask whether the lanes of a mask, by default all that live, are here together.
static bool is_converged(const SassStep *step)
{
    LaneValues mask;
    source_read(step->warp, &step->operation->sources[0], &mask);
    bool has_mask = step->operation->source_count > 1 && mask.known;
    return !(step->warp->live &
             (has_mask ? (uint32_t)values_lane(&mask, first_lane(step->lanes)) : ALL_LANES) & ~step->lanes);
}

static void go_to(SassStep *step, uint32_t lanes, uint32_t target)
{
    if (target != NO_TARGET) {
        paths_send(step->warp, lanes, target);
    } else if (lanes) {
        effect_assume(step->effect, STAKE_DECISIVE,
                      "A branch leads out of the listing; its threads end there.");
        paths_end(step, lanes);
    }
}

void branch_direct(SassStep *step)
{
    const SassOperation *operation = step->operation;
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
static uint32_t go_by_register(SassStep *step, uint32_t lanes, uint64_t offset)
{
    LaneValues addresses;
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

static uint64_t written_offset(const SassOperation *operation)
{
    return operation->source_count > 1
               ? (uint64_t)operation->operands[operation->sass->operand_count - 1].value
               : 0;
}

void branch_indirect(SassStep *step)
{
    const SassOperation *operation = step->operation;
    uint64_t from =
        operation->opcode == OP_JMX ? 0 : operation->instruction->pc + (uint64_t)INSTRUCTION_BYTES;
    if (go_by_register(step, taking_lanes(step), from + written_offset(operation)))
        effect_assume(step->effect, STAKE_DECISIVE,
                      "A jump's target is unknown (a cuobjdump listing has no jump tables); the "
                      "case that follows it is taken.");
}

// The callee is elsewhere, so only its result can be supplied: fresh memory from malloc, else unknown.
static void skip_call(SassStep *step, uint32_t lanes)
{
    LaneValues callee, result = {0};
    source_read(step->warp, &step->operation->sources[0], &callee);
    if (callee.known & lanes && values_lane(&callee, first_lane(callee.known & lanes)) == ADDRESS_PRINTF) {
        // Its result stays unwritten, as print_lane has yet to read those registers.
        step->effect->kind = EFFECT_PRINT;
        step->effect->access.lanes = lanes;
        effect_assume(step->effect, STAKE_SLIGHT,
                      "printf takes no time here. On a GPU it takes thousands of cycles.");
        return;
    }
    SassDevice *device = pages_write(step->pages, step->executor->device);
    FOR_EACH_LANE(lane, lanes & callee.known) {
        if (values_lane(&callee, lane) != ADDRESS_MALLOC)
            continue;
        const LaneRegister *size = &step->warp->registers[CALL_RESULT];
        uint64_t bytes = size->known >> lane & 1 ? size->lanes[lane] : 0;
        result.lanes[lane] = ADDRESS_HEAP + (uint32_t)device->heap_used;
        result.known |= 1u << lane;
        device->heap_used += (bytes / HEAP_BLOCK_BYTES + 1) * HEAP_BLOCK_BYTES;
    }
    step->enabled = lanes;
    step->doubtful = 0;
    step_write_register(step, CALL_RESULT, 2, &result);
    if (callee.known & lanes && values_lane(&callee, first_lane(callee.known & lanes)) == ADDRESS_ASSERT)
        effect_assume(step->effect, STAKE_DECISIVE,
                      "Threads fail an assert, which on a GPU aborts the kernel; here they go on.");
    else
        effect_assume(step->effect, STAKE_FAR_ACCESS,
                      "A called function is not in the listing (malloc never is), or "
                      "its address is unknown; it takes no time here.");
}

void branch_call(SassStep *step)
{
    const SassOperation *operation = step->operation;
    uint32_t lanes = taking_lanes(step);
    step->warp->last_return = step->index + 1;
    if (operation->sass->target != NO_TARGET) {
        paths_send(step->warp, lanes, operation->sass->target);
        return;
    }
    if (operation->sources[0].index != NO_REGISTER)
        lanes = go_by_register(step, lanes, written_offset(operation));
    if (lanes)
        skip_call(step, lanes);
}

void branch_return(SassStep *step)
{
    uint32_t lost = go_by_register(step, taking_lanes(step), written_offset(step->operation));
    if (!lost)
        return;
    go_to(step, lost, step->warp->last_return);
    step->warp->last_return = NO_TARGET;
    effect_assume(
        step->effect, STAKE_DECISIVE,
        "A return address is unknown; the threads go back to the latest call, or end if there is none.");
}

void branch_exit(SassStep *step)
{
    uint32_t lanes = taking_lanes(step);
    if (lanes && step->operation->opcode == OP_BPT)
        effect_assume(step->effect, STAKE_DECISIVE,
                      "Threads reach a trap, which on a GPU aborts the kernel; here only they end.");
    paths_end(step, lanes);
}
