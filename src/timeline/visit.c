// Turns the changes of a range back into spans, a few stretches at a time.
#include "base/alloc.h"
#include "timeline/internal.h"

#include <stdlib.h>

enum { CHANGES_BETWEEN_TICKS = 4096 };

typedef struct Visit {
    ChangeSink sink;
    const RunFacts *facts;
    SpanVisitor *visit;
    void *context;
    WarpCell *cells;
    Cycle *since;
    bool going;
} Visit;

static void on_change(ChangeSink *sink, Cycle cycle, uint32_t row, const WarpCell *cell)
{
    Visit *visit = (Visit *)sink;
    Span span = {visit->since[row], cycle, visit->cells[row]};
    if (!warp_cell_starts_span(&span.cell, cell))
        return;
    if (visit->going && span.cell.state != STATE_UNUSED && span.end > span.start)
        visit->going = visit->visit(visit->context, facts_slot_of_row(visit->facts, row), &span);
    visit->cells[row] = *cell;
    visit->since[row] = cycle;
}

static Cycle batch_end(const Timeline *timeline, Cycle from)
{
    const Pyramid *pyramid = &timeline->pass.pyramid;
    size_t index = pyramid_find(pyramid, from);
    uint64_t enough = pyramid->milestones[index].changes + CHANGES_BETWEEN_TICKS;
    while (index + 1 < pyramid->count && pyramid->milestones[index + 1].changes < enough)
        index++;
    return timeline_stretch_end(timeline, index);
}

bool timeline_visit(Timeline *timeline, Cycle from, Cycle to, SpanVisitor *visitor, void *context,
                    Progress *progress)
{
    from = MAX(from, timeline_start(timeline));
    to = MIN(to, timeline_end(timeline));
    if (from >= to)
        return true;
    uint32_t rows = facts_row_count(timeline_facts(timeline));
    Visit visit = {{.change = on_change},
                   timeline_facts(timeline),
                   visitor,
                   context,
                   alloc_new(rows, sizeof(WarpCell)),
                   alloc_new(rows, sizeof(Cycle)),
                   true};
    for (uint32_t row = 0; row < rows; row++)
        visit.since[row] = from;
    for (Cycle at = from; at < to && visit.going;) {
        Cycle end = batch_end(timeline, at);
        end = MIN(end, to);
        timeline_replay(timeline, at, end, visit.cells, &visit.sink);
        at = end;
        visit.going =
            visit.going && progress_tick(progress, "writing", (double)(at - from) / (double)(to - from));
    }
    for (uint32_t row = 0; row < rows; row++)
        on_change(&visit.sink, to, row, &WARP_CELL_UNUSED);
    free(visit.cells);
    free(visit.since);
    return visit.going;
}
