// Deals calls and operations onto rows on which nothing overlaps.
#include "base/alloc.h"
#include "streams/heap.h"
#include "streams/schedule_index.h"

#include <stdlib.h>

static Interval interval_of(const Schedule *schedule, TrackKind kind, int item)
{
    if (kind == TRACK_HOST)
        return (Interval){schedule->calls[item].start_ns, schedule->calls[item].end_ns};
    return (Interval){schedule->operations[item].start_ns, schedule->operations[item].end_ns};
}

Interval track_interval(const Schedule *schedule, const Track *track, int position)
{
    return interval_of(schedule, track->kind, track->items[position]);
}

int track_find(const Schedule *schedule, const Track *track, int64_t ns)
{
    int low = 0, high = track->count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        Interval interval = track_interval(schedule, track, middle);
        if (interval.start_ns >= ns || interval.end_ns > ns)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

// A key holds the device, the owner and the lane, so that sorting by it puts the rows in order.
enum { LANE_BITS = 24, OWNER_BITS = 20 };

static int64_t owner_key(const Schedule *schedule, TrackKind kind, int item)
{
    if (kind == TRACK_HOST)
        return (int64_t)schedule->calls[item].thread << LANE_BITS;
    const Operation *operation = &schedule->operations[item];
    int64_t device = schedule->streams[operation->stream].device;
    return (device << OWNER_BITS | (kind == TRACK_STREAM ? operation->stream : operation->engine))
           << LANE_BITS;
}

// Gives each of one owner's items, in order of start, the first lane that is free.
static void choose_lanes(const Schedule *schedule, TrackKind kind, HeapEntry *items, size_t count)
{
    Heap busy = {0}, vacant = {0};
    for (size_t i = 0; i < count; i++) {
        Interval interval = interval_of(schedule, kind, items[i].value);
        while (busy.count && busy.entries[0].key <= interval.start_ns)
            heap_push(&vacant, (HeapEntry){.value = heap_pop(&busy).value});
        int lane = vacant.count ? heap_pop(&vacant).value : (int)busy.count;
        heap_push(&busy, (HeapEntry){.key = interval.end_ns, .value = lane});
        items[i].key |= lane;
    }
    heap_free(&busy);
    heap_free(&vacant);
}

static size_t run_length(const HeapEntry *entries, size_t count)
{
    size_t length = 1;
    while (length < count && entries[length].key == entries[0].key)
        length++;
    return length;
}

static void lay_kind(Schedule *schedule, TrackKind kind, size_t count, int *items, size_t *capacity)
{
    HeapEntry *order = alloc_new(count, sizeof *order);
    for (int i = 0; i < (int)count; i++)
        order[i] = (HeapEntry){owner_key(schedule, kind, i), interval_of(schedule, kind, i).start_ns, i};
    heap_sort_entries(order, count);
    for (size_t at = 0, length; at < count; at += length) {
        length = run_length(order + at, count - at);
        choose_lanes(schedule, kind, order + at, length);
    }
    heap_sort_entries(order, count);
    for (size_t i = 0; i < count; i++)
        items[i] = order[i].value;
    for (size_t at = 0, length; at < count; at += length) {
        length = run_length(order + at, count - at);
        schedule->tracks =
            alloc_reserve(schedule->tracks, capacity, (size_t)schedule->track_count + 1, sizeof(Track));
        schedule->tracks[schedule->track_count++] = (Track){
            .kind = kind,
            .owner = (int)(order[at].key >> LANE_BITS & ((1 << OWNER_BITS) - 1)),
            .lane = (int)(order[at].key & ((1 << LANE_BITS) - 1)),
            .count = (int)length,
            .items = items + at,
        };
    }
    free(order);
}

void schedule_lay_tracks(Schedule *schedule)
{
    size_t calls = (size_t)schedule->call_count, operations = (size_t)schedule->operation_count, capacity = 0;
    int *items = schedule->index->track_items = alloc_new(calls + 2 * operations, sizeof *items);
    lay_kind(schedule, TRACK_HOST, calls, items, &capacity);
    lay_kind(schedule, TRACK_STREAM, operations, items + calls, &capacity);
    lay_kind(schedule, TRACK_ENGINE, operations, items + calls + operations, &capacity);
}
