// One SM stands for the kernel only if all blocks do about the same work.
#pragma once

#include "model/plan.h"

// Runs a warp of a few blocks without timing, and adds a note if another SM's does much more than this SM's.
// `pages` is the state before the run, and stays so.
void imbalance_note(const Plan *plan, const Pages *pages, Notes *assumptions);
