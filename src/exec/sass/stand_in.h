// Ordinary data in place of unknown data, for the few values that steer. An unknown real stands as 1.25, and
// an unknown integer from memory as its own index there. A shadow of the warp carries these through integer
// arithmetic, so that a branch gets a guess and an address a likely place. Nothing becomes known by it.
#pragma once

#include "exec/sass/warp.h"

#define ORDINARY_REAL 1.25

// For an operation whose results have these USE_ bits.
StandIn stand_in_choose(const Operation *operation, unsigned uses);

// There is nothing to compute from until the warp has met its first unknown that steers.
static inline bool stand_in_is_due(const Operation *operation, const Warp *warp)
{
    return operation->stand_in > (warp->has_shadow ? STAND_IN_UNWANTED : STAND_IN_COMPUTED);
}

// Runs the step, and keeps the stand-ins of its results.
void stand_in_run(Step *step);

// The shadow, if it has every register of the address for all of `lanes`; else NULL. `basis` gets the weakest
// among them.
const Warp *stand_in_for_address(const Step *step, const Address *address, uint32_t lanes, Basis *basis);
