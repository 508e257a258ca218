// The light-cycles diagram for paper: drawn, or as a table of text.
#pragma once

#include "view/diagram/excerpt.h"

// Draws below `top`, across drawing->width, and sets the height.
void diagram_figure_draw(Drawing *drawing, double top, const Excerpt *excerpt, Theme theme, bool mono);
double diagram_figure_width(const Excerpt *excerpt);

void diagram_figure_text(Buffer *out, const Excerpt *excerpt, bool ascii);
