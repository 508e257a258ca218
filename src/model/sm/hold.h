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
    return hold == HOLD_PAUSE ? warp->pause_state : states[hold];
}

static inline uint32_t hold_producer(const Warp *warp, Hold hold)
{
    if (hold == HOLD_STALL_COUNT)
        return warp->last;
    if (hold == HOLD_DEPENDENCY)
        return warp->dependency.producer;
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
        const Pending *scoreboard = &sm->scoreboards[warp->scoreboard];
        const Pending *latest =
            pending_later(&scoreboard[cost->registers[0]], &scoreboard[cost->registers[1]]);
        warp->dependency = *pending_later(latest, &scoreboard[cost->registers[2]]);
        warp->until[HOLD_DEPENDENCY] = warp->dependency.ready;
    }
    for (unsigned mask = cost->wait_mask; mask; mask &= mask - 1) {
        const Pending *counter = &warp->counters[__builtin_ctz(mask)];
        if (counter->ready > warp->until[HOLD_DEPENDENCY]) {
            warp->dependency = *counter;
            warp->until[HOLD_DEPENDENCY] = counter->ready;
        }
    }
    if (cost->waits_for_more)
        warp_prepare_rest(sm, warp);
}

// Lists a warp that nothing of its own holds from `cycle` on, which is the present one or the next.
static inline void warp_become_ready(Sm *sm, Warp *warp, Cycle cycle)
{
    Scheduler *scheduler = &sm->schedulers[warp->scheduler];
    warp->is_ready = true;
    sm->ready[scheduler->first_ready + scheduler->ready_count++] = (uint16_t)warp->row;
    scheduler->wake = cycle;
    sm->core->awake |= 1ULL << warp->scheduler;
}

// For a warp with a next instruction.
static inline void warp_show_hold(Warp *warp, Hold hold)
{
    warp->cell.state = (uint8_t)hold_state(warp, hold);
    warp->cell.waits_for = hold_producer(warp, hold);
    warp->cell.instruction = warp->next;
}

// Tells the warp's issue and settles it for the next cycle at once, which spares the clock a stop there.
static inline void warp_look_ahead(Sm *sm, Warp *warp, Cycle now)
{
    Hold hold = warp_first_hold(warp, now + 1);
    if (hold == HOLD_COUNT) {
        warp_become_ready(sm, warp, now + 1);
        warp_tell_issue(sm, warp);
        return;
    }
    sm_set_timer(sm, warp, warp->until[hold]);
    warp_show_hold(warp, hold);
    if (sm->tells_ahead && sm->sink->issue_and_stall(sm->sink, now, warp->row, warp->last, &warp->cell))
        return;
    warp->stall_ahead = (uint8_t)hold;
    sm->core->stalls_ahead[sm->core->stall_ahead_count++] = (uint16_t)warp->row;
    sm->core->stalls_ahead_cycle = now + 1;
    warp_tell_issue(sm, warp);
}

// Tells the warp's state now, and books its next change or lists it as ready.
void warp_settle(Sm *sm, Warp *warp);
