// The Sweep view as a figure. A worksheet keeps the axes and leaves the curve to be drawn.
#include "base/alloc.h"
#include "base/text.h"
#include "view/sweep/sweep.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH = 760, CURVE_HEIGHT = 300 };

static void draw_curve(Paper *paper, const Sweep *sweep)
{
    bool has_estimate = false;
    double *x = alloc_new(3 * sweep->count, sizeof *x), *y = x + sweep->count, *estimate = y + sweep->count;
    const char **names = alloc_new(sweep->count, sizeof *names);
    char y_title[80], mark[128];
    double unit = sweep_axis(sweep, y_title, sizeof y_title);
    for (size_t i = 0; i < sweep->count; i++) {
        const SweepPoint *point = &sweep->points[i];
        x[i] = sweep->is_numeric ? point->number : (double)i;
        y[i] = paper->hides_answer ? NAN : point->result / unit;
        estimate[i] = point->estimate;
        names[i] = point->value;
        has_estimate |=
            sweep_has_estimates(sweep) && !paper->hides_answer && point->is_done && !isnan(point->estimate);
    }

    Curve curve = {.x_title = sweep->name,
                   .y_title = y_title,
                   .y_is_share = sweep->by.format == METRIC_AS_SHARE,
                   .count = sweep->count,
                   .x = x,
                   .y = y,
                   .names = sweep->is_numeric ? NULL : names,
                   .estimate = has_estimate ? estimate : NULL,
                   .name = "simulated",
                   .estimate_name = "Little's law"};
    const SweepPoint *knee = paper->hides_answer || !sweep->is_numeric ? NULL
                             : sweep_has_estimates(sweep)              ? sweep_knee(sweep)
                                                                       : sweep_best(sweep);
    if (knee) {
        curve.mark = text_print(mark, sizeof mark, "%s: %s %s", sweep_has_estimates(sweep) ? "knee" : "best",
                                sweep->name, knee->value);
        curve.mark_x = knee->number;
        curve.mark_y = knee->result / unit;
    }
    curve_draw(paper->drawing, (Box){FIGURE_MARGIN, paper->y, WIDTH - 2 * FIGURE_MARGIN, CURVE_HEIGHT},
               &curve, paper->options->mono);
    paper->y += CURVE_HEIGHT + 10;
    free(x);
    free(names);
}

bool sweep_draw_paper(View *view, Paper *paper, Error *error)
{
    (void)error;
    const Sweep *sweep = workspace_sweep(view_workspace(view));
    if (!sweep)
        return true;
    paper_begin(paper, WIDTH);
    draw_curve(paper, sweep);
    Buffer lead = {0}, rest = {0};
    sweep_headline(sweep, &lead);
    sweep_explanation(sweep, &rest);
    if (!paper->hides_answer)
        paper_statement(paper, buffer_text(&lead), buffer_text(&rest));
    buffer_free(&lead);
    buffer_free(&rest);
    return true;
}
