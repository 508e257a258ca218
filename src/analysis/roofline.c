#include "analysis/roofline.h"

#include "analysis/verdict.h"

#include <inttypes.h>
#include <math.h>

bool roofline_of(const Metrics *metrics, Roofline *roofline)
{
    const LaunchFacts *launch = &metrics->launch;
    if (!(metrics->flops > 0 && metrics->gpu_cycles > 0 && launch->flops_a_cycle[metrics->main_pipe] > 0))
        return false;
    bool has_clock = launch->clock_hz > 0;
    double clock = has_clock ? launch->clock_hz : 1;
    *roofline = (Roofline){
        .flop_unit = has_clock ? "FLOP/s" : "FLOP/cycle",
        .byte_unit = has_clock ? "B/s" : "B/cycle",
        .peak_flops = launch->flops_a_cycle[metrics->main_pipe] * clock,
        .peak_bytes = launch->dram_bytes_a_cycle > 0 ? launch->dram_bytes_a_cycle * clock : INFINITY,
        .flops = metrics->flops / metrics->gpu_cycles * clock,
        .bytes = metrics->dram_bytes / metrics->gpu_cycles * clock,
        .intensity = metrics->dram_bytes > 0 ? metrics->flops / metrics->dram_bytes : INFINITY,
    };
    roofline->ridge = roofline->peak_flops / roofline->peak_bytes;
    roofline->roof = fmin(roofline->peak_flops, roofline->intensity * roofline->peak_bytes);
    return true;
}

void roofline_say(const Metrics *metrics, const Roofline *roofline, Buffer *out)
{
    sentence_add(out, "Roofline: the launch does %s",
                 units_scaled(roofline->flops, roofline->flop_unit).text);
    if (isfinite(roofline->intensity))
        buffer_printf(out, " and moves %s, at %s FLOPs a byte",
                      units_scaled(roofline->bytes, roofline->byte_unit).text,
                      units_real(roofline->intensity).text);
    buffer_printf(
        out, ". That is %s of its roof, the %s that %s allows.",
        units_percent(roofline->flops / roofline->roof).text,
        units_scaled(roofline->roof, roofline->flop_unit).text,
        resource_table[roofline->intensity < roofline->ridge ? RESOURCE_DRAM : metrics->main_pipe].phrase);
}

void units_by_share(const Metrics *metrics, UnitShare units[UNIT_SHARE_COUNT])
{
    units[0] = (UnitShare){"issue", "issue", metrics->issue_share};
    units[1] = (UnitShare){"shared_memory", "shared memory", metrics->shared_memory_share};
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        units[2 + resource] = (UnitShare){resource_table[resource].key, resource_table[resource].label,
                                          metrics->units[resource]};
    for (size_t i = 1; i < UNIT_SHARE_COUNT; i++) {
        UnitShare unit = units[i];
        size_t at = i;
        for (; at > 0 && units[at - 1].share < unit.share; at--)
            units[at] = units[at - 1];
        units[at] = unit;
    }
}

void launch_say(const Metrics *metrics, Buffer *out)
{
    enum { FEW_WAVES = 8 }; // the tail of more is a small part of the launch
    const LaunchFacts *launch = &metrics->launch;
    double tail = metrics->waves - floor(metrics->waves);
    if (launch->is_uneven)
        sentence_add(out, "Its blocks do unequal work, and each goes to the first SM with room.");
    else if (metrics->waves > 1 && metrics->waves < FEW_WAVES && tail > 0)
        sentence_add(out, "The last of its %.0f waves fills only %s of the GPU.", ceil(metrics->waves),
                     units_percent(tail).text);
    if (launch->cycles > 0 && launch->busiest_sm != metrics->sm)
        sentence_add(out, "SM %" PRIu32 " ends last.", launch->busiest_sm);
    if (launch->is_extrapolated)
        sentence_add(out, "These totals are extrapolated from its steady state; with a value for --cycles, "
                          "it is run in full.");
}
