// A kernel launch: its shape, what each block needs, and how many blocks an SM takes at once.
#pragma once

#include "gpu/dim3.h"
#include "gpu/machine.h"

#include <stdbool.h>
#include <stdint.h>

enum { LAUNCH_MAX_CLUSTER = 16 }; // blocks, once a kernel has opted in (CUDA C++ Programming Guide)

// Plain data.
typedef struct {
    Dim3 grid, block;
    Dim3 cluster; // in blocks; all 0 for a launch without clusters

    int regs;         // a thread; 0 when not known
    int smem;         // static, bytes a block
    int dynamic_smem; // bytes a block
    int barriers;     // a block
    int64_t blocks;
    int block_threads;
    int block_warps, warp_size;
    // `warps` asked for a number that does not divide among the blocks: the last has this many fewer threads.
    int missing_threads;
    int sms; // SMs that share the grid: those that whole clusters fill, or 1 where `warps` keeps blocks
             // together
    int blocks_per_sm; // resident at once; 0 if the launch cannot fit
} Launch;

// Threads of the block with that linear index.
int launch_threads_in_block(const Launch *launch, int64_t block);
int launch_warps_in_block(const Launch *launch, int64_t block);

// Bit i is set if lane i of that warp of that block has a thread.
LaneMask launch_warp_lanes(const Launch *launch, int64_t block, int warp);

// The blocks of a cluster: 1 for a launch without clusters. They run side by side on as many SMs.
Dim3 launch_cluster_shape(const Launch *launch);
int launch_cluster_size(const Launch *launch);
// The same launch as the chip deals it out: each cluster is a block, and the SMs of one are an SM.
Launch launch_of_clusters(const Launch *launch);
int64_t launch_cluster_of_block(const Launch *launch, int64_t block);
int launch_rank_of_block(const Launch *launch, int64_t block);
int64_t launch_block_of_cluster(const Launch *launch, int64_t cluster, int rank);

// Clusters are dealt to the SMs in turn: the SM that runs a block, how many an SM gets, and its `n`th.
int launch_sm_of_block(const Launch *launch, int64_t block);
int64_t launch_blocks_on_sm(const Launch *launch, int sm);
int64_t launch_nth_block_on_sm(const Launch *launch, int sm, int64_t n);
