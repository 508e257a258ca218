#include "model/sm/hold.h"

#include "model/sm/constants.h"

Hold warp_hold(const Warp *warp, Hold first, Cycle cycle)
{
    Hold hold = first;
    while (hold < HOLD_COUNT &&
           (warp->until[hold] <= cycle || (hold == HOLD_BARRIER && cycle < warp->barrier_from)))
        hold++;
    return hold;
}

static const Pending *latest_scoreboard(const Warp *warp, unsigned mask, const Pending *latest)
{
    for (mask &= (1U << SCOREBOARD_COUNT) - 1; mask; mask &= mask - 1)
        latest = pending_later(latest, &warp->scoreboards[__builtin_ctz(mask)]);
    return latest;
}

// DEPBAR, which waits for all but the last few increments of a scoreboard.
static const Pending *latest_group(const Sm *sm, uint32_t row, const Instruction *instruction,
                                   const Pending *latest)
{
    const ScoreboardWait *wait = &instruction->scoreboard_wait;
    latest = latest_scoreboard(&sm->warps[row], wait->zero_mask, latest);
    if (wait->scoreboard >= SCOREBOARD_NONE || wait->at_most >= SCOREBOARD_HISTORY)
        return latest;
    unsigned scoreboard = instruction->class == CLASS_GROUP_WAIT ? SCOREBOARD_GROUP_MMA : wait->scoreboard;
    const ScoreboardHistory *history = pages_read(sm->pages, sm->layout->history + row);
    return pending_later(latest, &history->raised[scoreboard][wait->at_most]);
}

void warp_prepare_rest(Sm *sm, Warp *warp)
{
    const Instruction *instruction = &sm->plan->program->instructions[warp->next];
    const Cost *cost = &sm->costs[warp->next];
    const Pending *latest = &warp->dependency;
    for (unsigned i = COST_FEW_REGISTERS; cost->waits_for_registers && i < cost->register_count; i++)
        latest = pending_later(latest, &warp_results(sm, warp->row)[cost->registers[i]]);

    if (cost->class == CLASS_SCOREBOARD_WAIT || cost->class == CLASS_GROUP_WAIT)
        latest = latest_group(sm, warp->row, instruction, latest);
    if (latest != &warp->dependency)
        warp->dependency = *latest;
    warp->until[HOLD_DEPENDENCY] = latest->ready;
    if (instruction->reads_constant && !cost_supposes(cost, SUPPOSE_INSTANT)) {
        Cycle asked = MAX(MAX(warp->until[HOLD_STALL_COUNT], warp->until[HOLD_FETCH]), sm->state->now);
        Cycle there = constants_read(&sm->lsu, CONSTANT_OPERAND, instruction->constant_address, asked);
        if (there > MAX(asked, warp->until[HOLD_CONSTANT])) {
            warp_hold_until(warp, HOLD_CONSTANT, there);
            warp->missed_index = false;
        }
    }
}

static void stop_being_ready(Sm *sm, Warp *warp)
{
    Scheduler *scheduler = &sm->schedulers[warp->scheduler];
    uint16_t *list = &sm->ready[scheduler->first_ready], *at = list;
    while (*at != warp->row)
        at++;
    *at = list[--scheduler->ready_count];
    warp->is_ready = false;
}

void warp_settle(Sm *sm, Warp *warp)
{
    Cycle now = sm->state->now;
    Hold hold = warp_first_hold(warp, now);
    if (hold == HOLD_COUNT) {
        if (warp->next != EXECUTOR_DONE && !warp->is_ready)
            warp_become_ready(sm, warp);
        else if (warp->next == EXECUTOR_DONE && warp->is_resident)
            warp_leave(sm, warp->row);
        return;
    }
    if (warp->is_ready)
        stop_being_ready(sm, warp);

    if (hold != HOLD_ISSUE)
        warp_emit(sm, warp, hold_state(warp, hold), hold_producer(warp, hold));
    if (warp->until[hold] != CYCLE_NONE)
        sm_set_timer(sm, warp, warp->until[hold]);
}
