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

// Within this fraction of the best, a point is on the plateau.
static const double LEVEL = 0.01;
// At this issue efficiency the curve has nowhere left to rise, however near its end.
static const double SATURATED = 0.97;

static bool is_warps(const Sweep *sweep)
{
    return sweep->kind == RUN_MODEL || sweep->kind == RUN_TRACE;
}

static const SweepPoint *best_point(const Sweep *sweep)
{
    const SweepPoint *best = NULL;
    for (const SweepPoint *point = sweep->points; point < sweep->points + sweep->count; point++)
        if (!isnan(point->result) &&
            (!best || (is_warps(sweep) ? point->result > best->result : point->result < best->result)))
            best = point;
    return best;
}

static bool is_level(const SweepPoint *point, const SweepPoint *best)
{
    return fabs(point->result - best->result) <= LEVEL * best->result;
}

static bool is_flat(const Sweep *sweep, const SweepPoint *best)
{
    for (size_t i = 0; i < sweep->count; i++)
        if (!isnan(sweep->points[i].result) && !is_level(&sweep->points[i], best))
            return false;
    return true;
}

const SweepPoint *sweep_knee(const Sweep *sweep)
{
    const SweepPoint *best = best_point(sweep), *first = sweep->points, *last = first + sweep->count - 1;
    if (!sweep_is_complete(sweep) || !best || is_flat(sweep, best))
        return NULL;
    if (!sweep->is_numeric)
        return best;
    // Walk towards the best from the end of the curve that is off it.
    bool falls = is_level(first, best);
    const SweepPoint *knee = first;
    if (falls)
        while (is_level(knee + 1, best))
            knee++;
    else
        while (!is_level(knee, best))
            knee++;
    size_t beyond = (size_t)(falls ? knee - first : last - knee);
    bool levels_off = beyond > 0 && beyond >= sweep->count / 8;
    return levels_off || (is_warps(sweep) && best->result >= SATURATED) ? knee : NULL;
}

const char *sweep_result_name(const Sweep *sweep)
{
    return is_warps(sweep) ? "issue efficiency" : "span";
}

ShortText sweep_result_text(const Sweep *sweep, const SweepPoint *point)
{
    return is_warps(sweep) ? units_percent(point->result) : units_time(point->result);
}

void sweep_headline(const Sweep *sweep, Buffer *out)
{
    const SweepPoint *knee = sweep_knee(sweep), *best = best_point(sweep);
    const char *result = sweep_result_name(sweep);
    if (!best)
        buffer_printf(out, "No value of %s can run.", sweep->name);
    else if (knee)
        buffer_printf(out, "The %s is at %s = %s: %s %s.", sweep->is_numeric ? "knee" : "best", sweep->name,
                      knee->value, result, sweep_result_text(sweep, knee).text);
    else if (is_flat(sweep, best))
        buffer_printf(out, "The %s stays at %s whatever %s is.", result, sweep_result_text(sweep, best).text,
                      sweep->name);
    else
        buffer_printf(out, "No knee in this range: the best %s is %s, at %s = %s.", result,
                      sweep_result_text(sweep, best).text, sweep->name, best->value);
}

void sweep_explanation(const Sweep *sweep, Buffer *out)
{
    const SweepPoint *shown = sweep_knee(sweep) ? sweep_knee(sweep) : best_point(sweep);
    if (!shown || !shown->law.known)
        return;
    littles_law_working(&shown->law, out);
    const SweepPoint *furthest = shown;
    for (const SweepPoint *point = sweep->points; point < sweep->points + sweep->count; point++)
        if (fabs(point->estimate - point->result) > fabs(furthest->estimate - furthest->result))
            furthest = point;
    Buffer why = {0};
    if (littles_law_difference(&furthest->law, &furthest->figures, furthest->is_round_robin, &why))
        buffer_printf(out, " At %s = %s it predicts %s and the model gives %s: %s", sweep->name,
                      furthest->value, units_percent(furthest->estimate).text,
                      units_percent(furthest->result).text, why.data);
    else
        buffer_add(out, " The simulation follows that curve throughout.");
    buffer_free(&why);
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
        buffer_printf(out, " %8s %11s", units_percent(point->estimate).text,
                      units_count((int64_t)point->figures.cycles).text);
    if (json_is_string(json_object_get(point->report, "deadlock")))
        buffer_add(out, "  deadlock");
    buffer_add(out, point != sweep_knee(sweep) ? "\n" : sweep->is_numeric ? "  < knee\n" : "  < best\n");
}

void sweep_report_text(const Sweep *sweep, Buffer *out)
{
    Buffer words = {0};
    sweep_headline(sweep, &words);
    buffer_add_char(&words, '\n');
    sweep_explanation(sweep, &words);
    report_add_paragraph(out, &words);

    int value_columns = unicode_columns(sweep->name);
    double full = 1;
    for (size_t i = 0; i < sweep->count; i++) {
        value_columns = MAX(value_columns, unicode_columns(sweep->points[i].value));
        full = fmax(full, sweep->points[i].result);
    }
    buffer_printf(out, "\n%s (source: model)\n  ", sweep->document->name);
    unicode_add_padded(out, sweep->name, value_columns);
    if (is_warps(sweep))
        buffer_printf(out, "  %-*s %8s %11s\n", BAR_COLUMNS + 11, sweep_result_name(sweep), "estimate",
                      "cycles");
    else
        buffer_printf(out, "  %10s\n", sweep_result_name(sweep));
    for (size_t i = 0; i < sweep->count; i++)
        add_row(sweep, &sweep->points[i], value_columns, full, out);
}

static double number_or_nan(const json_t *json)
{
    return json_is_number(json) ? json_number_value(json) : NAN;
}

void sweep_report_csv(const Sweep *sweep, Buffer *out)
{
    static const char *const warps_keys[] = {"cycles",
                                             "instructions",
                                             "issue_efficiency",
                                             "occupancy",
                                             "active_warps",
                                             "eligible_warps",
                                             "bubble_share",
                                             "lane_utilisation",
                                             "sectors_per_request",
                                             "bank_conflict_ways",
                                             NULL};
    static const char *const streams_keys[] = {"span_ns", NULL};
    const char *const *keys = is_warps(sweep) ? warps_keys : streams_keys;
    CsvRow row = {.out = out};
    csv_row_text(&row, sweep->name);
    for (const char *const *key = keys; *key; key++)
        csv_row_text(&row, *key);
    if (is_warps(sweep))
        csv_row_text(&row, "estimate");
    csv_row_text(&row, "source");
    csv_row_text(&row, "error");
    csv_row_end(&row);
    for (const SweepPoint *point = sweep->points; point < sweep->points + sweep->count; point++) {
        if (isnan(point->number))
            csv_row_text(&row, point->value);
        else
            csv_row_real(&row, point->number);
        for (const char *const *key = keys; *key; key++)
            csv_row_real(&row, number_or_nan(json_object_get(point->report, *key)));
        if (is_warps(sweep))
            csv_row_real(&row, point->estimate);
        csv_row_text(&row, provenance_name(PROVENANCE_MODEL));
        csv_row_text(&row, point->failure ? point->failure : "");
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
    json_object_update(json, point->report);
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
    return json_pack("{s:i, s:s, s:s, s:o, s:o, s:o}", "format", 1, "kind", "sweep", "source",
                     provenance_name(PROVENANCE_MODEL), "setting", report_json_text(sweep->name), "knee",
                     value_json(sweep_knee(sweep)), "points", points);
}
