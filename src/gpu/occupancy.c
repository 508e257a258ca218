#include "gpu/occupancy.h"

#include "base/alloc.h"
#include "base/text.h"

#include <inttypes.h>

static const struct {
    const char *key, *words;
} limit_names[LIMIT_COUNT] = {
    [LIMIT_WARPS] = {"warps", "warps"},
    [LIMIT_BLOCKS] = {"blocks", "blocks"},
    [LIMIT_REGISTERS] = {"registers", "registers"},
    [LIMIT_SHARED_MEMORY] = {"shared_memory", "shared memory"},
    [LIMIT_BARRIERS] = {"barriers", "barriers"},
};

const char *limit_key(Limit limit)
{
    return limit_names[limit].key;
}

const char *limit_words(Limit limit)
{
    return limit_names[limit].words;
}

static int64_t round_up(int64_t value, int unit)
{
    return unit > 1 ? (value + unit - 1) / unit * unit : value;
}

static int how_many(int64_t capacity, int64_t each)
{
    return capacity && each ? (int)(capacity / each) : OCCUPANCY_UNLIMITED;
}

static LimitUse divide(int64_t capacity, int64_t asked, int64_t taken)
{
    return (LimitUse){capacity, asked, taken, how_many(capacity, taken), how_many(capacity, asked)};
}

static bool has_too_many_threads(const Occupancy *occupancy)
{
    return occupancy->needs.threads > occupancy->sm.max_block_threads;
}

static bool has_too_many_thread_regs(const Occupancy *occupancy)
{
    const SmLimits *sm = &occupancy->sm;
    return sm->max_thread_regs && occupancy->needs.regs > sm->max_thread_regs + sm->counts_zero_register;
}

// What the hardware tests at launch: as if every partition of the register file gave as much as the fullest.
static int64_t regs_tested_at_launch(const Occupancy *occupancy)
{
    if (occupancy->sm.allocation != ALLOCATE_BY_WARP)
        return occupancy->limits[LIMIT_REGISTERS].taken;
    return occupancy->warp_regs * round_up(occupancy->block_warps, occupancy->sm.block_warp_multiple);
}

static void limit_by_warps(Occupancy *occupancy)
{
    LimitUse *use = &occupancy->limits[LIMIT_WARPS];
    *use = divide(occupancy->sm.max_warps, occupancy->block_warps, occupancy->block_warps);
    use->plain_blocks = how_many(use->capacity * occupancy->sm.warp_size, occupancy->needs.threads);
    if (has_too_many_threads(occupancy))
        use->blocks = 0;
}

static void limit_by_registers(Occupancy *occupancy)
{
    const SmLimits *sm = &occupancy->sm;
    LimitUse *use = &occupancy->limits[LIMIT_REGISTERS];
    int64_t asked = (int64_t)occupancy->needs.regs * occupancy->needs.threads;
    int64_t warp_regs = (int64_t)occupancy->needs.regs * sm->warp_size;
    int64_t taken = asked;
    if (sm->allocation == ALLOCATE_BY_BLOCK)
        taken = round_up(round_up(occupancy->block_warps, sm->warp_granularity) * warp_regs, sm->reg_unit);
    if (sm->allocation == ALLOCATE_BY_WARP) {
        occupancy->warp_regs = round_up(warp_regs, sm->reg_unit);
        taken = occupancy->warp_regs * occupancy->block_warps;
    }
    *use = divide(sm->max_regs, asked, taken);
    if (occupancy->warp_regs) {
        occupancy->partition_warps = (int)(sm->max_regs / sm->warp_granularity / occupancy->warp_regs);
        use->blocks = occupancy->partition_warps * sm->warp_granularity / occupancy->block_warps;
    }
    if (has_too_many_thread_regs(occupancy) ||
        (sm->max_block_regs && regs_tested_at_launch(occupancy) > sm->max_block_regs))
        use->blocks = 0;
}

static void limit_by_shared_memory(Occupancy *occupancy)
{
    const SmLimits *sm = &occupancy->sm;
    LimitUse *use = &occupancy->limits[LIMIT_SHARED_MEMORY];
    int64_t asked = occupancy->needs.smem;
    *use = divide(sm->max_smem, asked, round_up(asked + sm->reserved_smem, sm->smem_unit));
    if (sm->max_block_smem && asked > sm->max_block_smem)
        use->blocks = 0;
}

BlockNeeds occupancy_needs(const Launch *launch)
{
    return (BlockNeeds){launch->block_threads, launch->regs, launch->smem + launch->dynamic_smem,
                        launch->barriers};
}

Occupancy occupancy_compute(const SmLimits *sm, BlockNeeds needs)
{
    Occupancy occupancy = {.sm = *sm,
                           .needs = needs,
                           .block_warps = (needs.threads + sm->warp_size - 1) / sm->warp_size,
                           .blocks = OCCUPANCY_UNLIMITED,
                           .plain_blocks = OCCUPANCY_UNLIMITED};
    limit_by_warps(&occupancy);
    occupancy.limits[LIMIT_BLOCKS] = divide(sm->max_blocks, 1, 1);
    limit_by_registers(&occupancy);
    limit_by_shared_memory(&occupancy);
    occupancy.limits[LIMIT_BARRIERS] = divide(sm->max_barriers, needs.barriers, needs.barriers);
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        occupancy.blocks = MIN(occupancy.blocks, occupancy.limits[limit].blocks);
        occupancy.plain_blocks = MIN(occupancy.plain_blocks, occupancy.limits[limit].plain_blocks);
    }
    occupancy.warps = occupancy.blocks * occupancy.block_warps;
    occupancy.fraction = (double)occupancy.warps / sm->max_warps;
    return occupancy;
}

bool occupancy_is_limited_by(const Occupancy *occupancy, Limit limit)
{
    return occupancy->limits[limit].blocks == occupancy->blocks;
}

Limit occupancy_first_limiter(const Occupancy *occupancy)
{
    Limit limit = 0;
    while (!occupancy_is_limited_by(occupancy, limit))
        limit++;
    return limit;
}

void occupancy_explain_limit_misfit(const Occupancy *occupancy, Limit limit, char *text, size_t size)
{
    const SmLimits *sm = &occupancy->sm;
    const BlockNeeds *needs = &occupancy->needs;
    const LimitUse *use = &occupancy->limits[limit];
    if (limit == LIMIT_WARPS && has_too_many_threads(occupancy))
        text_print(text, size, "a block of %d threads is over the limit of %d threads a block",
                   needs->threads, sm->max_block_threads);
    else if (limit == LIMIT_REGISTERS && has_too_many_thread_regs(occupancy))
        text_print(text, size, "%d registers are over the limit of %d registers a thread", needs->regs,
                   sm->max_thread_regs);
    else if (limit == LIMIT_REGISTERS)
        text_print(text, size,
                   "%d threads of %d registers take %" PRId64 "%s, over the limit of %d registers a block",
                   needs->threads, needs->regs, regs_tested_at_launch(occupancy),
                   regs_tested_at_launch(occupancy) > use->asked ? " once rounded" : "", sm->max_block_regs);
    else if (limit == LIMIT_SHARED_MEMORY && needs->smem > sm->max_block_smem)
        text_print(text, size, "%d bytes of shared memory are over the limit of %d bytes a block",
                   needs->smem, sm->max_block_smem);
    else
        text_print(text, size, "a block takes %" PRId64 " %s%s, over the limit of %" PRId64 " an SM",
                   use->taken, limit == LIMIT_SHARED_MEMORY ? "bytes of " : "", limit_words(limit),
                   use->capacity);
}

void occupancy_explain_misfit(const Occupancy *occupancy, char *text, size_t size)
{
    occupancy_explain_limit_misfit(occupancy, occupancy_first_limiter(occupancy), text, size);
}
