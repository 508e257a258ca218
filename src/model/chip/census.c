#include "model/chip/census.h"

#include "base/alloc.h"
#include "base/units.h"
#include "exec/bulk_rows.h"
#include "model/hash.h"

#include <stdlib.h>

enum {
    CENSUS_INSTRUCTIONS = 500000, // in all, to keep the first screen prompt
    RING_BYTES = 96 * KIB,        // an SM asks for so much before any of it is used
    THINNING_BITS = 3,            // one line in eight is counted
    TABLE_BITS = 16,
    TABLE_SIZE = 1 << TABLE_BITS,
};

typedef struct {
    uint64_t line;        // + 1; 0 for an empty entry
    uint32_t instruction; // that loaded it first
    uint32_t last_visit, visits;
} LineUse;

struct Census {
    const Plan *plan;
    LineUse *lines;
    uint32_t line_count, visits;
    uint64_t bytes; // of this visit
};

static void count_line(Census *census, uint64_t line, uint32_t instruction)
{
    uint32_t hash = hash_bits(line, TABLE_BITS + THINNING_BITS);
    if (hash >= TABLE_SIZE)
        return;
    while (census->lines[hash].line != 0 && census->lines[hash].line != line + 1)
        hash = (hash + 1) % TABLE_SIZE;
    LineUse *entry = &census->lines[hash];
    if (entry->line == 0 && census->line_count < TABLE_SIZE / 2) {
        *entry = (LineUse){line + 1, instruction, 0, 0};
        census->line_count++;
    }
    if (entry->line != 0 && entry->last_visit != census->visits) {
        entry->last_visit = census->visits;
        entry->visits++;
    }
}

bool census_see(Census *census, uint32_t instruction, const BulkCopy *copy)
{
    if (copy->kind != ACCESS_COPY && copy->kind != ACCESS_LOAD)
        return true;
    BulkCursor cursor = {0};
    uint64_t line;
    for (unsigned sectors; bulk_next_line(copy, &cursor, &line, &sectors);)
        count_line(census, line, instruction);
    census->bytes += (uint64_t)copy->bytes * (copy->stays ? 1 : (unsigned)__builtin_popcount(copy->ranks));
    return census->bytes < (uint64_t)RING_BYTES * census->plan->cluster_sms;
}

// The sums over lines of their visits, and of the squares of those.
typedef struct {
    double lines, loads, pairs;
} Sums;

// They all ask at about the same time. A part of the wave shows too few of a line's rarer sharers, so there
// the pairs are scaled up.
static Sharing sharing_of(const Plan *plan, Sums sums, double seen, double wave)
{
    const SharingTiming *timing = &plan->timing->sharing;
    double clusters = seen == wave ? sums.loads / sums.lines
                                   : 1 + (sums.pairs / sums.loads - 1) * (wave - 1) / MAX(seen - 1, 1);
    double others = clusters - 1, merged = MIN(1 + others / timing->merging_blocks, timing->max_merged_sms);
    return (Sharing){
        .sms = (uint32_t)(ONE_SM * MIN(clusters, plan->clusters.sms) + 0.5),
        .merged_sms = (uint32_t)(ONE_SM * merged + 0.5),
        .first_fresh_share =
            (uint32_t)(WHOLE_SHARE * (1 + others * timing->first_followers_wait) / clusters + 0.5),
        .fresh_share =
            (uint32_t)(WHOLE_SHARE * (1 + others * timing->later_followers_wait) / clusters + 0.5)};
}

static bool reads_in_bulk(const Instruction *instruction)
{
    return instruction->class == CLASS_BULK_COPY && bulk_kind_of(instruction) != ACCESS_STORE;
}

// A load that was not reached is most often a later copy of one that was, so it takes their mean. So does a
// reduction, as blocks that read the same data add to the same sums.
static void conclude(const Census *census, int64_t wave, Sharing *sharing)
{
    const Program *program = census->plan->program;
    Sums *sums = alloc_new(program->instruction_count + 1, sizeof *sums),
         *all = sums + program->instruction_count;
    for (const LineUse *line = census->lines; line < census->lines + TABLE_SIZE; line++) {
        Sums *both[] = {&sums[line->instruction], all};
        for (size_t i = 0; line->line != 0 && i < COUNT_OF(both); i++)
            *both[i] = (Sums){both[i]->lines + 1, both[i]->loads + line->visits,
                              both[i]->pairs + (double)line->visits * line->visits};
    }
    for (size_t index = 0; all->lines > 0 && index < program->instruction_count; index++)
        if (reads_in_bulk(&program->instructions[index]))
            sharing[index] = sharing_of(census->plan, sums[index].lines > 0 ? sums[index] : *all,
                                        census->visits, (double)wave);
    free(sums);
}

void census_take(const Plan *plan, Rehearse *rehearse, void *context, Sharing *sharing)
{
    enum { STRIDE = 7919 }; // a prime beyond any wave, so its multiples come to each cluster once
    const Launch *clusters = &plan->clusters;
    int64_t wave = MIN(clusters->blocks, (int64_t)clusters->sms * clusters->blocks_per_sm);
    bool has_loads = false;
    for (size_t index = 0; index < plan->program->instruction_count; index++)
        has_loads |= reads_in_bulk(&plan->program->instructions[index]);
    if (!has_loads || MIN(wave, clusters->sms) == 1 || !plan->timing->has.data_caches ||
        plan->program->kind != PROGRAM_SASS)
        return;
    Census census = {plan, alloc_new(TABLE_SIZE, sizeof(LineUse)), 0, 0, 0};
    for (uint64_t spent = 0;
         census.visits < wave && spent < CENSUS_INSTRUCTIONS && census.line_count < TABLE_SIZE / 4;) {
        census.bytes = 0;
        spent += rehearse(context, (int64_t)census.visits++ * STRIDE % wave, &census);
    }
    conclude(&census, wave, sharing);
    free(census.lines);
}
