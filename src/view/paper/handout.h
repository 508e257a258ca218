// A lesson's step as a page: its words above its figure.
#pragma once

#include "base/buffer.h"
#include "view/paper/figure.h"
#include "view/paper/layout.h"

// Both show the step that the view is at, which is `step`.
bool handout_draw_page(View *view, size_t step, const FigureOptions *options, Drawing *page, Error *error);
bool handout_page_text(View *view, size_t step, const FigureOptions *options, Buffer *out, Error *error);
