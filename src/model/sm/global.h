// The way of a global or local access through L1, L2 and DRAM.
#pragma once

#include "model/sm/lsu.h"

// Takes the service of the passes through L1, and makes it that of the whole access.
void global_access(Lsu *lsu, const LsuRequest *request, const LineSet *lines, uint32_t sectors,
                   Service *service);
