// Who keeps the warps at a barrier waiting. Their time is shared among the other warps of the block, as long
// as those have yet to arrive.
#pragma once

#include "timeline/timeline.h"

// The warps of one block. The sums are in CYCLE_PARTS, and only their differences mean anything.
typedef struct BlockWait {
    uint32_t block;
    uint32_t waiting, running;
    Cycle since;
    uint64_t of_running; // each running warp's share of the others' waiting
    uint64_t of_opening; // the time in which all waited, for the barrier itself
} BlockWait;

// The entry for a warp of that block that arrives, among one for each row.
static inline BlockWait *block_wait_find(BlockWait *all, uint32_t count, uint32_t block)
{
    BlockWait *vacant = all;
    for (BlockWait *wait = all + count; wait-- > all;) {
        if (wait->waiting + wait->running == 0)
            vacant = wait;
        else if (wait->block == block)
            return wait;
    }
    vacant->block = block;
    return vacant;
}

static inline void block_wait_advance(BlockWait *wait, Cycle cycle)
{
    if (wait->waiting && wait->running)
        wait->of_running += (cycle - wait->since) * wait->waiting * (CYCLE_PARTS / wait->running);
    else if (wait->waiting)
        wait->of_opening += (cycle - wait->since) * CYCLE_PARTS;
    wait->since = cycle;
}

// The sum that grows for a warp in that state.
static inline uint64_t block_wait_sum(const BlockWait *wait, WarpState state)
{
    return state == STATE_BARRIER ? wait->of_opening : wait->of_running;
}

static inline void block_wait_count(BlockWait *wait, WarpState state, int change)
{
    *(state == STATE_BARRIER ? &wait->waiting : &wait->running) += (uint32_t)change;
}
