// Only one SM is simulated, but what the others read decides what it finds in L2 and how much of DRAM's
// bandwidth its own reads cost. The start of a few blocks is run to see what they share. In a launch with
// clusters, read "cluster" for both "block" and "SM".
#pragma once

#include "model/plan.h"

enum { ONE_SM = 16, WHOLE_SHARE = 256 }; // the units of counts of SMs, and of shares

// How many blocks of the grid touch the same global memory as one block does through an instruction.
typedef struct {
    uint32_t sms;        // that each of its sectors goes to
    uint32_t merged_sms; // that one answer from L2 serves, as they ask at the same time
    // The sectors that no other SM has brought into L2 beforehand: in the first wave of blocks, and later.
    uint32_t first_fresh_share, fresh_share;
    uint32_t grid_sectors; // that the whole grid touches through it; 0 if unknown
    bool leaves_gaps;      // its stores leave parts of their sectors unwritten
} Sharing;

// One for each instruction, for the caller to free. `pages` is the state before the run, and stays so. Bulk
// copies are left to census.h.
Sharing *sharing_estimate(const Plan *plan, const Pages *pages);
