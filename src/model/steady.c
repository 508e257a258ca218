#include "model/steady.h"

#include "base/alloc.h"
#include "model/chip/solo.h"

#include <math.h>
#include <stdlib.h>

enum { LEVEL_WAVES, LEVEL_PASSES };

// In instructions.
enum {
    PATIENCE = 1000000, // that are always simulated
    FIRST_WINDOW = PATIENCE / 8,
    LONG_WAVE = 3 * PATIENCE, // a shorter one is left to the extrapolation of waves
    LONGEST_WARP = 20 * PATIENCE,
    LOOP_START = PATIENCE / 64, // a warp's loop has shown all of itself by then
};

// How closely the rates of two stretches must agree, and the lengths of warps.
static const double WAVES_AGREE = 0.015, PASSES_AGREE = 0.01;

RunCounts steady_counts(const Steady *steady, const Sm *sm)
{
    RunCounts counts = sm_counts(sm);
    sums_repeat(&counts, &steady->repeated, &(RunCounts){0}, sizeof counts, 1);
    return counts;
}

static size_t count_bytes(const Sm *sm)
{
    return sm->plan->program->instruction_count * sizeof(InstructionCounts);
}

static double issued_since(const Steady *steady, const Sm *sm, unsigned level)
{
    return (double)(sm->state->instructions + steady->repeated.lane_issues -
                    steady->marks[level].counts.lane_issues);
}

static double rate_since(const Steady *steady, const Sm *sm, unsigned level)
{
    return issued_since(steady, sm, level) /
           (double)(sm->state->now + steady->repeated_cycles - steady->marks[level].cycle);
}

static void mark(Steady *steady, Sm *sm, unsigned level, double rate)
{
    const SmState *state = sm->state;
    free(steady->marks[level].instructions);
    steady->marks[level] = (SteadyMark){state->now + steady->repeated_cycles,
                                        steady_counts(steady, sm),
                                        alloc_copy(sm->counts, count_bytes(sm)),
                                        state->blocks_started,
                                        state->ended_blocks,
                                        state->ended_instructions,
                                        state->resident,
                                        rate};
    if (sm->sink->mark)
        sm->sink->mark(sm->sink, state->now, level);
}

static void repeat(Steady *steady, Sm *sm, unsigned level, double times)
{
    const SteadyMark *then = &steady->marks[level];
    RunCounts counts = steady_counts(steady, sm);
    Cycle cycle = sm->state->now + steady->repeated_cycles;
    sums_repeat(&steady->repeated, &counts, &then->counts, sizeof counts, times);
    sums_repeat(&steady->repeated_cycles, &cycle, &then->cycle, sizeof cycle, times);
    sums_repeat(sm->counts, sm->counts, then->instructions, count_bytes(sm), times);
    if (sm->sink->repeat)
        sm->sink->repeat(sm->sink, sm->state->now, level, times);
}

// Each stretch is as long as all before it, so a slow drift shows as a difference between the last two.
static void watch_waves(Steady *steady, Sm *sm)
{
    const SmState *state = sm->state;
    const SteadyMark *then = &steady->marks[LEVEL_WAVES];
    uint64_t wave = sm->plan->first_wave, waves = state->blocks_started / wave,
             waves_then = then->blocks_started / wave;
    if (waves < 2 || waves + 1 < 2 * waves_then || then->blocks_started == UINT64_MAX)
        return;
    Deal *deal = sm->chip->layout->deal;
    double rate = waves_then > 0 ? rate_since(steady, sm, LEVEL_WAVES) : 0;
    uint64_t left = (uint64_t)deal_block_count(deal, sm->id) - state->blocks_started;
    uint64_t skipped = left - MIN(left, wave + left % wave);
    if (state->instructions < PATIENCE || skipped < state->blocks_started || deal_is_uneven(deal) ||
        !(fabs(rate - then->rate) < WAVES_AGREE * rate) || state->ended_blocks == then->ended_blocks) {
        mark(steady, sm, LEVEL_WAVES, rate);
        return;
    }
    double each = (double)(state->ended_instructions - then->ended_instructions) /
                  (double)(state->ended_blocks - then->ended_blocks);
    repeat(steady, sm, LEVEL_WAVES, (double)skipped * each / issued_since(steady, sm, LEVEL_WAVES));
    chip_skip_blocks(sm->chip, sm->id, (int64_t)skipped);
    steady->marks[LEVEL_WAVES].blocks_started = UINT64_MAX;
    steady->marks[LEVEL_PASSES].resident = 0;
}

// Warps are ended early in place of the passes that are counted over, so every part of their lives must be
// alike.
static uint64_t measure_warps(const Sm *sm)
{
    const Plan *plan = sm->plan;
    const Launch *launch = &plan->launch;
    const Pages *start = deal_start_state(sm->chip->layout->deal);
    const struct {
        int64_t block;
        int warp;
    } others[] = {{0, launch->block_warps - 1},
                  {launch->blocks - 1, solo_middle_warp(launch, launch->blocks - 1)}};
    SoloRun first = solo_run(plan, start, 0, 0, LONGEST_WARP, LOOP_START);
    double length = (double)first.instructions;
    if (!first.has_ended || length * sm->state->resident < LONG_WAVE ||
        (double)first.early < (1 - PASSES_AGREE) * length)
        return 0;
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        SoloRun other = solo_run(plan, start, others[i].block, others[i].warp, LONGEST_WARP, 0);
        if (fabs((double)other.instructions - length) > PASSES_AGREE * length)
            return 0;
    }
    return deal_is_uneven(sm->chip->layout->deal) ? 0 : first.instructions;
}

// The warps of a block share one pace, or a barrier would part them further with each repetition.
static double block_pace(const Steady *steady, const Sm *sm, const Warp *own)
{
    double issues = 0, warps = 0;
    for (uint32_t row = 0; row < sm->plan->rows; row++) {
        const Warp *warp = &sm->warps[row];
        if (warp->is_resident && warp->block_slot == own->block_slot) {
            issues += (double)(warp->issues - steady->warp_issues[row]);
            warps++;
        }
    }
    return issues / warps;
}

// Up to just before the first warp would end, as the pace of the others changes then.
static void skip_passes(Steady *steady, Sm *sm)
{
    double times = INFINITY, *paces = alloc_new(sm->plan->rows, sizeof *paces);
    for (uint32_t row = 0; row < sm->plan->rows; row++) {
        const Warp *warp = &sm->warps[row];
        paces[row] = warp->is_resident ? block_pace(steady, sm, warp) : 0;
        if (paces[row] > 0)
            times = fmin(times, ((double)steady->warp_length - (double)warp->issues - 1) / paces[row] - 0.25);
    }
    if (times >= 1 && isfinite(times)) {
        repeat(steady, sm, LEVEL_PASSES, times);
        for (uint32_t row = 0; row < sm->plan->rows; row++) {
            sm->warps[row].issues += (uint64_t)(times * paces[row]);
            if (paces[row] > 0)
                sm->warps[row].last_issue = steady->warp_length;
        }
    }
    free(paces);
}

static void watch_passes(Steady *steady, Sm *sm)
{
    const SmState *state = sm->state;
    if (steady->window == 0) {
        steady->window = FIRST_WINDOW;
        steady->warp_length = measure_warps(sm);
        steady->warp_issues = alloc_new(sm->plan->rows, sizeof *steady->warp_issues);
    }
    const SteadyMark *then = &steady->marks[LEVEL_PASSES];
    bool has_same_warps = then->resident == state->resident && then->blocks_started == state->blocks_started;
    if (steady->warp_length == 0 ||
        (has_same_warps && issued_since(steady, sm, LEVEL_PASSES) < (double)steady->window))
        return;
    double rate = has_same_warps ? rate_since(steady, sm, LEVEL_PASSES) : 0;
    if (fabs(rate - then->rate) < PASSES_AGREE * rate)
        skip_passes(steady, sm);
    else if (rate > 0 && then->rate > 0)
        steady->window += steady->window / 2;
    steady->window = has_same_warps ? steady->window : FIRST_WINDOW;
    mark(steady, sm, LEVEL_PASSES, rate);
    for (uint32_t row = 0; row < sm->plan->rows; row++)
        steady->warp_issues[row] = sm->warps[row].issues;
}

void steady_watch(Steady *steady, Sm *sm)
{
    if (sm->state->status != SM_RUNNING)
        return;
    watch_waves(steady, sm);
    // Ending some warps early would leave others waiting for them for ever.
    if (sm->state->instructions >= PATIENCE && !sm->plan->has_mbarriers && sm->plan->cluster_sms == 1)
        watch_passes(steady, sm);
}

void steady_free(Steady *steady)
{
    for (unsigned level = 0; level < MARK_LEVELS; level++)
        free(steady->marks[level].instructions);
    free(steady->warp_issues);
}
