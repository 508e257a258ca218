// Which unit is nearest to its limit, so that a verdict can distinguish a full unit from a latency.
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
    const Plan *plan = sm->plan;
    facts->busiest_unit = NULL;
    facts->busiest_unit_cycles = 0;
    for (const Scheduler *scheduler = sm->schedulers; scheduler < sm->schedulers + plan->schedulers;
         scheduler++) {
        for (Unit unit = 0; unit < UNIT_COUNT; unit++)
            offer(facts, pipes[unit], scheduler->busy[unit]);
        // A pipe that keeps up with the issue slot limits nothing.
        if (plan->timing->interval.fp32 > plan->timing->issue_cycles)
            offer(facts, "the FP32 pipe", scheduler->busy[UNIT_FP32] / (plan->timing->has.split_fma ? 2 : 1));
    }
    const LsuState *lsu = sm->lsu.state;
    const ChipState *chip = sm->chip->state;
    offer(facts, "the path through shared memory and L1", lsu->array.busy);
    offer(facts, "the unit for constants and barriers", lsu->adu.busy);
    offer(facts, "the SM's port from L2", lsu->port.in.busy / TICKS);
    offer(facts, "the SM's port to L2", lsu->port.out.busy / TICKS);
    offer(facts, "L2 bandwidth", chip->l2.busy / TICKS);
    offer(facts, "DRAM bandwidth", chip->dram.busy / TICKS);
    offer(facts, "L2's unit for atomics", chip->atomics_cycles);
    if (sm->state->blocks_started > plan->first_wave)
        offer(facts, "the unit that starts blocks",
              (sm->state->blocks_started - plan->first_wave) * plan->timing->block.block_interval);
}
