// The parts of the Occupancy view.
#pragma once

#include "analysis/occupancy_curve.h"
#include "view/shell/pane.h"

extern const Pane occupancy_pane;

// The curves that are worth drawing. `only` is one axis, or CURVE_COUNT for all that the SM has a limit on.
// Returns how many it filled in.
int occupancy_curves(const Occupancy *occupancy, CurveAxis only, OccupancyCurve curves[CURVE_COUNT]);

bool occupancy_draw_paper(View *view, Paper *paper, Error *error);
