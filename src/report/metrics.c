// The table of metrics as text and as JSON, for runs and profiles alike.
#include "analysis/verdict.h"
#include "base/text.h"
#include "report/common.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LABEL_COLUMNS = 21, VALUE_COLUMNS = 11, BAR_COLUMNS = 20 };

// The counts behind a timeline's metric, where they say more than its meaning does.
static void add_working(const Metrics *metrics, Metric metric, Buffer *out)
{
    const SchedulerTotals *totals = &metrics->totals;
    uint64_t cells;
    if (metric == METRIC_CYCLES)
        buffer_add(out, "first to last active cycle");
    else if (metric == METRIC_ISSUE_EFFICIENCY && metrics->has_instructions)
        buffer_printf(out, "%s issuing / %s active cycles", count_text(totals->issue_cycles).text,
                      count_text(totals->active_cycles).text);
    else if (metric == METRIC_ISSUE_EFFICIENCY)
        buffer_add(out, provenance_sees_every_issue(metrics->provenance)
                            ? "no state was observed"
                            : "the trace sees only some of the issues");
    else if (metric == METRIC_BUBBLE_SHARE && totals->bubble_cycles > 0)
        buffer_printf(out, "%s cycle%s in %s run%s, longest %s", count_text(totals->bubble_cycles).text,
                      text_plural(totals->bubble_cycles == 1), count_text(metrics->bubble_runs).text,
                      text_plural(metrics->bubble_runs == 1), count_text(metrics->longest_bubble).text);
    else if (metric == METRIC_OCCUPANCY &&
             !__builtin_mul_overflow(metrics->sm_active_cycles, metrics->sm_slots, &cells))
        buffer_printf(out, "%s/%s cells of %" PRIu32 " slot%s hold a warp",
                      count_text(totals->warp_cycles).text, count_text(cells).text, metrics->sm_slots,
                      text_plural(metrics->sm_slots));
    else if (metric == METRIC_LANE_UTILISATION)
        buffer_printf(out, "%s of %d lanes an issue",
                      units_real(metrics->lane_utilisation * metrics->warp_size).text, metrics->warp_size);
    else if (metric == METRIC_BANK_CONFLICT_WAYS)
        buffer_printf(out, "%s; %s at best", metric_table[metric].meaning,
                      units_real(metrics->least_bank_ways).text);
}

void report_add_metric(Buffer *out, const Metrics *metrics, Metric metric, const char *working)
{
    const char *label = metric_table[metric].label;
    buffer_printf(out, "  %s%*s  ", label, LABEL_COLUMNS + VALUE_COLUMNS - (int)strlen(label),
                  metric_text(metrics, metric).text);
    report_add_hanging(out, working ? working : metric_table[metric].meaning,
                       LABEL_COLUMNS + VALUE_COLUMNS + 4);
}

void report_add_bar(Buffer *out, const char *label, double share)
{
    int filled = (int)lround(fmin(share, 1) * BAR_COLUMNS);
    buffer_printf(out, "  %-*s%*s  ", LABEL_COLUMNS, label, VALUE_COLUMNS, units_percent(share).text);
    buffer_repeat(out, "#", filled);
    buffer_repeat(out, ".", BAR_COLUMNS - filled);
}

void report_add_metrics(Buffer *out, const Metrics *metrics)
{
    bool is_empty = metrics->cycles == 0 && !metrics->is_profile;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!metric_is_listed(metrics, metric) || (is_empty && metric != METRIC_CYCLES))
            continue;
        Buffer working = {0};
        if (!metrics->is_profile)
            add_working(metrics, metric, &working);
        report_add_metric(out, metrics, metric, working.data);
        buffer_free(&working);
    }
}

void report_add_states(Buffer *out, const Metrics *metrics)
{
    WarpState order[STATE_COUNT];
    size_t count = states_by_share(metrics->states, order);
    for (size_t i = 0; i < count; i++) {
        const StateInfo *state = &state_table[order[i]];
        report_add_bar(out, metrics->is_profile ? state->name : state->label, metrics->states[order[i]]);
        if (!text_same(state->plain, state->label))
            buffer_printf(out, " %s", state->plain);
        buffer_add_char(out, '\n');
    }
}

static json_t *metric_json(const Metrics *metrics, Metric metric)
{
    uint64_t count;
    bool is_whole = metric_count(metrics, metric, &count) && count <= INT64_MAX;
    return is_whole ? json_integer((json_int_t)count) : report_json_real(metrics->values[metric]);
}

void report_set_metrics(json_t *report, const Metrics *metrics, const char *deadlock)
{
    Buffer words = {0};
    verdict_headline(metrics, &words);
    verdict_explanation(metrics, deadlock, &words);
    json_object_set_new(report, "verdict", report_json_text(buffer_text(&words)));
    buffer_free(&words);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metrics->is_profile || metric_table[metric].listing != LISTED_FOR_PROFILES)
            json_object_set_new(report, metric_table[metric].key, metric_json(metrics, metric));
}
