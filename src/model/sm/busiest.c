// Which unit is nearest to its limit, so that a verdict can tell a full unit from a latency.
#include "model/sm/sm.h"

static void offer(RunFacts *facts, const char *name, uint64_t cycles)
{
    if (name && cycles > facts->busiest_unit_cycles) {
        facts->busiest_unit = name;
        facts->busiest_unit_cycles = cycles;
    }
}

void sm_name_busiest(const Sm *sm, RunFacts *facts)
{
    static const char *const pipes[UNIT_COUNT] = {
        [UNIT_FMA_HEAVY] = "the FMA pipe's heavy half",
        [UNIT_INTEGER] = "the integer pipe",
        [UNIT_FP16] = "the FP16 pipe",
        [UNIT_FP64] = "the FP64 pipe",
        [UNIT_TENSOR] = "the tensor pipe",
        [UNIT_UNIFORM] = "the uniform pipe",
        [UNIT_SFU] = "the SFU",
    };
    static const char *const stages[BUSY_COUNT] = {
        [BUSY_ARRAY] = "the path through shared memory and L1",
        [BUSY_CONSTANT] = "the unit for constants and barriers",
        [BUSY_PORT_IN] = "the SM's port from L2",
        [BUSY_PORT_OUT] = "the SM's port to L2",
        [BUSY_L2] = "L2 bandwidth",
        [BUSY_DRAM] = "DRAM bandwidth",
        [BUSY_ATOMIC] = "L2's unit for atomics",
    };
    const Plan *plan = sm->plan;
    facts->busiest_unit = NULL;
    facts->busiest_unit_cycles = 0;
    for (const Scheduler *scheduler = sm->schedulers; scheduler < sm->schedulers + plan->schedulers;
         scheduler++) {
        for (Unit unit = 0; unit < UNIT_COUNT; unit++)
            offer(facts, pipes[unit], scheduler->busy[unit]);
        // A pipe that keeps up with the issue slot limits nothing.
        if (plan->machine.interval.fp32 > plan->machine.issue_cycles)
            offer(facts, "the FP32 pipe", scheduler->busy[UNIT_FP32] / (plan->timing->has_split_fma ? 2 : 1));
    }
    for (BusyStage stage = 0; stage < BUSY_COUNT; stage++)
        offer(facts, stages[stage], sm->memory.servers->busy[stage] / TICKS);
    if (sm->core->blocks_started > plan->first_wave)
        offer(facts, "the unit that starts blocks",
              (sm->core->blocks_started - plan->first_wave) * plan->timing->block.block_interval);
}
