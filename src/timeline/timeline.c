#include "timeline/timeline.h"

#include "base/alloc.h"
#include "timeline/internal.h"

#include <stdlib.h>

// A window reaches at least this far to each side of the cycle that was asked for.
enum { WINDOW_MARGIN_CYCLES = 256, WINDOW_MARGIN_CHANGES = 8192 };

Timeline *timeline_new(SpanSource source)
{
    Timeline *timeline = alloc_new(1, sizeof *timeline);
    timeline->source = source;
    timeline->last_spans = alloc_new(facts_row_count(source.facts), sizeof(Span));
    first_pass_init(&timeline->pass, source.facts, source.store != NULL);
    return timeline;
}

void timeline_free(Timeline *timeline)
{
    if (!timeline)
        return;
    totals_cache_clear(&timeline->cache);
    samples_clear(&timeline->samples);
    for (size_t index = 0; index < WINDOW_COUNT; index++)
        window_free(&timeline->windows[index]);
    free(timeline->last_spans);
    first_pass_free(&timeline->pass);
    timeline->source.destroy(timeline->source.self);
    free(timeline);
}

static void advance(Timeline *timeline)
{
    FirstPass *pass = &timeline->pass;
    timeline->status =
        timeline->source.advance(timeline->source.self, &pass->sink, &timeline->reached, &timeline->failure);
    if (timeline->status == SOURCE_RUNNING)
        first_pass_settle(pass, timeline->reached);
    else
        first_pass_finish(pass, MAX(timeline->reached, pass->resident_since));
}

static double fraction_done(const Timeline *timeline)
{
    const SpanSource *source = &timeline->source;
    return source->fraction ? source->fraction(source->self) : -1;
}

bool timeline_reach(Timeline *timeline, Cycle cycle, Progress *progress, Error *error)
{
    const char *doing = timeline->source.store ? "summing up" : "simulating";
    while (timeline->status == SOURCE_RUNNING && timeline_end(timeline) <= cycle) {
        advance(timeline);
        if (timeline->status == SOURCE_RUNNING && !progress_tick(progress, doing, fraction_done(timeline)))
            return error_cancelled(error);
    }
    if (timeline->status == SOURCE_FAILED && error)
        *error = timeline->failure;
    return timeline->status != SOURCE_FAILED;
}

bool timeline_run(Timeline *timeline, Progress *progress, Error *error)
{
    return timeline_reach(timeline, CYCLE_NONE, progress, error);
}

bool timeline_is_complete(const Timeline *timeline)
{
    return timeline->status == SOURCE_FINISHED;
}

const RunFacts *timeline_facts(const Timeline *timeline)
{
    return timeline->source.facts;
}

Doubts *timeline_doubts(Timeline *timeline)
{
    return (Doubts *)&timeline->source.facts->doubts;
}

Cycle timeline_start(const Timeline *timeline)
{
    return timeline->pass.start;
}

Cycle timeline_end(const Timeline *timeline)
{
    return timeline->pass.last_active_end;
}

uint32_t timeline_slots_used(const Timeline *timeline, uint32_t scheduler)
{
    return scheduler < timeline_facts(timeline)->schedulers ? timeline->pass.slots_used[scheduler] : 0;
}

bool timeline_has_slot(const Timeline *timeline, SlotId slot)
{
    return slot.slot < timeline_slots_used(timeline, slot.scheduler);
}

Cycle timeline_stretch_end(const Timeline *timeline, size_t milestone)
{
    const Pyramid *pyramid = &timeline->pass.pyramid;
    Cycle next = milestone + 1 < pyramid->count ? pyramid->milestones[milestone + 1].cycle : CYCLE_NONE;
    return MIN(next, timeline_end(timeline));
}

static void promote_window(Timeline *timeline, size_t index)
{
    Window window = timeline->windows[index];
    for (; index > 0; index--)
        timeline->windows[index] = timeline->windows[index - 1];
    timeline->windows[0] = window;
}

const SpanStore *timeline_store_holding(Timeline *timeline, Cycle from, Cycle to)
{
    if (timeline->source.store)
        return timeline->source.store;
    for (size_t index = 0; index < WINDOW_COUNT; index++) {
        if (window_holds(&timeline->windows[index], from, to)) {
            promote_window(timeline, index);
            return &timeline->windows[0].store;
        }
    }
    return NULL;
}

// How many cycles hold about WINDOW_MARGIN_CHANGES, going by the stretch around `cycle`.
static uint64_t window_margin(const Timeline *timeline, Cycle cycle)
{
    const FirstPass *pass = &timeline->pass;
    size_t index = pyramid_find(&pass->pyramid, cycle);
    const Milestone *milestone = &pass->pyramid.milestones[index];
    uint64_t changes =
        (index + 1 < pass->pyramid.count ? milestone[1].changes : pass->changes) - milestone->changes;
    uint64_t cycles = timeline_stretch_end(timeline, index) - milestone->cycle;
    uint64_t margin = cycles / (changes / WINDOW_MARGIN_CHANGES + 1);
    return MAX(margin, WINDOW_MARGIN_CYCLES);
}

static const SpanStore *store_around(Timeline *timeline, Cycle cycle)
{
    const SpanStore *store = timeline_store_holding(timeline, cycle, cycle + 1);
    if (store)
        return store;
    uint64_t margin = window_margin(timeline, cycle);
    promote_window(timeline, WINDOW_COUNT - 1);
    window_fill(&timeline->windows[0], &timeline->source,
                cycle - MIN(margin, cycle - timeline_start(timeline)),
                cycle + MIN(margin, timeline_end(timeline) - cycle));
    return &timeline->windows[0].store;
}

void timeline_replay(Timeline *timeline, Cycle from, Cycle to, WarpCell *before, ChangeSink *sink)
{
    const SpanStore *store = timeline_store_holding(timeline, from, to);
    if (store)
        store_replay(store, from, to, before, sink);
    else
        timeline->source.replay(timeline->source.self, from, to, before, sink);
}

WarpCell timeline_cell(Timeline *timeline, SlotId slot, Cycle cycle)
{
    if (!timeline_has_slot(timeline, slot) || cycle < timeline_start(timeline) ||
        cycle >= timeline_end(timeline))
        return WARP_CELL_UNUSED;
    return store_cell(store_around(timeline, cycle), facts_row(timeline_facts(timeline), slot), cycle);
}

IssueCell timeline_issue(Timeline *timeline, uint32_t scheduler, Cycle cycle)
{
    IssueCell issue = {.cell = WARP_CELL_UNUSED};
    for (uint32_t slot = 0; slot < timeline_slots_used(timeline, scheduler); slot++) {
        WarpCell cell = timeline_cell(timeline, (SlotId){scheduler, slot}, cycle);
        issue.resident += cell.state != STATE_UNUSED;
        issue.eligible += cell.state == STATE_SELECTED || cell.state == STATE_NOT_SELECTED;
        issue.stalled += state_is_stalled(cell.state);
        if (cell.state == STATE_SELECTED && !issue.issued) {
            issue.issued = true;
            issue.slot = slot;
            issue.cell = cell;
        }
    }
    issue.bubble =
        tally_is_bubble(timeline_facts(timeline)->provenance, issue.resident, issue.stalled, issue.issued);
    return issue;
}
