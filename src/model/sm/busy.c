// How long each resource has been busy, so that a verdict can tell a full unit from a latency.
#include "model/sm/sm.h"

#include "base/alloc.h"

static void count_pipes(const Plan *plan, const Scheduler *scheduler, RunCounts *counts)
{
    static const Unit pipes[RESOURCE_BLOCKS] = {
        [RESOURCE_FP32] = UNIT_FP32,       [RESOURCE_FMA_HEAVY] = UNIT_FMA_HEAVY,
        [RESOURCE_INTEGER] = UNIT_INTEGER, [RESOURCE_FP16] = UNIT_FP16,
        [RESOURCE_FP64] = UNIT_FP64,       [RESOURCE_TENSOR] = UNIT_TENSOR,
        [RESOURCE_UNIFORM] = UNIT_UNIFORM, [RESOURCE_SFU] = UNIT_SFU,
    };
    for (Resource pipe = 0; pipe < RESOURCE_BLOCKS; pipe++) {
        uint64_t cycles =
            scheduler->busy[pipes[pipe]] / (pipe == RESOURCE_FP32 && plan->timing->has.split_fma ? 2 : 1);
        counts->busy[pipe] += cycles;
        // A pipe that keeps up with the issue slot limits nothing.
        if (pipe != RESOURCE_FP32 || plan->timing->interval.fp32 > plan->timing->issue_cycles)
            counts->most_busy[pipe] = MAX(counts->most_busy[pipe], cycles);
    }
}

void sm_count_busy(const Sm *sm, RunCounts *counts)
{
    const Plan *plan = sm->plan;
    const LsuState *lsu = sm->lsu.state;
    const ChipState *chip = sm->chip->state;
    uint64_t later_blocks = sm->state->blocks_started - MIN(sm->state->blocks_started, plan->first_wave);
    const uint64_t cycles[RESOURCE_COUNT] = {
        [RESOURCE_BLOCKS] = later_blocks * plan->timing->block.block_interval,
        [RESOURCE_ARRAY] = lsu->array.busy,
        [RESOURCE_ADU] = lsu->adu.busy,
        [RESOURCE_PORT_IN] = lsu->port.in.busy / TICKS,
        [RESOURCE_PORT_OUT] = lsu->port.out.busy / TICKS,
        [RESOURCE_L2] = chip->l2.busy / TICKS,
        [RESOURCE_DRAM] = chip->dram.busy / TICKS,
        [RESOURCE_ATOMICS] = chip->atomics_cycles,
    };
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        counts->most_busy[resource] = cycles[resource];
        counts->busy[resource] = cycles[resource] * plan->schedulers;
    }
    for (uint32_t index = 0; index < plan->schedulers; index++)
        count_pipes(plan, &sm->schedulers[index], counts);
}

static double backlog(uint64_t free, uint64_t now)
{
    return (double)(free - MIN(free, now));
}

// Work is booked as it issues, so what still queues is taken off.
void sm_read_gauges(const Sm *sm)
{
    RunCounts counts = {0};
    sm_count_busy(sm, &counts);
    const LsuState *lsu = sm->lsu.state;
    Cycle now = sm->state->now;
    double schedulers = sm->plan->schedulers;
    double worked[RESOURCE_COUNT] = {
        [RESOURCE_ARRAY] = -backlog(lsu->array.free, now),
        [RESOURCE_ADU] = -backlog(lsu->adu.free, now),
        [RESOURCE_PORT_IN] = -backlog(lsu->port.in.free, now * TICKS) / TICKS,
        [RESOURCE_PORT_OUT] = -backlog(lsu->port.out.free, now * TICKS) / TICKS,
        [RESOURCE_L2] = -backlog(sm->chip->state->l2.free, now * TICKS) / TICKS,
        [RESOURCE_DRAM] = -backlog(sm->chip->state->dram.free, now * TICKS) / TICKS,
    };
    for (uint32_t index = 0; index < sm->plan->schedulers; index++)
        worked[RESOURCE_TENSOR] -= backlog(sm->schedulers[index].units[UNIT_TENSOR].free, now) / schedulers;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        worked[resource] += (double)counts.busy[resource] / schedulers;
    gauges_close_step(sm->gauges, worked);
}
