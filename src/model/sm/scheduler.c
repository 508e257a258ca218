// Each cycle a scheduler picks one of its eligible warps, by the policy.
#include "model/sm/issue.h"

enum {
    FETCH_GROUP_SLOTS = 4, // of the two-level policy
    TURN_BITS = 36,
    MAX_ISSUES_A_CYCLE = 100000,
};

// With `block_turns`, a rank is the block's age above the warp's turn. Within a block the youngest warp goes
// first, until it jumps or fills the queue and so goes behind the others.
uint64_t scheduler_first_rank(Sm *sm, uint32_t warp_in_block)
{
    if (sm->plan->timing->has.block_turns)
        return (sm->state->blocks_started << TURN_BITS) + sm->plan->rows - warp_in_block;
    uint64_t turn = ++sm->state->turns;
    return sm->plan->machine.policy == POLICY_GREEDY_YOUNGEST ? ~turn : turn;
}

void warp_yield_turn(Sm *sm, Warp *warp)
{
    uint64_t turn_mask = (1ULL << TURN_BITS) - 1;
    if (sm->plan->timing->has.block_turns)
        warp->rank = (warp->rank & ~turn_mask) | ((sm->plan->rows + ++sm->state->turns) & turn_mask);
}

void warp_give_way(Sm *sm, Warp *warp)
{
    if (!sm->plan->timing->has.block_turns)
        return;
    warp_yield_turn(sm, warp);
    sm->schedulers[warp->scheduler].last_row = sm->plan->rows;
}

static Cycle obstacle_end(const Scheduler *scheduler, const Warp *warp)
{
    return MAX(scheduler->units[warp->unit].free, scheduler->dispatch_free);
}

WarpState scheduler_obstacle(const Sm *sm, const Scheduler *scheduler, const Warp *warp, Cycle cycle)
{
    if (scheduler->units[warp->unit].free > cycle)
        return scheduler->units[warp->unit].free == scheduler->group_turn_end
                   ? STATE_DISPATCH_STALL
                   : sm->costs[warp->next].throttle;
    return scheduler->dispatch_free > cycle ? STATE_DISPATCH_STALL : STATE_NOT_SELECTED;
}

// Round-robin takes the slots in turn. Two-level (Narasiman et al., MICRO 2011) does so within a group of
// slots, and moves to the next group only when the whole of this one is stalled.
static uint64_t turns_away(const Plan *plan, const Scheduler *scheduler, const Warp *warp)
{
    uint32_t slots = plan->slots, slot = warp->row / plan->schedulers,
             last = scheduler->last_row / plan->schedulers;
    uint64_t turns = slot > last ? slot - last : slot + slots - last;
    if (plan->machine.policy == POLICY_ROUND_ROBIN || slot / FETCH_GROUP_SLOTS == last / FETCH_GROUP_SLOTS)
        return turns;
    return slots + turns;
}

// The place in `list` of the warp to issue, or `count` if none is eligible.
static uint32_t pick(const Sm *sm, const Scheduler *scheduler, const uint16_t *list)
{
    Policy policy = sm->plan->machine.policy;
    bool goes_by_rank = policy != POLICY_ROUND_ROBIN && policy != POLICY_TWO_LEVEL;
    uint32_t count = scheduler->ready_count, best = count;
    uint64_t best_rank = UINT64_MAX;
    for (uint32_t at = 0; at < count; at++) {
        const Warp *warp = &sm->warps[list[at]];
        if (scheduler->units[warp->unit].free > sm->state->now)
            continue;
        if (goes_by_rank && list[at] == scheduler->last_row && warp->last != ID_NONE)
            return at;
        uint64_t rank = goes_by_rank ? warp->rank : turns_away(sm->plan, scheduler, warp);
        if (rank < best_rank) {
            best = at;
            best_rank = rank;
        }
    }
    return best;
}

// The same for the warp that must go first to reach its next stamp in time, whether or not its unit is free.
static uint32_t pick_overdue(const Sm *sm, const Scheduler *scheduler, const uint16_t *list)
{
    uint32_t best = scheduler->ready_count;
    Cycle earliest = sm->state->now + 1;
    for (uint32_t at = 0; at < scheduler->ready_count; at++) {
        if (sm->warps[list[at]].deadline < earliest) {
            best = at;
            earliest = sm->warps[list[at]].deadline;
        }
    }
    return best;
}

// Emits the states of the warps that do not issue, and returns when one of them may change.
static Cycle emit_the_rest(Sm *sm, const Scheduler *scheduler, const uint16_t *list)
{
    Cycle now = sm->state->now, next = CYCLE_NONE;
    for (uint32_t at = 0; at < scheduler->ready_count; at++) {
        Warp *warp = &sm->warps[list[at]];
        WarpState state = scheduler_obstacle(sm, scheduler, warp, now);
        if (state == STATE_NOT_SELECTED) {
            warp_emit(sm, warp, state, ID_NONE);
            next = MIN(next, scheduler->issue_free);
        } else if (state == STATE_DISPATCH_STALL) {
            warp_emit(sm, warp, state, scheduler->units[UNIT_NONE].instruction);
            next = MIN(next, obstacle_end(scheduler, warp));
        } else {
            warp_emit(sm, warp, state, scheduler->units[warp->unit].instruction);
            next =
                MIN(next, MIN(scheduler->units[warp->unit].free, MAX(warp->deadline, scheduler->issue_free)));
        }
    }
    return next;
}

void scheduler_step(Sm *sm, Scheduler *scheduler)
{
    uint16_t *list = &sm->ready[scheduler->first_ready];
    SmState *state = sm->state;
    if (scheduler->group_mma_end > state->now)
        scheduler_yield_ports(sm, scheduler);
    for (uint32_t issues = 0; scheduler->issue_free <= state->now; issues++) {
        uint32_t at = sm->pins ? pick_overdue(sm, scheduler, list) : scheduler->ready_count;
        if (at == scheduler->ready_count)
            at = pick(sm, scheduler, list);
        if (at == scheduler->ready_count || state->status == SM_FAILED)
            break;
        if (issues == MAX_ISSUES_A_CYCLE) {
            error_set(
                sm->error,
                "over %d instructions issue in one cycle: with issue-cycles 0, nothing here takes any time",
                MAX_ISSUES_A_CYCLE);
            sm_stop(sm, SM_FAILED);
            break;
        }
        Warp *warp = &sm->warps[list[at]];
        list[at] = list[--scheduler->ready_count];
        bool takes_time = sm->costs[warp->next].issue_cycles > 0;
        // The others are judged as they stood before this issue took its unit.
        if (takes_time)
            emit_the_rest(sm, scheduler, list);
        warp_issue(sm, scheduler, warp);
        if (takes_time) {
            scheduler->wake = state->now + 1;
            return;
        }
    }
    scheduler->wake = emit_the_rest(sm, scheduler, list);
}
