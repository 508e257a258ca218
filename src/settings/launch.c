// The launch that settings ask for, and why it cannot run.
#include "settings/resolve.h"

#include "base/alloc.h"
#include "base/text.h"
#include "gpu/occupancy.h"

#include <inttypes.h>

static int blocks_that_fit(const Machine *machine, const Launch *launch, int threads)
{
    BlockNeeds needs = occupancy_needs(launch);
    needs.threads = threads;
    return occupancy_compute(&machine->sm, needs).blocks;
}

// `warps` without `grid`: the fewest equal blocks that hold them and are resident together. Where no number
// does, the fewest that are legal, so that the error speaks of the limit that matters.
static void split_warps(const Machine *machine, int warps, Launch *launch)
{
    int largest = MAX(1, machine->sm.max_block_threads / machine->sm.warp_size);
    int fewest = (warps + largest - 1) / largest;
    int blocks = fewest;
    while (blocks <= warps &&
           blocks_that_fit(machine, launch, (warps + blocks - 1) / blocks * machine->sm.warp_size) < blocks)
        blocks++;
    if (blocks > warps)
        blocks = fewest;
    int each = (warps + blocks - 1) / blocks;
    blocks = (warps + each - 1) / each;
    launch->grid = (Dim3){(uint32_t)blocks, 1, 1};
    launch->block = (Dim3){(uint32_t)(each * machine->sm.warp_size), 1, 1};
    launch->missing_threads = (blocks * each - warps) * machine->sm.warp_size;
    if (blocks > 1)
        launch->sms = 1;
}

static bool keeps_warps_together(const Settings *settings)
{
    return settings_has(settings, SETTING_WARPS) && !settings_has(settings, SETTING_GRID) &&
           !settings_has(settings, SETTING_THREADS);
}

// A plain count of threads fills blocks of any shape.
static Dim3 grid_for(Dim3 threads, Dim3 block)
{
    if (threads.y == 1 && threads.z == 1)
        block = (Dim3){(uint32_t)MIN(dim3_count(block), INT32_MAX), 1, 1};
    return dim3_cover(threads, block);
}

void launch_describe(const Settings *settings, const Machine *machine, Launch *launch)
{
    int warps = (int)settings_number(settings, SETTING_WARPS, 1);
    *launch = (Launch){
        .grid = settings_has(settings, SETTING_GRID) ? settings->grid : (Dim3){1, 1, 1},
        .block = settings_has(settings, SETTING_BLOCK)
                     ? settings->block
                     : (Dim3){(uint32_t)(warps * machine->sm.warp_size), 1, 1},
        .cluster = settings_has(settings, SETTING_CLUSTER) ? settings->cluster : (Dim3){0},
        .regs = (int)settings_number(settings, SETTING_REGS, 0),
        .smem = (int)settings_number(settings, SETTING_SMEM, 0),
        .dynamic_smem = (int)settings_number(settings, SETTING_DYNAMIC_SMEM, 0),
        .barriers = (int)settings_number(settings, SETTING_BARRIERS, 0),
        .warp_size = machine->sm.warp_size,
        .sms = machine->sms,
    };
    if (launch->cluster.x && dim3_count(launch->cluster) <= MIN(machine->sms, LAUNCH_MAX_CLUSTER))
        launch->sms = machine_cluster_sms(machine, launch_cluster_size(launch));
    if (settings_has(settings, SETTING_THREADS))
        launch->grid = grid_for(settings->threads, launch->block);
    if (keeps_warps_together(settings))
        split_warps(machine, warps, launch);
    launch->blocks = dim3_count(launch->grid);
    launch->block_threads = (int)MIN(dim3_count(launch->block), setting_info(SETTING_BLOCK)->max);
    launch->block_warps = (launch->block_threads + machine->sm.warp_size - 1) / machine->sm.warp_size;
    launch->blocks_per_sm = blocks_that_fit(machine, launch, launch->block_threads);
}

// CUDA C++ Programming Guide, "Technical Specifications per Compute Capability" (unverified).
static bool check_dimensions(const Machine *machine, const Launch *launch, Error *error)
{
    enum { MAX_BLOCK_Z = 64, MAX_GRID_SIDE = 65535 };
    if (machine->capability == 0)
        return true;
    if (launch->block.z > MAX_BLOCK_Z)
        return error_set(error, "block %s cannot run on %s: its z side is over the limit of %d",
                         dim3_text(launch->block).text, machine->name, MAX_BLOCK_Z);
    const char *side = launch->grid.y > MAX_GRID_SIDE ? "y" : launch->grid.z > MAX_GRID_SIDE ? "z" : NULL;
    if (machine->capability < 30 && launch->grid.x > MAX_GRID_SIDE)
        side = "x";
    if (side)
        return error_set(error, "grid %s cannot run on %s: its %s side is over the limit of %d",
                         dim3_text(launch->grid).text, machine->name, side, MAX_GRID_SIDE);
    return true;
}

static bool check_cluster(const Launch *launch, Error *error)
{
    Dim3 grid = launch->grid, cluster = launch->cluster;
    if (!cluster.x)
        return true;
    if (dim3_count(cluster) > LAUNCH_MAX_CLUSTER)
        return error_set(error, "cluster %s is over the limit of %d blocks", dim3_text(cluster).text,
                         LAUNCH_MAX_CLUSTER);
    if (grid.x % cluster.x || grid.y % cluster.y || grid.z % cluster.z)
        return error_set(error, "grid %s is no whole number of clusters of %s", dim3_text(grid).text,
                         dim3_text(cluster).text);
    return dim3_count(cluster) <= launch->sms ||
           error_set(error, "cluster %s needs an SM for each block, and this launch has %d",
                     dim3_text(cluster).text, launch->sms);
}

static bool refuse_warps(const Machine *machine, const Occupancy *occupancy, int warps, Error *error)
{
    if (warps > machine->sm.max_warps)
        return error_set(error, "%d warps cannot be resident together: an SM of %s has %d slots (max-warps)",
                         warps, machine->name, machine->sm.max_warps);
    Limit limit = occupancy_first_limiter(occupancy);
    return error_set(error,
                     "%d warps cannot be resident together on %s: its limit on %s (%" PRId64
                     " an SM) allows %d block%s of %d warps",
                     warps, machine->name, limit_words(limit), occupancy->limits[limit].capacity,
                     occupancy->blocks, text_plural(occupancy->blocks), occupancy->block_warps);
}

bool launch_resolve(const Settings *settings, const Machine *machine, Launch *launch, Error *error)
{
    launch_describe(settings, machine, launch);
    Occupancy occupancy = occupancy_compute(&machine->sm, occupancy_needs(launch));
    int warps = keeps_warps_together(settings) ? (int)settings->numbers[SETTING_WARPS] : 0;
    if (warps > machine->sm.max_warps || (warps && occupancy.blocks && occupancy.blocks < launch->blocks))
        return refuse_warps(machine, &occupancy, warps, error);
    if (occupancy.blocks == 0) {
        char why[256];
        occupancy_explain_misfit(&occupancy, why, sizeof why);
        return error_set(error, "this launch cannot run on %s: %s", machine->name, why);
    }
    if (!check_cluster(launch, error))
        return false;
    int64_t sm = settings_number(settings, SETTING_SM, 0);
    if (sm >= machine->sms)
        return error_set(error, "there is no SM %" PRId64 ": %s has %d, counted from 0", sm, machine->name,
                         machine->sms);
    if (launch_blocks_on_sm(launch, (int)sm) == 0)
        return error_set(error, "SM %" PRId64 " gets no block: this grid reaches no further than SM %" PRId64,
                         sm, MIN(launch->blocks, launch->sms) - 1);
    return check_dimensions(machine, launch, error);
}
