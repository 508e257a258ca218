// What a sweep shows: its knee, the verdict beside the textbook's, and its tables.
#pragma once

#include "base/units.h"
#include "workspace/sweep.h"

// Where the curve levels off at its best; for values without an order, the best. NULL while the sweep is
// incomplete, and if the curve is flat or still improving at its end.
const SweepPoint *sweep_knee(const Sweep *sweep);
// "issue efficiency" or "span".
const char *sweep_result_name(const Sweep *sweep);
ShortText sweep_result_text(const Sweep *sweep, const SweepPoint *point);

// One sentence on the knee, and a paragraph with Little's law and why the simulation differs from it.
void sweep_headline(const Sweep *sweep, Buffer *out);
void sweep_explanation(const Sweep *sweep, Buffer *out);

void sweep_report_text(const Sweep *sweep, Buffer *out);
void sweep_report_csv(const Sweep *sweep, Buffer *out);
json_t *sweep_report_json(const Sweep *sweep);
