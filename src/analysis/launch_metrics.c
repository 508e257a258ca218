// The whole launch on the whole GPU, from the one SM that was run.
#include "analysis/metrics.h"

#include "base/alloc.h"
#include "exec/access_shape.h"

#include <math.h>

static double share(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : NAN;
}

static Resource pipe_of(const Instruction *instruction)
{
    return instruction->pipe == PIPE_TENSOR ? RESOURCE_TENSOR
           : instruction->pipe == PIPE_FP64 ? RESOURCE_FP64
           : instruction->pipe == PIPE_FP16 ? RESOURCE_FP16
                                            : RESOURCE_FP32;
}

// Of this SM, with only the lanes that took part.
static double count_flops(const Timeline *timeline, Resource *main_pipe)
{
    const RunFacts *facts = timeline_facts(timeline);
    double by_pipe[RESOURCE_COUNT] = {0}, all = 0;
    for (uint32_t index = 0; index < facts->instruction_count; index++) {
        const Instruction *instruction = &facts->program->instructions[index];
        uint64_t each = instruction_flops(instruction);
        double lanes = each ? (double)timeline_instruction_tally(timeline, index).active_lanes -
                                  (double)facts->instruction_counts[index].guarded_lanes
                            : 0;
        by_pipe[pipe_of(instruction)] += (double)each * lanes / WARP_LANES;
    }
    *main_pipe = RESOURCE_FP32;
    for (Resource pipe = 0; pipe < RESOURCE_COUNT; pipe++) {
        all += by_pipe[pipe];
        *main_pipe = by_pipe[pipe] > by_pipe[*main_pipe] ? pipe : *main_pipe;
    }
    return all;
}

// L2 and DRAM are counted as the SM's share of them, which is the larger the fewer SMs are busy.
static void work_out_units(const RunFacts *facts, Metrics *metrics)
{
    const LaunchFacts *launch = &facts->launch;
    double each_cycle = launch->scale / (metrics->gpu_cycles * facts->schedulers * launch->sms);
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        double sharers = resource >= RESOURCE_L2 ? (double)launch->sms / launch->busy_sms : 1;
        metrics->units[resource] = fmin(1, (double)facts->counts.busy[resource] * each_cycle * sharers);
    }
    metrics->units[RESOURCE_DRAM] =
        launch->dram_bytes_a_cycle > 0
            ? fmin(1, metrics->dram_bytes / metrics->gpu_cycles / launch->dram_bytes_a_cycle)
            : 0;
    metrics->issue_share = fmin(1, (double)metrics->totals.issue_cycles * each_cycle);
    // Shared memory and L1 are one path, so their shares add up.
    double shared_cycles = 0;
    for (uint32_t index = 0; index < facts->instruction_count; index++)
        if (facts->instruction_counts[index].shared_requests)
            shared_cycles += (double)facts->instruction_counts[index].demand[RESOURCE_ARRAY];
    metrics->shared_memory_share =
        fmin(metrics->units[RESOURCE_ARRAY], shared_cycles * facts->schedulers * each_cycle);
    metrics->units[RESOURCE_ARRAY] -= metrics->shared_memory_share;
}

void launch_metrics(const Timeline *timeline, Metrics *metrics)
{
    const RunFacts *facts = timeline_facts(timeline);
    const LaunchFacts *launch = &facts->launch;
    InstructionCounts all = {0};
    for (uint32_t index = 0; index < facts->instruction_count; index++)
        sums_repeat(&all, &facts->instruction_counts[index], &(InstructionCounts){0}, sizeof all, 1);
    metrics->launch = *launch;
    metrics->waves = (double)launch->blocks / ((double)launch->blocks_per_sm * launch->sms);
    metrics->idle_sms = launch->sms - launch->busy_sms;
    metrics->has_idle_sms = metrics->idle_sms > 0;
    metrics->l1_hit_rate = share(all.l1_hits, all.l1_reads);
    metrics->l2_hit_rate = 1 - share(all.l2_misses, all.l2_accesses);
    if (launch->cycles == 0)
        return;
    metrics->gpu_cycles = launch->busiest_sm == facts->sm ? metrics->cycles : (double)launch->cycles;
    metrics->time_ns = launch->clock_hz > 0 ? metrics->gpu_cycles * 1e9 / launch->clock_hz : NAN;
    metrics->flops = round(count_flops(timeline, &metrics->main_pipe) * launch->scale);
    metrics->dram_bytes = round((double)all.dram * SECTOR_BYTES / COUNT_PARTS * launch->scale);
    if (metrics->gpu_cycles > 0)
        work_out_units(facts, metrics);
}
