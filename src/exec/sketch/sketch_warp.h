// A warp's place in a sketch, and how `if` and `repeat` steer its lanes.
#pragma once

#include "exec/executor.h"
#include "program/sketch/steps.h"

// A block that the warp is inside.
typedef struct {
    LaneMask outer_mask; // the lanes that go on after it
    LaneMask else_mask;
    int64_t pass;         // a loop's counter
    int64_t next_exit;    // the pass before which some lane next leaves the loop
    uint64_t issues_then; // the warp's `issues` when this pass began
} SketchFrame;

typedef enum { FAULT_NONE, FAULT_DIVISION, FAULT_IDLE } SketchFault;

// Lives in a page.
typedef struct {
    uint32_t step;
    LaneMask mask; // on the present path
    LaneMask live; // not yet exited
    uint32_t warp; // in its block
    uint64_t block;
    uint64_t issues;
    uint64_t fresh_bytes; // that it has read or written at addresses made of registers
    uint64_t idle_steps;  // taken to steer, which issue nothing
    SketchFault fault;
    uint32_t parities; // a bit for each mbarrier: of the phase that the warp awaits next

    SketchFrame frames[]; // by depth
} SketchWarp;

typedef struct {
    Executor executor;
    const Program *program;
    const Launch *launch;
    const Step *steps;
    PageId first_page;
} SketchExecutor;

// An expression's value in 32 lanes, from `first` on, of warp `index` of this warp's block, at this warp's
// counters. Only those of `mask` count.
bool sketch_evaluate_lanes(const SketchExecutor *sketch, const SketchWarp *warp, uint32_t index,
                           const Expr *expr, int first, LaneMask mask, int64_t values[EXPR_LANES]);

// For an expression that is the same in all lanes.
bool sketch_evaluate(const SketchExecutor *sketch, const SketchWarp *warp, const Expr *expr, int64_t *value);

// Moves on from `warp->step` to the next step that issues, or to the end, where `mask` is 0. False with
// `fault` set, at its step.
bool sketch_steer(const SketchExecutor *sketch, SketchWarp *warp);

// Whether the conditions and counts around the warp's step let every thread of its block reach it too.
bool sketch_block_agrees(const SketchExecutor *sketch, const SketchWarp *warp);

// So many bytes of global memory that nobody has touched.
uint64_t sketch_fresh_address(const Launch *launch, SketchWarp *warp, uint64_t bytes);

// Fills in the addresses of the warp's step. The error has no place yet.
bool sketch_access(const SketchExecutor *sketch, SketchWarp *warp, Effect *effect, Error *error);
