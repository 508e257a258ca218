#include "formats/trace/trace_build.h"

#include "base/alloc.h"
#include "formats/trace/trace_internal.h"

#include <stdlib.h>
#include <string.h>

enum { NARROW_TRACKS = 256 }; // fewer stay in the processor's caches without batching

Trace *trace_new(void)
{
    Trace *trace = alloc_new(1, sizeof *trace);
    trace->references = 1;
    trace->about.facts.provenance = PROVENANCE_DRAWN;
    trace->texts = interner_new();
    trace->instruction_index = interner_new();
    trace->track_index = interner_new();
    return trace;
}

void trace_free(Trace *trace)
{
    if (!trace || --trace->references > 0)
        return;
    for (size_t index = 0; index < trace->track_count; index++) {
        free(trace->tracks[index].track.spans);
        free(trace->tracks[index].lines);
    }
    notes_free(&trace->about.facts.assumptions);
    notes_free(&trace->about.facts.warnings);
    interner_free(trace->texts);
    interner_free(trace->instruction_index);
    interner_free(trace->track_index);
    marks_free(&trace->marks);
    free(trace->launch_names);
    free(trace->instructions);
    free(trace->tracks);
    free(trace->batches);
    free(trace->slots.numbers);
    free(trace->schedulers.numbers);
    free(trace->parts);
    free(trace);
}

TraceAbout *trace_about(Trace *trace)
{
    return &trace->about;
}

const char *trace_text(Trace *trace, const char *text)
{
    return interner_text(trace->texts, interner_add_text(trace->texts, text));
}

void trace_name_launch(Trace *trace, uint32_t launch, const char *kernel)
{
    while (trace->launch_name_count <= launch)
        ARRAY_PUSH(trace->launch_names, trace->launch_name_count, trace->launch_name_capacity, NULL);
    trace->launch_names[launch] = trace_text(trace, kernel);
}

const char *trace_launch_name(const Trace *trace, uint32_t launch)
{
    const char *name = launch < trace->launch_name_count ? trace->launch_names[launch] : NULL;
    return name ? name : trace->about.facts.kernel;
}

bool trace_instruction(Trace *trace, InstructionLabel label, uint32_t *index, Error *error)
{
    label.opcode = trace_text(trace, label.opcode);
    label.text = trace_text(trace, label.text);
    label.file = label.file ? trace_text(trace, label.file) : NULL;
    const uint64_t key[] = {(uintptr_t)label.opcode,
                            (uintptr_t)label.text,
                            (uintptr_t)label.file,
                            label.line,
                            label.has_pc,
                            label.pc};
    *index = interner_add(trace->instruction_index, key, sizeof key) - 1;
    if (*index >= TRACE_INSTRUCTION_LIMIT)
        return error_set(error, "more than the limit of %d different instructions", TRACE_INSTRUCTION_LIMIT);
    if (*index == trace->instruction_count) {
        label.short_wait = short_wait_family(label.opcode);
        ARRAY_PUSH(trace->instructions, trace->instruction_count, trace->instruction_capacity, label);
    }
    return true;
}

static bool add_mark(Trace *trace, WarpCell cell, uint64_t duration, uint32_t *mark, Error *error)
{
    *mark = marks_add(&trace->marks, &cell, duration);
    return *mark < TRACE_MARK_LIMIT ||
           error_set(error,
                     "more than the limit of %d different combinations of warp, state, instruction and mask",
                     TRACE_MARK_LIMIT);
}

bool trace_mark(Trace *trace, const WarpCell *cell, uint32_t *mark, Error *error)
{
    return add_mark(trace, *cell, 0, mark, error);
}

uint32_t numbering_find(const Numbering *numbering, uint32_t number)
{
    size_t low = 0;
    size_t high = numbering->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (numbering->numbers[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

static void numbering_add(Numbering *numbering, uint32_t number)
{
    size_t at = numbering_find(numbering, number);
    if (at < numbering->count && numbering->numbers[at] == number)
        return;
    ARRAY_PUSH(numbering->numbers, numbering->count, numbering->capacity, number);
    memmove(&numbering->numbers[at + 1], &numbering->numbers[at],
            (numbering->count - 1 - at) * sizeof number);
    numbering->numbers[at] = number;
}

Numbering numbering_complete(const Numbering *seen, uint32_t stated)
{
    uint32_t highest = seen->numbers[seen->count - 1];
    uint32_t first = highest == stated && seen->numbers[0] > 0;
    if (highest - first >= stated)
        return (Numbering){alloc_copy(seen->numbers, seen->count * sizeof highest), seen->count, seen->count};
    Numbering complete = {alloc_new(stated, sizeof highest), stated, stated};
    for (uint32_t index = 0; index < stated; index++)
        complete.numbers[index] = first + index;
    return complete;
}

static bool add_track(Trace *trace, const TraceRow *row, Error *error)
{
    ARRAY_PUSH(trace->tracks, trace->track_count, trace->track_capacity,
               (TraceTrack){.place = row->place, .first_line = row->line});
    numbering_add(&trace->slots, row->place.slot);
    numbering_add(&trace->schedulers, row->place.scheduler);
    if (trace->schedulers.count > TIMELINE_MAX_SCHEDULERS)
        return error_set(error, "more than the limit of %d schedulers in an SM", TIMELINE_MAX_SCHEDULERS);
    if (trace->slots.count * trace->schedulers.count > TIMELINE_MAX_ROWS)
        return error_set(error, "more than the limit of %d slots in an SM", TIMELINE_MAX_ROWS);
    if (trace->track_count > TRACE_TRACK_LIMIT)
        return error_set(error, "more than the limit of %d slots over all launches and SMs",
                         TRACE_TRACK_LIMIT);
    return true;
}

static void note_order(TraceTrack *track, const TraceRow *row)
{
    Cycle end = row->start + row->duration;
    if (track->track.count == 1)
        track->backward = row->start < track->last_start;
    bool steady = track->backward ? end <= track->last_start : row->start >= track->last_end;
    if (!steady || track->line_count > 0) {
        if (track->line_count == track->line_capacity) {
            track->line_capacity += track->line_capacity / 4 + 4;
            track->lines = alloc_resize(track->lines, track->line_capacity, sizeof *track->lines);
        }
        track->lines[track->line_count++] = (uint32_t)MIN(row->line, UINT32_MAX);
    }
    track->last_start = row->start;
    track->last_end = end;
}

// NULL at a limit.
static TraceTrack *find_track(Trace *trace, const TraceRow *row, Error *error)
{
    // Real GPUs' slots, four schedulers of 16, do not collide here.
    const TracePlace *place = &row->place;
    uint32_t *guess =
        &trace->track_guesses[(place->launch * 9973 + place->sm * 64 + place->slot * 4 + place->scheduler) %
                              TRACE_TRACK_GUESSES];
    if (*guess >= trace->track_count || memcmp(&trace->tracks[*guess].place, place, sizeof *place) != 0) {
        *guess = interner_add(trace->track_index, place, sizeof *place) - 1;
        if (*guess == trace->track_count && !add_track(trace, row, error))
            return NULL;
    }
    return &trace->tracks[*guess];
}

static void flush_batch(SpanBatch *batch, SpanTrack *track)
{
    for (uint32_t index = 0; index < batch->count; index++)
        span_track_add(track, batch->spans[index]);
    batch->count = 0;
}

void trace_flush_batches(Trace *trace)
{
    for (size_t index = 0; trace->batches && index < MIN(trace->track_count, TRACE_BATCHED_TRACKS); index++)
        flush_batch(&trace->batches[index], &trace->tracks[index].track);
}

// Thousands of tracks do not stay in the caches, so the place for a batch is fetched a row before it is full.
static void prefetch_end(const SpanTrack *track)
{
    for (size_t index = track->count; index < MIN(track->count + TRACE_BATCH_SPANS, track->capacity);
         index += 2)
        __builtin_prefetch(&track->spans[index], 1, 2);
}

static void store_span(Trace *trace, TraceTrack *track, StoredSpan span)
{
    size_t index = (size_t)(track - trace->tracks);
    if (track->track.count < TRACE_BATCH_SPANS || trace->track_count < NARROW_TRACKS ||
        index >= TRACE_BATCHED_TRACKS) {
        span_track_add(&track->track, span);
        return;
    }
    if (!trace->batches)
        trace->batches = alloc_new(TRACE_BATCHED_TRACKS, sizeof *trace->batches);
    SpanBatch *batch = &trace->batches[index];
    batch->spans[batch->count++] = span;
    if (batch->count == TRACE_BATCH_SPANS)
        flush_batch(batch, &track->track);
    else if (batch->count == TRACE_BATCH_SPANS - 1)
        prefetch_end(&track->track);
}

bool trace_add(Trace *trace, const TraceRow *row, Error *error)
{
    TraceTrack *track = find_track(trace, row, error);
    if (!track)
        return false;
    const WarpCell *cell = &trace->marks.items[row->mark].cell;
    if (cell->state == STATE_UNUSED)
        return true;
    if (row->duration >= CYCLE_NONE - row->start)
        return error_set(error, "the row ends past the last cycle that a 64-bit counter holds");
    if (__builtin_add_overflow(trace->warp_cycles, row->duration, &trace->warp_cycles))
        return error_set(error, "the durations add up to more than the limit of 2^64 cycles");
    if (++trace->rows > TRACE_ROW_LIMIT)
        return error_set(error, "more than the limit of %d rows", TRACE_ROW_LIMIT);
    uint32_t mark = row->mark;
    if (row->duration > UINT32_MAX && !add_mark(trace, *cell, row->duration, &mark, error))
        return false;
    note_order(track, row);
    store_span(trace, track, (StoredSpan){row->start, (uint32_t)row->duration, mark, row->block});
    return true;
}

bool trace_is_empty(const Trace *trace)
{
    return trace->rows == 0;
}
