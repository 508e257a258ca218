#include "model/chip/sharing.h"

#include "base/alloc.h"
#include "model/sm/cache.h"

#include <stdlib.h>

enum {
    SURVEY_INSTRUCTIONS = 100000, // in all, to keep the first screen prompt
    MIN_WARP_INSTRUCTIONS = 64,
    TABLE_BITS = 15,
    TABLE_SIZE = 1 << TABLE_BITS,
    AXES = 3,
    ALL_GROUPS = INT32_MAX,
    MERGING_BLOCKS = 8, // in step, for each further SM that an answer from L2 serves
    MAX_MERGED_SMS = 3,
    RANGE_MARGIN = 4,          // the visited blocks may span as little as half of each side of an array
    IN_STEP_INSTRUCTIONS = 40, // touches so close in two warps' lives count as simultaneous
};

// The share of the blocks in step with the first to read a sector that still wait for DRAM: most, in a wave
// that starts together, and half once blocks have drifted apart. Fitted to the H100's measurements.
static const double first_followers_wait = 0.85, later_followers_wait = 0.5;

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
} AxisTally;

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
} Overlap;

typedef struct {
    uint32_t sectors; // that the reference block touches first through this instruction
    uint64_t bytes;   // that it moves through it
    // With the block now visited, and with one as far the other way. That one is to the reference block what
    // the reference block is to the visited one, so it needs no visit of its own.
    Overlap ahead, behind;
    uint64_t lowest, end; // of the sectors that any visited block touches through it
    uint32_t joined;      // + 1: an earlier instruction of its class that touches the same data; 0 if none
    AxisTally axes[AXES];
    double blocks[SHARERS_COUNT]; // over all axes
    double served;                // of all those, the ones that one fetch from DRAM serves before L2 loses it
} Tally;

typedef struct {
    const Plan *plan;
    const Pages *start;
    Touch *touches;
    uint32_t touch_count;
    Tally *tallies;
    uint32_t visit; // 0 for the reference block
    uint32_t warp_instructions;
    uint32_t life;                // the most instructions that a warp has run
    uint64_t lanes, listed_lanes; // of the reference block's accesses: all, and those before the table filled
} Survey;

// The first of the instructions that work on the same data as this one.
static uint32_t group_of(const Survey *survey, uint32_t instruction)
{
    while (survey->tallies[instruction].joined > 0)
        instruction = survey->tallies[instruction].joined - 1;
    return instruction;
}

// Which of them comes to a sector first depends on the order of the warps, so they are judged together.
static void join(Survey *survey, uint32_t one, uint32_t other)
{
    const Instruction *instructions = survey->plan->program->instructions;
    uint32_t first = group_of(survey, one), second = group_of(survey, other);
    if (first != second && instructions[one].class == instructions[other].class)
        survey->tallies[MAX(first, second)].joined = MIN(first, second) + 1;
}

static void count_overlap(Overlap *overlap, uint32_t lag, bool is_alike)
{
    overlap->sectors++;
    overlap->alike += is_alike;
    overlap->in_step += lag < IN_STEP_INSTRUCTIONS;
    overlap->merging += lag == 0 && is_alike;
    overlap->lag += lag;
}

static void touch(Survey *survey, uint64_t sector, uint32_t instruction, uint32_t age)
{
    Touch *entry = &survey->touches[sector * 0x9e3779b97f4a7c15U >> (64 - TABLE_BITS)];
    while (entry->sector != 0 && entry->sector != sector + 1)
        entry = &survey->touches[(size_t)(entry - survey->touches + 1) % TABLE_SIZE];
    Tally *own = &survey->tallies[instruction];
    own->lowest = own->end > 0 ? MIN(own->lowest, sector) : sector;
    own->end = MAX(own->end, sector + 1);
    bool is_listing = survey->visit == 0 && survey->touch_count < TABLE_SIZE / 2;
    survey->lanes += survey->visit == 0;
    survey->listed_lanes += is_listing;
    if (entry->sector == 0 && is_listing) {
        *entry = (Touch){sector + 1, instruction, age, 0};
        survey->touch_count++;
        own->sectors++;
    } else if (entry->sector != 0 && survey->visit == 0) {
        join(survey, instruction, entry->instruction);
    } else if (entry->sector != 0 && entry->seen_in != survey->visit) {
        entry->seen_in = survey->visit;
        uint32_t lag = MAX(age, entry->age) - MIN(age, entry->age);
        count_overlap(&survey->tallies[entry->instruction].ahead, lag, instruction == entry->instruction);
        count_overlap(&own->behind, lag, instruction == entry->instruction);
    }
}

static void visit_warp(Survey *survey, Pages *pages, const WarpPlace *place)
{
    const Executor *executor = survey->plan->executor;
    bool has_wide_atoms = survey->plan->timing->memory.dram_atom_bytes > SECTOR_BYTES;
    uint32_t index = executor->start(executor, pages, place);
    for (uint32_t count = 0; index != EXECUTOR_DONE && count < survey->warp_instructions; count++) {
        Effect effect = {.kind = EFFECT_NONE};
        if (!executor->execute(executor, pages, place->slot, count, &effect, NULL))
            return;
        const Access *access = &effect.access;
        uint32_t lanes = effect.kind == EFFECT_ACCESS && access->space == ACCESS_GLOBAL ? access->lanes : 0;
        if (survey->visit == 0 && lanes)
            survey->tallies[index].bytes += (uint64_t)__builtin_popcount(lanes) * access->width;
        for (; lanes; lanes &= lanes - 1) {
            uint64_t sector = access->addresses[__builtin_ctz(lanes)] / SECTOR_BYTES;
            touch(survey, sector, index, count);
            // A read brings a whole atom from DRAM, for whichever block wants the other half.
            if (has_wide_atoms && (access->kind == ACCESS_LOAD || access->kind == ACCESS_COPY))
                touch(survey, sector ^ 1, index, count);
        }
        index = effect.next;
        survey->life = MAX(survey->life, count + 1);
    }
}

static void visit_block(Survey *survey, Dim3 position)
{
    const Launch *launch = &survey->plan->launch;
    int64_t block = dim3_index(launch->grid, position);
    Pages *pages = pages_fork(survey->start);
    for (int warp = 0; warp * WARP_LANES < launch_threads_in_block(launch, block); warp++) {
        WarpPlace place = {0, 0, (uint64_t)block, (uint32_t)warp, launch_warp_lanes(launch, block, warp)};
        visit_warp(survey, pages, &place);
    }
    pages_free(pages);
    survey->visit++;
}

static uint32_t *coordinate(Dim3 *position, unsigned axis)
{
    return axis == 0 ? &position->x : axis == 1 ? &position->y : &position->z;
}

// The block at a distance d stands for those up to 2d, and data that only every nth block shares is shared by
// one in n.
static void tally_overlap(const Survey *survey, Tally *tally, const Overlap *overlap,
                          const Neighbour *neighbour)
{
    if (tally->sectors == 0 || overlap->sectors == 0)
        return;
    AxisTally *along = &tally->axes[neighbour->axis];
    double wave_share = CLAMP(1 / neighbour->waves_apart - 1, 0, 1);
    double lag = (double)overlap->lag / overlap->sectors / survey->life;
    double gap = MAX(lag, neighbour->waves_apart * (1 - wave_share));
    along->gap = along->period > 0 ? MIN(along->gap, gap) : gap;
    along->period = along->period > 0 ? along->period : neighbour->distance;
    double share = MIN((double)overlap->sectors / tally->sectors, 1);
    double blocks = MIN(neighbour->distance, neighbour->side - neighbour->distance) / along->period * share;
    along->others[SHARERS_ALL] += blocks;
    along->others[SHARERS_RESIDENT] += blocks * wave_share;
    along->others[SHARERS_IN_STEP] += blocks * wave_share * overlap->in_step / overlap->sectors;
    along->others[SHARERS_MERGING] += blocks * wave_share * overlap->merging / overlap->sectors;
}

static void tally_visit(Survey *survey, const Neighbour *neighbour)
{
    for (size_t index = 0; index < survey->plan->program->instruction_count; index++) {
        Tally *tally = &survey->tallies[index];
        tally_overlap(survey, tally, &tally->ahead, neighbour);
        // Blocks that do just as the reference block does are a group, which starts with it.
        if (tally->ahead.alike != tally->sectors)
            tally_overlap(survey, tally, &tally->behind, neighbour);
        tally->ahead = tally->behind = (Overlap){0};
    }
}

static void survey_axis(Survey *survey, Dim3 reference, unsigned axis)
{
    const Launch *launch = &survey->plan->launch;
    Dim3 grid = launch->grid;
    uint64_t side = *coordinate(&grid, axis);
    double stride = axis == 0 ? 1 : axis == 1 ? grid.x : (double)grid.x * grid.y;
    double wave = (double)launch->blocks_per_sm * launch->sms;
    for (uint64_t distance = 1; distance < side; distance *= 2) {
        Dim3 position = reference;
        *coordinate(&position, axis) = (uint32_t)((*coordinate(&position, axis) + distance) % side);
        visit_block(survey, position);
        tally_visit(survey,
                    &(Neighbour){axis, (double)distance, (double)side, stride * (double)distance / wave});
    }
    for (size_t index = 0; index < survey->plan->program->instruction_count; index++) {
        Tally *tally = &survey->tallies[index];
        for (Sharers kind = 0; kind < SHARERS_COUNT; kind++) {
            double *others = &tally->axes[axis].others[kind];
            *others = MIN(*others, (double)side - 1);
            tally->blocks[kind] = MAX(tally->blocks[kind], 1) * (1 + *others);
        }
    }
}

// What the whole GPU brings into L2 in the life of a block.
static double wave_bytes(const Survey *survey)
{
    const Launch *launch = &survey->plan->launch;
    double sectors = 0, wave = MIN((double)launch->blocks_per_sm * launch->sms, (double)launch->blocks);
    for (size_t index = 0; index < survey->plan->program->instruction_count; index++)
        sectors += survey->tallies[index].sectors / survey->tallies[index].blocks[SHARERS_IN_STEP];
    return sectors * SECTOR_BYTES * wave * (double)survey->lanes / (double)MAX(survey->listed_lanes, 1U);
}

// Blocks that come to a sector far apart share its fetch only if L2 still holds it.
static void count_served(Survey *survey)
{
    double kept_lives = (double)l2_kept_bytes(survey->plan) / MAX(wave_bytes(survey), 1);
    for (size_t index = 0; index < survey->plan->program->instruction_count; index++) {
        Tally *tally = &survey->tallies[index];
        tally->served = 1;
        for (const AxisTally *along = tally->axes; along < tally->axes + AXES; along++) {
            double kept = along->gap > kept_lives ? kept_lives / along->gap : 1;
            tally->served /= kept * kept / (1 + along->others[SHARERS_ALL]) +
                             (1 - kept * kept) / (1 + along->others[SHARERS_IN_STEP]);
        }
    }
}

// Blocks that pick from a table at random seldom meet the few that were visited. But if the grid touches many
// times as many sectors as lie in the range of their addresses, it must share them.
static void count_unseen_sharers(Survey *survey)
{
    const Launch *launch = &survey->plan->launch;
    double blocks = (double)launch->blocks;
    double wave_share = MIN((double)launch->blocks_per_sm * launch->sms / blocks, 1);
    for (size_t index = 0; index < survey->plan->program->instruction_count; index++) {
        Tally *tally = &survey->tallies[index];
        double range = (double)MAX(tally->end - tally->lowest, 1U), sharers = tally->sectors * blocks / range;
        if (sharers < RANGE_MARGIN * tally->blocks[SHARERS_ALL])
            continue;
        double kept = MIN((double)l2_kept_bytes(survey->plan) / SECTOR_BYTES / range, 1);
        tally->blocks[SHARERS_ALL] = sharers;
        tally->blocks[SHARERS_RESIDENT] = MAX(tally->blocks[SHARERS_RESIDENT], sharers * wave_share);
        tally->served = MAX(tally->served, sharers / (1 + (sharers - 1) * (1 - kept)));
    }
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

// Blocks are dealt in turn, so what only every nth block touches may never come to some of the SMs.
static double reached_sms(const Launch *launch, const Tally *tally)
{
    uint64_t strides[AXES] = {1, launch->grid.x, (uint64_t)launch->grid.x * launch->grid.y}, step = 0;
    for (unsigned axis = 0; axis < AXES; axis++)
        step = common_divisor(step, strides[axis] * (uint64_t)tally->axes[axis].period);
    uint64_t sms = (uint64_t)launch->sms / common_divisor((uint64_t)launch->sms, MAX(step, 1U));
    return (double)MIN((uint64_t)launch->blocks, sms);
}

static bool is_global(const Instruction *instruction)
{
    return instruction->space == SPACE_GLOBAL || instruction->space == SPACE_GENERIC;
}

// The mean over one group of the class's instructions, or over ALL_GROUPS.
static Sharing sharing_of(const Survey *survey, OpcodeClass class, uint32_t group)
{
    const Launch *launch = &survey->plan->launch;
    double sms = (double)MIN(launch->blocks, launch->sms), sectors = 0, own = 0, first = 0, fresh = 0,
           requests = 0, grid_sectors = 0;
    for (uint32_t index = 0; index < survey->plan->program->instruction_count; index++) {
        const Tally *tally = &survey->tallies[index];
        if (tally->sectors == 0 || survey->plan->program->instructions[index].class != class ||
            (group != ALL_GROUPS && group_of(survey, index) != group))
            continue;
        sectors += tally->sectors;
        own += tally->sectors / MIN(tally->served, reached_sms(launch, tally));
        grid_sectors =
            MAX(grid_sectors, tally->sectors * (double)launch->blocks / tally->blocks[SHARERS_ALL]);
        double followers = tally->blocks[SHARERS_IN_STEP] - 1;
        requests += tally->sectors /
                    MIN(1 + (tally->blocks[SHARERS_MERGING] - 1) / MERGING_BLOCKS, MIN(sms, MAX_MERGED_SMS));
        first += tally->sectors * (1 + followers * first_followers_wait) /
                 MIN(tally->blocks[SHARERS_RESIDENT], tally->served);
        fresh += tally->sectors * (1 + followers * later_followers_wait) / tally->served;
    }
    if (sectors == 0)
        return SHARING_NONE;
    return (Sharing){.sms = (uint32_t)(16 * sectors / own + 0.5),
                     .merged_sms = (uint32_t)(16 * sectors / requests + 0.5),
                     .grid_sectors = (uint32_t)MIN(grid_sectors, UINT32_MAX),
                     .first_fresh_share = (uint32_t)(256 * first / sectors + 0.5),
                     .fresh_share = (uint32_t)(256 * fresh / sectors + 0.5)};
}

static bool stores_leave_gaps(const Survey *survey)
{
    const Program *program = survey->plan->program;
    double written = 0, own = 0;
    for (size_t index = 0; index < program->instruction_count; index++) {
        const Tally *tally = &survey->tallies[index];
        if (program->instructions[index].class == CLASS_STORE) {
            written += (double)tally->bytes;
            own += tally->sectors / tally->blocks[SHARERS_ALL] * SECTOR_BYTES;
        }
    }
    return written < 0.75 * own;
}

// An instruction that the survey did not reach is most often a later copy in an unrolled loop, so it takes
// the mean of those of its class that were.
static void conclude(const Survey *survey, Sharing *sharing)
{
    static const OpcodeClass classes[] = {CLASS_LOAD, CLASS_STORE, CLASS_ATOMIC, CLASS_ASYNC_COPY};
    const Program *program = survey->plan->program;
    bool leaves_gaps = stores_leave_gaps(survey);
    for (const OpcodeClass *class = classes; class < classes + COUNT_OF(classes); class ++) {
        Sharing usual = sharing_of(survey, *class, ALL_GROUPS);
        for (uint32_t index = 0; index < program->instruction_count; index++) {
            const Tally *tally = &survey->tallies[index];
            if (program->instructions[index].class != *class || !is_global(&program->instructions[index]))
                continue;
            bool was_reached = tally->sectors > 0 || tally->joined > 0;
            sharing[index] = was_reached ? sharing_of(survey, *class, group_of(survey, index)) : usual;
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

void sharing_survey(Plan *plan, const Pages *pages)
{
    const Program *program = plan->program;
    const Launch *launch = &plan->launch;
    bool has_global = false;
    for (size_t index = 0; index < program->instruction_count; index++)
        has_global |= is_global(&program->instructions[index]);
    if (!has_global || MIN(launch->blocks, launch->sms) == 1 || plan->machine.l2_bytes == 0)
        return;
    uint32_t warps = visits_needed(launch->grid) * (uint32_t)launch->block_warps;
    Survey survey = {
        .plan = plan,
        .start = pages,
        .touches = alloc_new(TABLE_SIZE, sizeof(Touch)),
        .tallies = alloc_new(program->instruction_count, sizeof(Tally)),
        .warp_instructions = MAX(SURVEY_INSTRUCTIONS / warps, (uint32_t)MIN_WARP_INSTRUCTIONS),
    };
    // Halfway along is clear of the edges, and at the start of any power-of-two group of blocks.
    Dim3 reference = {launch->grid.x / 2, launch->grid.y / 2, launch->grid.z / 2};
    visit_block(&survey, reference);
    for (unsigned axis = 0; axis < AXES; axis++)
        survey_axis(&survey, reference, axis);
    count_served(&survey);
    count_unseen_sharers(&survey);
    conclude(&survey, plan->sharing);
    free(survey.touches);
    free(survey.tallies);
}
