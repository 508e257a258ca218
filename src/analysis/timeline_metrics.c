// The metrics of a timeline, and its stalls by instruction.
#include "analysis/metrics.h"

#include "base/alloc.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : (double)NAN;
}

static void add_up(const Timeline *timeline, Metrics *metrics)
{
    RunTotals run = timeline_run_totals(timeline);
    metrics->totals = run.schedulers;
    metrics->sm_active_cycles = run.sm_active_cycles;
    metrics->peak_warps = run.peak_warps;
    metrics->longest_bubble = run.longest_bubble;
    metrics->schedulers_used = run.schedulers_used;
    metrics->bubble_runs = run.bubble_runs;
    metrics->inferred_cycles = run.inferred_cycles;
    memcpy(metrics->state_cycles, run.state_cycles, sizeof run.state_cycles);
}

static void work_out_issues(const RunFacts *facts, Metrics *metrics)
{
    const SchedulerTotals *totals = &metrics->totals;
    double active = (double)totals->active_cycles;
    uint64_t eligible = metrics->state_cycles[STATE_SELECTED] + metrics->state_cycles[STATE_NOT_SELECTED];
    bool nothing_observed =
        totals->warp_cycles > 0 && metrics->state_cycles[STATE_ACTIVE] == totals->warp_cycles;
    metrics->bubble_share = ratio((double)totals->bubble_cycles, nothing_observed ? 0 : active);
    metrics->has_instructions = provenance_sees_every_issue(facts->provenance) && !nothing_observed;
    if (!metrics->has_instructions)
        return;
    metrics->exact_instructions = facts->counts.instructions;
    metrics->instructions = (double)facts->counts.instructions;
    metrics->issue_efficiency = ratio((double)totals->issue_cycles, active);
    metrics->eligible_warps = ratio((double)eligible, active);
    metrics->cycles_per_issue = ratio(metrics->active_warps, metrics->issue_efficiency);
}

static void work_out_warps(const RunFacts *facts, Metrics *metrics)
{
    double warp_cycles = (double)metrics->totals.warp_cycles;
    metrics->sm_slots = facts->sm_slots ? facts->sm_slots : facts_row_count(facts);
    metrics->occupancy = ratio(warp_cycles, metrics->sm_slots * (double)metrics->sm_active_cycles);
    metrics->active_warps = ratio(warp_cycles, (double)metrics->totals.active_cycles);
    for (WarpState state = 0; state < STATE_COUNT; state++)
        metrics->states[state] = ratio((double)metrics->state_cycles[state], warp_cycles);
    metrics->idle_schedulers = facts->schedulers - metrics->schedulers_used;
    metrics->peak_occupancy = ratio(metrics->peak_warps, metrics->sm_slots);
    metrics->peak_scheduler_warps = ratio(metrics->peak_warps, metrics->schedulers_used);
    metrics->scheduler_slots = ratio(metrics->sm_slots, facts->schedulers);
}

// A trace that does not say what its accesses would cost at best is taken to move 4 bytes a lane.
static double least_per_request(uint64_t least, uint64_t requests, double otherwise)
{
    return least > 0 ? ratio((double)least, (double)requests) : otherwise;
}

static void work_out_accesses(const RunCounts *counts, Metrics *metrics)
{
    metrics->lane_utilisation = ratio((double)counts->active_lanes, (double)counts->lane_issues * WARP_LANES);
    metrics->sectors_per_request = ratio((double)counts->load_sectors, (double)counts->load_requests);
    metrics->store_sectors_per_request = ratio((double)counts->store_sectors, (double)counts->store_requests);
    metrics->bank_conflict_ways = ratio((double)counts->shared_passes, (double)counts->shared_requests);
    metrics->least_load_sectors =
        least_per_request(counts->least_load_sectors, counts->load_requests, WORD_SECTORS);
    metrics->least_store_sectors =
        least_per_request(counts->least_store_sectors, counts->store_requests, WORD_SECTORS);
    metrics->least_bank_ways =
        fmax(least_per_request(counts->least_shared_passes, counts->shared_requests, 1), 1);
}

static void name_most_awaited(const Timeline *timeline, char *name, size_t size)
{
    InstructionTotals worst;
    if (timeline_hotspots(timeline, HOTSPOTS_CAUSES, &worst, 1) == 0)
        return;
    const InstructionLabel *label = facts_instruction(timeline_facts(timeline), worst.instruction);
    if (label->line > 0)
        text_print(name, size, "%.60s on line %" PRIu32, label->opcode, label->line);
    else
        text_print(name, size, label->has_pc ? "%.60s at 0x%04" PRIx64 : "%.60s", label->opcode, label->pc);
}

Metrics timeline_metrics(const Timeline *timeline)
{
    const RunFacts *facts = timeline_facts(timeline);
    Metrics metrics = metrics_unknown(facts->provenance);
    metrics.exact_cycles = timeline_end(timeline) - timeline_start(timeline);
    metrics.cycles = (double)metrics.exact_cycles;
    add_up(timeline, &metrics);
    work_out_warps(facts, &metrics);
    work_out_issues(facts, &metrics);
    work_out_accesses(&facts->counts, &metrics);
    name_most_awaited(timeline, metrics.most_awaited, sizeof metrics.most_awaited);
    metrics.is_deadlocked = facts->deadlock;
    metrics.hit_cycle_limit = facts->hit_cycle_limit;
    if (facts->busiest_unit && metrics.cycles > 0) {
        text_assign(metrics.busiest_unit, sizeof metrics.busiest_unit, facts->busiest_unit);
        metrics.busiest_unit_share = fmin(1, (double)facts->busiest_unit_cycles / metrics.cycles);
    }
    return metrics;
}

static void add_instruction(const Timeline *timeline, uint32_t instruction, InstructionTotals *totals)
{
    InstructionTally tally = timeline_instruction_tally(timeline, instruction);
    totals->issues += tally.issues;
    totals->caused_cycles += tally.caused_cycles;
    for (WarpState state = STATE_UNUSED + 1; state < STATE_COUNT; state++) {
        totals->state_cycles[state] += tally.state_cycles[state];
        if (!state_is_stalled(state))
            continue;
        totals->stall_cycles += tally.state_cycles[state];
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
