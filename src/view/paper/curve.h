// A plotted curve for paper: axes, grid, points, an estimate to compare with, and one marked point.
#pragma once

#include "view/paper/drawing.h"

typedef struct {
    const char *x_title, *y_title;
    bool y_is_share;
    size_t count;
    const double *x, *y;              // x ascends; a y that is NaN is a gap
    const char *const *names;         // of the points, which makes them bars; else NULL
    const double *estimate;           // a broken line over the same x; may be NULL
    const char *name, *estimate_name; // for the key, which only an estimate needs
    const char *mark;                 // names the point at mark_x, mark_y; may be NULL
    double mark_x, mark_y;
} Curve;

// The box holds the axes' titles too.
void curve_draw(Drawing *drawing, Box box, const Curve *curve, bool mono);
