// Forks of the model's state, kept along a run within a memory budget, to replay from.
#pragma once

#include "exec/pages.h"
#include "timeline/span.h"

enum { CHECKPOINTS_BUDGET_BYTES = 128 << 20 }; // for them and the live state together

typedef struct {
    Cycle cycle;
    uint64_t instructions;
    Pages *pages;
} Checkpoint;

// `Checkpoints checkpoints = {0}` is empty.
typedef struct {
    Checkpoint *items; // in order
    size_t count, capacity;
    uint64_t spacing; // in instructions
} Checkpoints;

// The count of instructions at which the next one is due.
uint64_t checkpoints_next_due(const Checkpoints *checkpoints);
// Forks `pages`, and drops older checkpoints if that takes the run past its budget.
void checkpoints_add(Checkpoints *checkpoints, const Pages *pages, Cycle cycle, uint64_t instructions);
// The latest that is not after `cycle`. There must be one.
const Checkpoint *checkpoints_find(const Checkpoints *checkpoints, Cycle cycle);
void checkpoints_free(Checkpoints *checkpoints);
