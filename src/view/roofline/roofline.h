// What the Roofline view's screen and figure share.
#pragma once

#include "analysis/roofline.h"
#include "view/shell/pane.h"

enum { ROOFLINE_MOST_POINTS = 2 };

// Both axes are logarithmic, and these are powers of ten.
typedef struct {
    Metrics metrics;
    Roofline points[ROOFLINE_MOST_POINTS]; // the run's, whose roof is drawn, and then the baseline's
    size_t count;                          // 0 for a launch without FLOPs
    int x_first, x_last, y_first, y_last;
} RooflineChart;

void roofline_chart_init(RooflineChart *chart, const View *view);
// Both run from 0 to 1, and are held within that.
double roofline_x(const RooflineChart *chart, double intensity);
double roofline_y(const RooflineChart *chart, double flops);
// The height of the roof there.
double roofline_roof_at(const RooflineChart *chart, double x);
// Appends the time, and then all else that there is to say.
void roofline_chart_say(const RooflineChart *chart, Buffer *lead, Buffer *rest);

bool roofline_draw_paper(View *view, Paper *paper, Error *error);
