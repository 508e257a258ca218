// mbarriers (PTX ISA, "mbarrier").
#include "model/sm/hold.h"

typedef struct {
    uint32_t arrivals;
    int32_t bytes; // more to expect
    Cycle lands;
    Issue cause;
} Signal;

static Mbarrier *block_mbarriers(const Sm *sm, const Warp *warp)
{
    return pages_write(sm->pages, sm->layout->mbarriers + warp->block_slot);
}

// NULL for one that was never set up, unless `adds`.
static Mbarrier *find(Sm *sm, const Warp *warp, uint64_t address, bool adds)
{
    Mbarrier *all = block_mbarriers(sm, warp);
    uint32_t *count = &sm->blocks[warp->block_slot].mbarrier_count;
    for (Mbarrier *each = all; each < all + *count; each++)
        if (each->address == (address & SHARED_OFFSET_MASK))
            return each;
    if (!adds || *count == MBARRIERS)
        return NULL;
    all[*count] = (Mbarrier){.address = (uint32_t)address & SHARED_OFFSET_MASK};
    return &all[(*count)++];
}

static uint8_t number_of(const Sm *sm, const Warp *warp, const Mbarrier *mbarrier)
{
    return (uint8_t)(mbarrier - block_mbarriers(sm, warp) + 1);
}

static unsigned scoreboard_of(const Sm *sm, uint32_t instruction)
{
    return sm->plan->timing->has.control_bits
               ? sm->plan->program->instructions[instruction].control.write_scoreboard
               : SCOREBOARD_MBARRIER;
}

// The scoreboard, and the registers that it stands for, now have a time.
static void answer(Sm *sm, Warp *warp, unsigned scoreboard, Cycle cycle)
{
    Pending *pending = &warp->scoreboards[scoreboard], *results = warp_results(sm, warp->row);
    warp->mbarriers.awaited[scoreboard] = 0;
    for (uint32_t i = 0; i < sm->plan->register_count; i++)
        if (results[i].ready == CYCLE_NONE && results[i].producer == pending->producer)
            results[i].ready = cycle;
    pending->ready = MIN(pending->ready, cycle);
    // Under pins a wait has an end from the start: the last cycle that its next stamp allows.
    bool is_waiting = sm->pins
                          ? warp->dependency.source == SERVED_MBARRIER && warp->until[HOLD_DEPENDENCY] > cycle
                          : warp->until[HOLD_DEPENDENCY] == CYCLE_NONE;
    if (warp->next == EXECUTOR_DONE || !is_waiting)
        return;
    warp->until[HOLD_DEPENDENCY] = warp->dependency.ready = 0;
    warp_prepare(sm, warp);
    sm_set_timer(sm, warp, sm->state->now + 1);
}

static void end_phase(Sm *sm, const Warp *own, Mbarrier *mbarrier)
{
    *mbarrier = (Mbarrier){mbarrier->address,         mbarrier->phase + 1,
                           mbarrier->expected,        (int32_t)mbarrier->expected,
                           .ended = mbarrier->latest, .ended_cause = mbarrier->latest_cause};
    sm->cluster->state->has_timed_out = false;
    uint8_t number = number_of(sm, own, mbarrier);
    for (Warp *warp = sm->warps; warp < sm->warps + sm->plan->rows; warp++) {
        for (unsigned scoreboard = 0;
             warp->is_resident && warp->block_slot == own->block_slot && scoreboard < SCOREBOARD_COUNT;
             scoreboard++) {
            if (warp->mbarriers.awaited[scoreboard] != number)
                continue;
            warp->mbarriers.cause = mbarrier->ended_cause;
            answer(sm, warp, scoreboard,
                   MAX(mbarrier->ended + sm->plan->timing->async.mbarrier_wake, sm->state->now + 1));
        }
    }
}

// `warp` is of the same block or, if the cause says so, of another in the same slot.
static void count(Sm *sm, const Warp *warp, Mbarrier *mbarrier, Signal signal)
{
    mbarrier->arrivals = (int32_t)((uint32_t)mbarrier->arrivals - signal.arrivals);
    mbarrier->bytes = (int32_t)((uint32_t)mbarrier->bytes + (uint32_t)signal.bytes);
    if (signal.lands >= mbarrier->latest) {
        mbarrier->latest = signal.lands;
        mbarrier->latest_cause = signal.cause;
    }
    if (mbarrier->arrivals <= 0 && mbarrier->bytes == 0)
        end_phase(sm, warp, mbarrier);
}

// A token names the phase of the warp's own arrival. A test that fails twice over is a loop, and waits too.
static void test(Sm *sm, Warp *warp, const Mbarrier *mbarrier, const MbarrierUse *use, Service *service)
{
    MbarrierWaits *waits = &warp->mbarriers;
    uint8_t number = number_of(sm, warp, mbarrier);
    bool has_ended = use->parity == PARITY_UNKNOWN
                         ? waits->arrived_at != number || waits->arrived_phase != mbarrier->phase
                         : mbarrier->phase % 2 != use->parity;
    bool blocks = use->action == MBARRIER_WAIT || waits->failed_test == warp->last + 1 || !sm->executor->deny;
    unsigned scoreboard = scoreboard_of(sm, warp->last);
    waits->failed_test = 0;
    if (!blocks && (!has_ended || mbarrier->ended > service->turn)) {
        sm->executor->deny(sm->executor, sm->pages, warp->slot, warp->last);
        waits->failed_test = warp->last + 1;
        return;
    }
    waits->last = number;
    waits->cause = has_ended ? mbarrier->ended_cause : (Issue){CYCLE_NONE, ID_NONE, warp->row, 0};
    Cycle answered = has_ended ? mbarrier->ended + sm->plan->timing->async.mbarrier_wake : CYCLE_NONE;
    if (answered <= service->done || scoreboard >= SCOREBOARD_COUNT)
        return;
    service->done = answered;
    service->source = SERVED_MBARRIER;
    waits->awaited[scoreboard] = has_ended ? 0 : number;
}

static void arrive(Sm *sm, Warp *warp, Sm *owner, Mbarrier *mbarrier, const MbarrierUse *use, Cycle cycle)
{
    Signal signal = {use->arrivals, use->bytes, cycle, cluster_issue_of(sm, warp, owner)};
    if (use->action == MBARRIER_ARRIVE_WITH_COPIES) {
        signal.bytes = -use->bytes;
        signal.lands = MAX(cycle, warp->copies_done);
    } else if (owner != sm) {
        signal.lands += sm->plan->timing->async.remote_arrival;
    } else if (use->arrivals) {
        warp->mbarriers.arrived_at = number_of(sm, warp, mbarrier);
        warp->mbarriers.arrived_phase = mbarrier->phase;
    }
    mbarrier->expected -= use->drops ? MIN(use->arrivals, mbarrier->expected) : 0;
    count(owner, warp, mbarrier, signal);
}

void mbarrier_apply(Sm *sm, Warp *warp, const Effect *effect, Service *service)
{
    const MbarrierUse *use = &effect->mbarrier;
    bool is_sketch = sm->plan->program->kind == PROGRAM_SKETCH;
    for (uint32_t lanes = effect->access.lanes; lanes; lanes &= lanes - 1) {
        uint64_t address = effect->access.addresses[__builtin_ctz(lanes)];
        Sm *owner = use->may_be_remote ? cluster_sm_of(sm, warp, (uint32_t)address >> SHARED_RANK_SHIFT) : sm;
        Mbarrier *mbarrier = find(owner, warp, address, use->action == MBARRIER_INIT || is_sketch);
        if (!mbarrier && sm->guesses)
            guesses_note(sm->guesses, warp->last,
                         &(Effect){.stake = STAKE_DECISIVE,
                                   .assumption = "An mbarrier that was not seen to be set up holds nobody."});
        if (!mbarrier)
            continue;
        if (use->action == MBARRIER_INIT || mbarrier->expected == 0) {
            uint32_t expected = use->action <= MBARRIER_DECLARE ? use->arrivals : 1;
            *mbarrier =
                (Mbarrier){mbarrier->address, .phase = use->action == MBARRIER_INIT && use->parity == 1,
                           .expected = expected, .arrivals = (int32_t)expected};
        }
        if (use->action == MBARRIER_TEST || use->action == MBARRIER_WAIT)
            test(sm, warp, mbarrier, use, service);
        else if (use->action > MBARRIER_DECLARE)
            arrive(sm, warp, owner, mbarrier, use, service->done);
    }
}

void mbarrier_deliver(Sm *sm, Warp *warp, const BulkCopy *copy, Sm *target, Cycle cycle)
{
    Mbarrier *mbarrier = find(target, warp, copy->mbarrier, copy->arrives);
    if (mbarrier && mbarrier->expected == 0)
        mbarrier->arrivals = (int32_t)(mbarrier->expected = 1);
    if (mbarrier)
        count(target, warp, mbarrier,
              (Signal){copy->arrives, copy->arrives ? 0 : -(int32_t)copy->bytes, cycle,
                       cluster_issue_of(sm, warp, target)});
}

uint32_t mbarrier_bytes_due(Sm *sm, const Warp *warp, uint32_t address)
{
    const Mbarrier *mbarrier = find(sm, warp, address, false);
    return mbarrier ? (uint32_t)MAX(mbarrier->bytes, 0) : 0;
}

static bool time_out(Sm *sm)
{
    bool has_waits = false;
    for (Warp *warp = sm->warps; warp < sm->warps + sm->plan->rows; warp++) {
        for (unsigned scoreboard = 0; warp->is_resident && scoreboard < SCOREBOARD_COUNT; scoreboard++) {
            const Pending *pending = &warp->scoreboards[scoreboard];
            if (!warp->mbarriers.awaited[scoreboard])
                continue;
            has_waits = true;
            sm->executor->deny(sm->executor, sm->pages, warp->slot, pending->producer);
            answer(sm, warp, scoreboard,
                   MAX(pending->issued + sm->plan->timing->async.mbarrier_timeout, sm->state->now + 1));
        }
    }
    return has_waits;
}

bool mbarrier_break_deadlock(Sm *sm)
{
    bool has_waits = false;
    for (uint32_t i = 0; sm->executor->deny && !sm->state->has_timed_out && i < sm->plan->cluster_sms; i++)
        has_waits |= time_out(&sm->cluster[i]);
    sm->state->has_timed_out = true;
    return has_waits;
}

const Mbarrier *mbarrier_awaited(const Sm *sm, const Warp *warp)
{
    if (warp->dependency.source != SERVED_MBARRIER || !warp->mbarriers.last)
        return NULL;
    return (const Mbarrier *)pages_read(sm->pages, sm->layout->mbarriers + warp->block_slot) +
           warp->mbarriers.last - 1;
}
