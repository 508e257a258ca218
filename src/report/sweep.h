// A sweep's tables, and analysis/sweep.h's answers for a Sweep.
#pragma once

#include "base/text.h"
#include "workspace/sweep.h"

void sweep_report_text(const Sweep *sweep, Buffer *out);
void sweep_report_csv(const Sweep *sweep, Buffer *out);
// The sweep must have run with `make_report` set.
json_t *sweep_report_json(const Sweep *sweep);

#define SWEEP_CURVE(sweep)                                                                                   \
    (&(SweepCurve){(sweep)->name, (sweep)->points, (sweep)->count, &(sweep)->by, (sweep)->is_numeric,        \
                   sweep_is_complete(sweep)})
#define sweep_knee(sweep) sweep_curve_knee(SWEEP_CURVE(sweep))
#define sweep_result_name(sweep) sweep_figure_label(&(sweep)->by)
#define sweep_best(sweep) sweep_curve_best(SWEEP_CURVE(sweep))
#define sweep_has_estimates(sweep) text_same((sweep)->by.key, metric_table[METRIC_ISSUE_EFFICIENCY].key)
#define sweep_result_text(sweep, point) sweep_curve_result_text(SWEEP_CURVE(sweep), point)
#define sweep_headline(sweep, out) sweep_curve_headline(SWEEP_CURVE(sweep), out)
#define sweep_explanation(sweep, out) sweep_curve_explanation(SWEEP_CURVE(sweep), out)
