// The times at which the warps of one SM reached chosen instructions, on a GPU.
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t cycle; // at which nothing held the instruction any longer
    uint32_t pc;
    uint32_t mask; // 0 if it was not taken
} Stamp;

typedef struct {
    uint64_t block;
    uint32_t warp, slot;
    uint64_t start;
    size_t first, count; // its stamps, of which the last is at its exit
    uint32_t dropped;    // just before the last, for want of room
} StampedWarp;

// `Stamps stamps = {0}` is empty.
typedef struct {
    uint32_t sm;
    double slowdown;    // against a run with stamps at the ends alone
    uint64_t launch_ns; // of the program's own launch, on all SMs; 0 if unknown
    uint32_t *sites;    // the pc of each instruction that had a stamp before it
    size_t site_count, site_capacity;
    StampedWarp *warps; // those of a block are together, and in order
    size_t warp_count, warp_capacity;
    Stamp *items;
    size_t count, capacity;
} Stamps;

// A warp's log on the GPU is an array of these: one for its start, and one for each stamp. Once it is full,
// each stamp replaces the last.
typedef union {
    struct {
        uint32_t clock, virtual_id, sm, is_written;
    } start;
    struct {
        uint32_t word; // the site, from 1, under the clock's low bits; at an exit, under the count of stamps
        uint32_t mask;
        uint32_t exit_clock, unused;
    } stamp;
} LogRecord;

enum { STAMP_SITE_BITS = 12, STAMP_MAX_SITES = (1 << STAMP_SITE_BITS) - 1 };

typedef struct {
    uint32_t count;
    uint32_t pcs[STAMP_MAX_SITES];
    bool is_exit[STAMP_MAX_SITES];
} SiteTable;

// Adds a warp from its log of `capacity` records. False if that does not run from a start to an exit.
bool stamps_add_log(Stamps *stamps, const SiteTable *sites, uint64_t block, uint32_t warp,
                    const LogRecord *log, size_t capacity);
// After the last log: makes the earliest start cycle 0, and lists the sites.
void stamps_finish(Stamps *stamps, const SiteTable *sites);

// In cycles.
double stamps_mean_life(const Stamps *stamps);
uint64_t stamps_dropped(const Stamps *stamps);
void stamps_free(Stamps *stamps);
