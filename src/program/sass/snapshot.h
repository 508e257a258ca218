// What a launch on a GPU started from: its parameters, its module's variables, and some of the memory.
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

enum { SNAPSHOT_PAGE_BYTES = 256, SNAPSHOT_KEPT_BYTES = 6 << 20 };

typedef struct {
    uint64_t address; // of a variable: the offset in it
    char *variable;   // NULL for global memory
    Buffer bytes;
    bool *is_read; // by page, while it is being found out which are worth keeping; else NULL
} Extent;

// `Snapshot snapshot = {0}` is empty.
typedef struct {
    Buffer parameters;
    Extent *extents; // in order of address, variables last
    size_t count, capacity, global_count;

} Snapshot;

// Extends the last extent where the bytes follow on from it.
void snapshot_add(Snapshot *snapshot, const char *variable, uint64_t address, const void *bytes, size_t size);
// After the last of those. False if two extents overlap.
bool snapshot_finish(Snapshot *snapshot);
// The extent of global memory that holds the address, or NULL.
const Extent *snapshot_find(const Snapshot *snapshot, uint64_t address);
// Up to 8 bytes, little-endian; false unless the extent holds them all.
bool extent_read(const Extent *extent, uint64_t address, unsigned size, uint64_t *value);
void snapshot_free(Snapshot *snapshot);
