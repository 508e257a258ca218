#include "analysis/loops.h"

#include "base/alloc.h"

#include <stdlib.h>

enum { PASSES_SAMPLED = 31 };

double loop_share(const Timeline *timeline, ProgramLoop loop)
{
    uint64_t cycles = 0, all = timeline_run_totals(timeline).schedulers.warp_cycles;
    for (uint32_t index = loop.first; index <= loop.last; index++) {
        InstructionTally tally = timeline_instruction_tally(timeline, index);
        for (WarpState state = STATE_ACTIVE; state < STATE_COUNT; state++)
            cycles += tally.state_cycles[state];
    }
    return all ? (double)cycles / (double)all : 0;
}

// The innermost that takes most of the time; else the one that takes the most, if that is much.
static const ProgramLoop *hot_loop(const Timeline *timeline)
{
    static const double MOST = 0.5, MUCH = 0.25;
    const Program *program = timeline_facts(timeline)->program;
    const ProgramLoop *hot = NULL;
    double hot_share = MUCH;
    for (size_t i = 0; program && i < program->loop_count; i++) {
        double share = loop_share(timeline, program->loops[i]);
        if (hot_share > MOST ? share > MOST && share < hot_share : share > hot_share) {
            hot = &program->loops[i];
            hot_share = share;
        }
    }
    return hot;
}

typedef struct {
    const RunFacts *facts;
    uint32_t instruction; // whose issue starts a pass
    bool is_of_loop;
    Span *starts; // by row
    LoopPass passes[PASSES_SAMPLED];
    size_t count;
} PassSample;

static bool sample_pass(void *context, SlotId slot, const Span *span)
{
    PassSample *sample = context;
    if (span->cell.state != STATE_SELECTED || span->cell.instruction != sample->instruction)
        return true;
    Span *last = &sample->starts[facts_row(sample->facts, slot)];
    if (last->end && (!sample->is_of_loop || last->cell.block == span->cell.block))
        sample->passes[sample->count++] = (LoopPass){slot, last->start, span->start, sample->is_of_loop};
    *last = *span;
    return sample->count < PASSES_SAMPLED;
}

static int compare_lengths(const void *left, const void *right)
{
    const LoopPass *a = left, *b = right;
    if (a->end - a->start != b->end - b->start)
        return a->end - a->start < b->end - b->start ? -1 : 1;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (int)a->slot.scheduler - (int)b->slot.scheduler;
}

static bool find_pass(Timeline *timeline, const ProgramLoop *loop, LoopPass *pass, Progress *progress)
{
    PassSample sample = {timeline_facts(timeline), loop ? loop->first : 0, .is_of_loop = loop != NULL};
    while (loop && sample.instruction < loop->last &&
           !timeline_instruction_tally(timeline, sample.instruction).state_cycles[STATE_SELECTED])
        sample.instruction++;
    Cycle start = timeline_start(timeline), end = timeline_end(timeline);
    const Cycle origins[] = {start + (end - start) / 2, start};
    bool goes_on = true;
    for (size_t i = 0; i < COUNT_OF(origins) && goes_on && !sample.count; i++) {
        sample.starts = alloc_new(facts_row_count(sample.facts), sizeof *sample.starts);
        goes_on = timeline_visit(timeline, origins[i], end, sample_pass, &sample, progress);
        free(sample.starts);
    }
    qsort(sample.passes, sample.count, sizeof *sample.passes, compare_lengths);
    *pass = sample.passes[sample.count / 2];
    return sample.count > 0;
}

bool loops_typical_pass(Timeline *timeline, LoopPass *pass, Progress *progress)
{
    const ProgramLoop *loop = hot_loop(timeline);
    return (loop && find_pass(timeline, loop, pass, progress)) ||
           (timeline_facts(timeline)->program && find_pass(timeline, NULL, pass, progress));
}
