// One fork of the whole state: the chip, and the SMs that run together.
#pragma once

#include "model/sm/sm.h"

// What all forks of a run have in common.
typedef struct {
    const Plan *plan;
    ChipLayout chip;
    bool is_borrowed;
    SmLayout sms[LAUNCH_MAX_CLUSTER];
    InstructionCounts *unread_counts;
    ChangeSink nowhere;
} SimulationLayout;

// It must not move once it is attached.
typedef struct {
    Chip chip;
    Sm sms[LAUNCH_MAX_CLUSTER];
} Simulation;

// Adds all pages but the executor's, which must be there, and makes them the empty SMs of cycle 0. The deal
// and the sharing are borrowed from `known`, unless that is NULL.
void simulation_lay_out(SimulationLayout *layout, const Plan *plan, Pages *pages, const ChipLayout *known);
void simulation_free_layout(SimulationLayout *layout);

// Needed at the start, and after each fork of the pages. `counts` gets the first SM's, and may be NULL.
void simulation_attach(Simulation *simulation, SimulationLayout *layout, Pages *pages,
                       InstructionCounts *counts);
