// What occupancy would be if a block asked for more or less.
#pragma once

#include "gpu/occupancy.h"
#include "settings/settings.h"

typedef enum { CURVE_BLOCK, CURVE_REGS, CURVE_SMEM, CURVE_COUNT } CurveAxis;

enum { CURVE_MAX_POINTS = 260 };

typedef struct {
    const char *x_title;        // "threads a block"
    SettingId setting;          // that moves along it
    size_t count;               // 0 where the SM has no such limit
    double x[CURVE_MAX_POINTS]; // ascending; shared memory is in KiB
    double y[CURVE_MAX_POINTS];
    double plain_y[CURVE_MAX_POINTS]; // by plain division
    double present_x;
} OccupancyCurve;

// Varies one need and holds the others.
void occupancy_curve(const Occupancy *occupancy, CurveAxis axis, OccupancyCurve *curve);

// The most registers a thread, shared bytes or barriers a block, or for LIMIT_WARPS threads a block, with
// which that limit alone allows `blocks`. -1 if no amount does, as for LIMIT_BLOCKS.
int occupancy_most_allowed(const Occupancy *occupancy, Limit limit, int blocks);

// The occupancy of the block size, in whole warps, that keeps most warps resident; of equals, the nearest.
Occupancy occupancy_of_best_block(const Occupancy *occupancy);

// The share of the slots that plain division fills.
double occupancy_plain_fraction(const Occupancy *occupancy);
