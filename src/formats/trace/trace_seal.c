// Turns rows in any order into sorted tracks, grouped by launch and SM, and checks them.
#include "base/alloc.h"
#include "formats/trace/trace_internal.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SPANS_BETWEEN_TICKS = 1 << 16 };

typedef struct LinedSpan {
    StoredSpan span;
    uint32_t line; // 0 for a row of the steady start, which comes before all others in the file
} LinedSpan;

// A radix sort on the start, over only those bytes in which the starts differ. Returns the array,
// of the two, that holds the result.
static LinedSpan *sort_by_start(LinedSpan *spans, LinedSpan *spare, size_t count)
{
    Cycle differing = 0;
    for (size_t index = 1; index < count; index++)
        differing |= spans[index].span.start ^ spans[0].span.start;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(differing >> shift & UINT8_MAX))
            continue;
        size_t places[UINT8_MAX + 2] = {0};
        for (size_t index = 0; index < count; index++)
            places[(spans[index].span.start >> shift & UINT8_MAX) + 1]++;
        for (size_t digit = 0; digit < UINT8_MAX; digit++)
            places[digit + 1] += places[digit];
        for (size_t index = 0; index < count; index++)
            spare[places[spans[index].span.start >> shift & UINT8_MAX]++] = spans[index];
        LinedSpan *sorted = spare;
        spare = spans;
        spans = sorted;
    }
    return spans;
}

static bool find_overlap(const LinedSpan *spans, size_t count, const Mark *marks, RowOverlap *overlap)
{
    for (size_t index = 1; index < count; index++) {
        const LinedSpan *first = &spans[index - 1];
        const LinedSpan *second = &spans[index];
        if (stored_span_unpack(marks, &first->span).end > second->span.start) {
            *overlap = (RowOverlap){stored_span_unpack(marks, &first->span),
                                    stored_span_unpack(marks, &second->span), MAX(first->line, second->line)};
            return true;
        }
    }
    return false;
}

static void reverse(SpanTrack *track)
{
    for (size_t index = 0; index < track->count / 2; index++) {
        StoredSpan span = track->spans[index];
        track->spans[index] = track->spans[track->count - 1 - index];
        track->spans[track->count - 1 - index] = span;
    }
}

bool trace_track_sort(TraceTrack *track, const Mark *marks, RowOverlap *overlap)
{
    if (track->line_count == 0) {
        if (track->backward)
            reverse(&track->track);
        return true;
    }
    size_t count = track->track.count;
    size_t steady = count - track->line_count;
    LinedSpan *room = alloc_resize(NULL, 2 * count, sizeof *room);
    for (size_t index = 0; index < count; index++)
        room[index] =
            (LinedSpan){track->track.spans[index], index < steady ? 0 : track->lines[index - steady]};
    const LinedSpan *sorted = sort_by_start(room, room + count, count);
    for (size_t index = 0; index < count; index++)
        track->track.spans[index] = sorted[index].span;
    bool overlaps = find_overlap(sorted, count, marks, overlap);
    free(room);
    return !overlaps;
}

static bool refuse_overlap(const TracePlace *place, const RowOverlap *overlap, const char *file, Error *error)
{
    error_at(error, file, overlap->line, "two states in one cell: at cycle %" PRIu64 ", slot %" PRIu32,
             overlap->second.start, place->slot);
    if (place->scheduler || place->sm)
        error_append(error, " of scheduler %" PRIu32 " on SM %" PRIu32, place->scheduler, place->sm);
    if (overlap->first.cell.state == overlap->second.cell.state)
        return error_append(error, " is %s in two rows", state_name(overlap->first.cell.state));
    return error_append(error, " is both %s and %s", state_name(overlap->first.cell.state),
                        state_name(overlap->second.cell.state));
}

static bool sort_tracks(Trace *trace, const char *file, Progress *progress, Error *error)
{
    uint64_t done = 0;
    uint64_t next_tick = SPANS_BETWEEN_TICKS;
    RowOverlap earliest = {.line = INT64_MAX};
    TracePlace place = {0};
    for (size_t index = 0; index < trace->track_count; index++) {
        TraceTrack *track = &trace->tracks[index];
        RowOverlap overlap;
        if (!trace_track_sort(track, trace->marks.items, &overlap) && overlap.line < earliest.line) {
            earliest = overlap;
            place = track->place;
        }
        free(track->lines);
        *track = (TraceTrack){.place = track->place, .track = track->track, .first_line = track->first_line};
        done += track->track.count;
        if (done < next_tick)
            continue;
        next_tick = done + SPANS_BETWEEN_TICKS;
        if (!progress_tick(progress, "sorting", (double)done / (double)trace->rows))
            return error_cancelled(error);
    }
    return earliest.line == INT64_MAX || refuse_overlap(&place, &earliest, file, error);
}

uint32_t trace_stated_schedulers(const Trace *trace)
{
    const RunFacts *facts = &trace->about.facts;
    if (facts->schedulers || !facts->slots)
        return facts->schedulers;
    return trace->about.gpu_schedulers;
}

// How many the numbers come to; 0, with an error, if one lies outside the stated count.
static size_t checked_count(const Trace *trace, bool slots, const char *file, Error *error)
{
    const Numbering *seen = slots ? &trace->slots : &trace->schedulers;
    uint32_t stated = slots ? trace->about.facts.slots : trace_stated_schedulers(trace);
    Numbering complete = numbering_complete(seen, stated);
    uint32_t highest = complete.numbers[complete.count - 1];
    bool fits = complete.count == stated && highest <= stated && highest - complete.numbers[0] < stated;
    free(complete.numbers);
    if (fits || (slots ? stated : trace->about.facts.schedulers) == 0)
        return complete.count;
    const TraceTrack *track = trace->tracks;
    while ((slots ? track->place.slot : track->place.scheduler) != highest)
        track++;
    const char *noun = slots ? "slot" : "scheduler";
    error_at(error, file, track->first_line, "%s %" PRIu32 " lies outside '# %ss: %" PRIu32 "'%s", noun,
             highest, noun, stated, slots ? "; slots count from 0 within each scheduler" : "");
    return 0;
}

static bool check_shape(const Trace *trace, const char *file, Error *error)
{
    size_t slots = checked_count(trace, true, file, error);
    size_t schedulers = slots ? checked_count(trace, false, file, error) : 0;
    if (slots * schedulers > TIMELINE_MAX_ROWS)
        return error_at(error, file, trace->tracks[0].first_line,
                        "%zu schedulers of %zu slots are more than the limit of %d slots in an SM",
                        schedulers, slots, TIMELINE_MAX_ROWS);
    return schedulers > 0;
}

static int compare_parts(const void *first, const void *second)
{
    const TracePlace *a = &((const TraceTrack *)first)->place;
    const TracePlace *b = &((const TraceTrack *)second)->place;
    if (a->launch != b->launch)
        return a->launch < b->launch ? -1 : 1;
    return (a->sm > b->sm) - (a->sm < b->sm);
}

static void list_parts(Trace *trace)
{
    qsort(trace->tracks, trace->track_count, sizeof *trace->tracks, compare_parts);
    for (size_t at = 0; at < trace->track_count;) {
        const TraceTrack *first = &trace->tracks[at];
        PartRange range = {
            {first->place.launch, first->place.sm, trace_launch_name(trace, first->place.launch), 0}, at, 0};
        for (; at < trace->track_count && compare_parts(first, &trace->tracks[at]) == 0; at++) {
            range.track_count++;
            range.part.rows += trace->tracks[at].track.count;
        }
        if (range.part.rows > 0)
            ARRAY_PUSH(trace->parts, trace->part_count, trace->part_capacity, range);
    }
}

bool trace_seal(Trace *trace, const char *file, Progress *progress, Error *error)
{
    trace_flush_batches(trace);
    if (!check_shape(trace, file, error) || !sort_tracks(trace, file, progress, error))
        return false;
    list_parts(trace);
    return true;
}
