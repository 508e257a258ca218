// The rules. In each list, the first that holds decides.
#include "analysis/verdict.h"

#include "analysis/littles_law.h"

#include <math.h>
#include <string.h>

// One block is how a kernel's warps are studied, and says nothing of the grid that it is meant for.
static bool has_grid(const Metrics *metrics)
{
    return metrics->is_profile || (metrics->launch.blocks > 1 && metrics->launch.busy_sms > 1);
}

static Bound decide_bound(const Metrics *metrics, const Verdict *verdict)
{
    if (metrics->cycles == 0 && !metrics->is_profile)
        return BOUND_NO_WARPS;
    if (metrics->is_deadlocked)
        return BOUND_DEADLOCK;
    if (has_grid(metrics) && metrics->idle_sms >= IDLE_GPU * metrics->launch.sms)
        return BOUND_GRID;
    if (verdict->bubbles < FEW_BUBBLES)
        return BOUND_ISSUE;
    if (metrics->busiest_unit_share >= SATURATED_UNIT)
        return BOUND_UNIT;
    if (metrics->busiest_unit_share >= SATURATED_DRAM && strcmp(metrics->busiest_unit, DRAM_UNIT) == 0 &&
        (verdict->stall == STATE_UNUSED || state_family(verdict->stall) == FAMILY_MEMORY))
        return BOUND_UNIT;
    if (verdict->stall != STATE_UNUSED)
        return BOUND_STALL;
    return isnan(verdict->bubbles) ? BOUND_UNKNOWN : BOUND_UNEXPLAINED;
}

static MoreWarps decide_more_warps(const Metrics *metrics, const Verdict *verdict)
{
    bool is_uneven = metrics->occupancy < UNEVEN_OCCUPANCY * metrics->peak_occupancy;
    bool has_stall = verdict->stall != STATE_UNUSED;
    if (verdict->bound == BOUND_NO_WARPS || verdict->bound == BOUND_DEADLOCK)
        return WARPS_UNKNOWN;
    if (verdict->bound == BOUND_GRID)
        return WARPS_HELP_AS_LARGER_GRID;
    if (verdict->bound == BOUND_UNIT)
        return WARPS_USELESS_FOR_UNIT;
    if (has_grid(metrics) && metrics->waves < SMALL_GRID &&
        (verdict->bound != BOUND_ISSUE || metrics->has_idle_sms))
        return WARPS_HELP_AS_LARGER_GRID;
    if (verdict->bound == BOUND_ISSUE)
        return metrics->idle_schedulers ? WARPS_HELP_IDLE_SCHEDULERS : WARPS_USELESS_FOR_ISSUE;
    if (verdict->queue != STATE_UNUSED)
        return WARPS_USELESS_IN_QUEUE;
    if (metrics->peak_occupancy >= FULL_OCCUPANCY && !is_uneven)
        return WARPS_USELESS_WITHOUT_ROOM;
    if (verdict->stall == STATE_BARRIER)
        return metrics->awaits_products ? WARPS_MAY_HELP : WARPS_HELP_AS_BLOCKS;
    if (has_stall && !state_table[verdict->stall].hidden_by_warps)
        return WARPS_USELESS_FOR_STALL;
    if (is_uneven)
        return WARPS_USELESS_IF_UNEVEN;
    if (!has_stall && isnan(metrics->peak_occupancy))
        return WARPS_UNKNOWN;
    return verdict->stall > STATE_STALLED && metrics_see_issues(metrics) ? WARPS_HELP : WARPS_MAY_HELP;
}

static void find_stalls(const Metrics *metrics, Verdict *verdict)
{
    double others[STATE_COUNT];
    memcpy(others, metrics->states, sizeof others);
    verdict->stall = states_main_stall(others);
    others[verdict->stall] = 0;
    WarpState second = states_main_stall(others), queue = states_main_queue(metrics->states);
    verdict->second_stall =
        others[second] >= SECOND_STALL * metrics->states[verdict->stall] ? second : STATE_UNUSED;
    verdict->queue = metrics->states[queue] > LONG_QUEUE ? queue : STATE_UNUSED;
}

Verdict verdict_decide(const Metrics *metrics)
{
    Verdict verdict = {.bubbles =
                           isnan(metrics->bubble_share) ? metrics->bubble_samples : metrics->bubble_share,
                       .warps_needed = NAN,
                       .headroom = NAN};
    find_stalls(metrics, &verdict);
    verdict.bound = decide_bound(metrics, &verdict);
    verdict.more_warps = decide_more_warps(metrics, &verdict);
    if (verdict.more_warps == WARPS_HELP)
        verdict.warps_needed = littles_law_of_crowd(metrics);
    // Where there are fewer bubbles than that, they are the tighter bound.
    double spare = 1 - metrics->busiest_unit_share;
    if (verdict.bound == BOUND_STALL && metrics->busiest_unit_share >= WELL_USED_UNIT)
        verdict.headroom = fmin(spare, verdict.bubbles);
    return verdict;
}
