// What a view shows at this moment, as one figure.
#pragma once

#include "base/buffer.h"
#include "view/paper/figure.h"
#include "view/paper/layout.h"

bool subject_draw(View *view, const FigureOptions *options, Drawing *drawing, Error *error);
bool subject_text(View *view, const FigureOptions *options, Buffer *out, Error *error);
