// Every hardware constant of the model: what each means. timing.c has the values and their sources.
// Times are in SM cycles. A cost of 0 costs nothing, and a rate or depth of 0 is no limit.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TENTHS = 10, HUNDREDTHS = 100 }; // that make 1, in fields named _tenths and _percent

// The mechanisms that a machine has. The model asks these, and never infers one from a timing.
typedef struct {
    bool control_bits;        // stall counts and scoreboards guard dependences
    bool block_turns;         // greedy-youngest takes the oldest block, whose warps take turns
    bool split_fma;           // the FP32 pipe is two halves, of which one multiplies integers
    bool fp16_pipe;           // otherwise halves take the FP32 pipe
    bool shared_fp64;         // FP64 is a rare unit behind the texture queue, of variable latency
    bool double_width_banks;  // a bank gives words i and i + 32 of an aligned 64 together
    bool lsu_queues;          // MIO and LG queues, a shared path for results, and a queue towards L2
    bool sfu_in_mio;          // a busy SFU shows as mio_throttle
    bool barriers_in_adu;     // an arrival takes a turn of the unit that serves constants
    bool instruction_caches;  // otherwise instructions are always at hand
    bool constant_caches;     // and constants
    bool data_caches;         // L1 and L2
    bool unified_l1;          // L1 and shared memory are one array, with its banks
    bool passes_at_lsu_rate;  // a pass through that array or the constant cache takes `interval.lsu`
    bool l2_reads_in_turn;    // reads that skip L1 queue for their unit of L2, as atomics do
    bool uneven_latency;      // that of L2 and DRAM varies with the address and the time
    bool exit_drain;          // a warp keeps its slot until its stores have left
    bool early_slot_release;  // a warp's slot serves a new block before the rest of its own has ended
    bool first_warp_rotation; // each block starts one scheduler further on
} Features;

// What the `latency-*` settings change: cycles from an issue to the earliest issue that reads its result.
typedef struct {
    uint32_t alu, sfu, shared, tensor;
    uint32_t global; // from DRAM, on an idle GPU
    uint32_t fp64, constant;
    uint32_t l1, l2; // hits
} Latencies;

// What the `interval-*` settings change: cycles between two instructions on one scheduler's pipe. `tensor` is
// for a 16x8x16 multiply of halves.
typedef struct {
    uint32_t fp32, integer, sfu, fp64, lsu, tensor;
} PipeIntervals;

typedef struct {
    uint32_t fp16_interval, uniform_interval;
    uint32_t operand_read;   // the time that an instruction has to get through the port and the banks
    uint32_t long_dispatch;  // cycles of the dispatch port for SFU work or a global access; others take 1
    uint32_t wide_intervals; // that a 64-bit integer multiply takes
    uint32_t wide_freeze;    // cycles for which it stops its scheduler's pipeline
    uint32_t tensor_excess_percent; // of its interval, that a multiply takes on top of it
} PipeTiming;

// The work of a multiply of each type, in sixteenths of that of halves.
typedef struct {
    uint32_t halves, tf32, fp64, bits, narrow;
    uint32_t group_rate_percent; // wgmma's rate, against mma's
    uint32_t clock_permille;     // of the clock, to which it sags while all SMs multiply; 0 if it does not
} TensorTiming;

typedef struct {
    uint32_t branch_lead;      // from a branch's issue until it starts to resolve
    uint32_t branch_resolve;   // taken or not
    uint32_t indirect_resolve; // for a target in a register, as a return has
    uint32_t indirect_lookup;  // that such a target takes of the unit that serves constants
    uint32_t exit_resolve;
    uint32_t barrier;          // from the last arrival to the first issue after it
    uint32_t fence_percent;    // of a trip to L2, that a fence beyond the SM takes
    uint32_t barrier_interval; // between arrivals
    uint32_t barrier_defer;    // the least from BAR.SYNC.DEFER_BLOCKING until it blocks its warp
} ControlTiming;

typedef struct {
    uint32_t line_bytes, prefetch_lines;
    uint32_t refetch;                        // after a jump
    uint32_t busy_refetch;                   // the most that other ready warps add to that, a cycle each
    uint32_t next_line;                      // from then until the line after the target's
    uint32_t near_bytes, near_miss;          // a scheduler's own cache, and what a jump beyond it adds
    uint32_t sm_bytes, sm_miss;              // the SM's
    uint32_t outer_bytes;                    // the one that neighbouring SMs share
    uint32_t outer_line, l2_line, dram_line; // cycles a line, from each of those
    uint32_t preloaded_bytes;                // of a kernel's start, which its launch puts in the outer cache
    uint32_t cold_start;                     // the first fetch of a launch
    uint32_t leading_bytes,
        leading_line; // of code that comes before the parameters do, and cycles for a line
} FetchTiming;

// The SM has a near cache for constant operands, another for LDC, and a far one behind both.
typedef struct {
    uint32_t near_lines, near_line_bytes, far_line_bytes;
    uint32_t parameter_lines; // near lines that the kernel's parameters take
    uint32_t indexed_lines;   // that each scheduler has for c[bank][UR + offset]
    uint32_t parameter_miss;  // the first read of a line of parameters
    uint32_t miss;            // of other constants, from the far cache
} ConstantTiming;

// The load/store unit and the queues in front of it.
typedef struct {
    uint32_t special_latency; // of what passes the unit and reads no memory, as S2R does
    uint32_t adu_latency;     // the same in the unit that serves constants
    uint32_t mio, lg;         // instructions queued at each scheduler; `lg` takes local and global accesses
    uint32_t pair_mio, shared_lg; // instructions behind those two: of a pair of schedulers, and of the SM
    uint32_t lg_intervals;        // that a local or global access takes, for its wider addresses
    uint32_t store_word;          // cycles that a store adds to its interval for 4 bytes a lane
    uint32_t source_read;         // from the end of its interval until its registers may be overwritten
    uint32_t leaving;             // lines on their way out of L1: stores, and the requests of loads
    uint32_t bypass;  // cycles of a backlog at L1 that what is bound for shared memory can still overtake
    uint32_t merging; // of those, the lines that a warp's next store can still join
    uint32_t merging_limit;    // a store of so many lines pushes all its own out
    uint32_t merging_distance; // the most instructions between two stores that join
} LsuTiming;

// Arithmetic goes first at the register file's ports. These are the cycles that it adds to a memory
// instruction on a scheduler that issues arithmetic in every cycle.
typedef struct {
    uint32_t address;     // to the reading of a 64-bit address
    uint32_t result;      // to the latency, for each register written
    uint32_t wide;        // to the return path, for a shared load of several registers
    uint32_t load_window; // over which the share of arithmetic is taken
} PortTiming;

typedef enum {
    COALESCE_SECTORS,      // a warp's distinct 32-byte sectors
    COALESCE_HALF_ORDERED, // cc 1.0 and 1.1: lane k of a half-warp takes word k, or each lane pays alone
    COALESCE_HALF_SEGMENT, // cc 1.2 and 1.3: a half-warp pays for each segment that it touches
} Coalescing;

enum { CARVE_OUT_STEPS = 9 };

// Shared memory and L1.
typedef struct {
    uint32_t banks;
    Coalescing coalescing;
    uint32_t pass_cycles;     // of one pass through the array
    uint32_t constant_cycles; // and through the constant cache
    uint32_t return_cycles;   // for one pass's data to reach a scheduler
    uint32_t barrier_cycles;  // that the opening of a barrier takes of the array
    uint32_t tags;            // lines that L1 looks up in a pass
    uint32_t bytes;           // of L1, with the shared memory that it is carved from where they are one
    uint32_t carve_out_kib[CARVE_OUT_STEPS], spare_bytes; // sizes of shared memory, and its slack for a block
    uint32_t least_l1_bytes;
} ArrayTiming;

// Bandwidth beyond L1. Rates are in bytes a cycle.
typedef struct {
    uint32_t lone_read_rate, read_rate;   // from L2 to an SM that runs alone, and to one of several
    uint32_t write_rate;                  // from an SM
    uint32_t packet_sectors;              // a request for fewer costs as much
    uint32_t l2_read_rate, l2_write_rate; // for all SMs together
    uint32_t l2_entry_rate;      // of data that is new to L2, whether it is read from DRAM or written
    uint32_t l2_even_percent;    // more than those two, where the SMs that get more of L2 take more blocks
    uint32_t l2_miss_percent;    // more of `l2_read_rate`, for a sector that DRAM must bring
    uint32_t l2_fill_rate;       // of data that atomics must wait for DRAM to bring
    uint32_t l2_patch_percent;   // of that: for a lone sector that is written in part
    uint32_t l2_kept_percent;    // of L2's size: what it holds before it evicts
    uint32_t l2_dirty_percent;   // and what it holds of written data before it writes that back
    uint32_t l2_clean_percent;   // of data that is only read: how much counts towards that
    uint32_t l2_fate_lines;      // neighbours that hit or miss in L2 together
    uint32_t write_back_percent; // of L1's lines: how many of an SM's stores can wait for DRAM in L2
    uint32_t dram_burst;         // for how long an SM can take more than its share
    uint32_t overtaken_percent;  // where reads make so much of L2's load, stores pass all that waits there
    uint32_t dram_atom_bytes;    // the least that DRAM reads
    uint32_t dram_percent;       // of its peak bandwidth: what whole lines reach
    uint32_t scatter_percent;    // and what lone atoms reach
    uint32_t patch_percent;      // and lone atoms that are read, changed in part and written back
} BandwidthTiming;

// How the latencies of L2 and DRAM depart from their idle means. A spread is so much either way, and is the
// same for so many neighbouring lines.
typedef struct {
    uint32_t l2_spread, l2_spread_lines;
    uint32_t side_spread, side_lines;   // DRAM on the SM's side of the chip, or on the other
    uint32_t slice_spread, slice_lines; // and its distance within that side
    uint32_t refresh, refresh_period;   // a channel of DRAM answers nothing for so long, so often
    uint32_t refresh_groups, channel_lines;
    uint32_t l2_queueing, dram_queueing; // the mean wait in the queues of each when it is busy half the time
    uint32_t write_queueing;             // and what DRAM's writes add to that
    uint32_t queue_lines;                // neighbours that meet the same queue of DRAM
    uint32_t load_window;                // over which the load is taken
    uint32_t max_load, max_write_load;   // in 256ths: more load lengthens these queues no further
    uint32_t slowest_sm_percent;         // more queueing, where no later block can go to a faster SM
    uint32_t ordered;                    // more than an L2 hit, for an atomic's result or a store's receipt
    uint32_t cold, cold_cycles;          // more, for reads so early in a launch, on the slowest of many SMs
} DelayTiming;

// Atomics on neighbouring lines run one at a time in one unit of L2.
typedef struct {
    uint32_t unit_lines, slices;            // the lines of a unit; and L2's slices, in which units meet
    uint32_t sector_tenths;                 // of a cycle, that a sector takes of its unit
    uint32_t lane_tenths, real_lane_tenths; // and each further lane on one address: integer, floating-point
    uint32_t read_tenths;                   // and a packet that is read without L1
    uint32_t padding_divisor; // a sector of padding costs L2 so many times less than one of data
    uint32_t backlog;         // cycles of work that can wait before loads queue behind it
    uint32_t buffered;        // atomics more, before L1 takes no further access
} AtomicTiming;

// What blocks that touch the same data gain from one another.
typedef struct {
    uint32_t in_step_instructions; // touches so close in two warps' lives count as simultaneous
    // The share of such followers that still wait for DRAM: in a wave that starts together, and later.
    double first_followers_wait, later_followers_wait;
    uint32_t merging_blocks,
        max_merged_sms;       // blocks in step for each further SM that one answer of L2 serves
    double filled_share;      // stores that write less of their sectors leave gaps
    uint32_t merging_sectors; // of a line: a request for fewer is answered by itself
} SharingTiming;

enum { MOST_GPCS = 12 };

typedef struct {
    uint32_t first_interval;     // between the blocks that start on an empty SM
    uint32_t block_interval;     // between later ones
    uint32_t warp_interval;      // between the warps of a block
    uint32_t turnaround;         // from a block's end to the start of the block that takes its place
    uint32_t release_blocks;     // slots are released early only where so many blocks fit
    uint32_t first_fetch;        // from a warp's start to its first issue
    uint32_t exit_drain;         // from the end of its EXIT until a warp leaves
    uint32_t store_drain;        // and from its last store's pass through L1
    uint32_t gpc_sms[MOST_GPCS]; // a cluster lies within one of these groups of SMs
} BlockTiming;

// mbarriers, the tensor memory accelerator, wgmma, clusters and textures.
typedef struct {
    uint32_t mbarrier_wake;    // from the end of a phase until a waiting warp has its answer
    uint32_t mbarrier_timeout; // after which a wait answers no
    uint32_t bulk_interval;    // between two copies
    uint32_t bulk_rate;        // bytes a cycle that the accelerator asks for
    uint32_t group_queue;      // a warp's wgmmas that can be unfinished before the next blocks it
    uint32_t group_tail;       // from the end of one's work until a wait for it ends
    uint32_t group_array_lead; // the longest that another access to shared memory waits for wgmmas' reads
    uint32_t
        group_port_turn;     // a running wgmma and other instructions have the register file in turns so long
    uint32_t remote;         // more than a shared access, for another block's shared memory
    uint32_t remote_arrival; // more than a block's own, for an arrival at another's mbarrier
    uint32_t cluster_barrier;  // more than a block's
    uint32_t texture_interval; // cycles of the SM's texture unit for one fetch of a warp
    uint32_t texture_latency;  // more than a load's
} AsyncTiming;

typedef struct {
    Features has;
    Latencies latency;
    PipeIntervals interval;
    uint32_t issue_cycles, issue_cycles_load; // for which an instruction holds the issue slot
    PipeTiming pipe;
    TensorTiming tensor;
    ControlTiming control;
    FetchTiming fetch;
    ConstantTiming constant;
    LsuTiming lsu;
    PortTiming port;
    ArrayTiming array;
    BandwidthTiming bandwidth;
    DelayTiming delay;
    AtomicTiming atomic;
    SharingTiming sharing;
    BlockTiming block;
    AsyncTiming async;
} Timing;

// That of the GPUs with that compute capability (90 for 9.0), or for 0 the whiteboard machine's.
Timing timing_of(int capability);
