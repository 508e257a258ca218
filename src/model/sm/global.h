// The way of a global or local access through L1, L2 and DRAM.
#pragma once

#include "model/sm/lsu.h"

void global_add_pages(const Plan *plan, Pages *pages, MemoryLayout *layout);

// Takes the completion of the passes through L1, and makes it that of the whole access.
void global_access(Memory *memory, const MemoryRequest *request, const LineSet *lines, uint32_t sectors,
                   Completion *completion);
