#include "timeline/gauges.h"

#include "base/alloc.h"

#include <stdlib.h>

enum { MOST_STEPS = 16384 };

void gauges_free(Gauges *gauges)
{
    free(gauges->steps);
}

static void double_steps(Gauges *gauges)
{
    float cycles = (float)(UINT64_C(1) << gauges->shift);
    for (size_t i = 0; i < gauges->count; i += 2) {
        GaugeStep both = gauges->steps[i],
                  second = i + 1 < gauges->count ? gauges->steps[i + 1] : (GaugeStep){0};
        for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
            both.sums[gauge] += second.sums[gauge];
        both.sums[GAUGE_LOADS] += cycles * (float)both.load_change;
        both.load_change += second.load_change;
        // Half of this one is closed, and closing it whole would count that half's loads again.
        if (i + 1 == gauges->closed)
            both.sums[GAUGE_LOADS] -= cycles * (float)gauges->loads;
        gauges->steps[i / 2] = both;
    }
    gauges->count = (gauges->count + 1) / 2;
    gauges->closed /= 2;
    gauges->shift++;
}

static GaugeStep *step_at(Gauges *gauges, Cycle cycle)
{
    while (cycle >> gauges->shift >= MOST_STEPS)
        double_steps(gauges);
    while (gauges->count <= cycle >> gauges->shift)
        ARRAY_PUSH(gauges->steps, gauges->count, gauges->capacity, (GaugeStep){0});
    return &gauges->steps[cycle >> gauges->shift];
}

static void change_loads(Gauges *gauges, Cycle cycle, int32_t change)
{
    GaugeStep *step = step_at(gauges, cycle);
    Cycle rest = (((cycle >> gauges->shift) + 1) << gauges->shift) - cycle;
    step->sums[GAUGE_LOADS] += (float)change * (float)rest;
    step->load_change += change;
}

void gauges_add_load(Gauges *gauges, Cycle issued, Cycle done)
{
    change_loads(gauges, issued, 1);
    change_loads(gauges, done, -1);
    gauges->totals[GAUGE_LOADS] += (double)(done - issued);
}

void gauges_close_step(Gauges *gauges, const double booked[RESOURCE_COUNT])
{
    GaugeStep *step = step_at(gauges, gauges_step_end(gauges) - 1);
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        double room = (double)(UINT64_C(1) << gauges->shift) - step->sums[resource];
        double done = CLAMP(booked[resource] - gauges->totals[resource], 0, room);
        step->sums[resource] += (float)done;
        gauges->totals[resource] += done;
    }
    step->sums[GAUGE_LOADS] += (float)(gauges->loads * (INT64_C(1) << gauges->shift));
    gauges->loads += step->load_change;
    step->load_change = 0;
    if (++gauges->closed == MOST_STEPS)
        double_steps(gauges);
}

double gauges_mean(const Gauges *gauges, Gauge gauge, Cycle from, Cycle to)
{
    Cycle cycles = UINT64_C(1) << gauges->shift;
    double sum = 0;
    for (Cycle index = from / cycles; index < gauges->closed && index * cycles < to; index++)
        sum += gauges->steps[index].sums[gauge] *
               (double)(MIN(to, (index + 1) * cycles) - MAX(from, index * cycles));
    double mean = to > from ? sum / (double)cycles / (double)(to - from) : 0;
    return gauge == GAUGE_LOADS ? MAX(mean, 0) : MIN(mean, 1);
}
