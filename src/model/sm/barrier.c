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

static Issue last_issue(const Warp *warp)
{
    return (Issue){warp->last_issued, warp->last, warp->row};
}

static void open_barrier(Sm *sm, const Warp *opener, uint32_t number)
{
    uint32_t block_slot = opener->block_slot;
    Block *block = &sm->blocks[block_slot];
    Cycle opens = MAX(block->barriers[number].latest, sm->state->now + 1) + sm->plan->timing->control.barrier;
    block->barriers[number] = (Barrier){0};
    lsu_open_barrier(&sm->lsu, sm->state->now);
    for (uint32_t row = 0; row < sm->plan->rows; row++) {
        Warp *warp = &sm->warps[row];
        if (!warp->is_resident || warp->block_slot != block_slot || warp->barrier != number)
            continue;
        if (sm->checker)
            checker_release(sm->checker, warp->cell.block, warp->cell.warp, number);
        warp->barrier = NO_BARRIER;
        warp->barrier_cause = last_issue(opener);
        warp->until[HOLD_BARRIER] = MIN(opens, MAX(warp->deadline, sm->state->now + 1));
        warp->rare_until = MAX(warp->until[HOLD_CONSTANT], warp->until[HOLD_STAMP]);
        for (Hold hold = 0; hold < HOLD_STALL_COUNT; hold++)
            warp->rare_until = MAX(warp->rare_until, warp->until[hold]);
        sm_set_timer(sm, warp, warp->until[HOLD_BARRIER]);
        if (warp->next == EXECUTOR_DONE && !warp->has_exited) {
            warp->has_exited = true;
            block->live--;
        }
    }
    if (sm->checker)
        checker_open(sm->checker, opener->cell.block, number);
}

// A warp that a barrier lets go may have nothing left to do, and its exit may open another.
static void open_barriers(Sm *sm, const Warp *opener)
{
    Block *block = &sm->blocks[opener->block_slot];
    for (uint32_t number = 0; number < EXECUTOR_BARRIERS;) {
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

void barrier_arrive(Sm *sm, uint32_t row, const Effect *effect, Cycle arrival)
{
    Warp *warp = &sm->warps[row];
    SmState *state = sm->state;
    const ControlTiming *timing = &sm->plan->timing->control;
    const Cost *cost = &sm->plan->costs[warp->last];
    Block *block = &sm->blocks[warp->block_slot];
    Barrier *barrier = &block->barriers[effect->barrier % EXECUTOR_BARRIERS];
    if (sm->plan->program->instructions[warp->last].opcode == OP_UCGABAR_WAIT)
        arrival += sm->plan->timing->async.cluster_barrier;
    barrier->latest = MAX(barrier->latest, arrival + MAX(cost->issue_cycles, timing->barrier_interval));
    uint32_t lanes = (uint32_t)sm->plan->launch.warp_size;
    barrier->warps = (effect->barrier_threads + lanes - 1) / lanes;
    barrier->arrived++;
    if (effect->kind == EFFECT_BARRIER) {
        barrier->waiting++;
        warp->barrier = warp->last_barrier = (uint8_t)(effect->barrier % EXECUTOR_BARRIERS);
        warp->barrier_instruction = warp->last;
        warp->barrier_cause = last_issue(warp);
        warp->barrier_issued = warp->barrier_from = state->now;
        warp_hold_until(warp, HOLD_BARRIER, CYCLE_NONE);
        if (sm->plan->program->instructions[warp->last].modifiers.defers &&
            sm->plan->timing->has.control_bits)
            warp->barrier_from = CYCLE_NONE;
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
    const Warp *stuck = sm->warps;
    while (!stuck->is_resident)
        stuck++;
    const Block *block = &sm->blocks[stuck->block_slot];
    Buffer text = {0};
    buffer_printf(&text, "In block %u, ", stuck->cell.block);
    size_t plain = text.length;
    for (uint32_t number = 0, named = 0; number < EXECUTOR_BARRIERS; number++) {
        const Barrier *barrier = &block->barriers[number];
        if (barrier->waiting == 0)
            continue;
        buffer_printf(&text, "%swarp%s ", named++ ? "; " : "", text_plural(barrier->waiting));
        name_waiting_warps(sm, stuck->block_slot, number, &text);
        buffer_printf(&text, " wait%s at barrier %u, which has %u of its %u threads",
                      barrier->waiting == 1 ? "s" : "", number,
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
