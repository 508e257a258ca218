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
        [RESOURCE_L2] = MAX(chip->l2.busy, chip->l2_entry.busy) / TICKS,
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

void sm_read_gauges(const Sm *sm)
{
    RunCounts counts = {0};
    sm_count_busy(sm, &counts);
    double booked[RESOURCE_COUNT];
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        booked[resource] = (double)counts.busy[resource] / sm->plan->schedulers;
    gauges_close_step(sm->gauges, booked);
}
