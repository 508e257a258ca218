// What a sweep shows: its knee, and its curve beside the textbook's.
#pragma once

#include "analysis/littles_law.h"

typedef struct SweepPoint {
    struct Sweep *sweep; // that owns it
    char *value;         // as a setting takes it
    double number;       // NaN where the value is a name or a shape
    bool is_done;
    char *failure;   // why it cannot run, such as a launch that does not fit; else NULL
    double result;   // the figure that ranks it; NaN until done, and on failure
    double threads;  // of its launch; NaN for streams
    double span_ns;  // of streams
    double estimate; // Little's law's issue efficiency, or NaN
    Metrics metrics; // of warps; else all unknown
    LittlesLaw law;
    bool is_round_robin;
} SweepPoint;

// What ranks the points of a sweep.
typedef struct SweepFigure {
    char key[64]; // as the report has it: "time_ns", "states.barrier"
    const char *label;
    MetricFormat format;
    bool more_is_better;
} SweepFigure;

// For any key; one that is no metric is a plain number, of which less is better.
SweepFigure sweep_figure(const char *key);
const char *sweep_figure_label(const SweepFigure *figure);

typedef struct SweepCurve {
    const char *name; // of the setting
    const SweepPoint *points;
    size_t count;
    const SweepFigure *by;
    bool is_numeric; // every value is a number, and they ascend
    bool is_complete;
} SweepCurve;

// Where the curve levels off at its best; for values without an order, the best. NULL while the sweep is
// incomplete, and if the curve is flat or still improving at its end.
const SweepPoint *sweep_curve_knee(const SweepCurve *curve);
// The first of the best; NULL if no point has a result.
const SweepPoint *sweep_curve_best(const SweepCurve *curve);
ShortText sweep_curve_result_text(const SweepCurve *curve, const SweepPoint *point);

// One sentence on the knee, and a paragraph with Little's law and why the simulation differs from it.
void sweep_curve_headline(const SweepCurve *curve, Buffer *out);
void sweep_curve_explanation(const SweepCurve *curve, Buffer *out);
