// The metrics of a timeline, and its stalls by instruction.
#include "analysis/metrics.h"

#include "analysis/faults.h"
#include "analysis/verdict.h"
#include "base/alloc.h"
#include "base/text.h"

#include <math.h>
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
    metrics->warp_size = facts->warp_size;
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
    metrics->lane_utilisation =
        ratio((double)counts->active_lanes, (double)counts->lane_issues * metrics->warp_size);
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

static void name_culprit(const Blame *blame, const BlameRow *worst, Metrics *metrics)
{
    const InstructionLabel *label = facts_instruction(timeline_facts(blame->timeline), worst->instruction);
    Fault fault = fault_of(worst);
    Buffer words = {0};
    buffer_printf(&words, "%s of the time goes to ", units_percent(worst->blame).text);
    if (worst->line && blame->shares[worst->instruction] == worst->blame)
        buffer_printf(&words, "%.60s on ", label->opcode);
    blame_say_place(blame, worst, &words);
    if (fault != FAULT_COUNT) {
        buffer_add(&words, ", which ");
        fault_say(fault, worst, &words);
    } else if (worst->line && blame->shares[worst->instruction] != worst->blame) {
        buffer_printf(&words, ", first of all to its %.60s", label->opcode);
    }
    text_print(metrics->culprit, sizeof metrics->culprit, "%s.", words.data);
    metrics->remedy =
        fault != FAULT_COUNT && worst->blame >= NOTABLE_BLAME ? fault_table[fault].remedy : NULL;
    buffer_free(&words);
}

static uint64_t excess_of(const BlameRow *row)
{
    const InstructionCounts *counts = &row->counts;
    return fault_of(row) == FAULT_SCATTERED   ? counts->sectors - counts->least_sectors
           : fault_of(row) == FAULT_CONFLICTS ? counts->passes - counts->least_passes
                                              : 0;
}

// Where time is no guide, as on a machine without limits, waste is still worth knowing.
static void name_waste(const Blame *blame, const BlameRow *culprit, Metrics *metrics)
{
    enum { MOST_NAMED = 3 };
    const BlameRow *named[MOST_NAMED + 1] = {0};
    for (const BlameRow *row = blame->lines; row < blame->lines + blame->line_count; row++) {
        if (row->own_blame == 0 || excess_of(row) == 0 ||
            (row->line == culprit->line && row->file == culprit->file))
            continue;
        size_t at = MOST_NAMED;
        for (; at > 0 && (!named[at - 1] || excess_of(named[at - 1]) < excess_of(row)); at--)
            named[at] = named[at - 1];
        named[at] = row;
    }
    Buffer words = {0};
    for (size_t i = 0; i < MOST_NAMED && named[i]; i++) {
        sentence_add(&words, "The access on ");
        blame_say_place(blame, named[i], &words);
        buffer_add_char(&words, ' ');
        fault_say(fault_of(named[i]), named[i], &words);
        buffer_add_char(&words, '.');
    }
    text_assign(metrics->waste, sizeof metrics->waste, buffer_text(&words));
    buffer_free(&words);
}

static void work_out_blame(const Timeline *timeline, Metrics *metrics)
{
    Blame blame = blame_new(timeline);
    BlameRow worst;
    if (blame_culprits(&blame, &worst, 1) > 0) {
        name_culprit(&blame, &worst, metrics);
        metrics->has_lines_waste = timeline_facts(timeline)->instruction_counts && blame.line_count > 0;
        if (metrics->has_lines_waste)
            name_waste(&blame, &worst, metrics);
    }
    blame_free(&blame);
}

static void take_doubts(const Doubts *doubts, Metrics *metrics)
{
    metrics->confidence = doubts_confidence(doubts);
    const Notes *grave = &doubts->reasons[metrics->confidence];
    Buffer words = {0};
    for (size_t i = 0;
         i < grave->count && words.length + strlen(grave->items[i]) + 1 < sizeof metrics->doubts &&
         (i == 0 || metrics->confidence == CONFIDENCE_LOW);
         i++)
        sentence_add(&words, "%s", grave->items[i]);
    text_assign(metrics->doubts, sizeof metrics->doubts,
                words.length || !grave->count ? buffer_text(&words) : grave->items[0]);
    buffer_free(&words);
}

static bool awaits_products(const Timeline *timeline, const Metrics *metrics)
{
    const Program *program = timeline_facts(timeline)->program;
    uint64_t cycles = 0;
    for (uint32_t i = 0; program && i < program->instruction_count; i++)
        if (program->instructions[i].class == CLASS_GROUP_WAIT)
            cycles += timeline_instruction_tally(timeline, i).state_cycles[STATE_BARRIER];
    return cycles > metrics->state_cycles[STATE_BARRIER] / 2;
}

Metrics timeline_metrics(const Timeline *timeline)
{
    const RunFacts *facts = timeline_facts(timeline);
    Metrics metrics = metrics_unknown(facts->provenance);
    metrics.exact_cycles = timeline_end(timeline) - timeline_start(timeline) + facts->repeated_cycles;
    metrics.cycles = (double)metrics.exact_cycles;
    add_up(timeline, &metrics);
    work_out_warps(facts, &metrics);
    work_out_issues(facts, &metrics);
    work_out_accesses(&facts->counts, &metrics);
    work_out_blame(timeline, &metrics);
    take_doubts(&facts->doubts, &metrics);
    metrics.sm = facts->sm;
    metrics.lacks_shared_memory = facts->program && facts->counts.shared_requests == 0;
    metrics.awaits_products = awaits_products(timeline, &metrics);
    metrics.uses_shared_fp64 = facts->launch.has_shared_fp64 && facts->counts.busy[RESOURCE_FP64] > 0;
    if (facts->program)
        launch_metrics(timeline, &metrics);
    metrics.is_deadlocked = facts->deadlock;
    if (facts->findings.mistake_count) {
        metrics.mistake_kind = facts->findings.mistakes[0].kind;
        text_assign(metrics.mistake, sizeof metrics.mistake, facts->findings.mistakes[0].sentence);
    }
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

size_t timeline_hotspots(const Timeline *timeline, HotspotOrder order, InstructionTotals *worst,
                         size_t capacity)
{
    Ranking ranking = {order, worst, 0, capacity};
    for (uint32_t each = 0; each < timeline_facts(timeline)->instruction_count; each++) {
        InstructionTotals totals = timeline_instruction_totals(timeline, each);
        rank(&ranking, &totals);
    }
    return ranking.count;
}
