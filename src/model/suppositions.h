// The suppositions that change what an instruction asks of memory. They act between the executor and all that
// watches it, so the caches and the estimate of other SMs see the mended code too, and values stay as they
// are.
#pragma once

#include "model/plan.h"

// An executor that takes over the plan's, or that one itself if nothing is supposed. The plan must stay in
// place.
Executor *suppositions_wrap(const Plan *plan, Pages *pages);
