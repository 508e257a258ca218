#include "report/sweep.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/csv/row.h"
#include "formats/document.h"
#include "report/common.h"

#include <math.h>
#include <string.h>

enum { BAR_COLUMNS = 24 };

static bool is_warps(const Sweep *sweep)
{
    return sweep->kind != RUN_STREAMS;
}

static void add_row(const Sweep *sweep, const SweepPoint *point, int value_columns, double full, Buffer *out)
{
    buffer_add(out, "  ");
    unicode_add_padded(out, point->value, value_columns);
    if (point->failure) {
        buffer_printf(out, "  cannot run: %.*s\n", (int)strcspn(point->failure, "\n"), point->failure);
        return;
    }
    int filled = point->result > 0 ? (int)lround(point->result / full * BAR_COLUMNS) : 0;
    buffer_printf(out, "  %10s ", sweep_result_text(sweep, point).text);
    buffer_repeat(out, "#", filled);
    buffer_repeat(out, ".", BAR_COLUMNS - filled);
    if (is_warps(sweep))
        buffer_printf(
            out, " %10s %11s",
            units_percent(sweep_has_estimates(sweep) ? point->estimate : point->metrics.issue_efficiency)
                .text,
            metric_text(&point->metrics, METRIC_CYCLES).text);
    if (point->metrics.is_deadlocked)
        buffer_add(out, "  deadlock");
    bool is_knee = point == sweep_knee(sweep), is_best = point == sweep_best(sweep);
    if (sweep->is_numeric && is_knee && (sweep_has_estimates(sweep) || !is_best))
        buffer_add(out, "  < knee");
    else if (is_best && (is_knee || !sweep_has_estimates(sweep)))
        buffer_add(out, "  < best");
    buffer_add_char(out, '\n');
}

void sweep_report_text(const Sweep *sweep, Buffer *out)
{
    Buffer words = {0};
    sweep_headline(sweep, &words);
    buffer_add_char(&words, '\n');
    sweep_explanation(sweep, &words);
    report_add_paragraph(out, &words);

    int value_columns = unicode_columns(sweep->name);
    double full = sweep->by.format == METRIC_AS_SHARE ? 1 : 0;
    for (size_t i = 0; i < sweep->count; i++) {
        value_columns = MAX(value_columns, unicode_columns(sweep->points[i].value));
        full = fmax(full, sweep->points[i].result);
    }
    buffer_printf(out, "\n%s (source: model)\n  ", sweep->document->name);
    unicode_add_padded(out, sweep->name, value_columns);
    if (is_warps(sweep))
        buffer_printf(out, "  %-*s %10s %11s\n", BAR_COLUMNS + 11, sweep_result_name(sweep),
                      sweep_has_estimates(sweep) ? "estimate" : "efficiency",
                      metric_table[METRIC_CYCLES].label);
    else
        buffer_printf(out, "  %10s\n", sweep_result_name(sweep));
    for (size_t i = 0; i < sweep->count; i++)
        add_row(sweep, &sweep->points[i], value_columns, full, out);
}

// Those of the whole launch come last, so that the others keep their places.
static void add_metrics(const Sweep *sweep, const SweepPoint *point, bool of_launch, CsvRow *row)
{
    for (Metric metric = 0; is_warps(sweep) && metric < METRIC_COUNT; metric++) {
        MetricListing listing = metric_table[metric].listing;
        if (listing == LISTED_FOR_PROFILES || (listing == LISTED_FOR_LAUNCHES) != of_launch)
            continue;
        if (point)
            csv_row_real(row, point->metrics.values[metric]);
        else
            csv_row_text(row, metric_table[metric].key);
    }
}

void sweep_report_csv(const Sweep *sweep, Buffer *out)
{
    CsvRow row = {.out = out};
    bool has_own_column = !sweep->by.label;
    csv_row_text(&row, sweep->name);
    add_metrics(sweep, NULL, false, &row);
    csv_row_text(&row, is_warps(sweep) ? "estimate" : "span_ns");
    csv_row_text(&row, "source");
    csv_row_text(&row, "error");
    add_metrics(sweep, NULL, true, &row);
    if (has_own_column)
        csv_row_text(&row, sweep->by.key);
    csv_row_end(&row);
    for (const SweepPoint *point = sweep->points; point < sweep->points + sweep->count; point++) {
        if (isnan(point->number))
            csv_row_text(&row, point->value);
        else
            csv_row_real(&row, point->number);
        add_metrics(sweep, point, false, &row);
        csv_row_real(&row, is_warps(sweep) ? point->estimate : point->span_ns);
        csv_row_text(&row, provenance_name(PROVENANCE_MODEL));
        csv_row_text(&row, point->failure ? point->failure : "");
        add_metrics(sweep, point, true, &row);
        if (has_own_column)
            csv_row_real(&row, point->result);
        csv_row_end(&row);
    }
}

static json_t *value_json(const SweepPoint *point)
{
    if (!point)
        return json_null();
    return fabs(point->number) < 0x1p63 ? json_integer((json_int_t)point->number)
                                        : report_json_text(point->value);
}

static json_t *point_json(const Sweep *sweep, const SweepPoint *point)
{
    json_t *json = json_pack("{s:o}", "value", value_json(point));
    if (point->failure) {
        json_object_set_new(json, "error", report_json_text(point->failure));
        return json;
    }
    json_object_update(json, sweep->reports[point - sweep->points]);
    if (is_warps(sweep))
        json_object_set_new(json, "estimate",
                            !point->law.known
                                ? json_null()
                                : json_pack("{s:f, s:I, s:f, s:f}", "issue_efficiency", point->estimate,
                                            "warps_per_scheduler", (json_int_t)littles_law_warps(&point->law),
                                            "pass_cycles", point->law.pass_cycles, "issue_cycles",
                                            point->law.issue_cycles));
    return json;
}

json_t *sweep_report_json(const Sweep *sweep)
{
    json_t *points = json_array();
    for (size_t i = 0; i < sweep->count; i++)
        json_array_append_new(points, point_json(sweep, &sweep->points[i]));
    return json_pack("{s:i, s:s, s:s, s:o, s:o, s:o, s:o, s:o}", "format", 1, "kind", "sweep", "source",
                     provenance_name(PROVENANCE_MODEL), "setting", report_json_text(sweep->name), "knee",
                     value_json(sweep_knee(sweep)), "by", report_json_text(sweep->by.key), "best",
                     value_json(sweep_best(sweep)), "points", points);
}
