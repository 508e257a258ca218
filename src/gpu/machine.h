// The GPUs that warpstep knows.
#pragma once

#include "gpu/dim3.h"
#include "gpu/timing.h"

#include <stdbool.h>
#include <stdint.h>

enum { MACHINE_MAX_SCHEDULERS = 16 };

typedef enum {
    POLICY_GREEDY_FAIR,
    POLICY_GREEDY_OLDEST,
    POLICY_GREEDY_YOUNGEST,
    POLICY_ROUND_ROBIN,
    POLICY_TWO_LEVEL,
    POLICY_COUNT,
} Policy;

// Which eligible warp it takes: "the next slot in turn".
const char *policy_rule(Policy policy);

typedef enum { DEFAULT_STREAM_LEGACY, DEFAULT_STREAM_PER_THREAD } DefaultStream;

// How an SM hands out registers.
typedef enum {
    ALLOCATE_EXACTLY,  // threads x registers, as a textbook divides
    ALLOCATE_BY_BLOCK, // compute capability 1.x
    ALLOCATE_BY_WARP,  // each warp from one partition of the register file
} RegisterAllocation;

// What one SM holds. A limit of 0 is no limit.
typedef struct {
    int schedulers;
    int max_warps; // never 0
    int max_blocks;
    int max_block_threads; // never 0
    int max_regs;
    int max_block_regs;
    int max_thread_regs;
    bool counts_zero_register; // the allocator grants one more than that, for RZ
    RegisterAllocation allocation;
    int reg_unit;            // registers come in multiples of this
    int warp_granularity;    // partitions of the register file; for ALLOCATE_BY_BLOCK, a multiple of warps
    int block_warp_multiple; // a block's warps are rounded to this when tested against max_block_regs
    int max_smem;            // bytes, as are the next three
    int max_block_smem;      // once the kernel has opted in, and without the reserve
    int smem_unit;
    int reserved_smem; // what the system takes of each block's
    int max_barriers;
    int warp_size;
} SmLimits;

// What the GPU does with streams.
typedef struct {
    int copy_engines;         // 0: copies never overlap kernels; 1: one for both ways; 2: one each way
    int64_t link_bandwidth;   // bytes a second each way, from pinned memory
    int concurrent_kernels;   // at most this many run at once; 0 is no limit
    bool in_order_queues;     // an engine has one queue for all streams, whose head blocks the rest
    bool late_kernel_signals; // kernels issued back to back signal their ends together
    int launch_ns;            // the host's time in a launch or copy call
    int create_ns;            // and in cudaStreamCreate
    DefaultStream default_stream;
} StreamFeatures;

// Plain data, with the user's settings applied.
typedef struct {
    const char *name;  // as the `gpu` setting spells it
    const char *title; // `Tesla C1060`
    const char *like;  // for `sm_XX`, the GPU whose SM count, clock and memory it borrows; else NULL
    int capability;    // 90 for compute capability 9.0; 0 for toy
    bool invented;     // the user has changed an SM's limits
    bool validated;    // the model's timing was checked against this very GPU
    int sms;
    int64_t clock_hz;
    int64_t memory_bandwidth; // bytes a second, of the whole GPU; 0 is no limit
    int64_t l2_bytes;         // 0: no L2 cache
    Policy policy;
    SmLimits sm;
    StreamFeatures streams;
    Timing timing;
} Machine;

// The names that `gpu` takes, toy first and `sm_XX` last; NULL past the end.
const char *machine_name(int index);

// The index of that name, or -1. Takes any case, `sm_90a`, `sm90`, `9.0` and `RTX 4090`.
int machine_find(const char *name);

// What `gpu` should be for code of that compute capability (`sm_86` for 86); NULL for an unknown one.
const char *machine_name_for_capability(int capability);

// Warp slots of each scheduler, rounded up.
int machine_slots(const Machine *machine);

// The SMs that whole clusters of that size fill.
int machine_cluster_sms(const Machine *machine, int size);

// Of all SMs, for a pipe that takes an instruction of `each` operations at that interval; 0 if it has no
// limit.
double machine_flops_a_cycle(const Machine *machine, uint32_t interval, double each);
