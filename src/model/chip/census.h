// How many clusters load the same data with bulk copies. Kernels that use those pick their tiles from tables
// and counters, where a few samples along the grid find no order. So the first wave is rehearsed, whole if it
// can be, up to its first copies.
#pragma once

#include "model/chip/sharing.h"

typedef struct Census Census;

// Shows it a copy. False once it has seen enough of that cluster.
bool census_see(Census *census, uint32_t instruction, const BulkCopy *copy);

// Runs the start of a cluster on the model, and shows the census its copies. Returns the instructions run.
typedef uint64_t Rehearse(void *context, int64_t cluster, Census *census);

// Sets the `sharing` of the bulk loads.
void census_take(const Plan *plan, Rehearse *rehearse, void *context, Sharing *sharing);
