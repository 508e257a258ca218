// Only one SM is simulated, but what the others read decides what it finds in L2 and how much of DRAM's
// bandwidth its own reads cost. A survey runs the start of a few blocks, without timing, to see what they
// share.
#pragma once

#include "model/plan.h"

// Fills the plan's `sharing`. `pages` is the state before the run, and stays so.
void sharing_survey(Plan *plan, const Pages *pages);
