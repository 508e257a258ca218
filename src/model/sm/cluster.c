// What the blocks of a cluster have in common: their places, and a barrier at which a warp arrives first and
// waits later (PTX ISA, "barrier.cluster").
#include "model/sm/sm.h"

#include "base/alloc.h"

Sm *cluster_sm_of(const Sm *sm, const Warp *warp, uint32_t rank)
{
    uint32_t size = sm->plan->cluster_sms, own = (uint32_t)(sm - sm->cluster);
    return &sm->cluster[(own + rank + size - sm->blocks[warp->block_slot].rank) % size];
}

Issue cluster_issue_of(const Sm *sm, const Warp *warp, const Sm *viewer)
{
    return (Issue){warp->last_issued, warp->last, warp->row, viewer == sm ? 0 : warp->cell.block + 1};
}

void cluster_count(const Sm *sm, uint32_t block_slot, uint32_t *live, uint32_t *arrived)
{
    *live = *arrived = 0;
    for (const Sm *each = sm->cluster; each < sm->cluster + sm->plan->cluster_sms; each++) {
        for (const Warp *warp = each->warps; warp < each->warps + sm->plan->rows; warp++) {
            bool is_live = warp->is_resident && warp->block_slot == block_slot && !warp->has_exited;
            *live += is_live;
            *arrived += is_live && warp->cluster_arrivals > each->blocks[block_slot].cluster_phases;
        }
    }
}

void cluster_try_opening(Sm *sm, const Warp *opener)
{
    const Timing *timing = sm->plan->timing;
    uint32_t live, arrived;
    cluster_count(sm, opener->block_slot, &live, &arrived);
    if (arrived == 0 || arrived < live)
        return;
    Cycle opens = sm->state->now + timing->control.barrier + timing->async.cluster_barrier + 1;
    for (Sm *each = sm->cluster; each < sm->cluster + sm->plan->cluster_sms; each++) {
        each->blocks[opener->block_slot].cluster_phases++;
        each->blocks[opener->block_slot].cluster_opened = opens;
        barrier_release(each, opener->block_slot, BARRIER_OF_CLUSTER, opens,
                        cluster_issue_of(sm, opener, each));
    }
}

void cluster_arrive(Sm *sm, Warp *warp)
{
    warp->cluster_arrivals++;
    cluster_try_opening(sm, warp);
}

void cluster_wait(Sm *sm, Warp *warp)
{
    const Block *block = &sm->blocks[warp->block_slot];
    barrier_hold(sm, warp, BARRIER_OF_CLUSTER);
    if (warp->cluster_arrivals <= block->cluster_phases)
        barrier_release(sm, warp->block_slot, BARRIER_OF_CLUSTER,
                        MAX(block->cluster_opened, sm->state->now + 1), cluster_issue_of(sm, warp, sm));
}
