// What a sweep shows: its knee, and its curve beside the textbook's.
#pragma once

#include "analysis/littles_law.h"

typedef struct SweepPoint {
    struct Sweep *sweep; // that owns it
    char *value;         // as a setting takes it
    double number;       // NaN where the value is a name or a shape
    bool is_done;
    char *failure;   // why it cannot run, such as a launch that does not fit; else NULL
    double result;   // issue efficiency, or for streams the span in ns; NaN until done, and on failure
    double estimate; // Little's law's issue efficiency, or NaN
    Metrics metrics; // of warps; else all unknown
    LittlesLaw law;
    bool is_round_robin;
} SweepPoint;

typedef struct SweepCurve {
    const char *name; // of the setting
    const SweepPoint *points;
    size_t count;
    bool is_warps;   // else streams, where less is better
    bool is_numeric; // every value is a number, and they ascend
    bool is_complete;
} SweepCurve;

// Where the curve levels off at its best; for values without an order, the best. NULL while the sweep is
// incomplete, and if the curve is flat or still improving at its end.
const SweepPoint *sweep_curve_knee(const SweepCurve *curve);
// "issue efficiency" or "span".
const char *sweep_curve_result_name(const SweepCurve *curve);
ShortText sweep_curve_result_text(const SweepCurve *curve, const SweepPoint *point);

// One sentence on the knee, and a paragraph with Little's law and why the simulation differs from it.
void sweep_curve_headline(const SweepCurve *curve, Buffer *out);
void sweep_curve_explanation(const SweepCurve *curve, Buffer *out);
