// The part of the Lanes view that draws a memory instruction: lanes to banks, or to sectors.
#pragma once

#include "timeline/detail.h"
#include "view/canvas/canvas.h"

// A row of lanes is this label, then two columns a lane.
enum { LANES_LABEL_COLUMNS = 10, LANE_COLUMNS = 2 };

// Draws at the top of `*rect`, and takes the rows that it used from it.
void lanes_draw_access(Canvas *canvas, Rect *rect, const AccessDetail *access);
