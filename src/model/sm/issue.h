// One issue: the instruction executes, takes its unit, and sets what holds the warp's next. This is the
// model's inner loop, so all that plain arithmetic does not need is kept out of it.
#pragma once

#include "model/sm/hold.h"

// The port, and each bank, gives an instruction some cycles. One that cannot get through them in time holds
// up the next.
static inline void take_dispatch(Sm *sm, Scheduler *scheduler, const Warp *warp, const Cost *cost, Cycle now)
{
    const uint8_t *reads = cost->bank_reads[scheduler->last_row == warp->row];
    scheduler->port_free = MAX(scheduler->port_free, now) + cost->dispatch + cost->freeze;
    scheduler->bank_free[0] = MAX(scheduler->bank_free[0], now) + reads[0] + cost->freeze;
    scheduler->bank_free[1] = MAX(scheduler->bank_free[1], now) + reads[1] + cost->freeze;
    scheduler->strained_until =
        MAX(scheduler->port_free, MAX(scheduler->bank_free[0], scheduler->bank_free[1]));
    Cycle due = now + sm->plan->timing->pipe.operand_read;
    if (scheduler->strained_until > due || cost->freeze)
        scheduler_stall_dispatch(sm, scheduler, warp,
                                 MAX(scheduler->strained_until, due + cost->freeze) - due);
}

// Each half takes a warp over two cycles.
static inline void take_split_fma(Scheduler *scheduler, const Cost *cost, UnitUse use)
{
    UnitUse *heavy = &scheduler->units[UNIT_FMA_HEAVY];
    if (cost->unit == UNIT_FMA_HEAVY || scheduler->fma_lite_free > use.issued)
        *heavy = use;
    else
        scheduler->fma_lite_free = use.free;
    use.free = MIN(heavy->free, scheduler->fma_lite_free);
    scheduler->units[UNIT_FP32] = use;
}

static inline void take_unit(Scheduler *scheduler, const Cost *cost, UnitUse use)
{
    scheduler->busy[cost->unit] += cost->interval;
    scheduler->port_load += cost->port_load;
    if (cost->takes_half) {
        take_split_fma(scheduler, cost, use);
        return;
    }
    if (cost->excess > 0) {
        scheduler->tensor_excess += cost->excess;
        use.free += scheduler->tensor_excess / HUNDREDTHS;
        scheduler->tensor_excess %= HUNDREDTHS;
    }
    if (cost->unit != UNIT_NONE)
        scheduler->units[cost->unit] = use;
}

static inline void select_warp(Sm *sm, Warp *warp, LaneMask mask, Cycle now)
{
    warp->last = warp->next;
    warp->cell.mask = mask;
    warp->last_issued = now;
    warp->is_ready = false;
    sm->state->instructions++;
    if (mask != sm->all_lanes)
        sm->state->idle_lanes += (unsigned)lanes_count(sm->all_lanes & ~mask);
    if (sm->plan->machine.policy == POLICY_GREEDY_FAIR)
        warp->rank = ++sm->state->turns;
}

static inline void note_results(Pending *results, const Cost *cost, uint32_t producer, Cycle now)
{
    Pending *result = &results[cost->registers[0]];
    *result = (Pending){now + cost->latency, now, producer, cost->registers[0], STATE_WAIT, SERVED_NOWHERE};
    if (cost->write_count > 1) {
        results[cost->registers[1]] = *result;
        results[cost->registers[1]].resource = cost->registers[1];
    }
}

// For a warp that has been taken off the list of ready ones.
static inline __attribute__((always_inline)) void warp_issue(Sm *sm, Scheduler *scheduler, Warp *warp)
{
    const Executor *executor = sm->executor;
    const Cost *cost = &sm->costs[warp->next];
    const Effect *effect = &sm->effect;
    if (!executor->execute(executor, sm->pages, warp->slot, sm->state->now, &sm->effect, sm->error)) {
        sm_stop(sm, SM_FAILED);
        return;
    }
    Cycle now = sm->state->now;
    select_warp(sm, warp, effect->mask, now);
    scheduler->issue_free = now + cost->issue_cycles;
    warp->until[HOLD_STALL_COUNT] = now + cost->stall;
    if (cost->strains_dispatch || scheduler->strained_until > now)
        take_dispatch(sm, scheduler, warp, cost, now);
    take_unit(scheduler, cost, (UnitUse){now + cost->interval, now, warp->last, warp->row});
    scheduler->last_row = warp->row;
    warp->next = ++warp->issues == warp->last_issue ? EXECUTOR_DONE : effect->next;
    if (effect->guarded_off) {
        sm->counts[warp->last].guarded_lanes += (unsigned)__builtin_popcount(effect->guarded_off);
        sm->effect.guarded_off = 0;
    }
    if (!cost->is_simple || effect->kind != EFFECT_NONE || effect->assumption ||
        warp->next == EXECUTOR_DONE || warp->rare_until > now) {
        warp_follow_issue(sm, warp, cost);
        return;
    }
    note_results(&sm->results[warp->first_result], cost, warp->last, now);
    warp_prepare(sm, warp);
    warp_emit_issue(sm, warp);
    sm_set_timer(sm, warp, now + 1);
}
