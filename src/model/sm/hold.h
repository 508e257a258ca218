// What keeps a warp from issuing, apart from its scheduler. The screen quotes these same answers.
#pragma once

#include "base/alloc.h"
#include "model/sm/sm.h"

// The first hold, from `first` on, that lasts at `cycle`; HOLD_COUNT if there is none.
Hold warp_hold(const Warp *warp, Hold first, Cycle cycle);

// The same from the very first, and quicker.
static inline Hold warp_first_hold(const Warp *warp, Cycle cycle)
{
    if (warp->rare_until > cycle)
        return warp_hold(warp, HOLD_ISSUE, cycle);
    if (warp->until[HOLD_STALL_COUNT] > cycle)
        return HOLD_STALL_COUNT;
    return warp->until[HOLD_DEPENDENCY] > cycle ? HOLD_DEPENDENCY : HOLD_COUNT;
}

static inline WarpState hold_state(const Warp *warp, Hold hold)
{
    static const uint8_t states[HOLD_COUNT] = {
        [HOLD_ISSUE] = STATE_SELECTED,       [HOLD_BARRIER] = STATE_BARRIER,
        [HOLD_BRANCH_LEAD] = STATE_WAIT,     [HOLD_BRANCH] = STATE_BRANCH_RESOLVING,
        [HOLD_FETCH] = STATE_NO_INSTRUCTION, [HOLD_DRAIN] = STATE_DRAIN,
        [HOLD_STALL_COUNT] = STATE_WAIT,     [HOLD_CONSTANT] = STATE_IMC_MISS,
    };
    if (hold == HOLD_DEPENDENCY)
        return warp->dependency.state;
    if (hold == HOLD_BARRIER && warp->last_barrier >= BARRIER_OF_WARPGROUP)
        return STATE_GMMA;
    if (hold == HOLD_STAMP)
        return warp->pin.state;
    return hold == HOLD_PAUSE ? warp->pause_state : states[hold];
}

static inline uint32_t hold_producer(const Warp *warp, Hold hold)
{
    if (hold == HOLD_STALL_COUNT)
        return warp->last;
    if (hold == HOLD_DEPENDENCY && warp->dependency.source == SERVED_MBARRIER &&
        warp->mbarriers.cause.instruction != ID_NONE)
        return warp->mbarriers.cause.instruction;
    if (hold == HOLD_DEPENDENCY)
        return warp->dependency.producer;
    if (hold == HOLD_STAMP)
        return warp->pin.state == STATE_NOT_SELECTED ? ID_NONE : warp->pin.producer;
    if (hold == HOLD_BARRIER)
        return warp->barrier_instruction;
    return hold == HOLD_FETCH || (hold == HOLD_CONSTANT && !warp->missed_index) ? ID_NONE : warp->last;
}

static inline const Pending *pending_later(const Pending *a, const Pending *b)
{
    return b->ready > a->ready ? b : a;
}

// Further registers, DEPBAR and constants: the part of warp_prepare that few instructions need.
void warp_prepare_rest(Sm *sm, Warp *warp);

// Works out what holds the warp's next instruction.
static inline void warp_prepare(Sm *sm, Warp *warp)
{
    const Cost *cost = &sm->costs[warp->next];
    warp->unit = cost->unit;
    if (cost->code_line != warp->code_line)
        fetch_onward(sm, warp);
    if (cost->waits_for_registers) {
        const Pending *results = &sm->results[warp->first_result];
        const Pending *latest = pending_later(&results[cost->registers[0]], &results[cost->registers[1]]);
        warp->dependency = *pending_later(latest, &results[cost->registers[2]]);
        warp->until[HOLD_DEPENDENCY] = warp->dependency.ready;
    }
    for (unsigned mask = cost->wait_mask; mask; mask &= mask - 1) {
        const Pending *scoreboard = &warp->scoreboards[__builtin_ctz(mask)];
        if (scoreboard->ready > warp->until[HOLD_DEPENDENCY]) {
            warp->dependency = *scoreboard;
            warp->until[HOLD_DEPENDENCY] = scoreboard->ready;
        }
    }
    if (cost->waits_for_more)
        warp_prepare_rest(sm, warp);
}

// Lists a warp that nothing of its own holds any longer.
static inline void warp_become_ready(Sm *sm, Warp *warp)
{
    Scheduler *scheduler = &sm->schedulers[warp->scheduler];
    warp->is_ready = true;
    sm->ready[scheduler->first_ready + scheduler->ready_count++] = (uint16_t)warp->row;
    scheduler->wake = sm->state->now;
    sm->state->awake |= 1ULL << warp->scheduler;
}

// Emits the warp's state now, and books its next change or lists it as ready.
void warp_settle(Sm *sm, Warp *warp);
