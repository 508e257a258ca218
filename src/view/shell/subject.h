// What a view shows at this moment, as one figure, and a lesson's step as a page with its words above that.
#pragma once

#include "view/shell/pane.h"

// Draws into an empty drawing, which the caller frees whether or not this succeeds.
bool subject_draw(View *view, const FigureOptions *options, Drawing *drawing, Error *error);
bool subject_text(View *view, const FigureOptions *options, Buffer *out, Error *error);

// Both show the step that the view is at, which is `step`.
bool handout_draw_page(View *view, size_t step, const FigureOptions *options, Drawing *page, Error *error);
bool handout_page_text(View *view, size_t step, const FigureOptions *options, Buffer *out, Error *error);
