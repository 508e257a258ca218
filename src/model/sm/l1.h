// The tags of L1.
#pragma once

#include "model/sm/lsu.h"

void l1_add_page(const Plan *plan, Pages *pages, LsuLayout *layout);

typedef struct {
    Cycle ready;
    unsigned sectors;
    unsigned pending; // those of them that arrive at `ready`
} L1Line;

// The line's entry, which becomes the most recently used. On a miss it is a new one without sectors, and if
// `evicts_first` the next of its set to go.
L1Line *l1_find(Lsu *lsu, uint64_t line, bool evicts_first);
