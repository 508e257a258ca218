// Puts the model's own reasons for a warp's state into a WarpDetail.
#include "base/text.h"
#include "model/sm/hold.h"

#include <stdlib.h>
#include <string.h>

static SlotId slot_of(const Sm *sm, uint32_t row)
{
    return (SlotId){row % sm->plan->schedulers, row / sm->plan->schedulers};
}

static void name_register(Wait *wait, CauseKind kind, Register reg)
{
    wait->kind = kind;
    wait->reg = reg;
    register_name(reg, wait->resource);
}

static Wait wait_for_issue(const Sm *sm, CauseKind kind, WarpState state, Issue issue, Cycle ready)
{
    Wait wait = wait_unknown(state);
    wait.kind = kind;
    wait.producer = issue.instruction;
    wait.producer_slot = slot_of(sm, issue.row);
    wait.remote_block = issue.remote_block;
    wait.issued = issue.instruction == ID_NONE ? CYCLE_NONE : issue.cycle;
    wait.ready = ready;
    return wait;
}

static Wait pending_wait(const Sm *sm, uint32_t row, const Pending *pending)
{
    Issue issue = {pending->issued, pending->producer, row, 0};
    Wait wait = wait_for_issue(sm, CAUSE_SCOREBOARD, pending->state, issue, pending->ready);
    wait.served = pending->source;
    if (pending->resource < REGISTER_COUNT)
        name_register(&wait, CAUSE_READ_AFTER_WRITE, sm->plan->registers[pending->resource]);
    else if (pending->resource == REGISTER_COUNT + SCOREBOARD_GROUP_MMA)
        text_assign(wait.resource, sizeof wait.resource, "a wgmma group");
    else
        text_print(wait.resource, sizeof wait.resource, "SB%d", pending->resource - REGISTER_COUNT);
    return wait;
}

static bool ranges_hold(const RegisterRange *ranges, unsigned count, Register reg)
{
    for (unsigned i = 0; i < count; i++)
        if (reg >= ranges[i].first && reg < ranges[i].first + ranges[i].count)
            return true;
    return false;
}

// Control bits name a scoreboard or a count of cycles; a reader wants the register behind it.
static Register result_behind(const Sm *sm, const Warp *warp, uint32_t producer, Cycle cycle)
{
    const Cost *cost = &sm->plan->costs[warp->next];
    for (unsigned i = 0; i < cost->register_count; i++) {
        const Pending *pending = &warp_results(sm, warp->row)[cost->registers[i]];
        if (pending->ready > cycle && pending->producer == producer)
            return sm->plan->registers[pending->resource];
    }
    return REGISTER_NONE;
}

static Register source_overwritten(const Instruction *writer, const Instruction *reader)
{
    for (const RegisterRange *range = writer->writes; range < writer->writes + writer->write_count; range++)
        for (Register reg = range->first; reg < range->first + range->count; reg++)
            if (ranges_hold(reader->reads, reader->read_count, reg))
                return reg;
    return REGISTER_NONE;
}

// Finds the register, if there is one, through which the warp's next instruction depends on the producer.
static void name_dependence(const Sm *sm, const Warp *warp, Cycle cycle, Wait *wait)
{
    if (warp->next == EXECUTOR_DONE || wait->producer == ID_NONE)
        return;
    const Instruction *next = &sm->plan->program->instructions[warp->next],
                      *producer = &sm->plan->program->instructions[wait->producer];
    // A stall count covers a result only if that takes a fixed time.
    if (wait->kind == CAUSE_STALL_COUNT && producer->class != CLASS_MATH)
        return;
    Register reg = wait->reg != REGISTER_NONE ? wait->reg : result_behind(sm, warp, wait->producer, cycle);
    if (reg != REGISTER_NONE) {
        bool is_read = ranges_hold(next->reads, next->read_count, reg);
        name_register(wait, is_read ? CAUSE_READ_AFTER_WRITE : CAUSE_WRITE_AFTER_WRITE, reg);
    } else if (wait->kind == CAUSE_SCOREBOARD &&
               (reg = source_overwritten(next, producer)) != REGISTER_NONE) {
        name_register(wait, CAUSE_WRITE_AFTER_READ, reg);
    }
}

static CauseKind kind_of(const Warp *warp, Hold hold)
{
    static const CauseKind kinds[HOLD_COUNT] = {
        [HOLD_BARRIER] = CAUSE_BARRIER, [HOLD_BRANCH_LEAD] = CAUSE_STALL_COUNT,
        [HOLD_BRANCH] = CAUSE_BRANCH,   [HOLD_FETCH] = CAUSE_FETCH,
        [HOLD_DRAIN] = CAUSE_DRAIN,     [HOLD_STALL_COUNT] = CAUSE_STALL_COUNT,
        [HOLD_STAMP] = CAUSE_STAMP,
    };
    if (hold == HOLD_PAUSE)
        return warp->pause_state == STATE_SLEEPING ? CAUSE_SLEEP : CAUSE_FENCE;
    if (hold == HOLD_CONSTANT)
        return warp->missed_index ? CAUSE_INDEXED_CONSTANT : CAUSE_CONSTANT;
    return kinds[hold];
}

static Wait hold_wait(const Sm *sm, uint32_t row, Hold hold, Cycle cycle)
{
    const Warp *warp = &sm->warps[row];
    Issue issue = {warp->last_issued, hold_producer(warp, hold), row, 0};
    if (hold == HOLD_BARRIER || hold_state(warp, hold) == STATE_BARRIER)
        issue = warp->barrier_cause;
    else if (hold == HOLD_STAMP)
        issue.instruction = ID_NONE;
    Wait wait = hold == HOLD_DEPENDENCY ? pending_wait(sm, row, &warp->dependency)
                                        : wait_for_issue(sm, kind_of(warp, hold), hold_state(warp, hold),
                                                         issue, warp->until[hold]);
    if (hold == HOLD_DEPENDENCY && mbarrier_awaited(sm, warp))
        return wait_for_issue(sm, CAUSE_MBARRIER, wait.state, warp->mbarriers.cause, wait.ready);
    if (hold == HOLD_DEPENDENCY || hold == HOLD_STALL_COUNT)
        name_dependence(sm, warp, cycle, &wait);
    return wait;
}

static Condition condition_of(const Warp *warp, Hold hold)
{
    if (hold == HOLD_STAMP && state_table[warp->pin.state].condition != CONDITION_COUNT)
        return state_table[warp->pin.state].condition;
    if (hold == HOLD_BARRIER || hold == HOLD_PAUSE)
        return CONDITION_BARRIER;
    return hold >= HOLD_BRANCH_LEAD && hold <= HOLD_FETCH ? CONDITION_FETCH : CONDITION_DEPENDENCY;
}

static void fail_condition(WarpDetail *detail, Condition condition, Wait wait)
{
    if (detail->conditions[condition] == ANSWER_NO)
        return;
    detail->conditions[condition] = ANSWER_NO;
    detail->waits[condition] = wait;
    if (detail->cause.state != detail->cell.state && wait.state == detail->cell.state)
        detail->cause = wait;
}

static void explain_unit(const Sm *sm, uint32_t row, Cycle cycle, WarpDetail *detail)
{
    const Warp *warp = &sm->warps[row];
    const Scheduler *scheduler = &sm->schedulers[warp->scheduler];
    if (warp->next == EXECUTOR_DONE)
        return;
    WarpState state = warp->is_ready ? warp->cell.state : scheduler_obstacle(sm, scheduler, warp, cycle);
    Unit unit = state == STATE_DISPATCH_STALL ? UNIT_NONE : warp->unit;
    const UnitUse *use = &scheduler->units[unit];
    // What another warp took in this very cycle was free when the scheduler looked.
    if (state == STATE_NOT_SELECTED || (!warp->is_ready && use->issued == cycle))
        return;
    Wait wait = wait_for_issue(sm, CAUSE_UNIT, state, (Issue){use->issued, use->instruction, use->row, 0},
                               unit == UNIT_NONE ? MAX(scheduler->dispatch_free, scheduler->group_turn_end)
                                                 : use->free);
    text_assign(wait.resource, sizeof wait.resource, unit_name(unit));
    fail_condition(detail, CONDITION_UNIT, wait);
}

static void explain_conditions(const Sm *sm, uint32_t row, Cycle cycle, WarpDetail *detail)
{
    const Warp *warp = &sm->warps[row];
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++)
        detail->conditions[condition] = ANSWER_YES;
    if (!state_is_stalled(warp->cell.state))
        return;
    detail->cause = wait_unknown(STATE_UNUSED);
    for (Hold hold = warp_hold(warp, HOLD_BARRIER, cycle); hold < HOLD_COUNT;
         hold = warp_hold(warp, hold + 1, cycle))
        fail_condition(detail, condition_of(warp, hold), hold_wait(sm, row, hold, cycle));
    explain_unit(sm, row, cycle, detail);
}

static int by_issue(const void *a, const void *b)
{
    const Wait *first = a, *second = b;
    if (first->issued != second->issued)
        return first->issued < second->issued ? -1 : 1;
    return strcmp(first->resource, second->resource);
}

static void explain_results(const Sm *sm, uint32_t row, Cycle cycle, WarpDetail *detail)
{
    const Pending *results = warp_results(sm, row);
    detail->has_scoreboard = true;
    for (uint32_t i = 0; i < sm->plan->register_count && detail->pending_count < DETAIL_MAX_PENDING; i++)
        if (results[i].ready > cycle)
            detail->pending[detail->pending_count++] = pending_wait(sm, row, &results[i]);
    qsort(detail->pending, detail->pending_count, sizeof *detail->pending, by_issue);
}

static void explain_access(const Sm *sm, const AccessRecord *record, AccessDetail *detail)
{
    const Access *access = &record->access;
    if (access->lanes == 0)
        return;
    *detail = (AccessDetail){
        .space = access->space,
        .instruction = record->instruction,
        .issued = record->issued,
        .first_lane = access->first_lane,
        .mask = access->lanes,
        .known = access->lanes & ~access->assumed,
        .bytes = access->width,
        .is_store = access->kind == ACCESS_STORE,
        .is_atomic = access->kind == ACCESS_ATOMIC,
        .banks = sm->plan->timing->array.banks,
        .sector_bytes = SECTOR_BYTES,
        .cost = record->cost.actual,
        .ideal_cost = record->cost.ideal,
    };
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        detail->addresses[lane] = access->lanes >> lane & 1 ? access->addresses[lane] : 0;
}

// The barrier at which this warp is held, or else the first at which others of its block are.
static const Warp *warp_at_barrier(const Sm *sm, const Warp *own, Cycle cycle)
{
    if (own->until[HOLD_BARRIER] > cycle)
        return own;
    for (const Warp *warp = sm->warps; warp < sm->warps + sm->plan->rows; warp++)
        if (warp->is_resident && warp->block_slot == own->block_slot && warp->until[HOLD_BARRIER] > cycle)
            return warp;
    return NULL;
}

static void explain_barrier(const Sm *sm, const Warp *own, Cycle cycle, BarrierDetail *detail)
{
    const Warp *held = warp_at_barrier(sm, own, cycle);
    if (!held)
        return;
    const Block *block = &sm->blocks[own->block_slot];
    Barrier seen = barrier_as_seen(sm, own->block_slot, held->last_barrier);
    const Barrier *barrier = &seen;
    uint64_t all = block->warps >= DETAIL_MAX_BLOCK_WARPS ? UINT64_MAX : (1ULL << block->warps) - 1;
    uint32_t waiting = 0;
    *detail = (BarrierDetail){.in_use = true, .number = held->last_barrier};
    for (const Warp *warp = sm->warps; warp < sm->warps + sm->plan->rows; warp++) {
        if (!warp->is_resident || warp->block_slot != own->block_slot)
            continue;
        uint64_t bit = warp->cell.warp < DETAIL_MAX_BLOCK_WARPS ? 1ULL << warp->cell.warp : 0;
        bool is_here = warp->until[HOLD_BARRIER] > cycle && warp->last_barrier == held->last_barrier;
        is_here |= held->barrier == BARRIER_OF_CLUSTER && warp->cluster_arrivals > block->cluster_phases;
        bool is_due = held->last_barrier < BARRIER_OF_WARPGROUP ||
                      warp->cell.warp / WARPGROUP_WARPS == held->cell.warp / WARPGROUP_WARPS;
        all &= is_due ? UINT64_MAX : ~bit;
        waiting += is_here;
        detail->arrived |= is_here ? bit : 0;
        detail->late |= !is_here && is_due && !warp->has_exited ? bit : 0;
    }
    detail->exited = all & ~detail->arrived & ~detail->late;
    bool is_opening = held->barrier == NO_BARRIER;
    detail->threads_arrived =
        (is_opening ? waiting : barrier->arrived) * (uint32_t)sm->plan->launch.warp_size;
    detail->threads_expected =
        (is_opening ? waiting : barrier_warps_needed(block, barrier)) * (uint32_t)sm->plan->launch.warp_size;
    detail->late = is_opening ? 0 : detail->late;
}

void sm_explain(const Sm *sm, uint32_t row, Cycle cycle, WarpDetail *detail)
{
    const Warp *warp = &sm->warps[row];
    const Executor *executor = sm->plan->executor;
    if (!warp->is_resident)
        return;
    explain_conditions(sm, row, cycle, detail);
    explain_results(sm, row, cycle, detail);
    explain_access(sm, &sm->accesses[row], &detail->access);
    explain_barrier(sm, warp, cycle, &detail->barrier);
    const Mbarrier *mbarrier = mbarrier_awaited(sm, warp);
    if (mbarrier)
        detail->mbarrier = (MbarrierDetail){sm->plan->program->kind == PROGRAM_SKETCH, mbarrier->address,
                                            mbarrier->phase, mbarrier->arrivals, mbarrier->bytes};
    detail->has_lanes = true;
    detail->existing_lanes = detail->live_lanes = warp->lanes;
    detail->active_lanes = warp->cell.mask;
    if (executor->describe)
        executor->describe(executor, sm->pages, row, detail);
    // The executor has already moved on from an instruction that is still issuing.
    if (warp->cell.state == STATE_SELECTED) {
        detail->active_lanes = warp->cell.mask;
        detail->live_lanes |= warp->cell.mask;
    }
}
