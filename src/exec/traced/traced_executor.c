#include "exec/traced/traced_executor.h"

#include "base/alloc.h"
#include "exec/access_kind.h"
#include "program/traced.h"

#include <stdlib.h>

enum { WINDOW_BYTES = 1 << 24 }; // of shared and of local memory, in the generic address space

typedef struct {
    uint32_t warp; // among the kernel's
    uint32_t lanes, last_mask;
    bool is_borrowed;
    uint64_t position;
} TraceCursor;

typedef struct {
    Executor executor;
    const Program *program;
    const TracedKernel *kernel;
    PageId cursors; // one page, with a TraceCursor for each slot
} TracedExecutor;

// A block that the trace lacks does as one of those that it has.
static uint32_t start_warp(const Executor *base, Pages *pages, const WarpPlace *place)
{
    const TracedExecutor *executor = (const TracedExecutor *)base;
    const TracedKernel *kernel = executor->kernel;
    bool is_borrowed = !traced_find_warp(kernel, place->block, 0);
    uint64_t block = is_borrowed ? kernel->warps[place->block % kernel->warp_count].block : place->block;
    const TracedWarp *warp = traced_find_warp(kernel, block, place->warp);
    if (!warp || warp->step_count == 0)
        return EXECUTOR_DONE;
    TraceCursor *cursors = pages_write(pages, executor->cursors);
    cursors[place->slot] = (TraceCursor){(uint32_t)(warp - kernel->warps), (uint32_t)place->lanes,
                                         (uint32_t)place->lanes, is_borrowed, 0};
    return warp->steps[0].instruction;
}

static AccessSpace space_of(const TracedKernel *kernel, Space space, uint64_t address)
{
    bool is_generic = space == SPACE_GENERIC;
    if (space == SPACE_SHARED ||
        (is_generic && kernel->shared_base && address - kernel->shared_base < WINDOW_BYTES))
        return ACCESS_SHARED;
    if (space == SPACE_LOCAL ||
        (is_generic && kernel->local_base && address - kernel->local_base < WINDOW_BYTES))
        return ACCESS_LOCAL;
    return ACCESS_GLOBAL;
}

static void describe_access(const TracedKernel *kernel, const Instruction *instruction,
                            const TracedStep *step, Access *access)
{
    access->kind = access_kind_of(instruction);
    access->width = instruction->access_bytes;
    access->lanes = step->mask;
    access->space =
        space_of(kernel, instruction->space, step->is_listed ? kernel->addresses[step->base] : step->base);
    for (uint64_t lane = 0, nth = 0; lane < EXECUTOR_LANES; lane++) {
        if (!(step->mask >> lane & 1))
            continue;
        uint64_t address =
            step->is_listed ? kernel->addresses[step->base + nth] : step->base + nth * (uint64_t)step->stride;
        access->addresses[lane] = access->space == ACCESS_GLOBAL ? address : address % WINDOW_BYTES;
        nth++;
    }
}

static bool execute(const Executor *base, Pages *pages, uint32_t slot, uint64_t cycle, Effect *effect,
                    Error *error)
{
    (void)cycle, (void)error;
    const TracedExecutor *executor = (const TracedExecutor *)base;
    TraceCursor *cursor = (TraceCursor *)pages_write(pages, executor->cursors) + slot;
    const TracedWarp *warp = &executor->kernel->warps[cursor->warp];
    const TracedStep *step = &warp->steps[cursor->position++];
    const Instruction *instruction = &executor->program->instructions[step->instruction];
    // The trace's mask leaves out lanes whose guard is false, so an empty one says nothing of the path.
    effect->mask = cursor->last_mask =
        step->mask & cursor->lanes ? step->mask & cursor->lanes : cursor->last_mask;
    effect->next = cursor->position < warp->step_count ? step[1].instruction : EXECUTOR_DONE;
    if (cursor->is_borrowed)
        effect_assume(effect, STAKE_SLIGHT,
                      "The trace lacks some blocks of the grid; they repeat blocks that it has, at the same "
                      "addresses.");
    if (instruction->space != SPACE_NONE && instruction->space != SPACE_CONSTANT) {
        effect->kind = EFFECT_ACCESS;
        describe_access(executor->kernel, instruction, step, &effect->access);
    } else if (instruction->class == CLASS_BARRIER && step->mask) {
        effect->kind = mnemonic_has(instruction->mnemonic, "ARV") ? EFFECT_BARRIER_ARRIVE : EFFECT_BARRIER;
        effect->barrier = effect->barrier_threads = 0;
    } else if (effect->next != step->instruction + 1 && effect->next != EXECUTOR_DONE) {
        effect->kind = EFFECT_JUMP;
    }
    return true;
}

static void free_executor(Executor *executor)
{
    free(executor);
}

Executor *traced_executor_new(const ExecutorSetup *setup, const Settings *settings, Error *error)
{
    (void)settings;
    const TracedKernel *kernel = setup->program->behaviour;
    const uint32_t *block = kernel->launch.block;
    Dim3 traced = {block[0], block[1], block[2]};
    if (setup->launch->block_threads != dim3_count(traced)) {
        error_set(error, "the trace is of blocks of %s threads, which a setting cannot change",
                  dim3_text(traced).text);
        return NULL;
    }
    TracedExecutor *executor = alloc_new(1, sizeof *executor);
    *executor = (TracedExecutor){
        .executor = {.start = start_warp, .execute = execute, .free = free_executor},
        .program = setup->program,
        .kernel = kernel,
        .cursors = pages_add(setup->pages, 1, setup->warp_slots * sizeof(TraceCursor)),
    };
    return &executor->executor;
}
