#include "analysis/comparison.h"

#include "base/text.h"

#include <math.h>

ShortText comparison_change(MetricFormat format, double from, double to)
{
    ShortText out = {""};
    double change = format == METRIC_AS_SHARE || from == to ? (to - from) * 100 : (to / from - 1) * 100;
    if (!isfinite(change))
        return out;
    if (fabs(change) < 0.05)
        return (ShortText){"same"};
    text_print(out.text, sizeof out.text, format == METRIC_AS_SHARE ? "%+.1f pt" : "%+.1f%%", change);
    return out;
}

size_t comparison_states(const Comparison *comparison, WarpState order[STATE_COUNT])
{
    double larger[STATE_COUNT];
    for (WarpState state = 0; state < STATE_COUNT; state++)
        larger[state] = fmax(comparison->a.metrics.states[state], comparison->b.metrics.states[state]);
    return states_by_share(larger, order);
}

static void say_amount(const Metrics *a, const Metrics *b, Buffer *out)
{
    double a_ns = fmax(a->duration_ns, a->time_ns), b_ns = fmax(b->duration_ns, b->time_ns);
    // A profile's duration includes the cost of the launch, so it does not compare with the model's time.
    bool has_times = a_ns > 0 && b_ns > 0 && a->is_profile == b->is_profile;
    double change =
        (has_times ? b_ns / a_ns : fmax(b->cycles, b->gpu_cycles) / fmax(a->cycles, a->gpu_cycles)) - 1;
    if (a->hit_cycle_limit || b->hit_cycle_limit || a->is_deadlocked || b->is_deadlocked)
        buffer_printf(out, "%s not end, so their times do not compare.",
                      !(a->hit_cycle_limit || a->is_deadlocked) ? "B does"
                      : b->hit_cycle_limit || b->is_deadlocked  ? "A and B do"
                                                                : "A does");
    else if (!isfinite(change))
        buffer_add(out, "Only one of the two, or neither, says how long it took.");
    else if (change == 0)
        buffer_printf(out, "B takes %s as A.", has_times ? "as long" : "as many cycles");
    else
        buffer_printf(out, "B takes %s %s %s than A.", units_percent(fabs(change)).text,
                      change > 0 ? "more" : (has_times ? "less" : "fewer"), has_times ? "time" : "cycles");
}

// The model runs one block of 32 unless it is told otherwise, which says little of a profiled launch.
static void say_if_launch_differs(const ComparedRun *real, const ComparedRun *model, Buffer *out)
{
    if (!real->metrics.is_profile || model->metrics.is_profile || !real->grid.x || !real->block.x ||
        !model->grid.x ||
        (dim3_count(real->grid) == dim3_count(model->grid) &&
         dim3_count(real->block) == dim3_count(model->block)))
        return;
    buffer_printf(out,
                  "The model did not run the launch that was profiled; for that, give --grid %s --block %s "
                  "and the kernel's --args. ",
                  dim3_text(real->grid).text, dim3_text(real->block).text);
}

void comparison_say(const Comparison *comparison, Buffer *out)
{
    const Metrics *a = &comparison->a.metrics, *b = &comparison->b.metrics;
    if (a->confidence == CONFIDENCE_LOW || b->confidence == CONFIDENCE_LOW)
        buffer_printf(out, "Low confidence in %s. %s ", a->confidence == CONFIDENCE_LOW ? "A" : "B",
                      a->confidence == CONFIDENCE_LOW ? a->doubts : b->doubts);
    say_if_launch_differs(&comparison->a, &comparison->b, out);
    say_if_launch_differs(&comparison->b, &comparison->a, out);
    say_amount(a, b, out);
    double changes[STATE_COUNT];
    for (WarpState state = 0; state < STATE_COUNT; state++)
        changes[state] = fabs(b->states[state] - a->states[state]);
    WarpState moved = states_main_stall(changes);
    if (!(changes[moved] > 0.005))
        return;
    buffer_add(out, " Stalls on ");
    state_say_stall(moved, out);
    buffer_printf(out, " differ most: %s of the warps' time in A, %s in B.",
                  units_percent(a->states[moved]).text, units_percent(b->states[moved]).text);
}

void comparison_say_run(const ComparedRun *run, Buffer *out)
{
    buffer_printf(out, "%s (source: %s)", run->title, provenance_name(run->metrics.provenance));
    if (run->kernel && *run->kernel)
        buffer_printf(out, ", %s", run->kernel);
}
