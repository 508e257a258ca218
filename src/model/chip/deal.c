#include "model/chip/deal.h"

#include "base/alloc.h"
#include "model/chip/solo.h"
#include "model/hash.h"

#include <math.h>
#include <stdlib.h>

// The effort that goes into the samples, in instructions.
enum {
    LONGEST_SAMPLE = 1000000,
    PROBE_BUDGET = 100000,
    SURVEY_BUDGET = 3000000,
    SAMPLE_OVERHEAD = 300,
    FEWEST_PROBES = 8,
    MOST_PROBES = 48,
    FEWEST_CELLS = 32,
    MOST_DEALT_BLOCKS = 1 << 18, // so many waves even themselves out
    EDGE_INSTRUCTIONS = 50,      // what a bounds check or a halo may add
};
static const double UNEVEN = 1.15; // the longest block over the mean

typedef enum { DEAL_PROBING, DEAL_SURVEYING, DEAL_READY } DealStage;

struct Deal {
    const Plan *plan;
    Pages *start;
    DealStage stage;
    bool is_uneven;
    int64_t probes[MOST_PROBES];
    uint32_t probe_lengths[MOST_PROBES], probe_count;
    Dim3 cell, cells;  // the grid is sampled once in each cell of blocks
    uint32_t *lengths; // of a warp, by cell
    int64_t surveyed;

    // By SM, and NULL for blocks that go round in turn.
    uint32_t **blocks;
    size_t *counts, *capacities;
    double *work, *ends;
};

Deal *deal_new(const Plan *plan, Pages *start)
{
    Deal deal = {
        .plan = plan, .start = start, .stage = plan->clusters.blocks > 1 ? DEAL_PROBING : DEAL_READY};
    return alloc_copy(&deal, sizeof deal);
}

void deal_free(Deal *deal)
{
    if (!deal)
        return;
    for (int sm = 0; deal->blocks && sm < deal->plan->clusters.sms; sm++)
        free(deal->blocks[sm]);
    free((void *)deal->blocks);
    free(deal->counts);
    free(deal->capacities);
    free(deal->work);
    free(deal->ends);
    free(deal->lengths);
    pages_free(deal->start);
    free(deal);
}

const Pages *deal_start_state(const Deal *deal)
{
    return deal->start;
}

static uint32_t length_of(const Deal *deal, int64_t cluster)
{
    const Plan *plan = deal->plan;
    int64_t block = launch_block_of_cluster(&plan->launch, cluster, 0);
    return (uint32_t)solo_run(plan, deal->start, block, solo_middle_warp(&plan->launch, block),
                              LONGEST_SAMPLE, 0)
        .instructions;
}

// Work most often grows or shrinks along the grid, or depends on the low bits of a block's index. The other
// probes are spread by the golden ratio.
static int64_t nth_probe(const Launch *launch, uint32_t n)
{
    Dim3 grid = launch->grid;
    const int64_t first[] = {0, launch->blocks - 1,
                             dim3_index(grid, (Dim3){grid.x / 2, grid.y / 2, grid.z / 2}), 1, grid.x - 1};
    if (launch->blocks <= FEWEST_PROBES)
        return n;
    return n < COUNT_OF(first) ? first[n]
                               : (int64_t)(fmod(n * 0.6180339887498949, 1) * (double)launch->blocks);
}

static uint32_t *longest_side(Dim3 *cell, Dim3 cells)
{
    return cells.x >= cells.y && cells.x >= cells.z ? &cell->x : cells.y >= cells.z ? &cell->y : &cell->z;
}

static void start_survey(Deal *deal, double mean)
{
    Dim3 grid = deal->plan->clusters.grid;
    deal->cell = (Dim3){1, 1, 1};
    deal->cells = grid;
    while ((double)dim3_count(deal->cells) > fmax(SURVEY_BUDGET / (mean + SAMPLE_OVERHEAD), FEWEST_CELLS)) {
        *longest_side(&deal->cell, deal->cells) *= 2;
        deal->cells = dim3_cover(grid, deal->cell);
    }
    deal->lengths = alloc_new((size_t)dim3_count(deal->cells), sizeof *deal->lengths);
    deal->stage = DEAL_SURVEYING;
}

static void probe(Deal *deal)
{
    const Launch *launch = &deal->plan->clusters;
    deal->probes[deal->probe_count] = nth_probe(launch, deal->probe_count);
    deal->probe_lengths[deal->probe_count] = length_of(deal, deal->probes[deal->probe_count]);
    uint32_t count = ++deal->probe_count, least = UINT32_MAX, most = 0;
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += deal->probe_lengths[i];
        least = MIN(least, deal->probe_lengths[i]);
        most = MAX(most, deal->probe_lengths[i]);
    }
    bool is_out_of_reach = count > 1 && least == LONGEST_SAMPLE;
    bool has_all = count == MOST_PROBES || (count == launch->blocks && count <= FEWEST_PROBES);
    if (!is_out_of_reach && !has_all && (count < FEWEST_PROBES || sum < PROBE_BUDGET))
        return;
    deal->is_uneven = most > UNEVEN * sum / count + EDGE_INSTRUCTIONS;
    deal->stage = DEAL_READY;
    if (deal->is_uneven && launch->sms > 1 && launch->blocks <= MOST_DEALT_BLOCKS)
        start_survey(deal, sum / count);
}

// At a place in the cell that differs from cell to cell, so that a pattern in the grid cannot hide.
static int64_t sample_of_cell(const Deal *deal, int64_t index)
{
    Dim3 grid = deal->plan->clusters.grid, cell = deal->cell, at = dim3_position(deal->cells, index);
    Dim3 within = dim3_position(cell, hash_bits((uint64_t)index + 1, 30) % dim3_count(cell));
    return dim3_index(grid, (Dim3){MIN(at.x * cell.x + within.x, grid.x - 1),
                                   MIN(at.y * cell.y + within.y, grid.y - 1),
                                   MIN(at.z * cell.z + within.z, grid.z - 1)});
}

static double estimated_length(const Deal *deal, int64_t block)
{
    for (uint32_t i = 0; i < deal->probe_count; i++)
        if (deal->probes[i] == block)
            return deal->probe_lengths[i] + EDGE_INSTRUCTIONS;
    Dim3 at = dim3_position(deal->plan->clusters.grid, block), cell = deal->cell;
    return deal->lengths[dim3_index(deal->cells, (Dim3){at.x / cell.x, at.y / cell.y, at.z / cell.z})] +
           EDGE_INSTRUCTIONS;
}

// A rough SM: its blocks all advance at one pace, which falls once there are more warps than it takes to hide
// the latency of arithmetic.
typedef struct {
    double *marks; // the progress at which each resident block ends, soonest last
    uint32_t resident;
    double progress, time, next_end;
} RoughSm;

static void find_next_end(const Plan *plan, RoughSm *sm)
{
    double pace = fmax(1, (double)sm->resident * plan->launch.block_warps /
                              (plan->schedulers * plan->timing->latency.alu));
    sm->next_end = sm->resident ? sm->time + (sm->marks[sm->resident - 1] - sm->progress) * pace : INFINITY;
}

static void give_block(Deal *deal, RoughSm *sms, size_t index, int64_t block)
{
    RoughSm *sm = &sms[index];
    double length = estimated_length(deal, block), mark = sm->progress + length;
    uint32_t at = sm->resident++;
    for (; at > 0 && sm->marks[at - 1] < mark; at--)
        sm->marks[at] = sm->marks[at - 1];
    sm->marks[at] = mark;
    find_next_end(deal->plan, sm);
    deal->work[index] += length;
    ARRAY_PUSH(deal->blocks[index], deal->counts[index], deal->capacities[index], (uint32_t)block);
}

// SMs whose blocks end at the same time take the next ones in turn.
static bool has_room_first(const Deal *deal, const RoughSm *sms, size_t a, size_t b)
{
    return sms[a].next_end < sms[b].next_end ||
           (sms[a].next_end == sms[b].next_end && deal->counts[a] < deal->counts[b]);
}

static void deal_to_free_sms(Deal *deal)
{
    const Launch *launch = &deal->plan->clusters;
    size_t count = (size_t)launch->sms, room = (size_t)MIN(launch->blocks_per_sm, launch->blocks);
    deal->blocks = (uint32_t **)alloc_new(count, sizeof *deal->blocks);
    deal->counts = alloc_new(count, sizeof *deal->counts);
    deal->capacities = alloc_new(count, sizeof *deal->capacities);
    deal->work = alloc_new(count, sizeof *deal->work);
    deal->ends = alloc_new(count, sizeof *deal->ends);
    RoughSm *sms = alloc_new(count, sizeof *sms);
    double *marks = alloc_new(count * room, sizeof *marks);
    for (size_t index = 0; index < count; index++)
        sms[index] = (RoughSm){.marks = marks + index * room, .next_end = INFINITY};
    int64_t block = 0;
    for (; block < MIN(launch->blocks, (int64_t)(count * room)); block++)
        give_block(deal, sms, (size_t)block % count, block);
    for (int64_t ended = 0; ended < launch->blocks; ended++) {
        size_t first = 0;
        for (size_t index = 1; index < count; index++)
            first = has_room_first(deal, sms, index, first) ? index : first;
        RoughSm *sm = &sms[first];
        deal->ends[first] = sm->time = sm->next_end;
        sm->progress = sm->marks[--sm->resident];
        find_next_end(deal->plan, sm);
        if (block < launch->blocks)
            give_block(deal, sms, first, block++);
    }
    free(marks);
    free(sms);
}

static void survey(Deal *deal)
{
    deal->lengths[deal->surveyed] = length_of(deal, sample_of_cell(deal, deal->surveyed));
    if (++deal->surveyed < dim3_count(deal->cells))
        return;
    double sum = 0, most = 0, blocks = (double)deal->plan->clusters.blocks;
    for (int64_t block = 0; block < deal->plan->clusters.blocks; block++) {
        sum += estimated_length(deal, block);
        most = fmax(most, estimated_length(deal, block));
    }
    deal->is_uneven = most > UNEVEN * sum / blocks + EDGE_INSTRUCTIONS;
    deal->stage = DEAL_READY;
    if (deal->is_uneven)
        deal_to_free_sms(deal);
}

bool deal_step(Deal *deal)
{
    if (deal->stage == DEAL_PROBING)
        probe(deal);
    else if (deal->stage == DEAL_SURVEYING)
        survey(deal);
    return deal->stage == DEAL_READY;
}

// Whether the blocks go round in turn.
static bool finish(Deal *deal)
{
    while (!deal_step(deal))
        continue;
    return !deal->blocks;
}

// Within this file a cluster is a block, and its SMs are one.
static int group_of(const Deal *deal, uint32_t sm)
{
    return (int)(sm / deal->plan->cluster_sms);
}

int64_t deal_block_count(Deal *deal, uint32_t sm)
{
    int group = group_of(deal, sm);
    return finish(deal) ? launch_blocks_on_sm(&deal->plan->clusters, group) : (int64_t)deal->counts[group];
}

bool deal_has_block(Deal *deal, uint32_t sm, int64_t n)
{
    const Launch *launch = &deal->plan->clusters;
    if (n < launch->blocks_per_sm || launch->blocks <= (int64_t)launch->blocks_per_sm * launch->sms)
        return n < launch_blocks_on_sm(launch, group_of(deal, sm));
    return n < deal_block_count(deal, sm);
}

int64_t deal_cluster(Deal *deal, uint32_t sm, int64_t n)
{
    const Launch *launch = &deal->plan->clusters;
    int group = group_of(deal, sm);
    return n < launch->blocks_per_sm || finish(deal) ? launch_nth_block_on_sm(launch, group, n)
                                                     : deal->blocks[group][n];
}

bool deal_is_uneven(Deal *deal)
{
    finish(deal);
    return deal->is_uneven;
}

uint32_t deal_busiest_sm(Deal *deal, uint32_t sm)
{
    if (finish(deal))
        return deal_block_count(deal, 0) > deal_block_count(deal, sm) ? 0 : sm;
    for (uint32_t other = 0; other < (uint32_t)deal->plan->launch.sms; other++)
        sm = deal->ends[group_of(deal, other)] > deal->ends[group_of(deal, sm)] ? other : sm;
    return sm;
}

double deal_scale(Deal *deal, uint32_t sm)
{
    const Plan *plan = deal->plan;
    if (finish(deal))
        return (double)plan->launch.blocks / (double)deal_block_count(deal, sm);
    double all = 0;
    for (int group = 0; group < plan->clusters.sms; group++)
        all += deal->work[group];
    return all * plan->cluster_sms / deal->work[group_of(deal, sm)];
}
