#include "analysis/occupancy_curve.h"

#include "base/alloc.h"
#include "base/units.h"

#include <stdlib.h>

enum { USUAL_MAX_THREAD_REGS = 255 };

static int *need_for(BlockNeeds *needs, Limit limit)
{
    if (limit == LIMIT_REGISTERS)
        return &needs->regs;
    if (limit == LIMIT_SHARED_MEMORY)
        return &needs->smem;
    return limit == LIMIT_BARRIERS ? &needs->barriers : &needs->threads;
}

static Occupancy with_need(const Occupancy *occupancy, Limit limit, int amount)
{
    BlockNeeds needs = occupancy->needs;
    *need_for(&needs, limit) = amount;
    return occupancy_compute(&occupancy->sm, needs);
}

double occupancy_plain_fraction(const Occupancy *occupancy)
{
    double warps = (double)occupancy->plain_blocks * occupancy->block_warps;
    return MIN(1.0, warps / occupancy->sm.max_warps);
}

void occupancy_curve(const Occupancy *occupancy, CurveAxis axis, OccupancyCurve *curve)
{
    const SmLimits *sm = &occupancy->sm;
    int thread_regs = sm->max_thread_regs ? sm->max_thread_regs : USUAL_MAX_THREAD_REGS;
    int smem_step = MAX(1, (sm->max_block_smem + 256 * 128 - 1) / (256 * 128)) * 128;
    const struct {
        const char *title;
        SettingId setting;
        Limit limit;
        int first, last, step, scale;
    } axes[CURVE_COUNT] = {
        [CURVE_BLOCK] = {"threads a block", SETTING_BLOCK, LIMIT_WARPS, occupancy->sm.warp_size,
                         sm->max_block_threads, occupancy->sm.warp_size, 1},
        [CURVE_REGS] = {"registers a thread", SETTING_REGS, LIMIT_REGISTERS, 1,
                        sm->max_regs ? thread_regs : 0, 1, 1},
        [CURVE_SMEM] = {"KiB shared a block", SETTING_SMEM, LIMIT_SHARED_MEMORY, 0,
                        sm->max_smem ? sm->max_block_smem : -1, smem_step, KIB},
    };
    BlockNeeds needs = occupancy->needs;
    curve->x_title = axes[axis].title;
    curve->setting = axes[axis].setting;
    curve->present_x = (double)*need_for(&needs, axes[axis].limit) / axes[axis].scale;
    curve->count = 0;
    for (int x = axes[axis].first; x <= axes[axis].last && curve->count < CURVE_MAX_POINTS;
         x += axes[axis].step) {
        Occupancy there = with_need(occupancy, axes[axis].limit, x);
        curve->x[curve->count] = (double)x / axes[axis].scale;
        curve->y[curve->count] = there.fraction;
        curve->plain_y[curve->count++] = occupancy_plain_fraction(&there);
    }
}

int occupancy_most_allowed(const Occupancy *occupancy, Limit limit, int blocks)
{
    int low = limit == LIMIT_SHARED_MEMORY ? 0 : 1;
    int high = (int)setting_info(SETTING_SMEM)->max;
    if (limit == LIMIT_BLOCKS || with_need(occupancy, limit, low).limits[limit].blocks < blocks)
        return -1;
    while (low < high) {
        int middle = low + (high - low + 1) / 2;
        if (with_need(occupancy, limit, middle).limits[limit].blocks >= blocks)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

Occupancy occupancy_of_best_block(const Occupancy *occupancy)
{
    Occupancy best = *occupancy;
    int present = occupancy->needs.threads;
    for (int threads = occupancy->sm.warp_size; threads <= occupancy->sm.max_block_threads;
         threads += occupancy->sm.warp_size) {
        Occupancy there = with_need(occupancy, LIMIT_WARPS, threads);
        bool is_nearer = abs(threads - present) < abs(best.needs.threads - present);
        if (there.warps > best.warps || (there.warps == best.warps && is_nearer))
            best = there;
    }
    return best;
}
