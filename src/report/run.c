#include "report/run.h"

#include "analysis/streams/verdict.h"
#include "base/units.h"
#include "report/common.h"
#include "report/profile.h"
#include "report/run_sides.h"

#include <math.h>

void run_report_text(const Run *run, Buffer *out)
{
    if (run_has_warps(run))
        report_warps_text(run->timeline, run->name, out);
    else if (run->kind == RUN_STREAMS)
        streams_report_text(run->schedule, out);
    else
        report_profile_text(run->profile, &run->settings, run->name, out);
}

json_t *run_report_json(const Run *run)
{
    if (run_has_warps(run))
        return report_warps_json(run->timeline);
    return run->kind == RUN_STREAMS ? streams_report_json(run->schedule)
                                    : report_profile_json(run->profile, &run->settings);
}

bool runs_check_comparable(const Run *a, const Run *b, Error *error)
{
    if ((a->kind == RUN_STREAMS) == (b->kind == RUN_STREAMS))
        return true;
    const Run *streams = a->kind == RUN_STREAMS ? a : b;
    return error_at(error, streams->name, 0,
                    "it holds streams and %s holds warps, so they have no figures in common.\n"
                    "Open it, press enter on a kernel, and compare that kernel's warps.",
                    (streams == a ? b : a)->name);
}

static void add_change(const char *name, double a, double b, const char *unit, Buffer *out)
{
    Buffer sentence = {0};
    if (a == b)
        buffer_printf(&sentence, "%s takes the same %s as the first input.", name, unit);
    else
        buffer_printf(&sentence, "%s takes %s %s %s than the first input.", name,
                      units_percent(fabs(b / a - 1)).text, b < a ? "less" : "more", unit);
    report_add_paragraph(out, &sentence);
}

static void add_times(const char *label, int64_t a_ns, int64_t b_ns, Buffer *out)
{
    buffer_printf(out, "  %-22s %14s %14s %s%s\n", label, units_time((double)a_ns).text,
                  units_time((double)b_ns).text, b_ns >= a_ns ? "  +" : "  ",
                  units_time((double)(b_ns - a_ns)).text);
}

static void compare_schedules(const Run *first, const Run *second, Buffer *out)
{
    const Schedule *a = first->schedule, *b = second->schedule;
    int64_t a_span = schedule_span_ns(a), b_span = schedule_span_ns(b);
    add_change(second->name, (double)a_span, (double)b_span, "time", out);
    buffer_printf(out, "\nA: %s (source: %s)\nB: %s (source: %s)\n\n", first->name,
                  a->measured ? "measured" : "model", second->name, b->measured ? "measured" : "model");
    buffer_printf(out, "  %-22s %14s %14s   %s\n", "", "A", "B", "B - A");
    add_times("span", a_span, b_span, out);
    add_times("one after another", a->serial_ns, b->serial_ns, out);
    add_times("won by overlap", a->serial_ns - a->busy_ns, b->serial_ns - b->busy_ns, out);
    add_times("GPU idle", a_span - a->busy_ns, b_span - b->busy_ns, out);
    buffer_printf(out, "  %-22s %14d %14d   %+d\n", "operations", a->operation_count, b->operation_count,
                  b->operation_count - a->operation_count);
}

void runs_comparison_text(const Run *a, const Run *b, Buffer *out)
{
    if (a->kind == RUN_STREAMS) {
        compare_schedules(a, b, out);
        return;
    }
    ProfileSide first, second;
    runs_sides(a, b, &first, &second);
    report_profile_comparison(&first, &second, out);
}

json_t *runs_comparison_json(const Run *a, const Run *b)
{
    return json_pack("{s:i, s:s, s:o, s:o}", "format", 1, "kind", "comparison", "a", run_report_json(a), "b",
                     run_report_json(b));
}
