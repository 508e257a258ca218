// What limits a profiled launch, and whether more warps would help.
#include "analysis/profile/words.h"

#include "base/alloc.h"

#include <math.h>

// Where these lie is a judgement. An unknown figure, being NaN, passes none of them.
static const double BUSY_ISSUE = 0.8, BUSY_MEMORY = 0.7, BUSY_UNIT = 0.8, SMALL_GRID = 0.7,
                    ROOM_FOR_WARPS = 0.8, UNEVEN = 0.8;

#define PERCENT(share) units_percent(share).text

static bool is_issue_bound(const ProfileKernel *kernel)
{
    return kernel->metrics[METRIC_ISSUE_EFFICIENCY] >= BUSY_ISSUE ||
           kernel->metrics[METRIC_BUBBLE_SAMPLES] <= 1 - BUSY_ISSUE;
}

static bool is_bandwidth_bound(const ProfileKernel *kernel)
{
    WarpState stall = profile_main_stall(kernel->states);
    return kernel->metrics[METRIC_DRAM_THROUGHPUT] >= BUSY_MEMORY &&
           (stall == STATE_UNUSED || state_family(stall) == FAMILY_MEMORY);
}

// A unit so near its peak that more warps would only queue for it.
typedef struct {
    Metric metric;
    const char *name;
    const char *headline, *advice; // NULL where the main stall says it better
} BusyUnit;

static const BusyUnit *busy_unit(const ProfileKernel *kernel)
{
    // Where FP64 is slow, its warps wait as tex_throttle or short_scoreboard, whose advice would mislead.
    static const BusyUnit units[] = {
        {METRIC_FP64_PIPE, "the FP64 pipe", "Double-precision arithmetic limits this launch.",
         "Use float where it is enough, and look for constants that lack their f."},
        {METRIC_TENSOR_PIPE, "the tensor pipe", "The tensor cores limit this launch.",
         "Only fewer or narrower products would be faster."},
        {METRIC_COMPUTE_THROUGHPUT, "the busiest SM unit", NULL, NULL},
        {METRIC_MEMORY_THROUGHPUT, "the busiest memory unit", NULL, NULL},
    };
    if (is_issue_bound(kernel) || is_bandwidth_bound(kernel))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (kernel->metrics[units[i].metric] >= BUSY_UNIT)
            return &units[i];
    return NULL;
}

static double bubbles_of(const ProfileKernel *kernel)
{
    double counted = kernel->metrics[METRIC_BUBBLE_SHARE];
    return isnan(counted) ? kernel->metrics[METRIC_BUBBLE_SAMPLES] : counted;
}

void profile_say_headline(const ProfileKernel *kernel, Buffer *out)
{
    WarpState stall = profile_main_stall(kernel->states);
    const BusyUnit *unit = busy_unit(kernel);
    if (unit && unit->headline)
        buffer_add(out, unit->headline);
    else if (is_issue_bound(kernel))
        buffer_add(out, "The schedulers are nearly always issuing: instructions limit this launch.");
    else if (is_bandwidth_bound(kernel))
        buffer_add(out, "Memory bandwidth limits this launch.");
    else if (stall != STATE_UNUSED && bubbles_of(kernel) < 0.5)
        buffer_printf(out, "Most cycles issue; in the rest the warps wait mainly on %s.",
                      state_table[stall].plain);
    else if (stall != STATE_UNUSED)
        buffer_printf(out, "The warps wait mainly on %s.", state_table[stall].plain);
    else if (!isnan(bubbles_of(kernel)))
        buffer_printf(out, "%s of the cycles are bubbles; the export does not say why.",
                      PERCENT(bubbles_of(kernel)));
    else
        buffer_add(out, "This export does not say what limits the launch.");
}

static void say_schedulers(const ProfileKernel *kernel, Buffer *out)
{
    const double *metrics = kernel->metrics;
    if (!isnan(metrics[METRIC_ACTIVE_WARPS]))
        buffer_printf(
            out, "On average a scheduler has %s active warps and %s eligible, and issues %s a cycle. ",
            units_real(metrics[METRIC_ACTIVE_WARPS]).text, units_real(metrics[METRIC_ELIGIBLE_WARPS]).text,
            units_real(metrics[METRIC_ISSUE_EFFICIENCY]).text);
    if (!isnan(metrics[METRIC_BUBBLE_SHARE]))
        buffer_printf(out, "%s of its cycles are bubbles. ", PERCENT(metrics[METRIC_BUBBLE_SHARE]));
    else if (!isnan(metrics[METRIC_BUBBLE_SAMPLES]))
        buffer_printf(out, "%s of the samples fell in a cycle with no issue. ",
                      PERCENT(metrics[METRIC_BUBBLE_SAMPLES]));
}

static void say_cause(const ProfileKernel *kernel, WarpState stall, Buffer *out)
{
    if (stall == STATE_UNUSED)
        return;
    buffer_printf(out, "%s spend %s of their time stalled on %s",
                  kernel->states_origin == STATES_FROM_RULES ? "By the profiler's advice, warps" : "Warps",
                  PERCENT(kernel->states[stall]), profile_stall_words(stall).text);
    double others[STATE_COUNT];
    for (WarpState state = 0; state < STATE_COUNT; state++)
        others[state] = state == stall ? 0 : kernel->states[state];
    WarpState second = profile_main_stall(others);
    if (second != STATE_UNUSED && others[second] >= kernel->states[stall] / 2)
        buffer_printf(out, " and %s on %s", PERCENT(others[second]), profile_stall_words(second).text);
    buffer_add(out, ". ");
}

static const char *tightest_limit(const ProfileKernel *kernel)
{
    const double *limits = &kernel->metrics[METRIC_BLOCK_LIMIT];
    Limit tightest = LIMIT_COUNT;
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (limits[limit] < (tightest == LIMIT_COUNT ? INFINITY : limits[tightest]))
            tightest = limit;
    if (tightest == LIMIT_WARPS || tightest == LIMIT_BLOCKS)
        return "the block size";
    return tightest == LIMIT_COUNT ? "the launch's needs" : limit_words(tightest);
}

// Where the wait is a latency: is there room for more warps?
static void say_room(const ProfileKernel *kernel, const char *would, Buffer *out)
{
    const double *metrics = kernel->metrics;
    double achieved = metrics[METRIC_OCCUPANCY], possible = metrics[METRIC_THEORETICAL_OCCUPANCY];
    if (possible <= ROOM_FOR_WARPS)
        buffer_printf(out, "More warps %s help: occupancy is capped at %s by %s.", would, PERCENT(possible),
                      tightest_limit(kernel));
    else if (achieved < possible * UNEVEN)
        buffer_printf(
            out, "More warps %s help: occupancy is %s where %s fits, so blocks end unevenly or too soon.",
            would, PERCENT(achieved), PERCENT(possible));
    else if (achieved <= UNEVEN)
        buffer_printf(out, "More warps %s help: occupancy is only %s.", would, PERCENT(achieved));
    else if (!isnan(achieved))
        buffer_printf(out, "There is little room for more warps: occupancy is %s already.",
                      PERCENT(achieved));
    else
        buffer_printf(out, "More warps %s hide this wait; the export does not say whether there is room.",
                      would);
}

static void say_more_warps(const ProfileKernel *kernel, WarpState stall, Buffer *out)
{
    const double *metrics = kernel->metrics;
    const BusyUnit *unit = busy_unit(kernel);
    if (unit)
        buffer_printf(out, "More warps would not help: %s is at %s of its peak.", unit->name,
                      PERCENT(metrics[unit->metric]));
    else if (metrics[METRIC_WAVES] < SMALL_GRID && !is_bandwidth_bound(kernel) &&
             (!is_issue_bound(kernel) || metrics[METRIC_BLOCKS] < metrics[METRIC_SMS]))
        buffer_printf(out, "More warps would help: the grid fills only %s of the GPU, so launch more blocks.",
                      PERCENT(metrics[METRIC_WAVES]));
    else if (is_issue_bound(kernel))
        buffer_add(out, "More warps would not help; only fewer instructions would.");
    else if (is_bandwidth_bound(kernel))
        buffer_printf(out, "More warps would not help much: DRAM is at %s of its peak, so move fewer bytes.",
                      PERCENT(metrics[METRIC_DRAM_THROUGHPUT]));
    else if (stall == STATE_UNUSED && isnan(metrics[METRIC_OCCUPANCY]))
        buffer_add(out, "Whether more warps would help is unknown.");
    else if (stall == STATE_UNUSED)
        say_room(kernel, "might", out);
    else if (state_table[stall].hidden_by_warps)
        say_room(kernel, "would", out);
    else if (stall == STATE_BARRIER)
        buffer_add(out, "More warps help only as more blocks: a block's own all wait together.");
    else if (state_table[stall].condition == CONDITION_UNIT)
        buffer_add(out, "More warps would not help: they would queue for the same unit.");
    else
        buffer_add(out, "More warps would not help: each would wait as long.");
}

void profile_say_verdict(const ProfileKernel *kernel, Buffer *out)
{
    WarpState stall = profile_main_stall(kernel->states);
    say_schedulers(kernel, out);
    say_cause(kernel, stall, out);
    say_more_warps(kernel, stall, out);
    const BusyUnit *unit = busy_unit(kernel);
    if (unit && unit->advice)
        buffer_printf(out, " %s", unit->advice);
    else if (stall != STATE_UNUSED && !is_issue_bound(kernel) && !is_bandwidth_bound(kernel) &&
             !(unit && state_table[stall].hidden_by_warps))
        buffer_printf(out, " %s", state_table[stall].advice);
    // At best, a warp of 128-bit accesses takes 16 sectors, or 4 passes.
    if (kernel->metrics[METRIC_EXCESS_SECTORS] >= 0.25)
        buffer_printf(out, " Coalescing would save %s of the global sectors.",
                      PERCENT(kernel->metrics[METRIC_EXCESS_SECTORS]));
    else if (kernel->metrics[METRIC_SECTORS_PER_REQUEST] > 16.5)
        buffer_printf(out, " A global load touches %s sectors, so it is not coalesced.",
                      units_real(kernel->metrics[METRIC_SECTORS_PER_REQUEST]).text);
    if (kernel->metrics[METRIC_BANK_CONFLICT_WAYS] > 4.5)
        buffer_printf(out, " A shared access takes %s passes, so its lanes conflict in the banks.",
                      units_real(kernel->metrics[METRIC_BANK_CONFLICT_WAYS]).text);
}
