// The Lanes view as a figure: which lanes run, and a line from each to its bank or sector.
#pragma once

#include "view/paper/lane_boxes.h"

// False, with nothing drawn, unless the lanes under the cursor are known.
bool lanes_figure_draw(LaneSheet *sheet, const View *view);
