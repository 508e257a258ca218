// Single cycles of a run, each of which takes a replay to reach.
#include "base/alloc.h"
#include "timeline/internal.h"

#include <stdlib.h>

void samples_clear(Samples *samples)
{
    while (samples->count)
        free(samples->cells[--samples->count]);
}

typedef struct {
    ChangeSink sink;
    WarpCell *cells;
} SampleSink;

static void on_change(ChangeSink *sink, Cycle cycle, uint32_t row, const WarpCell *cell)
{
    (void)cycle;
    ((SampleSink *)sink)->cells[row] = *cell;
}

WarpCell timeline_sample(Timeline *timeline, SlotId slot, Cycle cycle)
{
    if (!timeline_has_slot(timeline, slot) || cycle < timeline_start(timeline) ||
        cycle >= timeline_end(timeline))
        return WARP_CELL_UNUSED;
    const RunFacts *facts = timeline_facts(timeline);
    Samples *samples = &timeline->samples;
    for (size_t i = 0; i < samples->count; i++)
        if (samples->cycles[i] == cycle)
            return samples->cells[i][facts_row(facts, slot)];
    if (samples->count == SAMPLE_COUNT)
        samples_clear(samples);
    SampleSink sampler = {{.change = on_change}, alloc_new(facts_row_count(facts), sizeof(WarpCell))};
    timeline_replay(timeline, cycle, cycle + 1, sampler.cells, &sampler.sink);
    samples->cycles[samples->count] = cycle;
    samples->cells[samples->count++] = sampler.cells;
    return sampler.cells[facts_row(facts, slot)];
}
