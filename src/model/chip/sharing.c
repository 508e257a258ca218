#include "model/chip/sharing.h"

#include "base/alloc.h"
#include "exec/access_shape.h"
#include "model/chip/l2.h"
#include "model/hash.h"

#include <stdlib.h>

enum {
    SAMPLED_INSTRUCTIONS = 100000, // in all, to keep the first screen prompt
    MIN_WARP_INSTRUCTIONS = 64,
    TABLE_BITS = 15,
    TABLE_SIZE = 1 << TABLE_BITS,
    AXES = 3,
    ALL_GROUPS = INT32_MAX,
    RANGE_MARGIN = 4, // the visited blocks may span as little as half of each side of an array
};

// Where one block alone spans this much of the range, the others are unlikely to widen it.
static const double WHOLE_SPAN = 0.9, WHOLE_RANGE_MARGIN = 1.5;

static const Sharing unshared = {ONE_SM, ONE_SM, WHOLE_SHARE, WHOLE_SHARE, 0, false};

typedef struct {
    uint64_t sector; // + 1; 0 for an empty entry
    uint32_t instruction;
    uint32_t age;     // of the warp that touched it, in instructions
    uint32_t seen_in; // the latest visit that touched it
} Touch;

// Of the blocks that touch a sector: all, those that are resident at the same time, and those of them that do
// so at the same point in their lives, and so wait for the same fetch. Those that also do it through the very
// same issue are close enough to share an answer from L2.
typedef enum { SHARERS_ALL, SHARERS_RESIDENT, SHARERS_IN_STEP, SHARERS_MERGING, SHARERS_COUNT } Sharers;

// The blocks along one side of the grid that touch an average sector.
typedef struct {
    double period; // the least distance with any overlap; 0 before one is seen
    double gap;    // from one of them to the nearest in time, in lives of a block
    double others[SHARERS_COUNT];
} AxisSharers;

// Where a visited block lies, from the reference block.
typedef struct {
    unsigned axis;
    double distance, side, waves_apart;
} Neighbour;

// The sectors that two blocks both touch.
typedef struct {
    uint32_t sectors;
    uint32_t alike; // through the same instruction
    uint32_t in_step, merging;
    uint64_t lag; // the sum of the instructions between the two blocks' touches
} SharedSectors;

typedef struct {
    uint32_t sectors; // that the reference block touches first through this instruction
    uint64_t bytes;   // that it moves through it
    // With the block now visited, and with one as far the other way. That one is to the reference block what
    // the reference block is to the visited one, so it needs no visit of its own.
    SharedSectors ahead, behind;
    uint64_t lowest, end; // of the sectors that any visited block touches through it
    uint64_t own_span;    // from the lowest to the highest of the reference block
    uint32_t joined;      // + 1: an earlier instruction of its class that touches the same data; 0 if none
    AxisSharers axes[AXES];
    double blocks[SHARERS_COUNT]; // over all axes
    double served;                // of all those, the ones that one fetch from DRAM serves before L2 loses it
} Footprint;

typedef struct {
    const Plan *plan;
    const Pages *start;
    Touch *touches;
    uint32_t touch_count;
    Footprint *footprints;
    uint32_t visit; // 0 for the reference block
    uint32_t warp_instructions;
    uint32_t life;                // the most instructions that a warp has run
    uint64_t lanes, listed_lanes; // of the reference block's accesses: all, and those before the table filled
} Sampler;

// The first of the instructions that work on the same data as this one.
static uint32_t group_of(const Sampler *sampler, uint32_t instruction)
{
    while (sampler->footprints[instruction].joined > 0)
        instruction = sampler->footprints[instruction].joined - 1;
    return instruction;
}

// Which of them comes to a sector first depends on the order of the warps, so they are judged together.
static void join(Sampler *sampler, uint32_t one, uint32_t other)
{
    const Instruction *instructions = sampler->plan->program->instructions;
    uint32_t first = group_of(sampler, one), second = group_of(sampler, other);
    if (first != second && instructions[one].class == instructions[other].class)
        sampler->footprints[MAX(first, second)].joined = MIN(first, second) + 1;
}

static void count_overlap(const Sampler *sampler, SharedSectors *overlap, uint32_t lag, bool is_alike)
{
    overlap->sectors++;
    overlap->alike += is_alike;
    overlap->in_step += lag < sampler->plan->timing->sharing.in_step_instructions;
    overlap->merging += lag == 0 && is_alike;
    overlap->lag += lag;
}

static void touch(Sampler *sampler, uint64_t sector, uint32_t instruction, uint32_t age)
{
    Touch *entry = &sampler->touches[hash_bits(sector, TABLE_BITS)];
    while (entry->sector != 0 && entry->sector != sector + 1)
        entry = &sampler->touches[(size_t)(entry - sampler->touches + 1) % TABLE_SIZE];
    Footprint *own = &sampler->footprints[instruction];
    own->lowest = own->end > 0 ? MIN(own->lowest, sector) : sector;
    own->end = MAX(own->end, sector + 1);
    own->own_span = sampler->visit == 0 ? own->end - own->lowest : own->own_span;
    bool is_listing = sampler->visit == 0 && sampler->touch_count < TABLE_SIZE / 2;
    sampler->lanes += sampler->visit == 0;
    sampler->listed_lanes += is_listing;
    if (entry->sector == 0 && is_listing) {
        *entry = (Touch){sector + 1, instruction, age, 0};
        sampler->touch_count++;
        own->sectors++;
    } else if (entry->sector != 0 && sampler->visit == 0) {
        join(sampler, instruction, entry->instruction);
    } else if (entry->sector != 0 && entry->seen_in != sampler->visit) {
        entry->seen_in = sampler->visit;
        uint32_t lag = MAX(age, entry->age) - MIN(age, entry->age);
        count_overlap(sampler, &sampler->footprints[entry->instruction].ahead, lag,
                      instruction == entry->instruction);
        count_overlap(sampler, &own->behind, lag, instruction == entry->instruction);
    }
}

static void touch_lanes(Sampler *sampler, const Access *access, uint32_t instruction, uint32_t age)
{
    bool has_wide_atoms = sampler->plan->timing->bandwidth.dram_atom_bytes > SECTOR_BYTES;
    if (sampler->visit == 0)
        sampler->footprints[instruction].bytes += (uint64_t)__builtin_popcount(access->lanes) * access->width;
    for (uint32_t lanes = access->lanes; lanes; lanes &= lanes - 1) {
        uint64_t sector = access->addresses[__builtin_ctz(lanes)] / SECTOR_BYTES;
        touch(sampler, sector, instruction, age);
        // A read brings a whole atom from DRAM, for whichever block wants the other half.
        if (has_wide_atoms && (access->kind == ACCESS_LOAD || access->kind == ACCESS_COPY))
            touch(sampler, sector ^ 1, instruction, age);
    }
}

static void visit_warp(Sampler *sampler, Pages *pages, const WarpPlace *place)
{
    const Executor *executor = sampler->plan->executor;
    uint32_t index = executor->start(executor, pages, place);
    for (uint32_t count = 0; index != EXECUTOR_DONE && count < sampler->warp_instructions; count++) {
        Effect effect = {.kind = EFFECT_NONE};
        if (!executor->execute(executor, pages, place->slot, count, &effect, NULL))
            return;
        if (effect.kind == EFFECT_ACCESS && effect.access.space == ACCESS_GLOBAL &&
            !cost_supposes(&sampler->plan->costs[index], SUPPOSE_CACHED))
            touch_lanes(sampler, &effect.access, index, count);
        index = effect.next;
        sampler->life = MAX(sampler->life, count + 1);
    }
}

static void visit_block(Sampler *sampler, Dim3 position)
{
    const Plan *plan = sampler->plan;
    Pages *pages = pages_fork(sampler->start);
    for (int rank = 0; rank < (int)plan->cluster_sms; rank++) {
        int64_t block =
            launch_block_of_cluster(&plan->launch, dim3_index(plan->clusters.grid, position), rank);
        for (int warp = 0; warp < launch_warps_in_block(&plan->launch, block); warp++)
            visit_warp(sampler, pages,
                       &(WarpPlace){0, 0, (uint64_t)block, (uint32_t)warp,
                                    launch_warp_lanes(&plan->launch, block, warp)});
    }
    pages_free(pages);
    sampler->visit++;
}

static uint32_t *coordinate(Dim3 *position, unsigned axis)
{
    return axis == 0 ? &position->x : axis == 1 ? &position->y : &position->z;
}

// The block at a distance d stands for those up to 2d, and data that only every nth block shares is shared by
// one in n.
static void count_sharers(const Sampler *sampler, Footprint *footprint, const SharedSectors *overlap,
                          const Neighbour *neighbour)
{
    if (footprint->sectors == 0 || overlap->sectors == 0)
        return;
    AxisSharers *along = &footprint->axes[neighbour->axis];
    double wave_share = CLAMP(1 / neighbour->waves_apart - 1, 0, 1);
    double lag = (double)overlap->lag / overlap->sectors / sampler->life;
    double gap = MAX(lag, neighbour->waves_apart * (1 - wave_share));
    along->gap = along->period > 0 ? MIN(along->gap, gap) : gap;
    along->period = along->period > 0 ? along->period : neighbour->distance;
    double share = MIN((double)overlap->sectors / footprint->sectors, 1);
    double blocks = MIN(neighbour->distance, neighbour->side - neighbour->distance) / along->period * share;
    along->others[SHARERS_ALL] += blocks;
    along->others[SHARERS_RESIDENT] += blocks * wave_share;
    along->others[SHARERS_IN_STEP] += blocks * wave_share * overlap->in_step / overlap->sectors;
    along->others[SHARERS_MERGING] += blocks * wave_share * overlap->merging / overlap->sectors;
}

static void count_visit(Sampler *sampler, const Neighbour *neighbour)
{
    for (size_t index = 0; index < sampler->plan->program->instruction_count; index++) {
        Footprint *footprint = &sampler->footprints[index];
        count_sharers(sampler, footprint, &footprint->ahead, neighbour);
        // Blocks that do just as the reference block does are a group, which starts with it.
        if (footprint->ahead.alike != footprint->sectors)
            count_sharers(sampler, footprint, &footprint->behind, neighbour);
        footprint->ahead = footprint->behind = (SharedSectors){0};
    }
}

static void sample_axis(Sampler *sampler, Dim3 reference, unsigned axis)
{
    const Launch *launch = &sampler->plan->clusters;
    Dim3 grid = launch->grid;
    uint64_t side = *coordinate(&grid, axis);
    double stride = axis == 0 ? 1 : axis == 1 ? grid.x : (double)grid.x * grid.y;
    double wave = (double)launch->blocks_per_sm * launch->sms;
    for (uint64_t distance = 1; distance < side; distance *= 2) {
        Dim3 position = reference;
        *coordinate(&position, axis) = (uint32_t)((*coordinate(&position, axis) + distance) % side);
        visit_block(sampler, position);
        count_visit(sampler,
                    &(Neighbour){axis, (double)distance, (double)side, stride * (double)distance / wave});
    }
    for (size_t index = 0; index < sampler->plan->program->instruction_count; index++) {
        Footprint *footprint = &sampler->footprints[index];
        for (Sharers kind = 0; kind < SHARERS_COUNT; kind++) {
            double *others = &footprint->axes[axis].others[kind];
            *others = MIN(*others, (double)side - 1);
            footprint->blocks[kind] = MAX(footprint->blocks[kind], 1) * (1 + *others);
        }
    }
}

// What the whole GPU brings into L2 in the life of a block.
static double wave_bytes(const Sampler *sampler)
{
    const Launch *launch = &sampler->plan->clusters;
    double sectors = 0, wave = MIN((double)launch->blocks_per_sm * launch->sms, (double)launch->blocks);
    for (size_t index = 0; index < sampler->plan->program->instruction_count; index++)
        sectors += sampler->footprints[index].sectors / sampler->footprints[index].blocks[SHARERS_IN_STEP];
    return sectors * SECTOR_BYTES * wave * (double)sampler->lanes / (double)MAX(sampler->listed_lanes, 1U);
}

// Blocks that come to a sector far apart share its fetch only if L2 still holds it.
static void count_served(Sampler *sampler)
{
    double kept_lives = (double)l2_kept_bytes(sampler->plan) / MAX(wave_bytes(sampler), 1);
    for (size_t index = 0; index < sampler->plan->program->instruction_count; index++) {
        Footprint *footprint = &sampler->footprints[index];
        footprint->served = 1;
        for (const AxisSharers *along = footprint->axes; along < footprint->axes + AXES; along++) {
            double kept = l2_surviving_share(kept_lives, along->gap);
            footprint->served /=
                kept / (1 + along->others[SHARERS_ALL]) + (1 - kept) / (1 + along->others[SHARERS_IN_STEP]);
        }
    }
}

static int by_lowest(const void *one, const void *other)
{
    uint64_t a = (*(const Footprint *const *)one)->lowest, b = (*(const Footprint *const *)other)->lowest;
    return (a > b) - (a < b);
}

// `array` has the footprints within one range of sectors.
static void count_array_sharers(const Plan *plan, Footprint **array, size_t count, double range)
{
    double blocks = (double)plan->clusters.blocks, excess = 0;
    double wave_share = MIN((double)plan->clusters.blocks_per_sm * plan->clusters.sms / blocks, 1);
    double kept = MIN((double)l2_kept_bytes(plan) / SECTOR_BYTES / range, 1);
    bool is_range_whole = false;
    for (size_t i = 0; i < count; i++) {
        excess += array[i]->sectors * blocks / array[i]->blocks[SHARERS_ALL] / range;
        is_range_whole |= (double)array[i]->own_span > WHOLE_SPAN * range;
    }
    for (size_t i = 0; excess >= (is_range_whole ? WHOLE_RANGE_MARGIN : RANGE_MARGIN) && i < count; i++) {
        Footprint *footprint = array[i];
        double sharers = footprint->blocks[SHARERS_ALL] *= excess;
        footprint->blocks[SHARERS_RESIDENT] = MAX(footprint->blocks[SHARERS_RESIDENT], sharers * wave_share);
        footprint->served = MAX(footprint->served, sharers / (1 + (sharers - 1) * (1 - kept)));
    }
}

// Blocks that pick from a table at random seldom meet the few that were visited. But if the grid touches many
// times as many sectors as lie in the range of their addresses, it must share them. Instructions whose ranges
// overlap, as the copies in an unrolled loop do, work on one array.
static void count_unseen_sharers(Sampler *sampler)
{
    size_t count = 0, instructions = sampler->plan->program->instruction_count;
    Footprint **sorted = alloc_new(instructions, sizeof(Footprint *));
    for (size_t index = 0; index < instructions; index++)
        if (sampler->footprints[index].sectors > 0)
            sorted[count++] = &sampler->footprints[index];
    qsort(sorted, count, sizeof(Footprint *), by_lowest);
    for (size_t first = 0, next; first < count; first = next) {
        uint64_t end = sorted[first]->end;
        for (next = first + 1; next < count && sorted[next]->lowest < end; next++)
            end = MAX(end, sorted[next]->end);
        count_array_sharers(sampler->plan, sorted + first, next - first,
                            (double)(end - sorted[first]->lowest));
    }
    free(sorted);
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

// Blocks are dealt in turn, so what only every nth block touches may never come to some of the SMs.
static double reached_sms(const Launch *launch, const Footprint *footprint)
{
    uint64_t strides[AXES] = {1, launch->grid.x, (uint64_t)launch->grid.x * launch->grid.y}, step = 0;
    for (unsigned axis = 0; axis < AXES; axis++)
        step = common_divisor(step, strides[axis] * (uint64_t)footprint->axes[axis].period);
    uint64_t sms = (uint64_t)launch->sms / common_divisor((uint64_t)launch->sms, MAX(step, 1U));
    return (double)MIN((uint64_t)launch->blocks, sms);
}

static bool is_global(const Instruction *instruction)
{
    return instruction->space == SPACE_GLOBAL || instruction->space == SPACE_GENERIC;
}

// The mean over one group of the class's instructions, or over ALL_GROUPS.
static Sharing sharing_of(const Sampler *sampler, OpcodeClass class, uint32_t group)
{
    const Launch *launch = &sampler->plan->clusters;
    const SharingTiming *timing = &sampler->plan->timing->sharing;
    double sms = (double)MIN(launch->blocks, launch->sms), sectors = 0, own = 0, first = 0, fresh = 0,
           requests = 0, grid_sectors = 0;
    for (uint32_t index = 0; index < sampler->plan->program->instruction_count; index++) {
        const Footprint *footprint = &sampler->footprints[index];
        if (footprint->sectors == 0 || sampler->plan->program->instructions[index].class != class ||
            (group != ALL_GROUPS && group_of(sampler, index) != group))
            continue;
        sectors += footprint->sectors;
        own += footprint->sectors / MIN(footprint->served, reached_sms(launch, footprint));
        grid_sectors =
            MAX(grid_sectors, footprint->sectors * (double)launch->blocks / footprint->blocks[SHARERS_ALL]);
        double followers = footprint->blocks[SHARERS_IN_STEP] - 1;
        requests +=
            footprint->sectors / MIN(1 + (footprint->blocks[SHARERS_MERGING] - 1) / timing->merging_blocks,
                                     MIN(sms, timing->max_merged_sms));
        first += footprint->sectors * (1 + followers * timing->first_followers_wait) /
                 MIN(footprint->blocks[SHARERS_RESIDENT], footprint->served);
        fresh += footprint->sectors * (1 + followers * timing->later_followers_wait) / footprint->served;
    }
    if (sectors == 0)
        return unshared;
    return (Sharing){.sms = (uint32_t)(ONE_SM * sectors / own + 0.5),
                     .merged_sms = (uint32_t)(ONE_SM * sectors / requests + 0.5),
                     .grid_sectors = (uint32_t)MIN(grid_sectors, UINT32_MAX),
                     .first_fresh_share = (uint32_t)(WHOLE_SHARE * first / sectors + 0.5),
                     .fresh_share = (uint32_t)(WHOLE_SHARE * fresh / sectors + 0.5)};
}

static bool stores_leave_gaps(const Sampler *sampler)
{
    const Program *program = sampler->plan->program;
    double written = 0, own = 0;
    for (size_t index = 0; index < program->instruction_count; index++) {
        const Footprint *footprint = &sampler->footprints[index];
        if (program->instructions[index].class == CLASS_STORE) {
            written += (double)footprint->bytes;
            own += footprint->sectors / footprint->blocks[SHARERS_ALL] * SECTOR_BYTES;
        }
    }
    return written < sampler->plan->timing->sharing.filled_share * own;
}

// An instruction that the samples did not reach is most often a later copy in an unrolled loop, so it takes
// the mean of those of its class that were. Failing those, blocks that read the same data add to the same
// sums.
static void conclude(const Sampler *sampler, Sharing *sharing)
{
    static const OpcodeClass classes[] = {CLASS_LOAD, CLASS_STORE, CLASS_ATOMIC, CLASS_ASYNC_COPY};
    const Program *program = sampler->plan->program;
    bool leaves_gaps = stores_leave_gaps(sampler);
    for (const OpcodeClass *class = classes; class < classes + COUNT_OF(classes); class ++) {
        Sharing usual = sharing_of(sampler, *class, ALL_GROUPS);
        if (*class == CLASS_ATOMIC && usual.grid_sectors == 0)
            usual.sms = MAX(sharing_of(sampler, CLASS_LOAD, ALL_GROUPS).sms,
                            sharing_of(sampler, CLASS_ASYNC_COPY, ALL_GROUPS).sms);
        for (uint32_t index = 0; index < program->instruction_count; index++) {
            const Footprint *footprint = &sampler->footprints[index];
            if (program->instructions[index].class != *class || !is_global(&program->instructions[index]))
                continue;
            bool was_reached = footprint->sectors > 0 || footprint->joined > 0;
            sharing[index] = was_reached ? sharing_of(sampler, *class, group_of(sampler, index)) : usual;
            sharing[index].leaves_gaps = leaves_gaps;
        }
    }
}

static uint32_t visits_needed(Dim3 grid)
{
    uint32_t visits = 1;
    for (unsigned axis = 0; axis < AXES; axis++)
        for (uint64_t distance = 1; distance < *coordinate(&grid, axis); distance *= 2)
            visits++;
    return visits;
}

Sharing *sharing_estimate(const Plan *plan, const Pages *pages)
{
    const Program *program = plan->program;
    const Launch *launch = &plan->clusters;
    Sharing *sharing = alloc_new(program->instruction_count + 1, sizeof *sharing);
    bool has_global = false;
    for (size_t index = 0; index < program->instruction_count; index++) {
        sharing[index] = unshared;
        has_global |= is_global(&program->instructions[index]);
    }
    if (!has_global || MIN(launch->blocks, launch->sms) == 1 || !plan->timing->has.data_caches)
        return sharing;
    uint32_t warps = visits_needed(launch->grid) * (uint32_t)launch->block_warps * plan->cluster_sms;
    Sampler sampler = {
        .plan = plan,
        .start = pages,
        .touches = alloc_new(TABLE_SIZE, sizeof(Touch)),
        .footprints = alloc_new(program->instruction_count, sizeof(Footprint)),
        .warp_instructions = MAX(SAMPLED_INSTRUCTIONS / warps, (uint32_t)MIN_WARP_INSTRUCTIONS),
    };
    // Halfway along is clear of the edges, and at the start of any power-of-two group of blocks.
    Dim3 reference = {launch->grid.x / 2, launch->grid.y / 2, launch->grid.z / 2};
    visit_block(&sampler, reference);
    for (unsigned axis = 0; axis < AXES; axis++)
        sample_axis(&sampler, reference, axis);
    count_served(&sampler);
    count_unseen_sharers(&sampler);
    conclude(&sampler, sharing);
    free(sampler.touches);
    free(sampler.footprints);
    return sharing;
}
