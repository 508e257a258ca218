#include "view/roofline/roofline.h"

#include "analysis/verdict.h"
#include "base/alloc.h"

#include <inttypes.h>
#include <math.h>

void roofline_chart_init(RooflineChart *chart, const View *view)
{
    *chart = (RooflineChart){.metrics = timeline_metrics(view_timeline(view))};
    if (!roofline_of(&chart->metrics, &chart->points[0]))
        return;
    Metrics baseline = view_baseline_timeline(view) ? timeline_metrics(view_baseline_timeline(view))
                                                    : metrics_unknown(PROVENANCE_MODEL);
    bool has_baseline =
        roofline_of(&baseline, &chart->points[1]) && chart->points[1].flop_unit == chart->points[0].flop_unit;
    chart->count = has_baseline ? 2 : 1;
    const Roofline *own = &chart->points[0];
    double ridge = own->ridge > 0 ? own->ridge : 1, least = ridge / 20, most = ridge * 3,
           lowest = own->peak_flops / 20;
    for (const Roofline *point = own; point < own + chart->count; point++) {
        least = fmin(least, point->intensity / 1.5);
        most = isfinite(point->intensity) ? fmax(most, point->intensity * 1.5) : most;
        lowest = fmin(lowest, point->flops / 1.5);
    }
    chart->x_first = (int)floor(log10(least));
    chart->x_last = (int)ceil(log10(most));
    chart->y_first = (int)floor(log10(lowest));
    chart->y_last = (int)ceil(log10(own->peak_flops * 1.1));
}

double roofline_x(const RooflineChart *chart, double intensity)
{
    return CLAMP((log10(intensity) - chart->x_first) / (chart->x_last - chart->x_first), 0, 1);
}

double roofline_y(const RooflineChart *chart, double flops)
{
    return CLAMP((log10(flops) - chart->y_first) / (chart->y_last - chart->y_first), 0, 1);
}

double roofline_roof_at(const RooflineChart *chart, double x)
{
    const Roofline *own = &chart->points[0];
    double intensity = pow(10, chart->x_first + x * (chart->x_last - chart->x_first));
    return roofline_y(chart, fmin(own->peak_flops, intensity * own->peak_bytes));
}

void roofline_chart_say(const RooflineChart *chart, Buffer *lead, Buffer *rest)
{
    const Metrics *metrics = &chart->metrics;
    if (isnan(metrics->time_ns))
        buffer_printf(lead, "The launch takes %s cycles.", metric_text(metrics, METRIC_GPU_CYCLES).text);
    else
        buffer_printf(lead, "The launch takes %s.", metric_text(metrics, METRIC_TIME_NS).text);
    sentence_add(rest, "It is %s waves", units_real(metrics->waves).text);
    if (metrics->idle_sms > 0)
        buffer_printf(rest, ", leaves %.0f of %" PRIu32 " SMs idle,", metrics->idle_sms, metrics->launch.sms);
    buffer_printf(rest, " and moves %s of DRAM.", metric_text(metrics, METRIC_DRAM_BYTES).text);
    launch_say(metrics, rest);
    if (chart->count > 0)
        roofline_say(metrics, &chart->points[0], rest);
    else
        sentence_add(rest, "It does no FLOPs, so it has no place on a roofline.");
}
