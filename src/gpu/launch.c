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

Dim3 launch_cluster_shape(const Launch *launch)
{
    return launch->cluster.x ? launch->cluster : (Dim3){1, 1, 1};
}

int launch_cluster_size(const Launch *launch)
{
    return (int)dim3_count(launch_cluster_shape(launch));
}

Launch launch_of_clusters(const Launch *launch)
{
    Launch clusters = *launch;
    clusters.grid = dim3_cover(launch->grid, launch_cluster_shape(launch));
    clusters.cluster = (Dim3){0};
    clusters.blocks /= launch_cluster_size(launch);
    clusters.sms /= launch_cluster_size(launch);
    return clusters;
}

int64_t launch_cluster_of_block(const Launch *launch, int64_t block)
{
    Dim3 at = dim3_position(launch->grid, block), shape = launch_cluster_shape(launch);
    return dim3_index(dim3_cover(launch->grid, shape),
                      (Dim3){at.x / shape.x, at.y / shape.y, at.z / shape.z});
}

int launch_rank_of_block(const Launch *launch, int64_t block)
{
    Dim3 at = dim3_position(launch->grid, block), shape = launch_cluster_shape(launch);
    return (int)dim3_index(shape, (Dim3){at.x % shape.x, at.y % shape.y, at.z % shape.z});
}

int64_t launch_block_of_cluster(const Launch *launch, int64_t cluster, int rank)
{
    Dim3 shape = launch_cluster_shape(launch), at = dim3_position(dim3_cover(launch->grid, shape), cluster),
         within = dim3_position(shape, rank);
    return dim3_index(launch->grid, (Dim3){at.x * shape.x + within.x, at.y * shape.y + within.y,
                                           at.z * shape.z + within.z});
}

int launch_sm_of_block(const Launch *launch, int64_t block)
{
    int size = launch_cluster_size(launch);
    return (int)(launch_cluster_of_block(launch, block) * size % launch->sms) +
           launch_rank_of_block(launch, block);
}

int64_t launch_blocks_on_sm(const Launch *launch, int sm)
{
    return sm >= launch->sms ? 0 : launch->blocks / launch->sms + (sm < launch->blocks % launch->sms);
}

int64_t launch_nth_block_on_sm(const Launch *launch, int sm, int64_t n)
{
    int size = launch_cluster_size(launch);
    return launch_block_of_cluster(launch, (n * launch->sms + sm) / size, sm % size);
}
