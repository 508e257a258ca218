// The stream timeline as a figure.
#pragma once

#include "view/paper/figure.h"
#include "view/paper/layout.h"

enum { STREAMS_FIGURE_WIDTH = 760 };

// Draws the view's schedule, and its baseline's, below `top`, and sets the drawing's height.
void streams_figure_draw(Drawing *drawing, double top, const View *view, const FigureOptions *options);
