// The addresses of a sketch's loads, stores and atomics.
#include "base/alloc.h"
#include "exec/access_kind.h"
#include "exec/sketch/sketch_warp.h"

#include <inttypes.h>

enum { LINE_BYTES = 128, CONSTANT_BYTES = 64 << 10 }; // CUDA C++ Programming Guide, technical specifications
#define FRESH_BASE (UINT64_C(1) << 56)                // above every array that a sketch can name

static AccessSpace space_of(const Instruction *instruction)
{
    switch (instruction->space) {
    case SPACE_SHARED:
        return ACCESS_SHARED;
    case SPACE_LOCAL:
        return ACCESS_LOCAL;
    case SPACE_CONSTANT:
        return ACCESS_CONSTANT;
    default:
        return ACCESS_GLOBAL;
    }
}

uint64_t sketch_fresh_address(const Launch *launch, SketchWarp *warp, uint64_t bytes)
{
    uint64_t block_warps = (uint64_t)launch->block_warps, taken = warp->fresh_bytes;
    warp->fresh_bytes += bytes;
    return FRESH_BASE + taken * (uint64_t)launch->blocks * block_warps +
           (warp->block * block_warps + warp->warp) * bytes;
}

// The best case of each space. In global memory the grid streams through data that no cache has seen.
static void coalesce(const Launch *launch, SketchWarp *warp, const Step *step, Access *access, Effect *effect)
{
    uint64_t first = step->base;
    uint64_t stride = access->space == ACCESS_GLOBAL || access->space == ACCESS_SHARED ? access->width : 0;
    if (access->space == ACCESS_GLOBAL) {
        first = sketch_fresh_address(
            launch, warp, MAX(stride * (uint64_t)MIN(launch->warp_size, EXECUTOR_LANES), LINE_BYTES));
        effect_assume(effect, STAKE_NONE,
                      "An address made of registers counts as coalesced, and as new data each time.");
    }
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        access->addresses[lane] = first + lane * stride;
}

static bool check_address(const Access *access, const SketchWarp *warp, unsigned thread, int64_t address,
                          const char *mnemonic, Error *error)
{
    bool misaligned = ((uint64_t)address & (access->width - 1)) != 0;
    bool beyond = access->space == ACCESS_CONSTANT && address >= CONSTANT_BYTES;
    if (!misaligned && !beyond && (address >= 0 || access->space == ACCESS_GLOBAL))
        return true;
    error_set(error, "%s address: %s in thread %u of block %" PRIu64 " goes to byte %" PRId64,
              misaligned ? "misaligned" : "illegal", mnemonic, thread, warp->block, address);
    if (misaligned)
        return error_append(error,
                            ", and an access of %u bytes must be aligned to %u (addresses count bytes)",
                            access->width, access->width);
    return error_append(error,
                        beyond ? ", and constant memory holds 64 KiB" : ", below the start of its memory");
}

static bool fill_access(const SketchExecutor *sketch, SketchWarp *warp, uint8_t first, Effect *effect,
                        Error *error)
{
    const Step *step = &sketch->steps[warp->step];
    const Instruction *instruction = &sketch->program->instructions[step->instruction];
    Access *access = first ? &effect->upper : &effect->access;
    access->first_lane = first;
    access->space = space_of(instruction);
    access->kind = access_kind_of(instruction);
    access->width = MAX(1, instruction->access_bytes);
    access->lanes = (uint32_t)(warp->mask >> first);
    if (instruction->opcode == OP_LDSM || instruction->opcode == OP_STSM) {
        access->lanes &= instruction_matrix_lanes(instruction);
        access->width = MATRIX_ROW_BYTES;
    }
    access->assumed = step->value || access->space == ACCESS_LOCAL ? 0 : access->lanes;
    if (!step->value) {
        coalesce(sketch->launch, warp, step, access, effect);
        return true;
    }
    int64_t offsets[EXPR_LANES];
    if (!sketch_evaluate_lanes(sketch, warp, warp->warp, step->value, first, warp->mask, offsets))
        return error_set(error, "the address divides by zero");
    uint64_t all_bits = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        access->addresses[lane] = step->base + (uint64_t)offsets[lane];
        all_bits |= (uint64_t)offsets[lane];
    }
    if (!(all_bits & (access->width - 1)) && (access->space == ACCESS_GLOBAL || all_bits < CONSTANT_BYTES))
        return true;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        if (access->lanes >> lane & 1 &&
            !check_address(access, warp, warp->warp * (unsigned)sketch->launch->warp_size + first + lane,
                           offsets[lane], instruction->mnemonic, error))
            return false;
    return true;
}

bool sketch_access(const SketchExecutor *sketch, SketchWarp *warp, Effect *effect, Error *error)
{
    effect->kind = EFFECT_ACCESS;
    return fill_access(sketch, warp, 0, effect, error) &&
           (sketch->launch->warp_size <= EXECUTOR_LANES ||
            fill_access(sketch, warp, EXECUTOR_LANES, effect, error));
}
