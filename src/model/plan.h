// Everything about a run that does not change while it runs.
#pragma once

#include "model/cost.h"
#include "model/model.h"
#include "model/pins.h"

typedef struct {
    const Program *program;
    Machine machine;
    Launch launch;
    Launch clusters;      // the same, as the chip deals it out
    const Timing *timing; // the machine's, with only the features and costs that apply to this run
    Executor *executor;
    Pins *pins; // NULL unless the run is held to a GPU's stamps

    Cost *costs; // by instruction, with registers renumbered from 0 in the order of `registers`
    Register registers[REGISTER_COUNT];
    uint32_t register_count;

    uint32_t sm;          // the one that is shown
    uint64_t blocks;      // that it runs
    uint32_t cluster_sms; // that are run together, it among them
    uint32_t schedulers, slots, rows;
    uint32_t first_wave; // the blocks that start on the empty SM
    uint32_t block_slots;
    uint32_t code_lines;
    Cycle cycle_limit;
    bool is_retimed;    // some latency is not the one that the control bits were compiled for
    bool counts_groups; // some instruction waits for a scoreboard to fall to a level, or for copies
    bool has_mbarriers, has_group_mma;
} Plan;

// Adds the executor's pages to `pages`. After a failure too, the plan needs plan_free.
bool plan_init(Plan *plan, const ModelSetup *setup, Pages *pages, Error *error);
void plan_free(Plan *plan);

// What a reader of the results should know about how this run was modelled.
void plan_state_assumptions(const Plan *plan, Notes *assumptions);
// Those of them that lower the confidence.
void plan_state_doubts(const Plan *plan, Doubts *doubts);

// What is known of the launch before it runs. A whiteboard machine has a clock only if the user gave it one.
LaunchFacts plan_launch_facts(const Plan *plan, bool is_clock_given);
