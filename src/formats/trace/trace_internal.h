// The inside of a state trace, for the files that build and open it.
#pragma once

#include "formats/trace/trace_build.h"

enum { TRACE_TRACK_GUESSES = 1 << 14, TRACE_BATCHED_TRACKS = 1 << 14, TRACE_BATCH_SPANS = 8 };

// Rows of a wide trace take turns among thousands of tracks, each on its own page of memory. They wait here,
// side by side, to be moved there several at a time.
typedef struct SpanBatch {
    uint32_t count;
    StoredSpan spans[TRACE_BATCH_SPANS];
} SpanBatch;

// One slot's rows, in the file's order until the trace is sealed.
typedef struct TraceTrack {
    TracePlace place;
    SpanTrack track;
    // Rows that have run steadily forward, or steadily backward, cannot overlap. Only the rest need
    // their lines kept for a message: the last `line_count`.
    uint32_t *lines;
    size_t line_count;
    size_t line_capacity;
    bool backward;
    Cycle last_start;
    Cycle last_end;
    int64_t first_line;
} TraceTrack;

// The distinct numbers that a trace gives its slots, or its schedulers, in order.
typedef struct Numbering {
    uint32_t *numbers;
    size_t count;
    size_t capacity;
} Numbering;

typedef struct PartRange {
    TracePart part;
    size_t first_track;
    size_t track_count;
} PartRange;

struct Trace {
    int references;
    TraceAbout about;
    Interner *texts;
    const char **launch_names;
    size_t launch_name_count;
    size_t launch_name_capacity;

    Interner *instruction_index;
    InstructionLabel *instructions;
    size_t instruction_count;
    size_t instruction_capacity;
    Marks marks;

    Interner *track_index;
    uint32_t track_guesses[TRACE_TRACK_GUESSES]; // a cache in front of the index
    TraceTrack *tracks;                          // once sealed, in order of place
    size_t track_count;
    size_t track_capacity;
    SpanBatch *batches; // for the first TRACE_BATCHED_TRACKS; NULL until one is needed
    Numbering slots;
    Numbering schedulers;
    uint64_t rows;
    uint64_t warp_cycles;

    PartRange *parts;
    size_t part_count;
    size_t part_capacity;
    uint64_t rows_at_preview;
};

// Must come before the tracks are read.
void trace_flush_batches(Trace *trace);

// Where the number stands, or would.
uint32_t numbering_find(const Numbering *numbering, uint32_t number);

// Fills out the numbers seen to the `stated` count, from 0 or, if they run up to that count itself,
// from 1. With no count stated, or one that they do not fit, it is those seen. The caller frees it.
Numbering numbering_complete(const Numbering *seen, uint32_t stated);

// How many schedulers the trace states, or implies by its GPU; else 0.
uint32_t trace_stated_schedulers(const Trace *trace);

const char *trace_launch_name(const Trace *trace, uint32_t launch);

// Two rows that claim one cell.
typedef struct RowOverlap {
    Span first;
    Span second;
    int64_t line;
} RowOverlap;

// Puts the spans in order of time, and leaves its lines alone. False if some overlap.
bool trace_track_sort(TraceTrack *track, const Mark *marks, RowOverlap *overlap);

// Takes over `tracks`, an array of one launch and SM, and their spans too if `owns_spans`.
Timeline *trace_source_open(Trace *trace, TraceTrack *tracks, size_t count, bool owns_spans);
