#include "exec/sketch/sketch_executor.h"

#include "base/alloc.h"
#include "exec/bulk_rows.h"
#include "exec/sketch/sketch_warp.h"

#include <inttypes.h>
#include <stdlib.h>

static uint32_t next_instruction(const SketchExecutor *sketch, const SketchWarp *warp)
{
    return warp->mask ? sketch->steps[warp->step].instruction : EXECUTOR_DONE;
}

static uint32_t start(const Executor *executor, Pages *pages, const WarpPlace *place)
{
    const SketchExecutor *sketch = (const SketchExecutor *)executor;
    SketchWarp *warp = pages_write(pages, sketch->first_page + place->slot);
    *warp =
        (SketchWarp){.mask = place->lanes, .live = place->lanes, .warp = place->warp, .block = place->block};
    // A fault cannot be told from here: the warp names any instruction, and its issue fails.
    return sketch_steer(sketch, warp) ? next_instruction(sketch, warp) : 0;
}

static bool locate(const SketchExecutor *sketch, const Step *step, Error *error)
{
    return error_locate(error, sketch->program->files[0].path, step->line);
}

static bool report_fault(const SketchExecutor *sketch, const SketchWarp *warp, Error *error)
{
    const Step *step = &sketch->steps[warp->step];
    if (warp->fault == FAULT_DIVISION) {
        error_set(error, "division by zero in warp %u of block %" PRIu64, warp->warp, warp->block);
        return locate(sketch, step, error);
    }
    if (step->kind == STEP_END_LOOP)
        step = &sketch->steps[step->opener];
    while (step->kind != STEP_LOOP && step->parent != STEP_NONE)
        step = &sketch->steps[step->parent];
    error_set(error, "this loop goes round and round without issuing an instruction, so no time passes");
    return locate(sketch, step, error);
}

static bool read_argument(const SketchExecutor *sketch, const SketchWarp *warp, const Expr *expr,
                          int64_t *value, Error *error)
{
    *value = 0;
    return !expr || sketch_evaluate(sketch, warp, expr, value) || error_set(error, "division by zero");
}

static bool arrive(const SketchExecutor *sketch, const SketchWarp *warp, const Step *step, Effect *effect,
                   Error *error)
{
    int64_t number, threads;
    if (!read_argument(sketch, warp, step->value, &number, error) ||
        !read_argument(sketch, warp, step->threads, &threads, error))
        return false;
    if (number < 0 || number >= NUMBERED_BARRIERS)
        return error_set(error, "there is no barrier %" PRId64 ": a block has barriers 0 to %d", number,
                         NUMBERED_BARRIERS - 1);
    if (step->threads && (threads <= 0 || threads % sketch->launch->warp_size || threads > INT32_MAX))
        return error_set(
            error, "a barrier cannot wait for %" PRId64 " threads: it counts whole warps, in multiples of %d",
            threads, sketch->launch->warp_size);
    bool goes_on = mnemonic_has(sketch->program->instructions[step->instruction].mnemonic, "ARV");
    effect->kind = goes_on ? EFFECT_BARRIER_ARRIVE : EFFECT_BARRIER;
    effect->barrier = (uint32_t)number;
    effect->barrier_threads = (uint32_t)threads;
    if (warp->mask != warp->live || (!step->threads && !sketch_block_agrees(sketch, warp)))
        effect_assume(effect, STAKE_SLIGHT,
                      "A barrier under a divergent condition is undefined behaviour in CUDA. Here each "
                      "warp that reaches it counts as arrived, and exited threads are not waited for.");
    return true;
}

// A warp arrives once, whatever its lanes, and its nth `await` is for the nth phase.
static bool use_mbarrier(const SketchExecutor *sketch, SketchWarp *warp, const Step *step, Effect *effect,
                         Error *error)
{
    enum { MOST_COUNT = 256 << 10 };
    int64_t number, count;
    if (!read_argument(sketch, warp, step->value, &number, error) ||
        !read_argument(sketch, warp, step->threads, &count, error))
        return false;
    if (number < 0 || number >= SKETCH_MBARRIERS)
        return error_set(error, "there is no mbarrier %" PRId64 ": a block has mbarriers 0 to %d", number,
                         SKETCH_MBARRIERS - 1);
    if ((step->kind == STEP_MBARRIER || step->kind == STEP_BULK) && (count < 1 || count > MOST_COUNT))
        return error_set(error, "after the mbarrier's number come its %s, from 1 to %d",
                         step->kind == STEP_BULK ? "copy's bytes" : "arrivals", MOST_COUNT);
    effect->kind = step->kind == STEP_BULK ? EFFECT_BULK_COPY : EFFECT_MBARRIER;
    effect->access.lanes = 1;
    effect->access.addresses[0] = (uint64_t)number;
    effect->mbarrier = (MbarrierUse){.action = step->kind == STEP_MBARRIER ? MBARRIER_DECLARE
                                               : step->kind == STEP_ARRIVE ? MBARRIER_ARRIVE
                                                                           : MBARRIER_WAIT,
                                     .arrivals = step->kind == STEP_MBARRIER ? (uint32_t)count : 1,
                                     .parity = warp->parities >> number & 1};
    warp->parities ^= (uint32_t)(step->kind == STEP_AWAIT) << number;
    if (step->kind == STEP_BULK) {
        effect->bulk =
            bulk_straight(ACCESS_COPY,
                          sketch_fresh_address(sketch->launch, warp,
                                               ((uint64_t)count + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES),
                          (uint32_t)count);
        effect->bulk.mbarrier = (uint32_t)number;
        effect->bulk.arrives = true;
    }
    return true;
}

static bool take_effect(const SketchExecutor *sketch, SketchWarp *warp, const Step *step, Effect *effect,
                        Error *error)
{
    int64_t ns;
    switch (step->kind) {
    case STEP_ACCESS:
        return sketch_access(sketch, warp, effect, error);
    case STEP_BARRIER:
        return arrive(sketch, warp, step, effect, error);
    case STEP_MBARRIER:
    case STEP_ARRIVE:
    case STEP_AWAIT:
    case STEP_BULK:
        return use_mbarrier(sketch, warp, step, effect, error);
    case STEP_SLEEP:
        if (!read_argument(sketch, warp, step->value, &ns, error))
            return false;
        effect->kind = EFFECT_SLEEP;
        effect->sleep_ns = (uint32_t)CLAMP(ns, 0, (int64_t)UINT32_MAX);
        return true;
    default:
        warp->live &= ~warp->mask;
        warp->mask = 0;
        return true;
    }
}

// The usual end of a pass, which spares a tight loop the general steering: no lane leaves.
static const Step *loop_back(const SketchExecutor *sketch, SketchWarp *warp, const Step *end)
{
    SketchFrame *frame = &warp->frames[end->depth];
    if (frame->pass + 1 >= frame->next_exit)
        return end;
    frame->pass++;
    frame->issues_then = warp->issues;
    warp->step = end->opener + 1;
    return &sketch->steps[warp->step];
}

static bool execute(const Executor *executor, Pages *pages, uint32_t slot, uint64_t cycle, Effect *effect,
                    Error *error)
{
    (void)cycle;
    const SketchExecutor *sketch = (const SketchExecutor *)executor;
    SketchWarp *warp = pages_write(pages, sketch->first_page + slot);
    const Step *step = &sketch->steps[warp->step];
    if (warp->fault)
        return report_fault(sketch, warp, error);
    effect->mask = warp->mask;
    if (step->kind != STEP_PLAIN && !take_effect(sketch, warp, step, effect, error))
        return locate(sketch, step, error);
    warp->issues++;
    warp->step++;
    step++;
    if (step->kind == STEP_END_LOOP && warp->mask)
        step = loop_back(sketch, warp, step);
    if ((step->kind > STEP_EXIT || !warp->mask) && !sketch_steer(sketch, warp))
        return report_fault(sketch, warp, error);
    effect->next = next_instruction(sketch, warp);
    return true;
}

static void describe(const Executor *executor, const Pages *pages, uint32_t slot, WarpDetail *detail)
{
    const SketchExecutor *sketch = (const SketchExecutor *)executor;
    const SketchWarp *warp = pages_read(pages, sketch->first_page + slot);
    detail->has_lanes = true;
    detail->existing_lanes = launch_warp_lanes(sketch->launch, (int64_t)warp->block, (int)warp->warp);
    detail->live_lanes = warp->live;
    detail->active_lanes = warp->mask;
}

static void release(Executor *executor)
{
    free(executor);
}

Executor *sketch_executor_new(const ExecutorSetup *setup, const Settings *settings, Error *error)
{
    (void)settings;
    (void)error;
    const SketchSteps *steps = setup->program->behaviour;
    SketchExecutor *sketch = alloc_new(1, sizeof *sketch);
    *sketch = (SketchExecutor){
        .executor = {.start = start, .execute = execute, .describe = describe, .free = release},
        .program = setup->program,
        .launch = setup->launch,
        .steps = steps->steps,
        .first_page = pages_add(setup->pages, setup->warp_slots,
                                sizeof(SketchWarp) + steps->depth * sizeof(SketchFrame)),
    };
    return &sketch->executor;
}
