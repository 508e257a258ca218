// What the SMs of a GPU share: the dealing of blocks, L2 and DRAM.
//
// An SM asks the chip for its next block here, and for what lies beyond its L1 through traffic.h and
// atomics.h. Requests come in the order of their cycles, and each is answered at once with its whole timing.
// The SMs of one cluster are simulated; without clusters, that is one SM. The others are taken to do as they
// do, so they get an equal share of each bandwidth, and sharing.h estimates which of their data the others
// read too.
#pragma once

#include "model/chip/census.h"
#include "model/chip/deal.h"

enum { TICKS = 256 }; // a cycle, for stages that take a fraction of one

// The ticks that a sector takes of an SM's port, or of a cluster's share of the other stages; 0 is no limit.
typedef struct {
    uint64_t in, lone_in, out, l2_read, l2_write, l2_miss, l2_fill, l2_patch, l2_entry, dram, scatter, patch;
} SectorTicks;

// What stays the same throughout a run.
typedef struct {
    PageId state, blocks_dealt, atomic_units, l2;
    uint32_t l2_pages;
    uint64_t l2_kept_sectors, l2_dirty_sectors;
    uint32_t busy_clusters;
    SectorTicks ticks;
    Sharing *sharing; // by instruction
    Deal *deal;
} ChipLayout;

// A stage that serves requests in order. Both fields are in ticks.
typedef struct {
    uint64_t free, busy;
} Channel;

// Ticks of recent work, fading.
typedef struct {
    uint64_t l2, l2_reads, dram, dram_writes;
} RecentLoad;

enum { MOST_TENSORS = 16 };

// How much of a tensor the whole GPU has put into L2.
typedef struct {
    Tensor tensor;
    uint64_t sectors;
    bool is_read;
} TensorFill;

typedef struct {
    Channel l2, l2_entry, dram;
    RecentLoad load;
    Cycle load_cycle;
    uint64_t l2_filled;   // sectors that the whole GPU has put into L2
    uint64_t l2_dirtied;  // and that it has written there
    Cycle atomics_until;  // they are backed up
    Cycle atomics_cycles; // for which they have been
    TensorFill tensors[MOST_TENSORS];
} ChipState;

// A handle on one fork of the state.
typedef struct {
    const Plan *plan;
    const ChipLayout *layout;
    Pages *pages;
    ChipState *state;
    InstructionCounts *counts; // by instruction, for the mean SM of the cluster; the caller sets this
    int64_t only_cluster;      // in a rehearsal, the one that is dealt; else -1
} Chip;

// Adds the chip's pages. The caller sets `sharing` and `deal`.
ChipLayout chip_lay_out(const Plan *plan, Pages *pages);

// Needed again after each fork of the pages.
Chip chip_attach(const Plan *plan, const ChipLayout *layout, Pages *pages);

// Whether a block is left for that SM. Once false, it stays so.
bool chip_has_block(const Chip *chip, uint32_t sm);

// Deals a cluster to the SMs round that one, which have room for it now. Returns the block that it gets
// itself, by its index in the grid. One must be left.
int64_t chip_deal_block(Chip *chip, uint32_t sm);

// Passes over so many of the SM's blocks.
void chip_skip_blocks(Chip *chip, uint32_t sm, int64_t count);
