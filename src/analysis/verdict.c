#include "analysis/verdict.h"

#include "analysis/metrics.h"
#include "base/alloc.h"
#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <math.h>

// Where the wording changes. These are judgements, not facts of the hardware.
#define FEW_BUBBLES 0.1
#define SATURATED 0.8
#define WELL_USED 0.5
#define LONG_QUEUE 0.2
#define UNEVEN_RESIDENCY 0.6
#define NOTABLE_LANE_UTILISATION 0.9
#define COALESCED_SECTORS 4 // of a warp that moves 4 bytes a lane
#define NOTABLE_SECTORS 1.125
#define NOTABLE_BANK_WAYS 1.2

typedef enum RunLimit {
    LIMIT_NO_WARPS,
    LIMIT_DEADLOCK,
    LIMIT_NOT_OBSERVED,
    LIMIT_ISSUE, // hardly a bubble
    LIMIT_UNIT,
    LIMIT_STALL,
    LIMIT_NO_STALL, // bubbles, but no stalled warp: only a drawing can have them
} RunLimit;

typedef struct Finding {
    const RunFacts *facts;
    Metrics figures;
    RunLimit limit;
    WarpState stall; // the commonest; STATE_UNUSED if there is none
    double unit_share;
} Finding;

static Finding find_limit(const Timeline *timeline)
{
    Finding finding = {.facts = timeline_facts(timeline), .figures = timeline_metrics(timeline)};
    const Metrics *figures = &finding.figures;
    for (WarpState state = STATE_STALLED; state < STATE_COUNT; state++) {
        if (figures->state_cycles[state] > figures->state_cycles[finding.stall])
            finding.stall = state;
    }
    if (finding.facts->busiest_unit && figures->cycles > 0)
        finding.unit_share = fmin(1, (double)finding.facts->busiest_unit_cycles / (double)figures->cycles);

    if (figures->cycles == 0)
        finding.limit = LIMIT_NO_WARPS;
    else if (finding.facts->deadlock)
        finding.limit = LIMIT_DEADLOCK;
    else if (isnan(figures->bubble_share))
        finding.limit = LIMIT_NOT_OBSERVED;
    else if (figures->bubble_share < FEW_BUBBLES)
        finding.limit = LIMIT_ISSUE;
    else if (finding.unit_share >= SATURATED)
        finding.limit = LIMIT_UNIT;
    else
        finding.limit = finding.stall == STATE_UNUSED ? LIMIT_NO_STALL : LIMIT_STALL;
    return finding;
}

static const char *issue_headline(const Metrics *figures)
{
    if (!provenance_sees_every_issue(figures->provenance))
        return figures->totals.bubble_cycles ? "The warps are seldom all stalled at once."
                                             : "The warps are never all stalled at once.";
    return figures->totals.bubble_cycles ? "Latency is all but hidden: the issue rate limits this run."
                                         : "Latency is hidden: every active cycle issues.";
}

static void add_stall_headline(const Finding *finding, Buffer *out)
{
    ShortText share = units_percent(finding->figures.bubble_share);
    if (finding->stall == STATE_STALLED)
        buffer_printf(out, "Stalls leave bubbles in %s of the active cycles.", share.text);
    else
        buffer_printf(out, "This run is limited by waiting for %s.", state_table[finding->stall].plain);
}

void verdict_headline(const Timeline *timeline, Buffer *out)
{
    Finding finding = find_limit(timeline);
    switch (finding.limit) {
    case LIMIT_NO_WARPS:
        buffer_add(out, "No warp ran on this SM.");
        break;
    case LIMIT_DEADLOCK:
        buffer_add(out, "The run ends in a deadlock.");
        break;
    case LIMIT_NOT_OBSERVED:
        buffer_add(out, "The trace shows when warps were resident, but not what they did.");
        break;
    case LIMIT_ISSUE:
        buffer_add(out, issue_headline(&finding.figures));
        break;
    case LIMIT_UNIT:
        buffer_printf(out, "This run is limited by %s.", finding.facts->busiest_unit);
        break;
    case LIMIT_STALL:
        add_stall_headline(&finding, out);
        break;
    case LIMIT_NO_STALL:
        buffer_add(out, "Some cycles issue nothing, although no warp is shown as stalled.");
        break;
    }
}

static void add_sentence(Buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);

static void add_sentence(Buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (out->length > 0 && !text_is_space(out->data[out->length - 1]))
        buffer_add_char(out, ' ');
    buffer_vprintf(out, format, arguments);
    va_end(arguments);
}

static void add_bubbles(const Metrics *figures, Buffer *out)
{
    ShortText share = units_percent(figures->bubble_share);
    if (figures->totals.bubble_cycles == 0)
        return;
    if (provenance_sees_every_issue(figures->provenance))
        add_sentence(out, "Nothing issues in %s of a scheduler's active cycles.", share.text);
    else
        add_sentence(out, "All of a scheduler's warps are stalled at once in %s of its active cycles.",
                     share.text);
}

static void add_main_stall(const Timeline *timeline, const Finding *finding, Buffer *out)
{
    if (finding->stall == STATE_UNUSED)
        return;
    const StateInfo *stall = &state_table[finding->stall];
    add_sentence(out, "Warps spend %s of their time stalled",
                 units_percent(finding->figures.states[finding->stall]).text);
    if (finding->stall != STATE_STALLED)
        buffer_printf(out, " on %s", stall->plain);
    if (finding->stall != STATE_STALLED && !text_ends(stall->plain, stall->label))
        buffer_printf(out, " (%s)", stall->label);
    InstructionTotals worst;
    if (timeline_hotspots(timeline, HOTSPOTS_CAUSES, &worst, 1) == 1 && finding->limit != LIMIT_ISSUE) {
        const InstructionLabel *label = facts_instruction(finding->facts, worst.instruction);
        buffer_printf(out, "; %.60s", label->opcode);
        if (label->line > 0)
            buffer_printf(out, " on line %" PRIu32, label->line);
        else if (label->has_pc)
            buffer_printf(out, " at 0x%04" PRIx64, label->pc);
        buffer_add(out, " keeps them waiting longest");
    }
    buffer_add_char(out, '.');
}

// Little's law: a warp is worth its issuing cycles out of those in which it issues or stalls. Warps that move
// in step, or that start and end together, need more than that.
static void add_warps_needed(const Finding *finding, Buffer *out)
{
    const Metrics *figures = &finding->figures;
    uint64_t unhindered = figures->totals.warp_cycles - figures->state_cycles[STATE_NOT_SELECTED];
    double held = ceil((double)figures->peak_warps / figures->schedulers_used);
    double needed = fmax(held + 1, ceil((double)unhindered / (double)figures->state_cycles[STATE_SELECTED]));
    double slots = (double)figures->sm_slots / finding->facts->schedulers;
    if (isnan(figures->issue_efficiency) || !isfinite(needed) || finding->stall == STATE_STALLED)
        add_sentence(out, "More warps may help: a scheduler holds %s and has room for %s.",
                     units_real(held).text, units_real(slots).text);
    else if (needed <= slots)
        add_sentence(out,
                     "More warps would help: a scheduler holds %s, and needs at least %s to close the gaps.",
                     units_real(held).text, units_real(needed).text);
    else
        add_sentence(
            out,
            "More warps would help, but not enough: a scheduler has room for %s, and needs at least %s to "
            "close the gaps.",
            units_real(slots).text, units_real(needed).text);
}

// The full unit or queue at which warps stand longest, if they do so for long; else STATE_UNUSED.
static WarpState long_queue(const Metrics *figures)
{
    WarpState longest = STATE_UNUSED;
    for (WarpState state = STATE_STALLED; state < STATE_COUNT; state++) {
        if (state_table[state].condition == CONDITION_UNIT &&
            figures->states[state] > fmax(LONG_QUEUE, figures->states[longest]))
            longest = state;
    }
    return longest;
}

static bool is_uneven(const Metrics *figures)
{
    double average = (double)figures->totals.warp_cycles / (double)figures->sm_active_cycles;
    return average < UNEVEN_RESIDENCY * figures->peak_warps;
}

static void add_whether_warps_help(const Finding *finding, Buffer *out)
{
    const Metrics *figures = &finding->figures;
    bool sees_issues = provenance_sees_every_issue(figures->provenance);
    if (finding->limit == LIMIT_ISSUE && figures->schedulers_used < finding->facts->schedulers)
        add_sentence(out, "More warps would help only by using the idle schedulers.");
    else if (finding->limit == LIMIT_ISSUE)
        add_sentence(out, sees_issues ? "More warps would not help, since other warps fill the stalls; fewer "
                                        "instructions would."
                                      : "More warps are unlikely to help.");
    else if (finding->limit == LIMIT_UNIT)
        add_sentence(out,
                     "More warps would not help: %s is in use for %s of the run, and only less work for it "
                     "shortens that.",
                     finding->facts->busiest_unit, units_percent(finding->unit_share).text);
    else if (figures->peak_warps >= figures->sm_slots && !is_uneven(figures))
        add_sentence(out, "More warps cannot help: every slot of the SM is taken.");
    else if (long_queue(figures) != STATE_UNUSED)
        add_sentence(out, "More warps would not help: these already wait for %s.",
                     state_table[long_queue(figures)].plain);
    else if (finding->stall == STATE_BARRIER)
        add_sentence(
            out, "More warps in a block would not help, as they wait together; more blocks on the SM could.");
    else if (!state_table[finding->stall].hidden_by_warps)
        add_sentence(out, "More warps would not help: they would wait for the same thing.");
    else if (is_uneven(figures))
        add_sentence(
            out,
            "The warps are spread unevenly over the run: up to %" PRIu32 " are resident, but %s on "
            "average, so evening them out matters more than adding to them.",
            figures->peak_warps,
            units_real((double)figures->totals.warp_cycles / (double)figures->sm_active_cycles).text);
    else
        add_warps_needed(finding, out);
}

static void add_headroom(const Finding *finding, Buffer *out)
{
    if (finding->unit_share >= WELL_USED)
        add_sentence(out, "Hiding the waits can save at most %s of the cycles, as %s is in use for the rest.",
                     units_percent(1 - finding->unit_share).text, finding->facts->busiest_unit);
}

static void add_scattering(const char *access, uint64_t requests, uint64_t sectors, uint64_t least,
                           Buffer *out)
{
    if (requests == 0)
        return;
    double mean = (double)sectors / (double)requests;
    double needed = least > 0 ? (double)least / (double)requests : COALESCED_SECTORS;
    if (mean > NOTABLE_SECTORS * fmax(needed, COALESCED_SECTORS))
        add_sentence(out, "A %s touches %s sectors on average, where a coalesced one needs %s.", access,
                     units_real(mean).text, units_real(needed).text);
}

static void add_waste(const Finding *finding, Buffer *out)
{
    const Metrics *figures = &finding->figures;
    if (figures->schedulers_used < finding->facts->schedulers)
        add_sentence(out, "Only %" PRIu32 " of the SM's %" PRIu32 " schedulers had a warp.",
                     figures->schedulers_used, finding->facts->schedulers);
    if (figures->state_cycles[STATE_SELECTED] > figures->totals.issue_cycles)
        add_sentence(out, "In some cycles one scheduler selects several warps, which no GPU does; check the "
                          "trace's scheduler column.");
    const RunCounts *counts = &finding->facts->counts;
    add_scattering("load", counts->load_requests, counts->load_sectors, counts->least_load_sectors, out);
    add_scattering("store", counts->store_requests, counts->store_sectors, counts->least_store_sectors, out);
    if (figures->bank_conflict_ways > NOTABLE_BANK_WAYS * figures->least_bank_ways)
        add_sentence(out,
                     "A shared access takes %s passes on average, and would take %s without bank conflicts.",
                     units_real(figures->bank_conflict_ways).text, units_real(figures->least_bank_ways).text);
    if (figures->lane_utilisation < NOTABLE_LANE_UTILISATION)
        add_sentence(out, "Divergence or part-filled warps leave %s of the lanes idle.",
                     units_percent(1 - figures->lane_utilisation).text);
}

void verdict_explanation(const Timeline *timeline, Buffer *out)
{
    Finding finding = find_limit(timeline);
    if (finding.limit == LIMIT_DEADLOCK)
        add_sentence(out, "%s", finding.facts->deadlock);
    if (finding.limit == LIMIT_NOT_OBSERVED)
        add_sentence(out, "Brackets round its loads and barriers would show the stalls.");
    if (finding.limit < LIMIT_ISSUE)
        return;
    if (finding.limit != LIMIT_STALL || finding.stall != STATE_STALLED)
        add_bubbles(&finding.figures, out);
    add_main_stall(timeline, &finding, out);
    if (finding.limit != LIMIT_NO_STALL)
        add_whether_warps_help(&finding, out);
    if (finding.limit == LIMIT_STALL) {
        add_sentence(out, "%s", state_table[finding.stall].advice);
        add_headroom(&finding, out);
    }
    add_waste(&finding, out);
    if (finding.facts->hit_cycle_limit)
        add_sentence(out, "The run was stopped at its limit of cycles, with warps still running.");
}
