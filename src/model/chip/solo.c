#include "model/chip/solo.h"

#include "base/alloc.h"

#include <stdlib.h>

int solo_middle_warp(const Launch *launch, int64_t block)
{
    return launch_threads_in_block(launch, block) / launch->warp_size / 2;
}

SoloRun solo_run(const Plan *plan, const Pages *start, int64_t block, int warp, uint64_t limit,
                 uint64_t early_limit)
{
    const Executor *executor = plan->executor;
    Pages *pages = pages_fork(start);
    bool *is_early = alloc_new(plan->program->instruction_count + 1, sizeof *is_early);
    uint32_t next = EXECUTOR_DONE;
    for (int each = 0; each <= warp; each++) {
        WarpPlace place = {0, 0, (uint64_t)block, (uint32_t)each,
                           launch_warp_lanes(&plan->launch, block, each)};
        next = executor->start(executor, pages, &place);
    }
    SoloRun run = {0};
    Effect effect = {0};
    for (; next != EXECUTOR_DONE && run.instructions < limit; run.instructions++) {
        is_early[next] |= run.instructions < early_limit;
        run.early += is_early[next];
        effect.kind = EFFECT_NONE;
        next = executor->execute(executor, pages, 0, run.instructions, &effect, NULL) ? effect.next
                                                                                      : EXECUTOR_DONE;
        // It has gone on without what other warps hand it, so the rest would be a guess.
        if (plan->has_mbarriers && effect.assumption && effect.stake == STAKE_DECISIVE)
            break;
    }
    run.has_ended = next == EXECUTOR_DONE;
    free(is_early);
    pages_free(pages);
    return run;
}
