// How busy each unit is, and how many loads are in flight, along a run. A gauge is kept as its sums over
// equal steps, which double whenever the run outgrows them.
#pragma once

#include "gpu/resources.h"
#include "timeline/span.h"

// A Resource, whose gauge is its share of its peak, or this.
typedef unsigned Gauge;
enum { GAUGE_LOADS = RESOURCE_COUNT, GAUGE_COUNT };

typedef struct {
    float sums[GAUGE_COUNT];
    int32_t load_change; // loads that start in the step, less those that end; 0 once it is closed
} GaugeStep;

// Starts zeroed.
typedef struct {
    GaugeStep *steps;
    size_t count, capacity;
    size_t closed;  // steps whose sums are final
    unsigned shift; // a step is 2 to this many cycles
    int64_t loads;  // in flight at the end of the closed steps
    double totals[GAUGE_COUNT];
} Gauges;

void gauges_free(Gauges *gauges);

static inline Cycle gauges_step_end(const Gauges *gauges)
{
    return (Cycle)(gauges->closed + 1) << gauges->shift;
}

// `issued` lies in the open step.
void gauges_add_load(Gauges *gauges, Cycle issued, Cycle done);
// Closes the open step, by whose end each resource has been given so many cycles of work in all. What the
// step has no room for queues for the next.
void gauges_close_step(Gauges *gauges, const double booked[RESOURCE_COUNT]);

// Over [from, to). Part of a step counts as the step's mean.
double gauges_mean(const Gauges *gauges, Gauge gauge, Cycle from, Cycle to);
