// The occupancy curves that are worth drawing, on the screen or on paper.
#pragma once

#include "analysis/occupancy_curve.h"

// `only` is one axis, or CURVE_COUNT for all that the SM has a limit on. Returns how many it filled in.
int occupancy_curves(const Occupancy *occupancy, CurveAxis only, OccupancyCurve curves[CURVE_COUNT]);
