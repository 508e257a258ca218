#include "timeline/store.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { PREFETCHED_SPANS = 6 };

uint32_t marks_add(Marks *marks, const WarpCell *cell, uint64_t duration)
{
    // Field by field into zeroed bytes, since the padding is hashed too.
    Mark mark;
    memset(&mark, 0, sizeof mark);
    mark.cell.warp = cell->warp;
    mark.cell.instruction = cell->instruction;
    mark.cell.waits_for = cell->waits_for;
    mark.cell.mask = cell->has_mask ? cell->mask : 0;
    mark.cell.state = cell->state;
    mark.cell.evidence = cell->evidence;
    mark.cell.has_mask = cell->has_mask;
    mark.duration_high = (uint32_t)(duration >> 32);
    if (!marks->index)
        marks->index = interner_new();
    uint32_t id = interner_add(marks->index, &mark, sizeof mark) - 1;
    if (id == marks->count)
        ARRAY_PUSH(marks->items, marks->count, marks->capacity, mark);
    return id;
}

void marks_free(Marks *marks)
{
    free(marks->items);
    interner_free(marks->index);
}

// By a quarter, not by doubling: the slack of thousands of tracks counts as a trace's memory.
void span_track_grow(SpanTrack *track)
{
    track->capacity += track->capacity / 4 + 4;
    track->spans = alloc_resize(track->spans, track->capacity, sizeof *track->spans);
}

size_t span_track_count_before(const SpanTrack *track, Cycle cycle)
{
    size_t low = 0;
    size_t high = track->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (track->spans[middle].start < cycle)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

WarpCell store_cell(const SpanStore *store, uint32_t row, Cycle cycle)
{
    const SpanTrack *track = &store->tracks[row];
    size_t started = span_track_count_before(track, cycle + 1);
    if (started == 0)
        return WARP_CELL_UNUSED;
    Span span = stored_span_unpack(store->marks, &track->spans[started - 1]);
    return cycle < span.end ? span.cell : WARP_CELL_UNUSED;
}

// A row's next change: the start of span `next`, or the gap before it.
typedef struct Upcoming {
    Cycle cycle;
    uint32_t row;
    uint32_t next;
} Upcoming;

struct StoreCursor {
    const SpanStore *store;
    size_t count;
    Upcoming heap[]; // earliest first; one more entry, at CYCLE_NONE, stands behind the last
};

static void sift_down(StoreCursor *cursor, size_t at, Upcoming moving)
{
    Upcoming *heap = cursor->heap;
    for (size_t child = 2 * at + 1; child < cursor->count; child = 2 * at + 1) {
        child += heap[child + 1].cycle < heap[child].cycle;
        if (heap[child].cycle >= moving.cycle)
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = moving;
}

static Cycle start_of(const SpanTrack *track, size_t index)
{
    return index < track->count ? track->spans[index].start : CYCLE_NONE;
}

static Upcoming first_change(const SpanStore *store, uint32_t row, Cycle from, WarpCell *before)
{
    const SpanTrack *track = &store->tracks[row];
    size_t next = span_track_count_before(track, from);
    Upcoming upcoming = {start_of(track, next), row, (uint32_t)next};
    *before = WARP_CELL_UNUSED;
    if (next > 0) {
        Span span = stored_span_unpack(store->marks, &track->spans[next - 1]);
        if (span.end >= from) {
            *before = span.cell;
            upcoming.cycle = span.end;
        }
    }
    return upcoming;
}

StoreCursor *store_cursor_new(const SpanStore *store, Cycle from, WarpCell *before)
{
    StoreCursor *cursor = alloc_new(1, sizeof *cursor + (store->row_count + 1) * sizeof(Upcoming));
    cursor->store = store;
    for (uint32_t row = 0; row < store->row_count; row++) {
        WarpCell unwanted;
        Upcoming upcoming = first_change(store, row, from, before ? &before[row] : &unwanted);
        if (upcoming.cycle != CYCLE_NONE)
            cursor->heap[cursor->count++] = upcoming;
    }
    cursor->heap[cursor->count].cycle = CYCLE_NONE;
    for (size_t at = cursor->count / 2; at-- > 0;)
        sift_down(cursor, at, cursor->heap[at]);
    return cursor;
}

void store_cursor_free(StoreCursor *cursor)
{
    free(cursor);
}

static void emit_earliest(StoreCursor *cursor, ChangeSink *sink)
{
    Upcoming upcoming = cursor->heap[0];
    const SpanTrack *track = &cursor->store->tracks[upcoming.row];
    Cycle next_start = start_of(track, upcoming.next);
    if (next_start == upcoming.cycle) {
        Span span = stored_span_unpack(cursor->store->marks, &track->spans[upcoming.next++]);
        __builtin_prefetch(&track->spans[MIN(upcoming.next + (size_t)PREFETCHED_SPANS, track->count)]);
        sink->change(sink, span.start, upcoming.row, &span.cell);
        upcoming.cycle = span.end;
    } else {
        sink->change(sink, upcoming.cycle, upcoming.row, &WARP_CELL_UNUSED);
        upcoming.cycle = next_start;
    }
    sift_down(cursor, 0, upcoming);
}

Cycle store_cursor_run(StoreCursor *cursor, Cycle to, size_t budget, ChangeSink *sink)
{
    for (size_t told = 1; cursor->heap[0].cycle < to; told++) {
        if (told == budget)
            to = cursor->heap[0].cycle + 1;
        emit_earliest(cursor, sink);
    }
    return cursor->heap[0].cycle;
}

void store_replay(const SpanStore *store, Cycle from, Cycle to, WarpCell *before, ChangeSink *sink)
{
    StoreCursor *cursor = store_cursor_new(store, from, before);
    store_cursor_run(cursor, to, SIZE_MAX, sink);
    store_cursor_free(cursor);
}
