// Holds a run to a GPU's stamps. A stamped instruction waits for its measured cycle, and no wait lasts past
// the last cycle from which the next stamp can still be reached. All else is the model's.
#include "model/sm/hold.h"

enum {
    STAMPS_SEARCHED = 256, // ahead, where the GPU went a way that the executor did not
    LATE_CYCLES = 32,      // about what a stamp itself takes
    LEARNING_STAMPS = 16,
    LOST_CYCLES = 1000, // past a stamp, after which the warp is taken to have gone another way

};

void warp_start_pin(Warp *warp, const StampedWarp *stamped)
{
    warp->pin = (Pin){.next = (uint32_t)stamped->first,
                      .end = (uint32_t)(stamped->first + stamped->count),
                      .is_cut = stamped->dropped > 0,
                      .state = STATE_NO_INSTRUCTION,
                      .producer = ID_NONE};
    warp->cell.evidence = EVIDENCE_INFERRED;
}

// Time that the model does not explain goes to one of the waits whose length varies, drawn by its share of
// them.
static void vote(Warp *warp, WarpState state, uint32_t producer, Cycle cycles)
{
    Pin *pin = &warp->pin;
    if (state == STATE_WAIT || state == STATE_NO_INSTRUCTION || state == STATE_BRANCH_RESOLVING)
        return;

    pin->waited += cycles;
    uint64_t draw = (pin->waited + ((uint64_t)pin->next << 20)) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    if (draw % pin->waited < cycles) {
        pin->state = (uint8_t)state;
        pin->producer = producer;
    }
}

Cycle warp_pass_pin(Sm *sm, Warp *warp)
{
    Pin *pin = &warp->pin;
    Cycle now = sm->state->now;
    if (!pin->is_at_stamp) {
        if (now > pin->held_until && warp->cell.state != STATE_SELECTED)
            vote(warp, warp->cell.state, warp->cell.waits_for, now - pin->held_until);
        return CYCLE_NONE;
    }
    Cycle due = sm->pins->stamps->items[pin->next - 1].cycle;
    sm->state->stamps_met++;
    sm->state->stamps_late += now > due + LATE_CYCLES;
    Cycle free = MAX(pin->held_until, warp->until[HOLD_BARRIER]) + LATE_CYCLES;
    if (pin->has_waited_far && due > free)
        sm->state->far_excess += MIN(due - free, sm->plan->timing->latency.global) / LEARNING_STAMPS;
    *pin = (Pin){pin->next, pin->end, pin->is_cut, .state = STATE_WAIT, .producer = warp->last};
    return due;
}

void warp_emit_pinned_issue(Sm *sm, Warp *warp, Cycle due)
{
    warp->cell.evidence = due == sm->state->now ? EVIDENCE_MEASURED : EVIDENCE_INFERRED;
    warp_emit_issue(sm, warp);
    warp->cell.evidence = EVIDENCE_INFERRED;
}

static bool is_in_gap(const Pin *pin)
{
    return pin->is_cut && pin->next + 1 == pin->end;
}

// Moves past the stamp of the warp's next instruction, if it has one to come.
static bool take_stamp(const Pins *pins, Warp *warp)
{
    Pin *pin = &warp->pin;
    for (uint32_t stamp = pin->next;
         pins->is_site[warp->next] && stamp < MIN(pin->end, pin->next + STAMPS_SEARCHED); stamp++) {
        if (pins->instructions[stamp] == warp->next) {

            pin->next = stamp + 1;
            return true;
        }
    }
    return false;
}

static void steer(const Sm *sm, const Warp *warp)
{
    const Pins *pins = sm->pins;
    const Pin *pin = &warp->pin;
    if (sm->costs[warp->next].pipe != PIPE_CBU || is_in_gap(pin))
        return;
    Steering steering = pin->next < pin->end ? pins_steering(pins, warp->next, pin->next)
                        : pin->is_at_stamp   ? STEER_TAKEN
                                             : STEER_FREELY;
    sm->executor->steer(sm->executor, sm->pages, warp->slot, steering);
}

static const Pending *far_result_awaited(const Sm *sm, const Warp *warp)
{
    const Pending *awaited =
        warp->until[HOLD_DEPENDENCY] > sm->state->now && warp->dependency.state == STATE_LONG_SCOREBOARD
            ? &warp->dependency
            : NULL;
    for (unsigned mask = warp->pin.is_at_stamp ? sm->costs[warp->next].wait_mask : 0; mask;
         mask &= mask - 1) {
        const Pending *pending = &warp->scoreboards[__builtin_ctz(mask)];
        if (pending->state == STATE_LONG_SCOREBOARD && (!awaited || pending->ready > awaited->ready))
            awaited = pending;
    }
    return awaited;
}

// A stamp behind a wait for far memory tells when the data came. Other such waits take the model's time, and
// as much more as those before them turned out to need.
static void time_far_wait(Sm *sm, Warp *warp)
{
    SmState *state = sm->state;
    const Pending *awaited = far_result_awaited(sm, warp);
    if (!awaited || (awaited->ready == CYCLE_NONE && !warp->pin.is_at_stamp))
        return;
    Cycle deadline = warp->deadline, modelled = awaited->ready, ready = deadline;
    if (modelled > deadline && awaited->ready != CYCLE_NONE)
        lsu_catch_up(&sm->lsu, (modelled - MAX(deadline, MIN(state->now, modelled))) / state->resident);
    if (!warp->pin.is_at_stamp) {
        ready = modelled + (warp->pin.has_waited_far ? 0 : state->far_excess);
        state->far_excess -=
            ready > deadline ? MIN((ready - deadline) / LEARNING_STAMPS + 1, state->far_excess) : 0;
        warp->pin.has_waited_far = true;
    }
    warp->dependency = *awaited;
    warp->until[HOLD_DEPENDENCY] = warp->dependency.ready = ready;
}

// Otherwise a unit that is a little quicker than the GPU's would run dry, and its queue would vanish from the
// picture.
static void slow_the_units(Sm *sm, const Warp *warp)
{
    Cycle free = MAX(sm->state->now, warp->until[HOLD_DEPENDENCY]);
    if (warp->pin.is_at_stamp && warp->deadline > free && warp->until[HOLD_BARRIER] <= sm->state->now)
        lsu_fall_back(&sm->lsu, sm->state->now, (warp->deadline - free) / sm->state->resident);
}

static void hurry(Sm *sm, Warp *warp)
{
    Cycle latest = MAX(warp->deadline, sm->state->now + 1);
    for (Hold hold = HOLD_PAUSE; hold < HOLD_COUNT; hold++)
        if (hold != HOLD_STALL_COUNT)
            warp->until[hold] = MIN(warp->until[hold], latest);
    if (warp->barrier == NO_BARRIER)
        warp->until[HOLD_BARRIER] = MIN(warp->until[HOLD_BARRIER], latest);
    warp->dependency.ready = MIN(warp->dependency.ready, latest);
    for (unsigned mask = sm->costs[warp->next].wait_mask; mask; mask &= mask - 1) {
        Pending *pending = &warp->scoreboards[__builtin_ctz(mask)];
        pending->ready = MIN(pending->ready, latest);
    }
}

static void vote_on_holds(const Sm *sm, Warp *warp)
{
    Pin *pin = &warp->pin;
    pin->held_until = sm->state->now + 1;
    for (Hold hold = HOLD_PAUSE; hold < HOLD_STAMP; hold++) {
        if (warp->until[hold] <= pin->held_until || warp->until[hold] == CYCLE_NONE)
            continue;
        vote(warp, hold_state(warp, hold), hold_producer(warp, hold), warp->until[hold] - pin->held_until);
        pin->held_until = warp->until[hold];
    }
}

// Barriers and DEPBARs wait as they issue, so their stamps are behind them.
static void blame_wait_before(const Sm *sm, Warp *warp)
{
    Pin *pin = &warp->pin;
    bool is_barrier = warp->barrier_instruction == warp->last && warp->barrier_issued == sm->state->now;
    unsigned class = sm->costs[warp->last].class;
    if (is_barrier)
        warp->barrier_from = sm->state->now;
    // After other waits, a late release means only that the whole block was slower.
    WarpState state = class == CLASS_SCOREBOARD_WAIT                                  ? STATE_LONG_SCOREBOARD
                      : (class == CLASS_GROUP_WAIT || is_barrier) && pin->waited == 0 ? STATE_BARRIER
                                                                                      : pin->state;
    if (state != pin->state) {
        pin->state = (uint8_t)state;
        pin->producer = warp->last;
    }
}

void warp_pin(Sm *sm, Warp *warp)
{
    const Pins *pins = sm->pins;
    Pin *pin = &warp->pin;
    pin->is_at_stamp = take_stamp(pins, warp);
    steer(sm, warp);
    uint32_t goal = pin->is_at_stamp || pin->next == pin->end ? pin->next - 1 : pin->next;
    while (goal >= pin->next && goal + 1 < pin->end &&
           pins->stamps->items[goal].cycle + LOST_CYCLES < sm->state->now)
        goal++;
    Cycle due = pins->stamps->items[goal].cycle;
    uint32_t distance = goal < pin->next ? 0 : pins_distance(pins, warp->next, goal);

    warp->deadline = due - (distance == PINS_OUT_OF_REACH ? 0 : MIN(distance, due));
    slow_the_units(sm, warp);
    time_far_wait(sm, warp);
    // A wait that the model thinks is over still has a claim.
    if (sm->costs[warp->next].waits_for_more && warp->dependency.ready > 0 && pin->waited == 0)
        vote(warp, warp->dependency.state, warp->dependency.producer, 1);
    hurry(sm, warp);
    vote_on_holds(sm, warp);
    // The stamp at an exit waits its turn behind the warp's stores.
    if (pin->is_at_stamp && pin->next == pin->end && warp->drained > pin->held_until)
        vote(warp, STATE_DRAIN, ID_NONE, warp->drained - pin->held_until);
    if (!pin->is_at_stamp)
        return;
    if (warp->last != ID_NONE)
        blame_wait_before(sm, warp);
    warp_hold_until(warp, HOLD_STAMP, due);
}

Cycle warp_pinned_drain(const Sm *sm, const Warp *warp, Cycle modelled)
{
    const Pins *pins = sm->pins;
    Cycle soon = sm->state->now + sm->plan->timing->block.store_drain;

    size_t last = MIN(pins->block_count, sm->state->blocks_started + 2 * (uint64_t)sm->plan->block_slots);
    for (const PinnedBlock *block = pins->blocks + sm->state->blocks_started; block < pins->blocks + last;
         block++)
        for (int i = 0; i < sm->plan->launch.block_warps; i++)
            if (block->warps[i].slot == warp->row)
                return MIN(modelled, MAX(soon, block->start));
    return modelled;
}

bool warp_is_lost(const Sm *sm, const Warp *warp)
{
    return sm->state->now > sm->pins->stamps->items[warp->pin.end - 1].cycle + LOST_CYCLES;
}
