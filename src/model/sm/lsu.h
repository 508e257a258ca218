// The SM's memory system: shared memory, the constant cache, L1, and its share of L2 and DRAM.
//
// Each stage is a server that takes requests in the order of their issue and remembers only when it is next
// free, so an access's whole timing is known as it issues.
#pragma once

#include "exec/access_shape.h"
#include "model/plan.h"

typedef struct {
    Cycle turn;       // when its unit starts on it
    Cycle busy_until; // and is done with it
    Cycle sources_read;
    Cycle done; // the earliest issue that reads its result, or when a store has landed
    uint32_t passes;
    Served source;
} Completion;

typedef struct {
    const Access *access;
    uint32_t instruction, row;
    Cycle issued;
    Cycle arrival; // from its scheduler's queue
    bool is_first_wave;
    const Access *store_before; // of a store: the warp's last, if that was only just now
} MemoryRequest;

enum {
    TICKS = 256, // a cycle, in the clocks of servers that take a fraction of one
    L1_WAYS = 8,
};

typedef enum {
    BUSY_ARRAY,
    BUSY_CONSTANT,
    BUSY_PORT_IN,
    BUSY_PORT_OUT,
    BUSY_L2,
    BUSY_DRAM,
    BUSY_ATOMIC,
    BUSY_COUNT
} BusyStage;

// Ticks of recent work, fading.
typedef struct {
    uint64_t l2, dram, dram_writes;
} Load;

typedef struct {
    Cycle pipe_free; // shared memory and L1 are one array
    Cycle tags_free; // L1 takes no global access before this
    Cycle constant_free;
    Cycle atomics_until;         // they are backed up
    uint64_t in_free, out_free;  // in ticks: the SM's port to L2
    uint64_t l2_free, dram_free; // in ticks: its shares of them
    Load load;
    Cycle load_cycle;
    uint64_t l2_filled;        // sectors that the whole GPU has put into L2
    uint64_t busy[BUSY_COUNT]; // ticks
} Servers;

// The ticks that a sector takes of the SM's share of each stage; 0 is no limit.
typedef struct {
    uint64_t in, lone_in, out, l2_read, l2_write, l2_miss, l2_fill, dram, scatter, patch;
} SectorTicks;

typedef struct {
    PageId servers, l1, constants, l2_parts, l2;
    uint32_t l1_sets, l2_pages;
    uint32_t busy_sms;
    uint64_t l2_kept_sectors;
    SectorTicks ticks;
} MemoryLayout;

typedef struct {
    const Plan *plan;
    const MemoryLayout *layout;
    Pages *pages;
    Servers *servers;
} Memory;

MemoryLayout memory_add_pages(const Plan *plan, Pages *pages);
void memory_attach(Memory *memory, const Plan *plan, const MemoryLayout *layout, Pages *pages);

Completion memory_access(Memory *memory, const MemoryRequest *request, AccessCost *cost);

// For an instruction that takes a pass through the same units but has no addresses: a shuffle, say.
Completion memory_pass(Memory *memory, const MemoryRequest *request);

// A barrier's arrival takes a turn of the unit that serves constants. Returns when it does.
Cycle memory_carry_barrier(Memory *memory, Cycle issued, Cycle arrival);
// Its opening goes the way of shared accesses, behind those that came before it.
void memory_open_barrier(Memory *memory, Cycle cycle);

// When the unit that serves constants starts on the target of an indirect branch issued at `cycle`.
Cycle memory_look_up_target(Memory *memory, Cycle cycle);
