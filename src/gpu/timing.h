// How long things take inside an SM, one row for each generation. All times are in SM cycles.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// What the `latency-*` settings change: cycles from an issue to the earliest issue that reads its result.
typedef struct {
    uint32_t alu, sfu, shared, tensor;
    uint32_t global; // from DRAM, on an idle GPU
    uint32_t fp64, constant;
    uint32_t l1, l2; // hits; 0 where there is no such cache
} Latencies;

// What the `interval-*` settings change: cycles between two instructions on one scheduler's pipe, where 0 is
// no limit. `tensor` is for a 16x8x16 multiply of halves.
typedef struct {
    uint32_t fp32, integer, sfu, fp64, lsu, tensor;
} PipeIntervals;

typedef enum {
    COALESCE_SECTORS,      // a warp's distinct 32-byte sectors
    COALESCE_HALF_ORDERED, // cc 1.0 and 1.1: lane k of a half-warp takes word k, or each lane pays alone
    COALESCE_HALF_SEGMENT, // cc 1.2 and 1.3: a half-warp pays for each segment that it touches
} Coalescing;

// In the groups below, a 0 means that the machine has no such cost or limit.

// Branches and barriers.
typedef struct {
    uint32_t branch_lead;      // from a branch's issue until it starts to resolve
    uint32_t branch_resolve;   // taken or not
    uint32_t indirect_resolve; // for a target in a register, as a return has
    uint32_t exit_resolve;
    uint32_t barrier;          // from the last arrival to the first issue after it
    uint32_t barrier_interval; // between arrivals
    uint32_t barrier_defer;    // the least from BAR.SYNC.DEFER_BLOCKING until it blocks its warp
} ControlTiming;

// The caches of instructions and constants. A stream of instructions comes a 128-byte line at a time.
typedef struct {
    uint32_t refetch;                          // after a jump
    uint32_t busy_refetch;                     // the most that other ready warps add to that, a cycle each
    uint32_t next_line;                        // from then until the line after the target's
    uint32_t near_bytes, near_miss;            // a scheduler's own cache, and what a jump beyond it adds
    uint32_t sm_bytes, sm_miss;                // the SM's
    uint32_t cluster_bytes;                    // the one that neighbouring SMs share
    uint32_t cluster_line, l2_line, dram_line; // cycles a line, from each of those
    uint32_t preloaded_bytes; // of a kernel's start, which its launch brings into the shared cache
    uint32_t cold_start;      // the first fetch of a launch
    uint32_t parameter_miss;  // the first read of a line of the kernel's parameters
    uint32_t constant_miss;   // of other constants, from the shared cache
} FetchTiming;

// The queues in front of the units that take a variable time.
typedef struct {
    uint32_t mio, lg;             // instructions, of each scheduler; `lg` takes local and global accesses
    uint32_t pair_mio, shared_lg; // instructions behind those two: of a pair of schedulers, and of the SM
    uint32_t leaving;             // lines on their way out of L1: stores, and the requests of loads
    uint32_t merging;             // of those, the lines that a warp's next store can still join
} QueueDepths;

// Arithmetic goes first at the register file's ports. These are the cycles that it adds to a memory
// instruction on a scheduler that issues arithmetic in every cycle.
typedef struct {
    uint32_t address; // to the reading of a 64-bit address
    uint32_t result;  // to the latency, for each register written
    uint32_t wide;    // to the return path, for a shared load of several registers
} PortTiming;

// Shared memory and L1, which are one array.
typedef struct {
    uint32_t banks;
    Coalescing coalescing;
    uint32_t pass_cycles;   // of one pass through the array
    uint32_t return_cycles; // for one pass's data to reach a scheduler
    uint32_t tags;          // lines that L1 looks up in a pass
    uint32_t bytes;         // of L1, with the shared memory that it is carved from if `is_unified`
    bool is_unified;
    uint32_t constant_cycles; // of one pass through the constant cache
    uint32_t barrier_cycles;  // that the opening of a barrier takes of the array
} ArrayTiming;

// Beyond the SM. Rates are in bytes a cycle.
typedef struct {
    uint32_t lone_read_rate; // from L2 to an SM that runs alone
    uint32_t read_rate;      // and to one of several
    uint32_t write_rate;     // from an SM
    uint32_t l2_read_rate;   // for all SMs together
    uint32_t l2_write_rate;
    uint32_t l2_even_percent; // more than those two, where the SMs that get more of L2 take more blocks
    uint32_t l2_miss_percent; // more of `l2_read_rate`, for a sector that DRAM must bring
    uint32_t l2_fill_rate;    // of data that atomics must wait for DRAM to bring
    uint32_t l2_kept_percent; // of L2's size: what it holds before it evicts
    uint32_t l2_spread;       // latencies vary by so much either way with where an address lives
    uint32_t dram_spread;     // less for DRAM on the SM's side of the chip, and more for the other side
    uint32_t refresh, refresh_period;    // a channel of DRAM answers nothing for so long, so often
    uint32_t l2_queueing, dram_queueing; // the mean wait in the queues of each when it is busy half the time
    uint32_t write_queueing;             // and what DRAM's writes add to that
    uint32_t dram_burst;                 // for how long an SM can take more than its share
    uint32_t dram_atom_bytes;            // the least that DRAM reads
    uint32_t dram_percent;               // of its peak bandwidth: what whole lines reach
    uint32_t scatter_percent;            // and what lone atoms reach
    uint32_t patch_percent;              // and lone atoms that are read, changed in part and written back
    uint32_t ordered_latency;            // more than an L2 hit's, for an atomic's result or a store's receipt
    uint32_t cold_latency;               // more, for the first reads of a launch, on the slowest of many SMs
    // Tenths of a cycle that an atomic takes of its part of L2: for each sector, and for each further lane on
    // one address.
    uint32_t sector_tenths, lane_tenths, real_lane_tenths;
    uint32_t read_tenths; // and that a read of up to two sectors takes
} MemoryTiming;

// The start and end of blocks.
typedef struct {
    uint32_t first_interval; // between the blocks that start on an empty SM
    uint32_t block_interval; // between later ones
    uint32_t warp_interval;  // between the warps of a block
    uint32_t turnaround;     // from a block's end to the start of the block that takes its place
    uint32_t first_fetch;    // from a warp's start to its first issue
    uint32_t exit_drain;     // from the end of its EXIT until a warp leaves
    uint32_t store_drain;    // and from its last store's pass through L1
} BlockTiming;

typedef struct {
    Latencies latency;
    PipeIntervals interval;
    uint32_t issue_cycles;  // for which an instruction holds the issue slot
    uint32_t fp16_interval; // 0: halves take the FP32 pipe
    uint32_t tensor_excess; // hundredths of `interval.tensor` that a multiply takes on top of it
    uint32_t wide_freeze;   // cycles for which a 64-bit integer multiply stops its scheduler's pipeline
    uint32_t long_dispatch; // cycles of the dispatch port for SFU work or a global access; others take 1
    bool has_split_fma;     // the FP32 pipe is two halves, of which one multiplies integers
    ControlTiming control;
    FetchTiming fetch;
    QueueDepths queue;
    PortTiming port;
    ArrayTiming array;
    MemoryTiming memory;
    BlockTiming block;
} Timing;

extern const Timing timing_toy;
extern const Timing timing_g80;
extern const Timing timing_gt200;
extern const Timing timing_fermi;
extern const Timing timing_kepler;
extern const Timing timing_maxwell; // and Pascal
extern const Timing timing_volta;
extern const Timing timing_turing;
extern const Timing timing_a100;
extern const Timing timing_ampere; // cc 8.6 and 8.7
extern const Timing timing_ada;
extern const Timing timing_hopper;
extern const Timing timing_blackwell;     // cc 10.x and 11.0
extern const Timing timing_blackwell_rtx; // cc 12.x
