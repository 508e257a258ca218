// Two runs of warps or profiled launches, side by side.
#pragma once

#include "analysis/metrics.h"

// The texts are borrowed from the run.
typedef struct ComparedRun {
    const char *title;  // the input's name
    const char *kernel; // or NULL
    Dim3 grid, block;   // all 0 if not known
    Metrics metrics;
} ComparedRun;

typedef struct Comparison {
    ComparedRun a, b;
} Comparison;

// "+12%" for amounts, "-3.5 pt" for shares; "" unless both are known.
ShortText comparison_change(MetricFormat format, double from, double to);
// The states that either has a share of, largest first. Returns how many.
size_t comparison_states(const Comparison *comparison, WarpState order[STATE_COUNT]);

// Appends how B differs from A, in sentences.
void comparison_say(const Comparison *comparison, Buffer *out);
// Appends "raw.csv (source: sampled), saxpy".
void comparison_say_run(const ComparedRun *run, Buffer *out);
