// A warp's issues round the cursor: the picture of a divergence.
#include "base/alloc.h"
#include "view/lanes/lanes.h"

// Looking further would replay much of the run for each screen.
enum { REACH_CYCLES = 4096 };

typedef struct {
    Timeline *timeline;
    Cursor cursor;
    WarpCell warp;
} Walk;

// The warp's issues from `cycle` on, or backwards from it; the nearest first. Returns how many.
static int collect(const Walk *walk, Cycle cycle, bool goes_back, LaneIssue *issues, int most)
{
    Cycle now = walk->cursor.cycle;
    int count = 0;
    while (count < most && (goes_back ? now - cycle : cycle - now) <= REACH_CYCLES) {
        Span span = timeline_span(walk->timeline, walk->cursor.slot, cycle);
        const WarpCell *cell = &span.cell;
        if (cell->state == STATE_UNUSED || cell->block != walk->warp.block || cell->warp != walk->warp.warp)
            break;
        if (cell->state == STATE_SELECTED && cell->has_mask)
            issues[count++] = (LaneIssue){cell->instruction, cell->mask};
        if (goes_back && span.start == 0)
            break;
        cycle = goes_back ? span.start - 1 : span.end;
    }
    return count;
}

LaneHistory lanes_history(const View *view, int most)
{
    Timeline *timeline = view_run(view)->timeline;
    Cursor cursor = view_cursor(view);
    Span here = timeline_span(timeline, cursor.slot, cursor.cycle);
    Walk walk = {timeline, cursor, here.cell};
    most = CLAMP(most, 0, HISTORY_MOST_ISSUES);
    LaneIssue past[HISTORY_MOST_ISSUES], future[HISTORY_MOST_ISSUES];
    int before = collect(&walk, cursor.cycle, true, past, most);
    int after = view_hides_future(view) ? 0 : collect(&walk, here.end, false, future, most);
    before = MIN(before, MAX((most + 1) / 2, most - after));

    LaneHistory history = {.current = before - (before && walk.warp.state == STATE_SELECTED)};
    history.count = MIN(before + after, most);
    bool differs = false;
    for (int i = 0; i < history.count; i++) {
        history.issues[i] = i < before ? past[before - 1 - i] : future[i - before];
        differs |= history.issues[i].mask != history.issues[0].mask;
    }
    return differs ? history : (LaneHistory){0};
}
