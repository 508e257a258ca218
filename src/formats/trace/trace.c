// Picks a launch and an SM of a trace, whole or still loading.
#include "formats/trace/trace.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/trace/trace_internal.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LISTED_CHOICES = 12,
    PREVIEW_ROW_LIMIT = 400000, // a larger copy would hold up a key for too long
};

size_t trace_part_count(const Trace *trace)
{
    return trace->part_count;
}

TracePart trace_part(const Trace *trace, size_t index)
{
    return trace->parts[index].part;
}

// 0 for no match; a whole name beats a part of one.
static int launch_match(const Trace *trace, uint32_t launch, const char *kernel)
{
    uint64_t number;
    if (!kernel)
        return 1;
    if (number_unsigned(kernel, NUMBER_POINT, &number, NULL))
        return number == launch;
    const char *name = trace_launch_name(trace, launch);
    return name ? (text_find(name, kernel) != NULL) + text_same(name, kernel) : 0;
}

// The lowest launch that matches best, or ID_NONE.
static uint32_t pick_launch(const Trace *trace, const char *kernel)
{
    uint32_t best = ID_NONE;
    int best_match = 0;
    for (const TraceTrack *track = trace->tracks; track < trace->tracks + trace->track_count; track++) {
        if (track->track.count == 0 || track->place.launch == best)
            continue;
        int match = launch_match(trace, track->place.launch, kernel);
        if (match > best_match || (match > 0 && match == best_match && track->place.launch < best)) {
            best = track->place.launch;
            best_match = match;
        }
    }
    return best;
}

static bool refuse_kernel(const Trace *trace, const char *kernel, Error *error)
{
    error_set(error, "the trace has no kernel '%.80s'; its launches are", kernel);
    size_t listed = 0;
    for (size_t index = 0; index < trace->part_count; index++) {
        const TracePart *part = &trace->parts[index].part;
        if (index > 0 && part->launch == trace->parts[index - 1].part.launch)
            continue;
        if (listed == LISTED_CHOICES)
            return error_append(error, ", ...");
        error_append(error, "%s %" PRIu32, listed++ ? "," : "", part->launch);
        if (part->kernel)
            error_append(error, " (%.60s)", part->kernel);
    }
    return false;
}

static bool refuse_sm(const Trace *trace, size_t first, size_t count, uint32_t sm, Error *error)
{
    error_set(error, "the trace has no SM %" PRIu32 "; it has", sm);
    for (size_t index = 0; index < count; index++) {
        const char *joint = index == 0 ? " SM" : index == LISTED_CHOICES ? " ..." : ",";
        if (index == LISTED_CHOICES)
            index = count - 1;
        error_append(error, "%s %" PRIu32, joint, trace->parts[first + index].part.sm);
    }
    return false;
}

bool trace_find_part(const Trace *trace, const char *kernel, uint32_t sm, size_t *index, Error *error)
{
    uint32_t launch = pick_launch(trace, kernel);
    if (launch == ID_NONE)
        return refuse_kernel(trace, kernel ? kernel : "0", error);
    size_t first = 0;
    while (trace->parts[first].part.launch != launch)
        first++;
    size_t at = first;
    for (; at < trace->part_count && trace->parts[at].part.launch == launch; at++) {
        if (sm == ID_NONE || trace->parts[at].part.sm == sm) {
            *index = at;
            return true;
        }
    }
    return refuse_sm(trace, first, at - first, sm, error);
}

Timeline *trace_open(Trace *trace, size_t index)
{
    const PartRange *range = &trace->parts[index];
    TraceTrack *tracks = alloc_copy(&trace->tracks[range->first_track], range->track_count * sizeof *tracks);
    return trace_source_open(trace, tracks, range->track_count, false);
}

static uint32_t lowest_sm(const Trace *trace, uint32_t launch)
{
    uint32_t lowest = ID_NONE;
    for (const TraceTrack *track = trace->tracks; track < trace->tracks + trace->track_count; track++) {
        if (track->track.count > 0 && track->place.launch == launch)
            lowest = MIN(lowest, track->place.sm);
    }
    return lowest;
}

// A track whose rows overlap is left empty here; sealing will refuse the file.
static void give_own_spans(TraceTrack *track, const Mark *marks)
{
    RowOverlap overlap;
    track->track.spans = alloc_copy(track->track.spans, track->track.count * sizeof(StoredSpan));
    if (!trace_track_sort(track, marks, &overlap))
        track->track.count = 0;
}

Timeline *trace_preview(Trace *trace, const char *kernel, uint32_t sm)
{
    if (trace->rows == 0 || trace->rows < 2 * trace->rows_at_preview)
        return NULL;
    trace->rows_at_preview = trace->rows;
    trace_flush_batches(trace);
    uint32_t launch = pick_launch(trace, kernel);
    sm = sm == ID_NONE ? lowest_sm(trace, launch) : sm;

    TraceTrack *tracks = NULL;
    size_t count = 0;
    size_t capacity = 0;
    size_t rows = 0;
    for (const TraceTrack *track = trace->tracks; track < trace->tracks + trace->track_count; track++) {
        if (track->track.count > 0 && track->place.launch == launch && track->place.sm == sm) {
            ARRAY_PUSH(tracks, count, capacity, *track);
            rows += track->track.count;
        }
    }
    if (rows == 0 || rows > PREVIEW_ROW_LIMIT) {
        free(tracks);
        return NULL;
    }
    for (size_t index = 0; index < count; index++)
        give_own_spans(&tracks[index], trace->marks.items);
    Timeline *timeline = trace_source_open(trace, tracks, count, true);
    timeline_run(timeline, NULL, NULL);
    return timeline;
}
