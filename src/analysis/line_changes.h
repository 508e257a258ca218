// Where two runs of one kernel part: the GPU's and the model's, or two settings.
#pragma once

#include "analysis/blame.h"

typedef struct LineChange {
    BlameRow row; // a line, or an instruction in code without lines
    double a, b;  // the cycles that it is to blame for in each run
} LineChange;

// Whether both are runs of the same code.
bool line_changes_apply(const Timeline *a, const Timeline *b);

// The share of `other`'s time that goes to a row of such a run.
double line_changes_share(const Blame *other, const BlameRow *row);

// Fills in those that differ most, the largest first, and returns how many.
size_t line_changes_find(const Blame *a, const Blame *b, LineChange *largest, size_t capacity);
