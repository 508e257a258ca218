#include "gpu/launch.h"

int launch_threads_in_block(const Launch *launch, int64_t block)
{
    return launch->block_threads - (block == launch->blocks - 1 ? launch->missing_threads : 0);
}

uint32_t launch_warp_lanes(const Launch *launch, int64_t block, int warp)
{
    int lanes = launch_threads_in_block(launch, block) - warp * WARP_LANES;
    return lanes >= WARP_LANES ? UINT32_MAX : lanes > 0 ? (1U << lanes) - 1 : 0;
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
