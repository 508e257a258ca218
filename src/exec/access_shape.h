// What the addresses of a warp's access amount to: passes through banks, or sectors of lines.
#pragma once

#include "exec/executor.h"
#include "gpu/timing.h"

enum { SECTOR_BYTES = 32, SECTOR_WORDS = 8, LINE_BYTES = 128, SHAPE_MAX_LINES = 4 * EXECUTOR_LANES };

// In passes (shared and constant memory) or sectors (global and local).
typedef struct {
    uint32_t actual;
    uint32_t ideal; // the least that so many bytes could cost
} AccessCost;

typedef struct {
    uint32_t count;
    uint64_t lines[SHAPE_MAX_LINES];  // address / LINE_BYTES
    uint8_t sectors[SHAPE_MAX_LINES]; // bit i: sector i of that line
} LineSet;

static inline uint32_t sector_count(unsigned sectors)
{
    return (sectors & 1) + (sectors >> 1 & 1) + (sectors >> 2 & 1) + (sectors >> 3 & 1);
}

// Lanes on one word share a pass, unless `serial`, as for atomics.
AccessCost shape_banks(const Access *access, uint32_t banks, bool serial);
// The same for Kepler's 32 banks, which are 8 bytes wide.
AccessCost shape_double_width_banks(const Access *access, bool serial);

// One pass for each distinct address.
AccessCost shape_constant(const Access *access);

// For global or local memory. `row` picks the warp's own part of local memory.
AccessCost shape_lines(const Access *access, Coalescing rule, uint32_t row, LineSet *set);

// The most lanes that name one address.
uint32_t shape_collisions(const Access *access);

// Which unit serves each lane: a bank of shared memory, a pass of constant memory, or a sector.
typedef struct {
    int count; // of units. Passes and sectors are in the order of their addresses
    uint8_t of_lane[EXECUTOR_LANES];
    uint8_t
        words[SHAPE_MAX_LINES]; // of a bank, how many it gives; of a sector, a bit for each that is wanted
    bool has_sectors;
    uint64_t sectors[SHAPE_MAX_LINES];    // address / SECTOR_BYTES
    uint8_t word_of_lane[EXECUTOR_LANES]; // within its sector
} AccessMap;

// The working behind the costs above, for a picture. `banks` and `serial` are as for shape_banks.
AccessMap shape_map(const Access *access, uint32_t banks, bool serial);
