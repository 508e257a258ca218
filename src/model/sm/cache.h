// The tags of L1, and of L2 as one SM sees it.
#pragma once

#include "model/sm/lsu.h"

// What L2 holds before it evicts. After n times as much has passed through it, 1 / n^2 of the lines are left,
// as it does not evict strictly by age (fitted to an H100 at 32 and 64 MiB).
uint64_t l2_kept_bytes(const Plan *plan);

void cache_add_pages(const Plan *plan, Pages *pages, MemoryLayout *layout);

typedef struct {
    Cycle ready;
    unsigned sectors;
    unsigned pending; // those of them that arrive at `ready`
} L1Line;

// The line's entry, which becomes the most recently used. On a miss it is a new one without sectors, and if
// `is_brief` the next of its set to be evicted.
L1Line *l1_find(Memory *memory, uint64_t line, bool is_brief);

typedef struct {
    unsigned present, dirty;
    bool is_overdue; // L2 has kept it past its turn, and now evicts another line in its place
} L2Sectors;

// Adds to what L2 holds of the line, and returns what it held before.
L2Sectors l2_touch(Memory *memory, uint64_t line, L2Sectors added);
