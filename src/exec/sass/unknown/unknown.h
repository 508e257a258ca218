// The one supplier of what the executor does not know. It is asked only where an unknown value steers: at a
// branch, at the guard of an access and at an address. Each answer is a guess, and is named in the effect's
// `assumption`. docs/kernels.md lists the rules.
//
// The guesses come from stand-ins, which are ordinary data in place of the unknown data. An unknown real
// stands as 1.25, and an unknown integer from memory as its own index there. A shadow of the warp carries
// them through integer arithmetic. Nothing becomes known by this.
#pragma once

#include "exec/sass/warp.h"

#define ORDINARY_REAL 1.25

// Those of the `unknown` lanes of a branch that take it. `condition` is its guard and its own predicate.
uint32_t unknown_taking_lanes(SassStep *step, Predicate condition, uint32_t unknown);
// What rides on a guess at the branch or exit at `index`, as Effect.stake counts it.
uint32_t unknown_branch_stake(const SassOperation *operations, size_t count, size_t index);

// Of `lanes`, some of whose guards are unknown, those that access memory.
uint32_t unknown_accessing_lanes(SassStep *step, uint32_t lanes);
// Gives an address to each of the access's `assumed` lanes. Its space and width must be set.
void unknown_place_access(SassStep *step, const Address *address, Access *access);

// What stands in for the results of an operation that have these USE_ bits.
StandIn stand_in_choose(const SassOperation *operation, unsigned uses);

// Whether to call stand_in_run in place of the operation's handler. There is nothing to compute from until
// the warp has met its first unknown that steers.
static inline bool stand_in_is_due(const SassOperation *operation, const SassWarp *warp)
{
    return operation->stand_in > (warp->has_shadow ? STAND_IN_UNWANTED : STAND_IN_COMPUTED);
}

// Runs the step, and keeps the stand-ins of its results.
void stand_in_run(SassStep *step);

// The shadow, if it has every register of the address for all of `lanes`; else NULL. `basis` gets the weakest
// among them.
const SassWarp *stand_in_for_address(const SassStep *step, const Address *address, uint32_t lanes,
                                     Basis *basis);
