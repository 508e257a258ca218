// What a lesson shows besides a run: a slide of text, or a few lines of code beside the view.
#pragma once

#include "view/shell/view.h"

// NULL unless the run has CUDA source.
const SourceFile *snippet_source_file(const View *view);
// Appends the step's block of code, or else the lines that `:source` chose, which get their numbers.
void snippet_text(const View *view, Buffer *out);
// The columns that it takes from the view: 0 where it goes above it.
int snippet_side_width(const View *view);
// Takes its room from `body`.
void snippet_draw(const View *view, Canvas *canvas, Rect *body);

// Whether a slide takes the place of the view. A key that looks at the run brings that back.
bool slide_is_shown(const View *view);
void slide_draw(const View *view, Canvas *canvas, Rect rect);
