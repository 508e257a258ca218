// A sketch's behaviour: its instructions in order, between the steps that steer lanes. Program.behaviour
// points at a SketchSteps.
#pragma once

#include "program/script/script.h"

// What an expression's variables stand for. Those before SLOT_WARP differ between the lanes of a warp.
typedef enum {
    SLOT_LANE,
    SLOT_TID,
    SLOT_GID,
    SLOT_TID_X,
    SLOT_TID_Y,
    SLOT_TID_Z,
    SLOT_WARP,
    SLOT_BLOCK,
    SLOT_BLOCK_X,
    SLOT_BLOCK_Y,
    SLOT_BLOCK_Z,
    SLOT_BLOCK_THREADS,
    SLOT_BLOCK_WARPS,
    SLOT_BLOCK_DIM_X,
    SLOT_BLOCK_DIM_Y,
    SLOT_BLOCK_DIM_Z,
    SLOT_GRID_BLOCKS,
    SLOT_GRID_DIM_X,
    SLOT_GRID_DIM_Y,
    SLOT_GRID_DIM_Z,
    SLOT_COUNTERS, // plus a loop's depth
} SketchSlot;

#define SLOTS_BY_LANE ((UINT64_C(1) << SLOT_WARP) - 1)
#define SLOTS_BY_THREAD ((UINT64_C(1) << SLOT_BLOCK) - 1)

typedef enum {
    STEP_PLAIN,   // an instruction with no effect but its timing
    STEP_ACCESS,  // `value`: the address; NULL for one that counts as coalesced
    STEP_BARRIER, // `value`: its number; `threads`: how many it waits for; either may be NULL
    STEP_SLEEP,   // `value`: nanoseconds, or NULL
    // These four have an mbarrier's number in `value`.
    STEP_MBARRIER, // `threads`: the arrivals that it expects
    STEP_ARRIVE,
    STEP_AWAIT,
    STEP_BULK, // `threads`: its bytes
    STEP_EXIT, // the last kind that issues
    STEP_IF,   // `value`: the condition; `target`: its STEP_ELSE, which is always there
    STEP_ELSE, // `target`: its STEP_END_IF
    STEP_END_IF,
    STEP_LOOP, // `value`: the count, or NULL for ever; `target`: its STEP_END_LOOP
    STEP_END_LOOP,
    STEP_END, // of the sketch
} StepKind;

#define STEP_NONE UINT32_MAX

enum { SKETCH_MBARRIERS = 32 };

typedef struct {
    StepKind kind;
    uint32_t instruction;
    uint32_t target;
    uint32_t opener; // of an `else` or an `end`: the step whose `target` it is
    uint32_t parent; // the STEP_IF, STEP_ELSE or STEP_LOOP that it lies under, or STEP_NONE
    uint32_t depth;  // of blocks around it; an `else` and an `end` count as their opener does
    int line;
    Expr *value, *threads;
    uint64_t base;       // of an access: added to its address
    int64_t fixed_count; // of a loop whose count is known before the run, and above 0; else 0
    bool counter_steers; // of a loop: a condition or a count inside it reads its counter
} Step;

typedef struct {
    Step *steps;
    size_t count, capacity;
    uint32_t depth; // the deepest nesting
} SketchSteps;
