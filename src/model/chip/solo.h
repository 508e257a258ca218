// Runs one warp of any block by itself, without timing or barriers, to learn how long it is.
#pragma once

#include "model/plan.h"

typedef struct {
    uint64_t instructions;
    uint64_t early; // of those, the ones at places that its first `early_limit` had been to
    bool has_ended;
} SoloRun;

// `start` is the state before the run, and stays so. It stops after `limit` instructions.
SoloRun solo_run(const Plan *plan, const Pages *start, int64_t block, int warp, uint64_t limit,
                 uint64_t early_limit);

// The outer warps are those that a bounds check ends.
int solo_middle_warp(const Launch *launch, int64_t block);
