// What all figures lay out alike: margins, headings, sentences and axes.
#pragma once

#include "view/paper/drawing.h"

// Sets a figure's heading and the badge that names its source, across drawing->width. Returns the y below it.
double figure_heading(Drawing *drawing, const char *title, const char *source);

// Wraps a bold opening and what follows it between the margins. Returns the height taken.
double figure_statement(Drawing *drawing, double top, const char *lead, const char *rest);

enum { FIGURE_MARGIN = 24 };

// A round step (1, 2 or 5 times a power of ten) that puts at most `most_ticks` ticks on an axis of this
// length.
double figure_tick_step(double length, int most_ticks);
