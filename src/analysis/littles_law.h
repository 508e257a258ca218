// The textbook's estimate of latency hiding. A lone warp issues for part of each pass through its loop and
// waits for the rest, so by Little's law a scheduler needs pass time / issue time warps to stay busy.
#pragma once

#include "analysis/metrics.h"

typedef struct LittlesLaw {
    bool known;
    bool loops;                    // else the "pass" is the whole kernel
    double pass_cycles;            // of one warp alone
    double issue_cycles;           // of those, the ones in which it issues
    double latency_cycles;         // of the instruction that it waits for most; NaN if it never waits for one
    char cause[24];                // that instruction's opcode
    double memory_stall_per_issue; // cycles; to tell whether a crowd makes memory slower
    uint32_t schedulers;
} LittlesLaw;

// `lone` is a finished run of a single warp.
LittlesLaw littles_law_measure(Timeline *lone);
// The warps that a scheduler needs.
int64_t littles_law_warps(const LittlesLaw *law);
// The same from a run of many warps that leaves bubbles, counting the time in which they issue or stall.
// A lower bound: warps that move in step need more. NaN if the states are not known.
double littles_law_of_crowd(const Metrics *metrics);
// The issue efficiency that it predicts for the warps of this run; NaN if unknown.
double littles_law_efficiency(const LittlesLaw *law, const Metrics *metrics);

// Appends the arithmetic, in sentences.
void littles_law_working(const LittlesLaw *law, Buffer *out);
// Appends why a run's issue efficiency is not the estimate's. False, with nothing appended, if they agree.
bool littles_law_difference(const LittlesLaw *law, const Metrics *metrics, bool is_round_robin, Buffer *out);
