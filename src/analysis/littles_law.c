#include "analysis/littles_law.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

// Shares of issue cycles or of warp-cycles.
static const double AGREEMENT = 0.02, NOTABLE_STALL = 0.1;
// Ratios to what the estimate assumes.
static const double THINNED_OUT = 0.85, SLOWER_MEMORY = 1.25;

// Each end of a wait for the main cause closes a pass.
typedef struct Passes {
    uint32_t cause;
    uint64_t waits;
    uint64_t issue_cycles; // so far
    Cycle first_end, last_end;
    uint64_t issued_by_first, issued_by_last;
    SlotId slot;
} Passes;

static bool count_pass(void *context, SlotId slot, const Span *span)
{
    Passes *passes = context;
    if (span->cell.state == STATE_SELECTED)
        passes->issue_cycles += span->end - span->start;
    if (!state_is_stalled(span->cell.state) || span->cell.waits_for != passes->cause)
        return true;
    if (passes->waits == 0 || passes->issue_cycles == passes->issued_by_first) {
        passes->waits = 1;
        passes->first_end = span->end;
        passes->issued_by_first = passes->issue_cycles;
    } else if (passes->issue_cycles > passes->issued_by_last) {
        passes->waits++;
    }
    passes->last_end = span->end;
    passes->issued_by_last = passes->issue_cycles;
    passes->slot = slot;
    return true;
}

static double latency_of_cause(Timeline *lone, const Passes *passes)
{
    WarpDetail *detail = alloc_new(1, sizeof *detail);
    timeline_detail(lone, passes->slot, passes->first_end - 1, detail);
    Wait cause = detail->cause;
    free(detail);
    return cause.issued == CYCLE_NONE || cause.ready == CYCLE_NONE ? NAN
                                                                   : (double)(cause.ready - cause.issued);
}

static double memory_stall_per_issue(const Metrics *metrics)
{
    return (metrics->states[STATE_LONG_SCOREBOARD] + metrics->states[STATE_SHORT_SCOREBOARD]) /
           metrics->states[STATE_SELECTED];
}

LittlesLaw littles_law_measure(Timeline *lone)
{
    Metrics metrics = timeline_metrics(lone);
    LittlesLaw law = {
        .known = metrics.totals.issue_cycles > 0 && !timeline_facts(lone)->deadlock,
        .pass_cycles = metrics.cycles,
        .issue_cycles = (double)metrics.totals.issue_cycles,
        .latency_cycles = NAN,
        .schedulers = timeline_facts(lone)->schedulers,
    };
    InstructionTotals worst;
    if (!law.known || timeline_hotspots(lone, HOTSPOTS_CAUSES, &worst, 1) == 0)
        return law;
    law.memory_stall_per_issue = memory_stall_per_issue(&metrics);
    text_assign(law.cause, sizeof law.cause,
                facts_instruction(timeline_facts(lone), worst.instruction)->opcode);
    Passes passes = {.cause = worst.instruction};
    timeline_visit(lone, timeline_start(lone), timeline_end(lone) - 1, count_pass, &passes, NULL);
    if (passes.waits == 0)
        return law;
    law.latency_cycles = latency_of_cause(lone, &passes);
    // The last wait may be cut short by the end of the run, which only a loop of a few passes would show.
    law.loops = passes.waits > 1 && 2 * (passes.last_end - passes.first_end) >= metrics.exact_cycles;
    if (law.loops) {
        law.pass_cycles = (double)(passes.last_end - passes.first_end) / (double)(passes.waits - 1);
        law.issue_cycles =
            (double)(passes.issued_by_last - passes.issued_by_first) / (double)(passes.waits - 1);
    }
    return law;
}

// The law itself.
static double warps_to_cover(double cycles, double issue_cycles)
{
    return ceil(cycles / issue_cycles - 1e-9);
}

int64_t littles_law_warps(const LittlesLaw *law)
{
    return (int64_t)warps_to_cover(law->pass_cycles, law->issue_cycles);
}

double littles_law_of_crowd(const Metrics *metrics)
{
    double warps = warps_to_cover(1 - metrics->states[STATE_NOT_SELECTED], metrics->states[STATE_SELECTED]);
    return isfinite(warps) ? fmax(warps, ceil(metrics->peak_scheduler_warps) + 1) : NAN;
}

double littles_law_efficiency(const LittlesLaw *law, const Metrics *metrics)
{
    if (!law->known || metrics->schedulers_used == 0)
        return NAN;
    // Warps that do not divide evenly leave some schedulers with one more.
    double fewer = floor(metrics->peak_scheduler_warps), with_more = metrics->peak_scheduler_warps - fewer;
    double each = law->issue_cycles / law->pass_cycles;
    return (1 - with_more) * MIN(1.0, fewer * each) + with_more * MIN(1.0, (fewer + 1) * each);
}

void littles_law_working(const LittlesLaw *law, Buffer *out)
{
    int64_t warps = littles_law_warps(law);
    ShortText pass = units_real(law->pass_cycles), issue = units_real(law->issue_cycles);
    buffer_printf(out,
                  "Little's law: a lone warp issues for %s of the %s cycles of %s, so a scheduler needs "
                  "ceil(%s / %s) = %" PRId64 " warp%s",
                  issue.text, pass.text, law->loops ? "a pass" : "its run", pass.text, issue.text, warps,
                  text_plural(warps));
    if (law->schedulers > 1)
        buffer_printf(out, ", and the SM's %" PRIu32 " need %" PRId64, law->schedulers,
                      warps * law->schedulers);
    buffer_add(out, ".");
    if (!law->loops || !(2 * law->latency_cycles > law->pass_cycles))
        return;
    int64_t by_latency = (int64_t)warps_to_cover(law->latency_cycles, law->issue_cycles);
    if (by_latency < warps)
        buffer_printf(out,
                      " The textbook's ceil(%s / %s) = %" PRId64
                      " counts only the %s's latency; the work that waits for it adds %s cycles.",
                      units_real(law->latency_cycles).text, issue.text, by_latency, law->cause,
                      units_real(law->pass_cycles - law->latency_cycles).text);
}

bool littles_law_difference(const LittlesLaw *law, const Metrics *metrics, bool is_round_robin, Buffer *out)
{
    double shortfall = littles_law_efficiency(law, metrics) - metrics->issue_efficiency;
    if (!(fabs(shortfall) > AGREEMENT))
        return false;
    WarpState unit = states_main_queue(metrics->states);
    if (shortfall < 0)
        buffer_add(out, "the warps wait less than one does alone: they share cached data and code, or do "
                        "different work.");
    else if (metrics->states[unit] > NOTABLE_STALL)
        buffer_printf(
            out, "the law assumes units that never fill, but warps queue for one (%s, %s of their time).",
            state_table[unit].label, units_percent(metrics->states[unit]).text);
    else if (metrics->states[STATE_BARRIER] > NOTABLE_STALL)
        buffer_printf(out, "the law assumes independent warps, but these spend %s of their time at barriers.",
                      units_percent(metrics->states[STATE_BARRIER]).text);
    else if (metrics->active_warps < THINNED_OUT * metrics->peak_scheduler_warps)
        buffer_printf(out,
                      "warps finish unevenly, and the last run with too few others to hide behind (%s of %s "
                      "active on average).",
                      units_real(metrics->active_warps).text, units_real(metrics->peak_scheduler_warps).text);
    else if (memory_stall_per_issue(metrics) > SLOWER_MEMORY * law->memory_stall_per_issue)
        buffer_add(out, "the law assumes a fixed latency, but memory answers more slowly as requests queue.");
    else if (is_round_robin)
        buffer_add(out, "round-robin keeps the warps in step, so they all wait at the same time.");
    else
        buffer_add(out, "the law assumes evenly spread warps, but they start together and so wait together.");
    return true;
}
