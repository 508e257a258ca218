#include "view/occupancy/curves.h"

#include "base/alloc.h"

// Where no block fits any more, a little of the flat end says enough, and the steps get the room.
static void trim(OccupancyCurve *curve)
{
    size_t kept = curve->count;
    while (kept > 1 && curve->y[kept - 1] == 0 && curve->x[kept - 1] > curve->present_x)
        kept--;
    curve->count = MIN(curve->count, kept + kept / 4 + 1);
}

int occupancy_curves(const Occupancy *occupancy, CurveAxis only, OccupancyCurve curves[CURVE_COUNT])
{
    int count = 0;
    for (CurveAxis axis = 0; axis < CURVE_COUNT; axis++) {
        occupancy_curve(occupancy, axis, &curves[count]);
        trim(&curves[count]);
        count += curves[count].count > 0 && (only == CURVE_COUNT || only == axis);
    }
    return count;
}
