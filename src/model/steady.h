// Extrapolation. Once a long run has settled, a stretch of it is counted many times over, and the work that
// this stands for is taken out of what is left: whole waves of blocks, or passes of a loop. The run then goes
// on, so its tail is simulated as its start was.
#pragma once

#include "model/sm/sm.h"

// The run so far, with what has been counted over.
typedef struct {
    Cycle cycle;
    RunCounts counts;
    InstructionCounts *instructions;
    uint64_t blocks_started, ended_blocks, ended_instructions;
    uint32_t resident;
    double rate; // instructions a cycle, from the mark before this one; 0 if there is none to go by
} SteadyMark;

// Starts zeroed.
typedef struct {
    SteadyMark marks[MARK_LEVELS];
    uint64_t *warp_issues; // by row, at the mark for passes
    uint64_t warp_length;  // of every warp, if they all spend it in one long loop; else 0
    uint64_t window; // instructions from one mark for passes to the next; 0 until the warps are measured
    RunCounts repeated;
    Cycle repeated_cycles;
} Steady;

// To be called between short stretches of the run. It may change the SM's state, which then cannot be
// replayed.
void steady_watch(Steady *steady, Sm *sm);

// The SM's counts with the repeated ones.
RunCounts steady_counts(const Steady *steady, const Sm *sm);
void steady_free(Steady *steady);
