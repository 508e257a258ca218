#include "gpu/launch.h"

int launch_threads_in_block(const Launch *launch, int64_t block)
{
    return launch->block_threads - (block == launch->blocks - 1 ? launch->missing_threads : 0);
}

int launch_warps_in_block(const Launch *launch, int64_t block)
{
    return (launch_threads_in_block(launch, block) + launch->warp_size - 1) / launch->warp_size;
}

LaneMask launch_warp_lanes(const Launch *launch, int64_t block, int warp)
{
    return lanes_below(launch->warp_size) &
           lanes_below(launch_threads_in_block(launch, block) - warp * launch->warp_size);
}

int launch_sm_of_block(const Launch *launch, int64_t block)
{
    return (int)(block % launch->sms);
}

int64_t launch_blocks_on_sm(const Launch *launch, int sm)
{
    return sm >= launch->sms ? 0 : launch->blocks / launch->sms + (sm < launch->blocks % launch->sms);
}

int64_t launch_nth_block_on_sm(const Launch *launch, int sm, int64_t n)
{
    return n * launch->sms + sm;
}
