// Block barriers. They count warps by barrier number, wherever in the code each arrives, and do not wait for
// warps that have exited (PTX ISA, "bar, barrier" and "exit").
#include "model/sm/sm.h"

#include "base/alloc.h"
#include "base/text.h"

enum { MAX_NAMED_RUNS = 6 };

uint32_t barrier_warps_needed(const Block *block, const Barrier *barrier)
{
    return barrier->warps > 0 ? barrier->warps : block->live;
}

static bool can_open(const Block *block, const Barrier *barrier)
{
    uint32_t needed = barrier_warps_needed(block, barrier);
    bool only_exited_are_missing = barrier->waiting == block->live && needed <= block->warps;
    return barrier->arrived > 0 && (barrier->arrived >= needed || only_exited_are_missing);
}

void barrier_release(Sm *sm, uint32_t block_slot, uint32_t number, Cycle opens, Issue cause)
{
    for (uint32_t row = 0; row < sm->plan->rows; row++) {
        Warp *warp = &sm->warps[row];
        if (!warp->is_resident || warp->block_slot != block_slot || warp->barrier != number)
            continue;
        if (sm->checker)
            checker_release(sm->checker, warp->cell.block, warp->cell.warp, number);
        warp->barrier = NO_BARRIER;
        warp->barrier_cause = cause;
        warp->until[HOLD_BARRIER] = MIN(opens, MAX(warp->deadline, sm->state->now + 1));
        warp->rare_until = MAX(warp->until[HOLD_CONSTANT], warp->until[HOLD_STAMP]);
        for (Hold hold = 0; hold < HOLD_STALL_COUNT; hold++)
            warp->rare_until = MAX(warp->rare_until, warp->until[hold]);
        sm_set_timer(sm, warp, warp->until[HOLD_BARRIER]);
        if (warp->next == EXECUTOR_DONE && !warp->has_exited) {
            warp->has_exited = true;
            sm->blocks[block_slot].live--;
        }
    }
}

static void open_barrier(Sm *sm, const Warp *opener, uint32_t number)
{
    Barrier *barrier = &sm->blocks[opener->block_slot].barriers[number];
    Cycle opens = MAX(barrier->latest, sm->state->now + 1);
    *barrier = (Barrier){0};
    if (number < NUMBERED_BARRIERS) {
        opens += sm->plan->timing->control.barrier;
        lsu_open_barrier(&sm->lsu, sm->state->now);
    }
    barrier_release(sm, opener->block_slot, number, opens, cluster_issue_of(sm, opener, sm));
    if (sm->checker)
        checker_open(sm->checker, opener->cell.block, number);
}

// A warp that a barrier lets go may have nothing left to do, and its exit may open another.
static void open_barriers(Sm *sm, const Warp *opener)
{
    Block *block = &sm->blocks[opener->block_slot];
    for (uint32_t number = 0; number < BARRIER_COUNT;) {
        uint32_t live = block->live;
        if (block->barriers[number].arrived > 0 && can_open(block, &block->barriers[number]))
            open_barrier(sm, opener, number);
        number = block->live == live ? number + 1 : 0;
    }
}

Cycle barrier_take_turn(Sm *sm, Cycle cycle)
{
    SmState *state = sm->state;
    Cycle turn = MAX(state->barrier_free, state->now);
    state->barrier_free = turn + sm->plan->timing->control.barrier_interval;
    return MAX(turn, cycle);
}

void barrier_hold(Sm *sm, Warp *warp, uint32_t number)
{
    warp->barrier = warp->last_barrier = (uint8_t)number;
    warp->barrier_instruction = warp->last;
    warp->barrier_cause = cluster_issue_of(sm, warp, sm);
    warp->barrier_issued = warp->barrier_from = sm->state->now;
    warp_hold_until(warp, HOLD_BARRIER, CYCLE_NONE);
    if (sm->plan->program->instructions[warp->last].modifiers.defers && sm->plan->timing->has.control_bits)
        warp->barrier_from = CYCLE_NONE;
}

void barrier_arrive(Sm *sm, uint32_t row, const Effect *effect, Cycle arrival)
{
    Warp *warp = &sm->warps[row];
    const ControlTiming *timing = &sm->plan->timing->control;
    const Cost *cost = &sm->plan->costs[warp->last];
    Block *block = &sm->blocks[warp->block_slot];
    Barrier *barrier = &block->barriers[effect->barrier];
    barrier->latest = MAX(barrier->latest, arrival + MAX(cost->issue_cycles, timing->barrier_interval));
    uint32_t lanes = (uint32_t)sm->plan->launch.warp_size;
    barrier->warps = (effect->barrier_threads + lanes - 1) / lanes;
    barrier->arrived++;
    if (effect->kind == EFFECT_BARRIER) {
        barrier->waiting++;
        barrier_hold(sm, warp, effect->barrier);
    }
    if (can_open(block, barrier))
        open_barriers(sm, warp);
}

// After BAR.SYNC.DEFER_BLOCKING a warp goes on with plain arithmetic, which no other warp can see. This is
// inferred from an H100's stall counters for scan_kogge_stone, which count that arithmetic's stalls as
// `wait`.
void barrier_end_deferral(Sm *sm, Warp *warp)
{
    if (warp->next != EXECUTOR_DONE && sm->costs[warp->next].is_plain)
        return;
    Cycle now = sm->state->now;
    warp->barrier_from = MAX(warp->barrier_issued + sm->plan->timing->control.barrier_defer, now + 1);
    if (warp->until[HOLD_BARRIER] <= warp->barrier_from)
        return;
    warp->until[HOLD_STALL_COUNT] = MAX(warp->until[HOLD_STALL_COUNT], warp->barrier_from);
    sm_set_timer(sm, warp, warp->barrier_from);
}

void barrier_note_exit(Sm *sm, Warp *warp)
{
    if (warp->has_exited)
        return;
    warp->has_exited = true;
    sm->blocks[warp->block_slot].live--;
    open_barriers(sm, warp);
    if (sm->plan->launch.cluster.x)
        cluster_try_opening(sm, warp);
}

Barrier barrier_as_seen(const Sm *sm, uint32_t block_slot, uint32_t number)
{
    if (number != BARRIER_OF_CLUSTER)
        return sm->blocks[block_slot].barriers[number];
    uint32_t live, arrived;
    cluster_count(sm, block_slot, &live, &arrived);
    Barrier barrier = {.arrived = (uint16_t)arrived, .warps = live};
    for (const Warp *warp = sm->warps; warp < sm->warps + sm->plan->rows; warp++)
        if (warp->is_resident && warp->block_slot == block_slot && warp->barrier == number)
            barrier.waiting++;
    return barrier;
}

static bool waits_at(const Sm *sm, uint32_t block_slot, uint32_t number, uint32_t warp_in_block)
{
    for (const Warp *warp = sm->warps; warp < sm->warps + sm->plan->rows; warp++)
        if (warp->is_resident && warp->block_slot == block_slot && warp->cell.warp == warp_in_block)
            return warp->barrier == number;
    return false;
}

// "0, 2-5"
static void name_waiting_warps(const Sm *sm, uint32_t block_slot, uint32_t number, Buffer *text)
{
    uint32_t runs = 0, warps = sm->blocks[block_slot].warps;
    for (uint32_t first = 0; first < warps; first++) {
        if (!waits_at(sm, block_slot, number, first))
            continue;
        if (runs == MAX_NAMED_RUNS) {
            buffer_add(text, " and more");
            return;
        }
        uint32_t last = first;
        while (waits_at(sm, block_slot, number, last + 1))
            last++;
        buffer_printf(text, runs++ ? ", %u" : "%u", first);
        if (last > first)
            buffer_printf(text, "-%u", last);
        first = last;
    }
}

char *barrier_describe_deadlock(const Sm *sm)
{
    while (sm->state->resident == 0)
        sm++;
    const Warp *stuck = sm->warps;
    while (!stuck->is_resident)
        stuck++;
    const Block *block = &sm->blocks[stuck->block_slot];
    Buffer text = {0};
    buffer_printf(&text, "In block %u, ", stuck->cell.block);
    size_t plain = text.length;
    for (uint32_t number = 0, named = 0; number < BARRIER_COUNT; number++) {
        Barrier seen = barrier_as_seen(sm, stuck->block_slot, number);
        const Barrier *barrier = &seen;
        if (barrier->waiting == 0)
            continue;
        buffer_printf(&text, "%swarp%s ", named++ ? "; " : "", text_plural(barrier->waiting));
        name_waiting_warps(sm, stuck->block_slot, number, &text);
        buffer_printf(&text, " wait%s at %s, which has %u of its %u threads",
                      barrier->waiting == 1 ? "s" : "", barrier_name(number).text,
                      barrier->arrived * (uint32_t)sm->plan->launch.warp_size,
                      barrier_warps_needed(block, barrier) * (uint32_t)sm->plan->launch.warp_size);
    }

    for (const Warp *warp = stuck; warp < sm->warps + sm->plan->rows; warp++) {
        const Mbarrier *mbarrier = warp->is_resident && warp->block_slot == stuck->block_slot &&
                                           warp->until[HOLD_DEPENDENCY] == CYCLE_NONE
                                       ? mbarrier_awaited(sm, warp)
                                       : NULL;
        if (!mbarrier)
            continue;
        buffer_printf(&text, "%swarp %u waits for ", text.length > plain ? "; " : "", warp->cell.warp);
        mbarrier_say_lack(&(MbarrierDetail){sm->plan->program->kind == PROGRAM_SKETCH, mbarrier->address,
                                            mbarrier->phase, mbarrier->arrivals, mbarrier->bytes},
                          &text);
        break;
    }
    buffer_add(&text, ". No warp is left to arrive.");
    return buffer_take(&text);
}
