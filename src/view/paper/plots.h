// The figures of a sweep and of occupancy. Each draws below `top`, across drawing->width, and sets the
// height. On a worksheet they keep their axes and leave the curves to be drawn.
#pragma once

#include "view/paper/figure.h"
#include "view/paper/layout.h"
#include "workspace/sweep.h"

enum { PLOTS_WIDTH = 760 };

void plots_draw_sweep(Drawing *drawing, double top, const Sweep *sweep, const FigureOptions *options);
// The run must have a program.
void plots_draw_occupancy(Drawing *drawing, double top, const Run *run, const FigureOptions *options);
