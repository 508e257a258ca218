// What the blocks that are not run do to global memory. Three ways of talking through it are known by the
// shape of their code.
#pragma once

#include "exec/sass/warp.h"

// Sets `tie` for the operation at `index`. All must have their `decides`.
void others_find_tie(SassOperation *operations, size_t count, size_t index);

// Whether some blocks of the launch go to SMs that are not run.
bool others_exist(const SassExecutor *executor);

// For a ticket or a tally: how many other blocks' draws come before this one, and how many after it until
// this cluster's next.
typedef struct {
    uint64_t before, after;
} Draws;
Draws others_draws(SassStep *step);
