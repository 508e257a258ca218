// Puts the model's own reasons for a warp's state into the words and numbers of a WarpDetail.
#include "base/text.h"
#include "model/sm/hold.h"

#include <stdlib.h>
#include <string.h>

static SlotId slot_of(const Sm *sm, uint32_t row)
{
    return (SlotId){row % sm->plan->schedulers, row / sm->plan->schedulers};
}

static Wait pending_wait(const Sm *sm, uint32_t row, const Pending *pending)
{
    Wait wait = {pending->state, "", pending->producer, slot_of(sm, row), pending->issued, pending->ready};
    if (pending->resource < REGISTER_COUNT)
        register_name(sm->plan->registers[pending->resource], wait.resource);
    else if (pending->resource == REGISTER_COUNT + COUNTER_GROUP_MMA)
        text_assign(wait.resource, sizeof wait.resource, "a wgmma group");
    else
        text_print(wait.resource, sizeof wait.resource, "SB%d", pending->resource - REGISTER_COUNT);
    return wait;
}

// Control bits name a counter or a count of cycles; a reader wants the register behind it.
static const Pending *register_behind(const Sm *sm, uint32_t row, uint32_t producer, Cycle cycle)
{
    const Warp *warp = &sm->warps[row];
    if (warp->next == EXECUTOR_DONE)
        return NULL;
    const Cost *cost = &sm->plan->costs[warp->next];
    for (unsigned i = 0; i < cost->register_count; i++) {
        const Pending *pending = &warp_scoreboard(sm, row)[cost->registers[i]];
        if (pending->ready > cycle && pending->producer == producer)
            return pending;
    }
    return NULL;
}

static Wait hold_wait(const Sm *sm, uint32_t row, Hold hold, Cycle cycle)
{
    static const char *const resources[HOLD_COUNT] = {
        [HOLD_BRANCH_LEAD] = "the branch",      [HOLD_BRANCH] = "the branch",
        [HOLD_FETCH] = "instruction cache",     [HOLD_DRAIN] = "its stores",
        [HOLD_STALL_COUNT] = "the stall count", [HOLD_CONSTANT] = "constant cache",
    };
    const Warp *warp = &sm->warps[row];
    Wait wait = {hold_state(warp, hold), "",         hold_producer(warp, hold),
                 slot_of(sm, row),       CYCLE_NONE, warp->until[hold]};
    if (resources[hold])
        text_assign(wait.resource, sizeof wait.resource, resources[hold]);
    if (hold == HOLD_DEPENDENCY) {
        wait = pending_wait(sm, row, &warp->dependency);
    } else if (hold == HOLD_BARRIER) {
        wait.issued = warp->barrier_issued;
        text_print(wait.resource, sizeof wait.resource, "barrier %u", warp->last_barrier);
    } else if (wait.producer != ID_NONE) {
        wait.issued = warp->last_issued;
    }
    bool hides_register = sm->plan->uses_control && (hold == HOLD_DEPENDENCY || hold == HOLD_STALL_COUNT);
    const Pending *behind = hides_register ? register_behind(sm, row, wait.producer, cycle) : NULL;
    if (behind)
        register_name(sm->plan->registers[behind->resource], wait.resource);
    return wait;
}

static Condition condition_of(Hold hold)
{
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
    Wait wait = {state,
                 "",
                 use->instruction,
                 slot_of(sm, use->row),
                 use->issued,
                 unit == UNIT_NONE ? scheduler->dispatch_free : use->free};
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
        fail_condition(detail, condition_of(hold), hold_wait(sm, row, hold, cycle));
    explain_unit(sm, row, cycle, detail);
    if (warp_hold(warp, HOLD_BARRIER, cycle) == HOLD_DEPENDENCY)
        text_assign(detail->note, sizeof detail->note, served_sentence(warp->dependency.source));
}

static int by_issue(const void *a, const void *b)
{
    const Wait *first = a, *second = b;
    if (first->issued != second->issued)
        return first->issued < second->issued ? -1 : 1;
    return strcmp(first->resource, second->resource);
}

static void explain_scoreboard(const Sm *sm, uint32_t row, Cycle cycle, WarpDetail *detail)
{
    const Pending *scoreboard = warp_scoreboard(sm, row);
    detail->has_scoreboard = true;
    for (uint32_t i = 0; i < sm->plan->register_count && detail->pending_count < DETAIL_MAX_PENDING; i++)
        if (scoreboard[i].ready > cycle)
            detail->pending[detail->pending_count++] = pending_wait(sm, row, &scoreboard[i]);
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
    const Barrier *barrier = &block->barriers[held->last_barrier];
    uint64_t all = block->warps >= DETAIL_MAX_BLOCK_WARPS ? UINT64_MAX : (1ULL << block->warps) - 1;
    uint32_t waiting = 0;
    *detail = (BarrierDetail){.in_use = true, .number = held->last_barrier};
    for (const Warp *warp = sm->warps; warp < sm->warps + sm->plan->rows; warp++) {
        if (!warp->is_resident || warp->block_slot != own->block_slot)
            continue;
        uint64_t bit = warp->cell.warp < DETAIL_MAX_BLOCK_WARPS ? 1ULL << warp->cell.warp : 0;
        bool is_here = warp->until[HOLD_BARRIER] > cycle && warp->last_barrier == held->last_barrier;
        waiting += is_here;
        detail->arrived |= is_here ? bit : 0;
        detail->late |= !is_here && !warp->has_exited ? bit : 0;
    }
    detail->exited = all & ~detail->arrived & ~detail->late;
    bool is_opening = held->barrier == NO_BARRIER;
    detail->threads_arrived = (is_opening ? waiting : barrier->arrived) * WARP_LANES;
    detail->threads_expected = (is_opening ? waiting : barrier_warps_needed(block, barrier)) * WARP_LANES;
    detail->late = is_opening ? 0 : detail->late;
}

void sm_explain(const Sm *sm, uint32_t row, Cycle cycle, WarpDetail *detail)
{
    const Warp *warp = &sm->warps[row];
    const Executor *executor = sm->plan->executor;
    if (!warp->is_resident)
        return;
    explain_conditions(sm, row, cycle, detail);
    explain_scoreboard(sm, row, cycle, detail);
    explain_access(sm, &sm->accesses[row], &detail->access);
    explain_barrier(sm, warp, cycle, &detail->barrier);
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
