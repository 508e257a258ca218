// Instructions that make lanes or warps wait for one another.
#include "base/alloc.h"
#include "exec/sass/contents.h"
#include "exec/sass/paths.h"

// The first enabled lane's value of a source, or `otherwise` if it is unknown.
static uint32_t scalar_source(const SassStep *step, unsigned which, uint32_t otherwise)
{
    LaneValues values;
    source_read(step->warp, &step->operation->sources[which], &values);
    uint32_t lane = first_lane(step->enabled);
    return which < step->operation->source_count && values.known >> lane & 1
               ? (uint32_t)values_lane(&values, lane)
               : otherwise;
}

static void write_members(const SassStep *step, uint16_t barrier, uint32_t members)
{
    LaneValues values;
    values.known = ALL_LANES;
    values.is_uniform = true;
    values.lanes[0] = members;
    if (barrier != NO_REGISTER)
        step_write_register(step, barrier, 1, &values);
}

// BSSY. Each lane keeps its own copy of a convergence barrier's members, as it would of a register.
void sync_begin(SassStep *step)
{
    write_members(step, step->operation->sources[0].index, step->enabled);
}

void sync_converge(SassStep *step)
{
    uint16_t barrier = step->operation->sources[0].index;
    if (step->warp->path_count > 1 && barrier != NO_REGISTER)
        paths_wait(step, step->enabled, (Path){.wait = WAIT_CONVERGENCE, .barrier = barrier});
}

// The lanes leave the barrier, so that its other members stop waiting for them. A guard that is unknown here
// belongs to the branch that follows, and lanes that are not waited for can do no harm.
void sync_break(SassStep *step)
{
    const SassOperation *operation = step->operation;
    uint32_t leaving = step->enabled & ~step->doubtful;
    if (operation->condition_count) {
        Predicate also = condition_read(step->warp, operation->conditions[0]);
        leaving &= also.value & also.known;
    }
    if (!leaving || operation->sources[0].index == NO_REGISTER)
        return;
    LaneRegister *members = &step->warp->registers[operation->sources[0].index];
    uint32_t before = members->lanes[first_lane(leaving)];
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        members->lanes[lane] &= members->lanes[lane] == before ? ~leaving : ALL_LANES;
    paths_settle(step);
}

// BMOV saves a barrier's members to a register, or restores them.
void sync_move_barrier(SassStep *step)
{
    LaneValues values;
    source_read(step->warp, &step->operation->sources[0], &values);
    step_write(step, &values);
    if (operation_has(step->operation, MOD_CLEAR))
        write_members(step, step->operation->sources[0].index, 0);
}

// Lanes may bring different masks: each group waits for its own.
void sync_warp(SassStep *step)
{
    if (step->warp->path_count == 1)
        return;
    LaneValues masks;
    source_read(step->warp, &step->operation->sources[0], &masks);
    uint32_t awaited =
        step->operation->source_count && !operation_has(step->operation, MOD_ALL) ? 0 : ALL_LANES;
    FOR_EACH_LANE(lane, step->enabled & masks.known)
        awaited |= (uint32_t)values_lane(&masks, lane);
    paths_wait(step, step->enabled, (Path){.wait = WAIT_WARP, .awaited = awaited});
}

void sync_yield(SassStep *step)
{
    if (step->warp->path_count == 1)
        return;
    paths_yield(step->warp);
    paths_settle(step);
}

// NANOSLEEP.SYNCS ends with an mbarrier's phase, and the test behind it waits for that anyway.
void sync_sleep(SassStep *step)
{
    step->effect->kind = EFFECT_SLEEP;
    step->effect->sleep_ns = operation_has(step->operation, MOD_SYNCS) ? 0 : scalar_source(step, 0, 0);
    sync_yield(step);
}

static void add_votes(SassStep *step)
{
    SassWarp *warp = step->warp;
    Reduction *reduction = &step_block(step)->reductions[warp->reductions % 2];
    if (reduction->number != warp->reductions + 1)
        *reduction = (Reduction){.number = warp->reductions + 1, .is_known = true};
    Predicate votes = condition_read(warp, step->operation->conditions[0]);
    reduction->threads += (uint32_t)__builtin_popcount(step->enabled);
    reduction->votes += (uint32_t)__builtin_popcount(step->enabled & votes.value);
    reduction->is_known &= !(step->enabled & ~votes.known);
    reduction->needs_all = operation_has(step->operation, MOD_AND);
}

void sync_barrier(SassStep *step)
{
    Path wait = {.wait = WAIT_BARRIER,
                 .barrier = scalar_source(step, 0, 0) % NUMBERED_BARRIERS,
                 .awaited = scalar_source(step, 1, 0)};
    if (operation_has(step->operation, MOD_ARV)) {
        step->effect->kind = EFFECT_BARRIER_ARRIVE;
        step->effect->barrier = wait.barrier;
        step->effect->barrier_threads = wait.awaited;
        return;
    }
    bool reduces = operation_has(step->operation, MOD_RED);
    if (reduces)
        add_votes(step);
    paths_wait(step, step->enabled, wait);
    step->warp->reductions += reduces && step->effect->kind == EFFECT_BARRIER;
}

// B2R.RESULT: the count and the verdict of the last BAR.RED.
void sync_read_reduction(SassStep *step)
{
    const Reduction *reduction = &step_block(step)->reductions[(step->warp->reductions + 1) % 2];
    bool is_known = reduction->is_known && reduction->number == step->warp->reductions;
    bool verdict = reduction->needs_all ? reduction->votes == reduction->threads : reduction->votes > 0;
    step_write_uniform(step, reduction->votes, is_known);
    step_write_predicate(step, step->operation->predicate_results[0],
                         (Predicate){verdict ? ALL_LANES : 0, is_known ? ALL_LANES : 0, 0});
}

// UCGABAR_ARV and UCGABAR_WAIT.
void sync_cluster(SassStep *step)
{
    step->effect->kind =
        step->operation->opcode == OP_UCGABAR_WAIT ? EFFECT_CLUSTER_WAIT : EFFECT_CLUSTER_ARRIVE;
}

// After WARPGROUP.ARRIVE, a warp's next product or WARPGROUP.WAIT holds it for the others of its group. Here
// it is held at once.
void sync_warpgroup(SassStep *step)
{
    enum { GROUP_THREADS = WARPGROUP_WARPS * WARP_LANES };
    uint32_t group = step->warp->place.warp / WARPGROUP_WARPS % MOST_WARPGROUPS;
    uint32_t threads =
        MIN((uint32_t)step->executor->launch->block_threads - group * GROUP_THREADS, (uint32_t)GROUP_THREADS);
    if (operation_has(step->operation, MOD_ARRIVE))
        paths_wait(step, step->enabled,
                   (Path){.wait = WAIT_BARRIER, .barrier = BARRIER_OF_WARPGROUP + group, .awaited = threads});
}

// USETMAXREG.TRY_ALLOC. It succeeds once others have given theirs up, which they do at the same point.
void sync_registers(SassStep *step)
{
    step_write_predicate(step, step->operation->predicate_results[0], (Predicate){ALL_LANES, ALL_LANES, 0});
}
