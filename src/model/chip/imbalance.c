#include "model/chip/imbalance.h"

#include "base/alloc.h"

#include <inttypes.h>

enum {
    MOST_INSTRUCTIONS = 10000, // of each warp, to keep the first screen prompt
    EDGE_INSTRUCTIONS = 50,    // what a bounds check or a halo may add
};

// The middle warp, as the outer ones are those that a bounds check ends.
static uint32_t work_of(const Plan *plan, const Pages *start, int64_t block)
{
    const Executor *executor = plan->executor;
    const Launch *launch = &plan->launch;
    Pages *pages = pages_fork(start);
    uint32_t next = EXECUTOR_DONE, count = 0;
    for (int warp = 0; warp <= launch_threads_in_block(launch, block) / WARP_LANES / 2; warp++) {
        WarpPlace place = {0, 0, (uint64_t)block, (uint32_t)warp, launch_warp_lanes(launch, block, warp)};
        next = executor->start(executor, pages, &place);
    }
    for (; next != EXECUTOR_DONE && count < MOST_INSTRUCTIONS; count++) {
        Effect effect = {.kind = EFFECT_NONE};
        next = executor->execute(executor, pages, 0, count, &effect, NULL) ? effect.next : EXECUTOR_DONE;
    }
    pages_free(pages);
    return count;
}

void imbalance_note(const Plan *plan, const Pages *pages, Notes *assumptions)
{
    int64_t blocks = plan->launch.blocks, sms = plan->launch.sms, waves = (int64_t)plan->blocks;
    if (MIN(blocks, sms) == 1 || waves == 0)
        return;
    const int64_t own_waves[] = {0, waves / 2, waves - 1};
    uint32_t own = 0;
    for (int64_t i = 0; i < MIN(waves, (int64_t)COUNT_OF(own_waves)) && own < MOST_INSTRUCTIONS; i++) {
        uint32_t work = work_of(plan, pages, plan->sm + own_waves[i] * sms);
        own = MAX(own, work);
    }
    // Work most often grows or shrinks along the grid, or depends on the low bits of a block's index.
    const int64_t others[] = {0, 1, 2, 3, blocks / 2, blocks - 1};
    uint32_t most = own + own / 2 + EDGE_INSTRUCTIONS;
    int64_t busiest = -1;
    for (size_t i = 0; i < COUNT_OF(others) && most < MOST_INSTRUCTIONS; i++) {
        bool is_elsewhere = others[i] < blocks && others[i] % sms != plan->sm;
        uint32_t work = is_elsewhere ? work_of(plan, pages, others[i]) : 0;
        busiest = work > most ? others[i] : busiest;
        most = MAX(most, work);
    }
    if (busiest >= 0)
        notes_add(assumptions,
                  "Blocks do unequal work, so the kernel may last longer than this SM does: a warp of block "
                  "%" PRId64 " runs %s%u instructions, against %u here. Set `sm` to %" PRId64 " to see it.",
                  busiest, most == MOST_INSTRUCTIONS ? "at least " : "", most, own, busiest % sms);
}
