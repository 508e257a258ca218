// Everything about a run that does not change while it runs.
#pragma once

#include "model/cost.h"
#include "model/model.h"

// How many blocks of the grid touch the same global memory as one block does through an instruction.
typedef struct {
    uint32_t sms; // that each of its sectors goes to, in sixteenths: 16 if it is this SM's alone
    // Of 256, the sectors that no other SM has brought into L2 beforehand: in the first wave of blocks, and
    // later.
    uint32_t first_fresh_share, fresh_share;
    uint32_t merged_sms;   // in sixteenths: that one answer from L2 serves, as they ask at the same time
    uint32_t grid_sectors; // that the whole grid touches through it; 0 if unknown
    bool leaves_gaps;      // its stores leave parts of their sectors unwritten
} Sharing;

#define SHARING_NONE ((Sharing){.sms = 16, .merged_sms = 16, .first_fresh_share = 256, .fresh_share = 256})

typedef struct {
    const Program *program;
    Machine machine;
    Launch launch;
    const Timing *timing;
    Executor *executor;
    Cost *costs;      // by instruction, with registers renumbered from 0 in the order of `registers`
    Sharing *sharing; // by instruction
    Register registers[REGISTER_COUNT];
    uint32_t register_count;

    uint32_t sm;
    uint64_t blocks; // that this SM runs
    uint32_t schedulers, slots, rows;
    uint32_t first_wave; // the blocks that start on the empty SM
    uint32_t block_slots;
    bool frees_warps; // a warp's slot and registers serve a new block before the rest of its own has ended
    uint32_t code_lines;
    Cycle cycle_limit;
    bool issues_take_time;
    bool is_compiled;   // machine code, which is fetched through caches and drains; a sketch does neither
    bool uses_control;  // dependences come from control bits
    bool counts_groups; // some instruction waits for a counter to fall to a level, or for copies
} Plan;

// Adds the executor's pages to `pages`. After a failure too, the plan needs plan_free.
bool plan_init(Plan *plan, const ModelSetup *setup, Pages *pages, Error *error);
void plan_free(Plan *plan);

// What a reader of the results should know about how this run was modelled.
void plan_state_assumptions(const Plan *plan, Notes *assumptions);
