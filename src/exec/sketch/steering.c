// Divergent paths run one after another, `if` before `else`, and meet again at the block's `end`.
#include "base/alloc.h"
#include "exec/sketch/sketch_warp.h"

// Steps without an issue take no cycles, so only this allowance stops a loop that never issues.
enum { IDLE_STEPS_AT_START = 1 << 20, IDLE_STEPS_AN_ISSUE = 1 << 12 };

static int64_t warp_value(const Launch *launch, const SketchWarp *warp, uint32_t index, int slot)
{
    if (slot >= SLOT_COUNTERS)
        return warp->frames[slot - SLOT_COUNTERS].pass;
    if (slot >= SLOT_GRID_BLOCKS)
        return slot == SLOT_GRID_BLOCKS ? launch->blocks : dim3_side(launch->grid, slot - SLOT_GRID_DIM_X);
    if (slot >= SLOT_BLOCK_DIM_X)
        return dim3_side(launch->block, slot - SLOT_BLOCK_DIM_X);
    if (slot >= SLOT_BLOCK_THREADS)
        return slot == SLOT_BLOCK_THREADS ? launch->block_threads : launch->block_warps;
    if (slot >= SLOT_BLOCK_X)
        return dim3_side(dim3_position(launch->grid, (int64_t)warp->block), slot - SLOT_BLOCK_X);
    return slot == SLOT_BLOCK ? (int64_t)warp->block : index;
}

static void fill_lanes(const Launch *launch, const SketchWarp *warp, uint32_t index, int slot, int first_lane,
                       int64_t *values)
{
    uint64_t first =
        (uint64_t)first_lane + (slot == SLOT_LANE ? 0 : (uint64_t)index * (uint64_t)launch->warp_size);
    if (slot == SLOT_GID)
        first += warp->block * (uint64_t)launch->block_threads;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        values[lane] = (int64_t)(first + lane);
    for (int lane = 0; slot >= SLOT_TID_X && lane < WARP_LANES; lane++)
        values[lane] = dim3_side(dim3_position(launch->block, values[lane]), slot - SLOT_TID_X);
}

bool sketch_evaluate_lanes(const SketchExecutor *sketch, const SketchWarp *warp, uint32_t index,
                           const Expr *expr, int first, LaneMask mask, int64_t values[EXPR_LANES])
{
    int64_t slots[EXPR_SLOTS], varying[SLOT_WARP][EXPR_LANES];
    for (uint64_t left = expr_slots_read(expr); left; left &= left - 1) {
        int slot = __builtin_ctzll(left);
        if (slot < SLOT_WARP)
            fill_lanes(sketch->launch, warp, index, slot, first, varying[slot]);
        else
            slots[slot] = warp_value(sketch->launch, warp, index, slot);
    }
    return expr_evaluate_lanes(expr, &(ExprLanes){slots, varying, SLOT_WARP}, (uint32_t)(mask >> first),
                               values);
}

bool sketch_evaluate(const SketchExecutor *sketch, const SketchWarp *warp, const Expr *expr, int64_t *value)
{
    int64_t slots[EXPR_SLOTS];
    for (uint64_t left = expr_slots_read(expr); left; left &= left - 1)
        slots[__builtin_ctzll(left)] = warp_value(sketch->launch, warp, warp->warp, __builtin_ctzll(left));
    return expr_evaluate(expr, slots, value);
}

// Keeps in `*mask` the lanes that take an `if`, or that make the frame's pass of a loop. `*least` gets the
// least count among those.
static bool select_lanes(const SketchExecutor *sketch, const SketchWarp *warp, uint32_t index,
                         const Step *step, LaneMask *mask, int64_t *least)
{
    int64_t pass = warp->frames[step->depth].pass, values[EXPR_LANES];
    *least = INT64_MAX;
    if (!step->value)
        return true;
    if (index == warp->warp && !(expr_slots_read(step->value) & SLOTS_BY_LANE)) {
        if (!sketch_evaluate(sketch, warp, step->value, least))
            return false;
        *mask = (step->kind == STEP_IF ? *least != 0 : *least > pass) ? *mask : 0;
        return true;
    }
    for (int lane = 0; lane < sketch->launch->warp_size; lane++) {
        if (lane % EXPR_LANES == 0 &&
            !sketch_evaluate_lanes(sketch, warp, index, step->value, lane, *mask, values))
            return false;
        int64_t value = values[lane % EXPR_LANES];
        if (step->kind == STEP_IF ? value == 0 : value <= pass)
            *mask &= ~(UINT64_C(1) << lane);
        else if (*mask >> lane & 1)
            *least = MIN(*least, value);
    }
    return true;
}

static bool enter_if(const SketchExecutor *sketch, SketchWarp *warp, const Step *step)
{
    SketchFrame *frame = &warp->frames[step->depth];
    int64_t unused;
    frame->outer_mask = warp->mask;
    if (!select_lanes(sketch, warp, warp->warp, step, &warp->mask, &unused))
        return false;
    frame->else_mask = frame->outer_mask & ~warp->mask;
    warp->step = warp->mask ? warp->step + 1 : step->target;
    return true;
}

// Starts the frame's pass of the loop at `opener` with the lanes that make it, or leaves the loop.
static bool begin_pass(const SketchExecutor *sketch, SketchWarp *warp, uint32_t opener)
{
    const Step *loop = &sketch->steps[opener];
    SketchFrame *frame = &warp->frames[loop->depth];
    if (loop->fixed_count && frame->pass >= loop->fixed_count)
        warp->mask = 0;
    if (warp->mask && frame->pass >= frame->next_exit &&
        !select_lanes(sketch, warp, warp->warp, loop, &warp->mask, &frame->next_exit))
        return false;
    frame->issues_then = warp->issues;
    warp->step = (warp->mask ? opener : loop->target) + 1;
    if (!warp->mask)
        warp->mask = frame->outer_mask & warp->live;
    return true;
}

static bool end_pass(const SketchExecutor *sketch, SketchWarp *warp, const Step *step)
{
    const Step *loop = &sketch->steps[step->opener];
    SketchFrame *frame = &warp->frames[loop->depth];
    // After a pass without an issue, each like it would be the same.
    if (frame->issues_then != warp->issues || loop->counter_steers) {
        frame->pass++;
    } else if (loop->value) {
        frame->pass = frame->next_exit;
    } else {
        warp->live &= ~warp->mask; // these lanes will never issue again
        warp->mask = 0;
    }
    return begin_pass(sketch, warp, step->opener);
}

static bool take_step(const SketchExecutor *sketch, SketchWarp *warp, const Step *step)
{
    SketchFrame *frame = &warp->frames[step->depth];
    switch (step->kind) {
    case STEP_IF:
        return enter_if(sketch, warp, step);
    case STEP_ELSE:
        warp->mask = frame->else_mask;
        warp->step = warp->mask ? warp->step + 1 : step->target;
        return true;
    case STEP_END_IF:
        warp->mask = frame->outer_mask & warp->live;
        warp->step++;
        return true;
    case STEP_LOOP:
        *frame = (SketchFrame){.outer_mask = warp->mask, .next_exit = step->fixed_count};
        return begin_pass(sketch, warp, warp->step);
    default:
        return end_pass(sketch, warp, step);
    }
}

bool sketch_steer(const SketchExecutor *sketch, SketchWarp *warp)
{
    for (;;) {
        const Step *step = &sketch->steps[warp->step];
        // With no lane left on this path, the innermost block ends.
        if (!warp->mask && step->kind != STEP_ELSE && step->kind != STEP_END_IF &&
            step->kind != STEP_END_LOOP) {
            if (step->parent == STEP_NONE)
                return true;
            warp->step = sketch->steps[step->parent].target;
            continue;
        }
        if (step->kind == STEP_END)
            warp->mask = 0;
        if (step->kind <= STEP_EXIT || step->kind == STEP_END)
            return true;
        if (++warp->idle_steps > IDLE_STEPS_AT_START + warp->issues * IDLE_STEPS_AN_ISSUE)
            warp->fault = FAULT_IDLE;
        else if (!take_step(sketch, warp, step))
            warp->fault = FAULT_DIVISION;
        if (warp->fault)
            return false;
    }
}

static bool all_threads_enter(const SketchExecutor *sketch, const SketchWarp *warp, const Step *block)
{
    bool is_else = block->kind == STEP_ELSE;
    const Step *step = is_else ? &sketch->steps[block->opener] : block;
    if (!step->value || !(expr_slots_read(step->value) & SLOTS_BY_THREAD))
        return true;
    for (int index = 0; index < sketch->launch->block_warps; index++) {
        LaneMask lanes = launch_warp_lanes(sketch->launch, (int64_t)warp->block, index), taken = lanes;
        int64_t unused;
        if (lanes && (!select_lanes(sketch, warp, (uint32_t)index, step, &taken, &unused) ||
                      taken != (is_else ? 0 : lanes)))
            return false;
    }
    return true;
}

bool sketch_block_agrees(const SketchExecutor *sketch, const SketchWarp *warp)
{
    for (uint32_t outer = sketch->steps[warp->step].parent; outer != STEP_NONE;
         outer = sketch->steps[outer].parent)
        if (!all_threads_enter(sketch, warp, &sketch->steps[outer]))
            return false;
    return true;
}
