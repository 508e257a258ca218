// What to change. A new piece of advice is a row of one of the two tables, or a test in verdict_advice.
#include "analysis/verdict.h"

#include "base/alloc.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>

// What a warp of 128-bit accesses costs at best. More is waste, whatever the width.
enum { WIDEST_SECTORS = 16, WIDEST_BANK_WAYS = 4 };

static const char *const stall_advice[STATE_COUNT] = {
    [STATE_STALLED] = "A reason column in the trace would say what the warps wait for.",
    [STATE_WAIT] = "Independent instructions between a result and its use fill these cycles.",
    [STATE_LONG_SCOREBOARD] = "Issuing loads earlier, or several at once, overlaps their waits.",
    [STATE_SHORT_SCOREBOARD] =
        "Keeping values in registers, or starting these operations earlier, shortens the waits.",
    [STATE_MATH_PIPE_THROTTLE] = "Only less work for that pipe, or moving some to another, shortens the run.",
    [STATE_MIO_THROTTLE] = "Fewer, wider shared accesses relieve the queue.",
    [STATE_LG_THROTTLE] = "Fewer, wider, coalesced accesses relieve the queue.",
    [STATE_TEX_THROTTLE] = "Fewer, wider texture reads relieve the queue.",
    [STATE_BARRIER] = "Evening out the work before the barrier shortens the wait.",
    [STATE_MEMBAR] = "Fewer fences, or ones of narrower scope, shorten the wait.",
    [STATE_BRANCH_RESOLVING] = "Unrolling loops and diverging less leaves fewer branches.",
    [STATE_NO_INSTRUCTION] =
        "Every launch starts with a cold instruction cache; later on, smaller loops stay in it.",
    [STATE_IMC_MISS] =
        ("The first read of the arguments always misses. Warps that index a table of constants "
         "at different places evict each other's lines; shared memory suits that better."),
    [STATE_DISPATCH_STALL] = "Operands in different register banks avoid most of these.",
    [STATE_DRAIN] = "Coalesced stores, issued earlier, finish sooner.",
    [STATE_SLEEPING] = "Shorter sleeps wake the warps sooner.",
    [STATE_GMMA] = "Keeping several products in flight overlaps their waits.",
    [STATE_MISC] = "The hardware does not say what these stalls are.",
};

// By Metrics.busiest_unit. A saturated unit's own advice comes before the stall's: where FP64 is slow, its
// warps wait as tex_throttle or short_scoreboard, whose advice would mislead.
static const struct {
    const char *unit, *advice;
} unit_advice[] = {
    {"the FP64 pipe", "Use float where it is enough, and look for constants that lack their f."},
    {"the tensor pipe", "Only fewer or narrower products would be faster."},
    {DRAM_UNIT, "Moving fewer bytes shortens the run."},
};

static const char *advice_on_bound(const Metrics *metrics, const Verdict *verdict)
{
    if (verdict->bound == BOUND_UNKNOWN && !metrics->is_profile)
        return "Brackets round its loads and barriers would show the stalls.";
    if (metrics->remedy && verdict->bound != BOUND_GRID)
        return metrics->remedy;
    if (verdict->bound == BOUND_STALL && metrics->lacks_shared_memory && verdict->stall == STATE_MIO_THROTTLE)
        return "Fewer special functions, conversions and shuffles relieve the queue.";
    if (verdict->bound == BOUND_STALL && metrics->awaits_products && verdict->stall == STATE_BARRIER)
        return stall_advice[STATE_GMMA];
    if (verdict->bound != BOUND_UNIT)
        return verdict->bound == BOUND_STALL ? stall_advice[verdict->stall] : NULL;
    for (size_t i = 0; i < COUNT_OF(unit_advice); i++)
        if (text_same(unit_advice[i].unit, metrics->busiest_unit))
            return unit_advice[i].advice;
    // Where a profile does not name the unit, the queue at which the warps stand is the best clue.
    if (text_starts(metrics->busiest_unit, "the busiest ") && verdict->queue != STATE_UNUSED)
        return stall_advice[verdict->queue];
    return "Only less work for it shortens the run.";
}

static void advise_on_sectors(const char *access, double sectors, double least, Buffer *out)
{
    if (sectors > NOTABLE_WASTE * fmax(least, WORD_SECTORS) && !isnan(least))
        sentence_add(out, "A %s touches %s sectors on average, where a coalesced one needs %s.", access,
                     units_real(sectors).text, units_real(least).text);
    else if (sectors > NOTABLE_WASTE * WIDEST_SECTORS && isnan(least))
        sentence_add(out, "A %s touches %s sectors on average, so it is not coalesced.", access,
                     units_real(sectors).text);
}

static void advise_on_banks(double ways, double least, Buffer *out)
{
    if (ways > NOTABLE_WASTE * least)
        sentence_add(out,
                     "A shared access takes %s passes on average, and would take %s without bank conflicts.",
                     units_real(ways).text, units_real(least).text);
    else if (ways > NOTABLE_WASTE * WIDEST_BANK_WAYS && isnan(least))
        sentence_add(out, "A shared access takes %s passes on average, so its lanes conflict in the banks.",
                     units_real(ways).text);
}

static void advise_on_mean_accesses(const Metrics *metrics, Buffer *out)
{
    if (1 / (1 - metrics->excess_sectors) > NOTABLE_WASTE)
        sentence_add(out, "Coalescing would save %s of the global sectors.",
                     units_percent(metrics->excess_sectors).text);
    else
        advise_on_sectors("load", metrics->sectors_per_request, metrics->least_load_sectors, out);
    advise_on_sectors("store", metrics->store_sectors_per_request, metrics->least_store_sectors, out);
    advise_on_banks(metrics->bank_conflict_ways, metrics->least_bank_ways, out);
}

void verdict_advice(const Metrics *metrics, const Verdict *verdict, Buffer *out)
{
    const char *advice = advice_on_bound(metrics, verdict);
    if (advice)
        sentence_add(out, "%s", advice);
    if (verdict->headroom == verdict->bubbles)
        sentence_add(out, "Hiding the waits can save at most the bubbles, %s of the cycles.",
                     units_percent(verdict->headroom).text);
    else if (!isnan(verdict->headroom))
        sentence_add(out, "Hiding the waits can save at most %s of the cycles, as %s is in use for the rest.",
                     units_percent(verdict->headroom).text, metrics->busiest_unit);
    if (metrics->idle_schedulers)
        sentence_add(out, "Only %" PRIu32 " of the SM's %" PRIu32 " schedulers had a warp.",
                     metrics->schedulers_used, metrics->schedulers_used + metrics->idle_schedulers);
    if (metrics->state_cycles[STATE_SELECTED] > metrics->totals.issue_cycles)
        sentence_add(out, "In some cycles one scheduler selects several warps, which no GPU does; check the "
                          "trace's scheduler column.");
    if (!metrics->has_lines_waste)
        advise_on_mean_accesses(metrics, out);
    else if (*metrics->waste)
        sentence_add(out, "%s", metrics->waste);
    if (metrics->lane_utilisation < NOTABLE_LANES)
        sentence_add(out, "Divergence or part-filled warps leave %s of the lanes idle.",
                     units_percent(1 - metrics->lane_utilisation).text);
}
