// Spans kept compactly, slot by slot, and emitted again as changes.
#pragma once

#include "base/intern.h"
#include "timeline/source.h"

// What many spans have in common, kept once.
typedef struct Mark {
    WarpCell cell;          // but for its block
    uint32_t duration_high; // the upper half of the span's duration: nearly always 0
} Mark;

// `Marks marks = {0}` is empty.
typedef struct Marks {
    Mark *items;
    size_t count;
    size_t capacity;
    Interner *index;
} Marks;

typedef struct __attribute__((packed, aligned(4))) StoredSpan {
    Cycle start;
    uint32_t duration_low;
    uint32_t mark;
    uint32_t block;
} StoredSpan;

// One slot's spans. To be read, they must be in order and not overlap. Gaps are unused cycles.
typedef struct SpanTrack {
    StoredSpan *spans;
    size_t count;
    size_t capacity;
} SpanTrack;

struct SpanStore {
    SpanTrack *tracks; // by row
    uint32_t row_count;
    const Mark *marks;
};

uint32_t marks_add(Marks *marks, const WarpCell *cell, uint64_t duration);
void marks_free(Marks *marks);

static inline Span stored_span_unpack(const Mark *marks, const StoredSpan *stored)
{
    const Mark *mark = &marks[stored->mark];
    Span span = {stored->start, stored->start + ((uint64_t)mark->duration_high << 32 | stored->duration_low),
                 mark->cell};
    span.cell.block = stored->block;
    return span;
}

void span_track_grow(SpanTrack *track);

static inline void span_track_add(SpanTrack *track, StoredSpan span)
{
    if (track->count == track->capacity)
        span_track_grow(track);
    track->spans[track->count++] = span;
}

// How many spans start before `cycle`.
size_t span_track_count_before(const SpanTrack *track, Cycle cycle);

WarpCell store_cell(const SpanStore *store, uint32_t row, Cycle cycle);

// Merges a store's tracks into one stream of changes.
typedef struct StoreCursor StoreCursor;

// Starts at `from`. Fills `before`, unless it is NULL, as SpanSource's replay does.
StoreCursor *store_cursor_new(const SpanStore *store, Cycle from, WarpCell *before);
void store_cursor_free(StoreCursor *cursor);

// Emits the changes before `to`, stopping early at the end of the cycle in which `budget` of them
// have been emitted. Returns the cycle of the next change, or CYCLE_NONE if there is none.
Cycle store_cursor_run(StoreCursor *cursor, Cycle to, size_t budget, ChangeSink *sink);

void store_replay(const SpanStore *store, Cycle from, Cycle to, WarpCell *before, ChangeSink *sink);
