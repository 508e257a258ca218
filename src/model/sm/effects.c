// What follows from an issue that is not plain arithmetic: queues, scoreboards, branches, barriers and exits.
#include "gpu/machine_table.h"
#include "model/sm/constants.h"
#include "model/sm/hold.h"

#include <string.h>

static void raise_scoreboard(Sm *sm, uint32_t row, unsigned scoreboard, Pending result)
{
    result.resource = (uint16_t)(REGISTER_COUNT + scoreboard);
    if (scoreboard < SCOREBOARD_COUNT && result.ready > sm->warps[row].scoreboards[scoreboard].ready)
        sm->warps[row].scoreboards[scoreboard] = result;
    if (!sm->plan->counts_groups || result.ready == CYCLE_NONE)
        return;
    ScoreboardHistory *history = pages_write(sm->pages, sm->layout->history + row);
    Pending *raised = history->raised[scoreboard];
    memmove(raised + 1, raised, (SCOREBOARD_HISTORY - 1) * sizeof *raised);
    if (result.ready > raised[1].ready)
        raised[0] = result;
}

static void raise_scoreboards(Sm *sm, uint32_t row, const Cost *cost, Pending result, Cycle sources_read)
{
    const Instruction *instruction = &sm->plan->program->instructions[result.producer];
    const ControlBits *control = &instruction->control;
    if (instruction->modifiers.ends_group)
        raise_scoreboard(sm, row, SCOREBOARD_GROUP_MMA, result);
    if (!sm->plan->timing->has.control_bits) {
        if (cost->class == CLASS_ASYNC_COMMIT)
            raise_scoreboard(sm, row, 0, result); // the scoreboard that ptxas gives cp.async groups
        if (instruction->modifiers.tests_mbarrier)
            raise_scoreboard(sm, row, SCOREBOARD_MBARRIER, result);
        return;
    }
    if (result.state == STATE_WAIT)
        result.state = STATE_SHORT_SCOREBOARD;
    if (control->write_scoreboard < SCOREBOARD_COUNT)
        raise_scoreboard(sm, row, control->write_scoreboard, result);
    result.ready = sources_read;
    result.source = SERVED_NOWHERE;
    if (control->read_scoreboard < SCOREBOARD_COUNT)
        raise_scoreboard(sm, row, control->read_scoreboard, result);
}

static void hold_for_branch(Sm *sm, Warp *warp, const Cost *cost, bool has_jumped)
{
    const ControlTiming *timing = &sm->plan->timing->control;
    uint32_t resolve = cost->resolve;
    if (warp->next == EXECUTOR_DONE)
        resolve = timing->exit_resolve;
    else if (has_jumped)
        resolve = MAX(resolve, timing->branch_resolve);
    if (resolve == 0)
        return;
    Cycle lead_end = sm->state->now + timing->branch_lead;
    warp_hold_until(warp, HOLD_BRANCH_LEAD, lead_end);
    Cycle turn = cost->is_indirect ? lsu_look_up_target(&sm->lsu, sm->state->now) : sm->state->now;
    warp_hold_until(warp, HOLD_BRANCH, turn + timing->branch_lead + resolve);
}

static void pause(Warp *warp, WarpState state, Cycle until)
{
    warp->pause_state = (uint8_t)state;
    warp_hold_until(warp, HOLD_PAUSE, until);
}

// The address is known only as the instruction executes, so its miss holds the next one.
static void hold_for_constant(Sm *sm, Warp *warp, const Access *access)
{
    uint32_t address = constants_address(&sm->plan->program->instructions[warp->last],
                                         access->addresses[__builtin_ctz(access->lanes)]);
    Cycle there = constants_read_indexed(&sm->lsu, warp->scheduler, address, sm->state->now);
    if (there <= sm->state->now)
        return;
    warp_hold_until(warp, HOLD_CONSTANT, there + sm->costs[warp->last].stall);
    sm->counts[warp->last].latency += there - sm->state->now;
    warp->missed_index = true;
}

static Service take_effect(Sm *sm, uint32_t row, const Cost *cost, const Effect *effect)
{
    Warp *warp = &sm->warps[row];
    Cycle now = sm->state->now;
    Service service = {
        .turn = now, .done = now + cost->latency, .sources_read = now + MAX(cost->interval, 1U)};
    if (cost->is_queued || effect->kind == EFFECT_ACCESS)
        service = queue_take(sm, row, cost, effect);
    hold_for_branch(sm, warp, cost, effect->kind == EFFECT_JUMP);
    if (effect->kind == EFFECT_BARRIER || effect->kind == EFFECT_BARRIER_ARRIVE)
        barrier_arrive(sm, row, effect, service.turn);
    if (effect->kind == EFFECT_CLUSTER_ARRIVE)
        cluster_arrive(sm, warp);
    if (effect->kind == EFFECT_CLUSTER_WAIT)
        cluster_wait(sm, warp);
    if (effect->kind == EFFECT_INDEXED_CONSTANT && effect->access.lanes)
        hold_for_constant(sm, warp, &effect->access);
    if (effect->kind == EFFECT_MBARRIER)
        mbarrier_apply(sm, warp, effect, &service);
    if (effect->kind == EFFECT_BULK_COPY)
        bulk_start(sm, warp, &effect->bulk, &service);
    if (sm->plan->program->instructions[warp->last].opcode == OP_UTMACMDFLUSH)
        service.sources_read = MAX(service.sources_read, warp->bulk_stores_done);
    if (cost->class == CLASS_GROUP_MMA)
        group_mma_start(sm, warp, cost, &service);
    if (effect->kind == EFFECT_SLEEP) {
        uint64_t megahertz = (uint64_t)MAX(sm->plan->machine.clock_hz / HZ_PER_MHZ, 1);
        pause(warp, STATE_SLEEPING, now + effect->sleep_ns * megahertz / 1000);
    }
    // A fence beyond the SM ends no sooner than word of the warp's last store has come back from L2.
    if (cost->class == CLASS_FENCE)
        pause(warp, STATE_MEMBAR,
              MAX(service.done, cost->skips_l1 ? warp->stores_done + sm->plan->timing->latency.l2 / 2 : 0));
    if (cost->class == CLASS_ASYNC_COMMIT)
        service.done = MAX(service.turn + 1, warp->copies_done);
    return service;
}

static void start_to_leave(Sm *sm, Warp *warp)
{
    const Plan *plan = sm->plan;
    if (!sm->state->has_had_exit)
        sm->state->end = MIN(sm->state->end, sm->state->now + 1);
    sm->state->has_had_exit = true;
    Cycle drained = MAX(warp->drained, warp->until[HOLD_BRANCH] + plan->timing->block.exit_drain);
    if (sm->pins)
        drained = warp_pinned_drain(sm, warp, drained);
    if (plan->timing->has.exit_drain)
        warp_hold_until(warp, HOLD_DRAIN, drained);
    if (warp->barrier == NO_BARRIER)
        barrier_note_exit(sm, warp);
}

static void keep_printed(const Sm *sm, const Warp *warp, const Effect *effect)
{
    for (uint32_t lanes = sm->findings ? effect->access.lanes : 0; lanes && !sm->findings->lacks_printed;
         lanes &= lanes - 1) {
        Buffer text = {0};
        sm->executor->print(sm->executor, sm->pages, warp->slot, (uint32_t)__builtin_ctz(lanes), &text);
        findings_add_printed(sm->findings,
                             (Printed){sm->state->now, sm->id, warp->row, 0, buffer_take(&text)});
    }
}

static void write_results(Sm *sm, Warp *warp, const Cost *cost, const Service *service)
{
    Pending result = {service->done,      sm->state->now,          warp->last, 0,
                      cost->result_state, (uint8_t)service->source};
    for (unsigned i = 0; i < cost->write_count; i++) {
        result.resource = cost->registers[i];
        sm->results[warp->first_result + result.resource] = result;
    }
    if (cost->raises_scoreboards)
        raise_scoreboards(sm, warp->row, cost, result, service->sources_read);
}

void warp_follow_issue(Sm *sm, Warp *warp, const Cost *cost)
{
    Effect *effect = &sm->effect;
    Cycle now = sm->state->now;
    Service service = {.done = now + cost->latency, .sources_read = now + cost->interval};
    Cycle stamped = sm->pins ? warp_pass_pin(sm, warp) : CYCLE_NONE;
    if (effect->assumption && sm->guesses)
        guesses_note(sm->guesses, warp->last, effect);
    if (sm->checker)
        checker_see(sm->checker,
                    &(CheckedIssue){now, warp->last, warp->row, warp->cell.block, warp->cell.warp}, effect);
    if (effect->kind == EFFECT_PRINT)
        keep_printed(sm, warp, effect);
    sm->state->instant_instructions += cost_supposes(cost, SUPPOSE_INSTANT);
    if (!cost->is_plain || effect->kind != EFFECT_NONE)
        service = take_effect(sm, warp->row, cost, effect);
    write_results(sm, warp, cost, &service);
    if (sm->plan->is_retimed && warp->next != EXECUTOR_DONE)
        warp_retime(sm, warp);
    if (cost->issue_cycles > 1)
        warp_hold_until(warp, HOLD_ISSUE, now + cost->issue_cycles);
    if (warp->barrier_from == CYCLE_NONE)
        barrier_end_deferral(sm, warp);
    if (sm->pins && warp_is_lost(sm, warp))
        warp->next = EXECUTOR_DONE;
    if (warp->next == EXECUTOR_DONE) {
        start_to_leave(sm, warp);
    } else {
        if (effect->kind == EFFECT_JUMP) {
            warp_yield_turn(sm, warp);
            fetch_jump(sm, warp, MAX(now, warp->until[HOLD_BRANCH]));
        }
        warp_prepare(sm, warp);
        if (sm->pins)
            warp_pin(sm, warp);
    }
    sm->cluster->state->draws += effect->draws_work;
    effect->kind = EFFECT_NONE;
    effect->draws_work = false;
    effect->assumption = NULL;
    effect->access.assumed = 0;

    if (sm->pins)
        warp_emit_pinned_issue(sm, warp, stamped);
    else
        warp_emit_issue(sm, warp);
    if (cost->issue_cycles == 0)
        warp_settle(sm, warp);
    else
        sm_set_timer(sm, warp, now + cost->issue_cycles);
}
