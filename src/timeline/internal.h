// The inside of a Timeline, for the files of this folder.
#pragma once

#include "timeline/first_pass.h"
#include "timeline/window.h"

enum { TOTALS_CACHE_SLOTS = 4096, WINDOW_COUNT = 2, SAMPLE_COUNT = 512 };

// Totals at the edges of columns, by cycle: an open hash table that is emptied when half full.
typedef struct TotalsCache {
    Cycle cycles[TOTALS_CACHE_SLOTS];
    Totals *entries[TOTALS_CACHE_SLOTS];
    size_t count;
    size_t bytes;
    Cycle latest; // the last one worked out, from which the next column's can go on
} TotalsCache;

// Every row's cell in some cycles; emptied when full.
typedef struct Samples {
    Cycle cycles[SAMPLE_COUNT];
    WarpCell *cells[SAMPLE_COUNT];
    size_t count;
} Samples;

struct Timeline {
    SpanSource source;
    FirstPass pass;
    Cycle reached;
    SourceStatus status;
    Error failure;
    // Most recently used first. Two, as the cursor may lie far from the columns on the screen.
    Window windows[WINDOW_COUNT];
    TotalsCache cache;
    Samples samples;
    Span *last_spans; // by row: the last that was asked for, as finding the ends of a long one takes replays
};

// Spans that are at hand for all of [from, to), or NULL.
const SpanStore *timeline_store_holding(Timeline *timeline, Cycle from, Cycle to);

// As SpanSource's replay, from a window where one holds the range.
void timeline_replay(Timeline *timeline, Cycle from, Cycle to, WarpCell *before, ChangeSink *sink);

// Restarts the tally at `from`, replays [from, to) into it and settles it at `to`.
void timeline_replay_tally(Timeline *timeline, Cycle from, Cycle to, Tally *tally);

// The end of the stretch that starts at a milestone.
Cycle timeline_stretch_end(const Timeline *timeline, size_t milestone);

bool timeline_has_slot(const Timeline *timeline, SlotId slot);

void totals_cache_clear(TotalsCache *cache);
void samples_clear(Samples *samples);
