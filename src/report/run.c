#include "report/run.h"

#include "analysis/line_changes.h"
#include "analysis/profile/profile.h"
#include "analysis/streams/verdict.h"
#include "base/units.h"
#include "report/common.h"

#include <math.h>
#include <string.h>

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
                    "it holds streams and %s holds warps, so they have no metrics in common.\n"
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

// `other` is the name of the kernel that it is set beside, or NULL.
static ComparedRun compared(const Run *run, const char *other)
{
    if (run->kind != RUN_PROFILE)
        return (ComparedRun){run->name, timeline_facts(run->timeline)->kernel, run->launch.grid,
                             run->launch.block, timeline_metrics(run->timeline)};
    size_t index = 0;
    if (settings_has(&run->settings, SETTING_KERNEL) || !other)
        profile_pick(run->profile, &run->settings, &index, NULL);
    else
        for (size_t i = run->profile->kernel_count; i-- > 0;)
            index = kernel_names_agree(run->profile->kernels[i].name, other) ? i : index;
    const ProfileKernel *kernel = &run->profile->kernels[index];
    return (ComparedRun){run->name, kernel->name, kernel->grid, kernel->block, profile_metrics(kernel)};
}

Comparison runs_compare(const Run *a, const Run *b)
{
    // Two launches of one profile are meant to differ.
    bool is_one_profile = a->kind == RUN_PROFILE && a->document == b->document;
    ComparedRun first = compared(a, is_one_profile ? NULL : compared(b, NULL).kernel);
    return (Comparison){first, compared(b, is_one_profile ? NULL : first.kernel)};
}

static void add_row(const char *label, const char *a, const char *b, const char *change, Buffer *out)
{
    buffer_printf(out, "  %-32s %14s %14s", label, a, b);
    buffer_printf(out, *change ? " %12s\n" : "%s\n", change);
}

static void compare_warps(Comparison comparison, Buffer *out)
{
    const Metrics *a = &comparison.a.metrics, *b = &comparison.b.metrics;
    Buffer words = {0};
    comparison_say(&comparison, &words);
    buffer_add(&words, "\n\nA: ");
    comparison_say_run(&comparison.a, &words);
    buffer_add(&words, "\nB: ");
    comparison_say_run(&comparison.b, &words);
    report_add_paragraph(out, &words);
    buffer_add(out, "\n");
    add_row("", "A", "B", "change", out);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        double from = a->values[metric], to = b->values[metric];
        if (!isnan(from) || !isnan(to))
            add_row(metric_table[metric].label, metric_text(a, metric).text, metric_text(b, metric).text,
                    comparison_change(metric_table[metric].format, from, to).text, out);
    }
    WarpState order[STATE_COUNT];
    size_t count = comparison_states(&comparison, order);
    buffer_add(out, count ? "\nWarp states\n" : "");
    for (size_t i = 0; i < count; i++) {
        double from = a->states[order[i]], to = b->states[order[i]];
        add_row(state_with_family(order[i]).text, units_percent(from).text, units_percent(to).text,
                comparison_change(METRIC_AS_SHARE, from, to).text, out);
    }
    if (a->is_profile || b->is_profile)
        buffer_add(out, "\nA profile's metrics are averages and samples over the whole GPU.\n");
}

enum { CHANGED_LINES = 8 };

static void compare_lines(const Run *a, const Run *b, Buffer *out)
{
    Blame first = blame_new(a->timeline), second = blame_new(b->timeline);
    LineChange changes[CHANGED_LINES];
    size_t count = line_changes_find(&first, &second, changes, CHANGED_LINES);
    buffer_add(out, count ? "\nWhere they part most, in cycles\n" : "");
    for (const LineChange *change = changes; change < changes + count; change++) {
        Buffer place = {0};
        blame_say_place(&first, &change->row, &place);
        add_row(buffer_text(&place), units_count(llround(change->a)).text,
                units_count(llround(change->b)).text,
                comparison_change(METRIC_AS_WHOLE, change->a, change->b).text, out);
        buffer_free(&place);
    }
    blame_free(&first);
    blame_free(&second);
}

void runs_comparison_text(const Run *a, const Run *b, Buffer *out)
{
    if (a->kind == RUN_STREAMS)
        compare_schedules(a, b, out);
    else
        compare_warps(runs_compare(a, b), out);
    if (run_has_warps(a) && run_has_warps(b) && line_changes_apply(a->timeline, b->timeline))
        compare_lines(a, b, out);
}

json_t *runs_comparison_json(const Run *a, const Run *b)
{
    return json_pack("{s:i, s:s, s:o, s:o}", "format", 1, "kind", "comparison", "a", run_report_json(a), "b",
                     run_report_json(b));
}
