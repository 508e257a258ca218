// The Map view as a figure: a block's threads by warp and lane, and under a guard the grid.
#pragma once

#include "view/paper/lane_boxes.h"

// False, with nothing drawn, if the launch has no map.
bool map_figure_draw(LaneSheet *sheet, const View *view);
