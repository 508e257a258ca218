// Where a run goes round and round.
#pragma once

#include "timeline/timeline.h"

// Of all warps' cycles, the share that they spend in the loop.
double loop_share(const Timeline *timeline, ProgramLoop loop);

typedef struct {
    SlotId slot;
    Cycle start, end;
    bool is_of_loop; // else it lasts from a warp's start to that of the next in its slot
} LoopPass;

// A pass of middling length from the middle of the run: of the hot loop, or without one, of the whole kernel.
// False if nothing repeats.
bool loops_typical_pass(Timeline *timeline, LoopPass *pass, Progress *progress);
