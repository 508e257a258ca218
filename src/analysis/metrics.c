#include "analysis/metrics.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

#define METRIC_ROW(id, key, label, format, listing, meaning)                                                 \
    {#key, label, METRIC_AS_##format, LISTED_##listing, meaning},
const MetricInfo metric_table[METRIC_COUNT] = {METRIC_LIST(METRIC_ROW)};

Metrics metrics_unknown(Provenance provenance)
{
    Metrics metrics = {.provenance = provenance, .warp_size = WARP_LANES};
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        metrics.values[metric] = NAN;
    for (WarpState state = 0; state < STATE_COUNT; state++)
        metrics.states[state] = NAN;
    metrics.peak_occupancy = metrics.peak_scheduler_warps = metrics.scheduler_slots = NAN;
    metrics.busiest_unit_share = metrics.store_sectors_per_request = NAN;
    metrics.least_load_sectors = metrics.least_store_sectors = metrics.least_bank_ways = NAN;
    return metrics;
}

bool metric_is_listed(const Metrics *metrics, Metric metric)
{
    MetricListing listing = metric_table[metric].listing;
    if (listing >= LISTED_FOR_LAUNCHES && !metrics->is_profile)
        return false;
    return listing == LISTED_ALWAYS || !isnan(metrics->values[metric]);
}

bool metric_count(const Metrics *metrics, Metric metric, uint64_t *count)
{
    *count = metric == METRIC_CYCLES         ? metrics->exact_cycles
             : metric == METRIC_INSTRUCTIONS ? metrics->exact_instructions
                                             : 0;
    if (*count > 0)
        return true;
    MetricFormat format = metric_table[metric].format;
    if ((format != METRIC_AS_WHOLE && format != METRIC_AS_BYTES) || !(metrics->values[metric] < 1e18))
        return false;
    *count = (uint64_t)llround(metrics->values[metric]);
    return true;
}

ShortText metric_value_text(MetricFormat format, double value)
{
    if (format == METRIC_AS_SHARE)
        return units_percent(value);
    if (format == METRIC_AS_BYTES)
        return units_scaled(value, "B");
    if (!(value < 1e18) || format == METRIC_AS_REAL)
        return units_real(value);
    return format == METRIC_AS_TIME ? units_time(value) : units_count(llround(value));
}

ShortText metric_text(const Metrics *metrics, Metric metric)
{
    uint64_t count;
    MetricFormat format = metric_table[metric].format;
    return format == METRIC_AS_WHOLE && metric_count(metrics, metric, &count)
               ? count_text(count)
               : metric_value_text(format, metrics->values[metric]);
}

ShortText count_text(uint64_t count)
{
    ShortText text = units_count((int64_t)count);
    if (count > INT64_MAX)
        text_print(text.text, sizeof text.text, "%" PRIu64, count);
    return text;
}

bool metrics_see_issues(const Metrics *metrics)
{
    return !isnan(metrics->issue_efficiency) || !isnan(metrics->bubble_samples);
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

WarpState states_main_stall(const double shares[STATE_COUNT])
{
    WarpState largest = STATE_UNUSED;
    for (WarpState state = STATE_STALLED; state < STATE_COUNT; state++)
        if (shares[state] > (largest == STATE_UNUSED ? 0 : shares[largest]))
            largest = state;
    return largest;
}

WarpState states_main_queue(const double shares[STATE_COUNT])
{
    double queues[STATE_COUNT];
    for (WarpState state = 0; state < STATE_COUNT; state++)
        queues[state] = state_table[state].condition == CONDITION_UNIT ? shares[state] : 0;
    return states_main_stall(queues);
}

void state_say_stall(WarpState stall, Buffer *out)
{
    metrics_say_stall(&(Metrics){0}, stall, out);
}

const char *metrics_awaited(const Metrics *metrics, WarpState stall)
{
    if (metrics->uses_shared_fp64 && (stall == STATE_TEX_THROTTLE || stall == STATE_SHORT_SCOREBOARD))
        return stall == STATE_TEX_THROTTLE ? "the queue for FP64 and textures" : "FP64 or another slow unit";
    if (metrics->awaits_products && stall == STATE_BARRIER)
        return state_table[STATE_GMMA].plain;
    if (metrics->lacks_shared_memory && stall == STATE_MIO_THROTTLE)
        return "the SFU and shuffle queue";
    if (metrics->lacks_shared_memory && stall == STATE_SHORT_SCOREBOARD)
        return "the SFU, a constant or a shuffle";
    return state_table[stall].plain;
}

void metrics_say_stall(const Metrics *metrics, WarpState stall, Buffer *out)
{
    buffer_add(out, metrics_awaited(metrics, stall));
    if (!text_ends(metrics_awaited(metrics, stall), state_table[stall].label))
        buffer_printf(out, " (%s)", state_table[stall].label);
}

ShortText state_with_family(WarpState state)
{
    ShortText out;
    const char *family = state_family_name(state);
    if (text_same(family, state_name(state)))
        text_assign(out.text, sizeof out.text, family);
    else
        text_print(out.text, sizeof out.text, "%s (%s)", family, state_name(state));
    return out;
}
