#include "analysis/metrics.h"

#include "base/alloc.h"
#include "timeline/internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : (double)NAN;
}

static void add_up(const Timeline *timeline, Metrics *figures)
{
    const Survey *survey = &timeline->survey;
    uint32_t schedulers = survey->tally.scheduler_count;
    Reading *reading = tally_read(&survey->tally, NULL);
    figures->totals = reading_scheduler_totals(reading, schedulers, ALL_SCHEDULERS);
    free(reading);
    for (uint32_t scheduler = 0; scheduler < schedulers; scheduler++) {
        figures->schedulers_used += survey->slots_used[scheduler] > 0;
        figures->bubble_runs += survey->tally.schedulers[scheduler].bubble_runs;
    }
    for (uint32_t row = 0; row < survey->tally.rows_used; row++)
        figures->inferred_cycles += survey->tally.rows[row].inferred_cycles;
    for (size_t entry = 0; entry <= timeline_facts(timeline)->instruction_count; entry++) {
        for (WarpState state = STATE_UNUSED + 1; state < STATE_COUNT; state++)
            figures->state_cycles[state] +=
                survey_instruction(survey, (uint32_t)entry - 1)->state_cycles[state];
    }
}

static void work_out_issue_figures(const RunFacts *facts, Metrics *figures)
{
    const SchedulerTotals *totals = &figures->totals;
    double active = (double)totals->active_cycles;
    uint64_t eligible = figures->state_cycles[STATE_SELECTED] + figures->state_cycles[STATE_NOT_SELECTED];
    bool nothing_observed =
        totals->warp_cycles > 0 && figures->state_cycles[STATE_ACTIVE] == totals->warp_cycles;
    bool known = provenance_sees_every_issue(facts->provenance) && !nothing_observed;
    figures->has_instructions = known;
    figures->instructions = known ? facts->counts.instructions : 0;
    figures->issue_efficiency = ratio((double)totals->issue_cycles, known ? active : 0);
    figures->eligible_warps = ratio((double)eligible, known ? active : 0);
    figures->bubble_share = ratio((double)totals->bubble_cycles, nothing_observed ? 0 : active);
}

Metrics timeline_metrics(const Timeline *timeline)
{
    const RunFacts *facts = timeline_facts(timeline);
    const Survey *survey = &timeline->survey;
    Metrics figures = {.provenance = facts->provenance,
                       .cycles = timeline_end(timeline) - timeline_start(timeline),
                       .sm_active_cycles = survey->sm_active_cycles,
                       .sm_slots = facts->sm_slots ? facts->sm_slots : facts_row_count(facts),
                       .peak_warps = survey->peak_warps,
                       .longest_bubble = survey->longest_bubble};
    add_up(timeline, &figures);
    work_out_issue_figures(facts, &figures);

    double warp_cycles = (double)figures.totals.warp_cycles;
    figures.occupancy = ratio(warp_cycles, figures.sm_slots * (double)figures.sm_active_cycles);
    figures.active_warps = ratio(warp_cycles, (double)figures.totals.active_cycles);
    for (WarpState state = 0; state < STATE_COUNT; state++)
        figures.states[state] = ratio((double)figures.state_cycles[state], warp_cycles);

    const RunCounts *counts = &facts->counts;
    figures.lane_utilisation = ratio((double)counts->active_lanes, (double)counts->lane_issues * WARP_LANES);
    figures.sectors_per_request = ratio((double)counts->load_sectors, (double)counts->load_requests);
    figures.bank_conflict_ways = ratio((double)counts->shared_passes, (double)counts->shared_requests);
    figures.least_bank_ways =
        fmax(ratio((double)counts->least_shared_passes, (double)counts->shared_requests), 1);
    return figures;
}

size_t states_by_share(const double shares[STATE_COUNT], WarpState order[STATE_COUNT])
{
    size_t count = 0;
    for (WarpState state = 0; state < STATE_COUNT; state++) {
        if (!(shares[state] > 0))
            continue;
        size_t at = count++;
        for (; at > 0 && shares[order[at - 1]] < shares[state]; at--)
            order[at] = order[at - 1];
        order[at] = state;
    }
    return count;
}

static void add_instruction(const Timeline *timeline, uint32_t instruction, InstructionTotals *totals)
{
    const InstructionTally *tally = survey_instruction(&timeline->survey, instruction);
    // A trace's row may hold many issues; the model tells each, however many cycles it takes.
    totals->issues += timeline->source.store ? tally->state_cycles[STATE_SELECTED] : tally->issues;
    totals->caused_cycles += tally->caused_cycles;
    for (WarpState state = STATE_UNUSED + 1; state < STATE_COUNT; state++) {
        totals->state_cycles[state] += tally->state_cycles[state];
        if (!state_is_stalled(state))
            continue;
        totals->stall_cycles += tally->state_cycles[state];
        if (totals->state_cycles[state] > totals->state_cycles[totals->main_stall])
            totals->main_stall = state;
    }
}

InstructionTotals timeline_instruction_totals(const Timeline *timeline, uint32_t instruction)
{
    InstructionTotals totals = {.instruction = instruction};
    if (instruction < timeline_facts(timeline)->instruction_count)
        add_instruction(timeline, instruction, &totals);
    return totals;
}

static int compare_lines(const InstructionLabel *a, const InstructionLabel *b)
{
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return strcmp(a->file ? a->file : "", b->file ? b->file : "");
}

InstructionTotals timeline_line_totals(const Timeline *timeline, uint32_t instruction)
{
    const RunFacts *facts = timeline_facts(timeline);
    const InstructionLabel *label = facts_instruction(facts, instruction);
    if (!label || label->line == 0)
        return timeline_instruction_totals(timeline, instruction);
    InstructionTotals totals = {.instruction = instruction};
    for (uint32_t each = 0; each < facts->instruction_count; each++) {
        if (compare_lines(&facts->instructions[each], label) == 0) {
            totals.instruction = MIN(totals.instruction, each);
            add_instruction(timeline, each, &totals);
        }
    }
    return totals;
}

typedef struct Ranking {
    HotspotOrder order;
    InstructionTotals *worst;
    size_t count;
    size_t capacity;
} Ranking;

static uint64_t cost_of(const Ranking *ranking, const InstructionTotals *totals)
{
    return ranking->order == HOTSPOTS_CAUSES ? totals->caused_cycles : totals->stall_cycles;
}

static void rank(Ranking *ranking, const InstructionTotals *totals)
{
    uint64_t cost = cost_of(ranking, totals);
    size_t at = ranking->count;
    while (at > 0 && cost_of(ranking, &ranking->worst[at - 1]) < cost)
        at--;
    if (cost == 0 || at == ranking->capacity)
        return;
    ranking->count = MIN(ranking->count + 1, ranking->capacity);
    memmove(&ranking->worst[at + 1], &ranking->worst[at], (ranking->count - 1 - at) * sizeof *totals);
    ranking->worst[at] = *totals;
}

static int compare_by_line(const void *first, const void *second)
{
    const InstructionLabel *a = *(const InstructionLabel *const *)first;
    const InstructionLabel *b = *(const InstructionLabel *const *)second;
    int order = compare_lines(a, b);
    return order ? order : (a > b) - (a < b);
}

static void rank_lines(const Timeline *timeline, Ranking *ranking)
{
    const RunFacts *facts = timeline_facts(timeline);
    const InstructionLabel **labels = alloc_new(facts->instruction_count, sizeof *labels);
    size_t count = 0;
    for (uint32_t each = 0; each < facts->instruction_count; each++) {
        if (facts->instructions[each].line > 0)
            labels[count++] = &facts->instructions[each];
    }
    qsort(labels, count, sizeof *labels, compare_by_line);
    for (size_t at = 0; at < count;) {
        const InstructionLabel *first = labels[at];
        InstructionTotals totals = {.instruction = (uint32_t)(first - facts->instructions)};
        for (; at < count && compare_lines(labels[at], first) == 0; at++)
            add_instruction(timeline, (uint32_t)(labels[at] - facts->instructions), &totals);
        rank(ranking, &totals);
    }
    free(labels);
}

size_t timeline_hotspots(const Timeline *timeline, HotspotOrder order, InstructionTotals *worst,
                         size_t capacity)
{
    Ranking ranking = {order, worst, 0, capacity};
    if (order == HOTSPOTS_LINES) {
        rank_lines(timeline, &ranking);
        return ranking.count;
    }
    for (uint32_t each = 0; each < timeline_facts(timeline)->instruction_count; each++) {
        InstructionTotals totals = timeline_instruction_totals(timeline, each);
        rank(&ranking, &totals);
    }
    return ranking.count;
}
