#include "model/chip/latency.h"

#include "base/alloc.h"
#include "model/hash.h"

// A spread shrinks with a latency that is set to less than so many times as much.
enum { L2_SPREADS = 4, DRAM_SPREADS = 3 };

void latency_add_load(Chip *chip, Cycle cycle, RecentLoad added)
{
    RecentLoad *load = &chip->state->load;
    Cycle passed = cycle - MIN(cycle, chip->state->load_cycle);
    Cycle span = chip->plan->timing->delay.load_window + passed;
    load->l2 += added.l2 - load->l2 * passed / span;
    load->l2_reads += added.l2_reads - load->l2_reads * passed / span;
    load->dram += added.dram - load->dram * passed / span;
    load->dram_writes += added.dram_writes - load->dram_writes * passed / span;
    chip->state->load_cycle += passed;
}

// Ticks a cycle.
static uint32_t busy_share(const DelayTiming *timing, uint64_t load, uint32_t most)
{
    return (uint32_t)MIN(load / timing->load_window, most);
}

// As in an M/M/1 queue, the mean wait grows as load / (1 - load).
static uint32_t l2_queueing(const Chip *chip)
{
    const DelayTiming *timing = &chip->plan->timing->delay;
    uint32_t load = busy_share(timing, chip->state->load.l2, timing->max_load);
    return timing->l2_queueing * load / (TICKS - load);
}

static uint32_t dram_queueing(const Chip *chip, uint64_t line)
{
    const Plan *plan = chip->plan;
    const DelayTiming *timing = &plan->timing->delay;
    uint32_t load = busy_share(timing, chip->state->load.dram, timing->max_load);
    uint32_t writes = busy_share(timing, chip->state->load.dram_writes, timing->max_write_load);
    uint32_t mean = (timing->dram_queueing * load + timing->write_queueing * writes) / (TICKS - load);
    if (!plan->timing->has.uneven_latency)
        return mean;
    mean += (uint32_t)((uint64_t)mean * timing->slowest_sm_percent * plan->first_wave / plan->blocks /
                       HUNDREDTHS);
    // The means of the sixteen equally likely parts of an exponential distribution.
    static const uint16_t percents[] = {3, 10, 17, 25, 33, 42, 52, 63, 76, 90, 107, 127, 152, 186, 239, 377};
    return mean * percents[hash_draw(~line / timing->queue_lines) * COUNT_OF(percents) / HASH_DRAWS] /
           HUNDREDTHS;
}

// From -spread to spread.
static int spread_evenly(uint32_t spread, uint64_t place)
{
    return (int)(2 * spread * hash_draw(place) / (HASH_DRAWS - 1)) - (int)spread;
}

uint32_t latency_of_l2(const Chip *chip, uint64_t line)
{
    const Timing *timing = chip->plan->timing;
    uint32_t mean = timing->latency.l2;
    uint32_t spread = timing->has.uneven_latency ? MIN(timing->delay.l2_spread, mean / L2_SPREADS) : 0;
    return (uint32_t)((int)mean + spread_evenly(spread, line / timing->delay.l2_spread_lines)) +
           l2_queueing(chip);
}

// A read waits out its channel's refresh, so a warp that reads from many channels mostly meets one.
static uint32_t refresh_wait(const DelayTiming *timing, uint64_t line, Cycle cycle)
{
    uint32_t group = hash_draw(line / timing->channel_lines) % timing->refresh_groups;
    uint32_t phase = (uint32_t)((cycle + group * timing->refresh_period / timing->refresh_groups) %
                                timing->refresh_period);
    return timing->refresh - MIN(phase, timing->refresh);
}

// What the line's place and the moment add to the mean latency. Over all reads it comes to nothing.
static int dram_departure(const DelayTiming *timing, uint64_t line, Cycle cycle)
{
    int side = __builtin_parityll(line / timing->side_lines) ? 1 : -1;
    uint32_t mean_refresh = timing->refresh * timing->refresh / (2 * timing->refresh_period);
    return side * (int)timing->side_spread + spread_evenly(timing->slice_spread, line / timing->slice_lines) +
           (int)refresh_wait(timing, line, cycle) - (int)mean_refresh;
}

uint32_t latency_of_dram(const Chip *chip, uint64_t line, Cycle cycle)
{
    const Timing *timing = chip->plan->timing;
    int latency = (int)timing->latency.global, full = DRAM_SPREADS * (int)timing->delay.side_spread;
    if (timing->has.uneven_latency)
        latency += dram_departure(&timing->delay, line, cycle) * MIN(latency, full) / full;
    return (uint32_t)latency +
           (chip->layout->busy_clusters > 1 ? l2_queueing(chip) + dram_queueing(chip, line) : 0);
}
