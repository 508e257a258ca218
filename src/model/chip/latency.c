#include "model/chip/latency.h"

#include "base/alloc.h"

// Read off the latencies of single loads on an H100 (tests/accuracy/clocks).
enum {
    SIDE_LINES = 32, // neighbours that lie in the same half of the chip
    SLICE_LINES = 4, // and at the same distance within it
    SLICE_SPREAD = 25,
};

// Fitted to the H100's measurements, and used for every GPU that has the cost in question.
enum {
    CHANNEL_LINES = 8,    // neighbours that one refresh holds up
    REFRESH_GROUPS = 8,   // of channels, which refresh in turn
    DRAM_PAGE_LINES = 16, // neighbours that meet the same queue
    LOAD_WINDOW_CYCLES = 2048,
    MAX_LOAD = 196,          // of TICKS: beyond it, the SM's own share is what limits it
    MAX_WRITE_LOAD = 32,     // more writes go in longer bursts, and turn the bus round no more often
    SLOWEST_SM_PERCENT = 30, // more queueing, where no later block can go to a faster SM
};

void latency_add_load(Memory *memory, Cycle cycle, Load added)
{
    Servers *servers = memory->servers;
    Load *load = &servers->load;
    Cycle passed = cycle - MIN(cycle, servers->load_cycle);
    load->l2 += added.l2 - load->l2 * passed / (LOAD_WINDOW_CYCLES + passed);
    load->dram += added.dram - load->dram * passed / (LOAD_WINDOW_CYCLES + passed);
    load->dram_writes += added.dram_writes - load->dram_writes * passed / (LOAD_WINDOW_CYCLES + passed);
    servers->load_cycle += passed;
}

static uint32_t busy_share(uint64_t load, uint32_t most)
{
    return (uint32_t)MIN(load / LOAD_WINDOW_CYCLES, most);
}

// As in an M/M/1 queue, the mean wait grows as load / (1 - load).
static uint32_t l2_queueing(const Memory *memory)
{
    uint32_t load = busy_share(memory->servers->load.l2, MAX_LOAD);
    return memory->plan->timing->memory.l2_queueing * load / (TICKS - load);
}

static uint32_t dram_queueing(const Memory *memory, uint64_t line)
{
    const Plan *plan = memory->plan;
    const MemoryTiming *timing = &plan->timing->memory;
    uint32_t load = busy_share(memory->servers->load.dram, MAX_LOAD);
    uint32_t writes = busy_share(memory->servers->load.dram_writes, MAX_WRITE_LOAD);
    uint32_t mean = (timing->dram_queueing * load + timing->write_queueing * writes) / (TICKS - load);
    if (!plan->is_compiled)
        return mean;
    mean += (uint32_t)((uint64_t)mean * SLOWEST_SM_PERCENT * plan->first_wave / plan->blocks / 100);
    // In hundredths, the means of the sixteen equally likely parts of an exponential distribution.
    static const uint16_t draws[16] = {3, 10, 17, 25, 33, 42, 52, 63, 76, 90, 107, 127, 152, 186, 239, 377};
    return mean * draws[chance(~line / DRAM_PAGE_LINES) / 16] / 100;
}

static uint32_t spread_evenly(uint32_t mean, uint32_t spread, uint64_t place)
{
    return mean - spread + 2 * spread * chance(place) / 255;
}

uint32_t latency_of_l2(const Memory *memory, uint64_t line)
{
    const Plan *plan = memory->plan;
    uint32_t mean = MIN(plan->machine.latency.l2, plan->machine.latency.global);
    uint32_t spread = plan->is_compiled ? MIN(plan->timing->memory.l2_spread, mean / 4) : 0;
    return spread_evenly(mean, spread, line / 2) + l2_queueing(memory);
}

// A read waits out its channel's refresh, so a warp that reads from many channels mostly meets one.
static uint32_t refresh_wait(const MemoryTiming *timing, uint64_t line, Cycle cycle)
{
    uint32_t group = chance(line / CHANNEL_LINES) % REFRESH_GROUPS;
    uint32_t phase =
        (uint32_t)((cycle + group * timing->refresh_period / REFRESH_GROUPS) % timing->refresh_period);
    return timing->refresh - MIN(phase, timing->refresh);
}

uint32_t latency_of_dram(const Memory *memory, uint64_t line, Cycle cycle)
{
    const Plan *plan = memory->plan;
    const MemoryTiming *timing = &plan->timing->memory;
    uint32_t latency = plan->machine.latency.global;
    // The spread would outweigh a latency that is set far below the GPU's own.
    if (plan->is_compiled && timing->refresh_period > 0 && latency >= 3 * timing->dram_spread) {
        latency -= timing->refresh * timing->refresh / (2 * timing->refresh_period);
        latency += __builtin_parityll(line / SIDE_LINES) ? timing->dram_spread : -timing->dram_spread;
        latency =
            spread_evenly(latency, SLICE_SPREAD, line / SLICE_LINES) + refresh_wait(timing, line, cycle);
    }
    return memory->layout->busy_sms > 1 ? latency + l2_queueing(memory) + dram_queueing(memory, line)
                                        : latency;
}
