// One launch and SM of a trace as a SpanSource.
#include "base/alloc.h"
#include "formats/trace/trace_code.h"
#include "formats/trace/trace_internal.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CHANGES_AN_ADVANCE = 16384 };

typedef struct TraceSource {
    Trace *trace;
    RunFacts facts;
    SpanStore store;
    bool owns_spans;
    Numbering slots;
    Numbering schedulers;
    StoreCursor *cursor;
    Cycle start;
    Cycle reached;
    Cycle end;
} TraceSource;

static SourceStatus advance(void *self, ChangeSink *sink, Cycle *reached, Error *error)
{
    (void)error;
    TraceSource *source = self;
    Cycle next = store_cursor_run(source->cursor, source->end, CHANGES_AN_ADVANCE, sink);
    *reached = source->reached = MIN(next, source->end);
    return next < source->end ? SOURCE_RUNNING : SOURCE_FINISHED;
}

static void replay(void *self, Cycle from, Cycle to, WarpCell *before, ChangeSink *sink)
{
    store_replay(&((TraceSource *)self)->store, from, to, before, sink);
}

static double fraction(void *self)
{
    const TraceSource *source = self;
    return (double)(source->reached - source->start) / (double)(source->end - source->start);
}

static void destroy(void *self)
{
    TraceSource *source = self;
    for (uint32_t row = 0; source->owns_spans && row < source->store.row_count; row++)
        free(source->store.tracks[row].spans);
    store_cursor_free(source->cursor);
    free(source->store.tracks);
    free((void *)source->store.marks);
    free((void *)source->facts.instructions);
    free(source->slots.numbers);
    free(source->schedulers.numbers);
    notes_free(&source->facts.assumptions);
    notes_free(&source->facts.warnings);
    trace_free(source->trace);
    free(source);
}

static void lay_out_slots(TraceSource *source, const TraceTrack *tracks, size_t count)
{
    const Trace *trace = source->trace;
    RunFacts *facts = &source->facts;
    source->slots = numbering_complete(&trace->slots, trace->about.facts.slots);
    source->schedulers = numbering_complete(&trace->schedulers, trace_stated_schedulers(trace));
    facts->slots = (uint32_t)source->slots.count;
    facts->warp_size = WARP_LANES;
    facts->schedulers = (uint32_t)source->schedulers.count;
    facts->slot_numbers = source->slots.numbers;
    facts->scheduler_numbers = source->schedulers.numbers;
    source->store.row_count = facts_row_count(facts);
    source->store.tracks = alloc_new(source->store.row_count, sizeof(SpanTrack));
    for (size_t index = 0; index < count; index++) {
        SlotId slot = {numbering_find(&source->schedulers, tracks[index].place.scheduler),
                       numbering_find(&source->slots, tracks[index].place.slot)};
        source->store.tracks[facts_row(facts, slot)] = tracks[index].track;
    }
}

// What a pass over the rows finds.
typedef struct TrackTotals {
    RunCounts counts;
    bool *marks_in_use;
    bool inferred;
    bool unobserved;
} TrackTotals;

static void count_track(TraceSource *source, const SpanTrack *track, TrackTotals *totals)
{
    for (size_t index = 0; index < track->count; index++) {
        Span span = stored_span_unpack(source->store.marks, &track->spans[index]);
        uint64_t issues = span.cell.state == STATE_SELECTED ? span.end - span.start : 0;
        totals->marks_in_use[track->spans[index].mark] = true;
        totals->inferred |= span.cell.evidence == EVIDENCE_INFERRED;
        totals->unobserved |= span.cell.state == STATE_ACTIVE;
        totals->counts.instructions += issues;
        if (span.cell.has_mask) {
            totals->counts.lane_issues += issues;
            totals->counts.active_lanes += issues * (uint64_t)lanes_count(span.cell.mask);
        }
        source->start = MIN(source->start, span.start);
        source->end = MAX(source->end, span.end);
    }
}

// Counts in the header stand for what rows cannot show, such as an issue that takes four cycles or none.
static void take_counts(TraceSource *source, const RunCounts *counted)
{
    RunCounts *counts = &source->facts.counts;
    const RunCounts *stated = &source->trace->about.facts.counts;
    if (source->trace->part_count > 1) {
        if (stated->instructions || stated->lane_issues || stated->load_requests || stated->shared_requests)
            notes_add(&source->facts.warnings,
                      "The counts in the header are ignored, as the trace holds more than one SM or launch.");
        *counts = *counted;
        return;
    }
    if (!stated->instructions)
        counts->instructions = counted->instructions;
    if (!stated->lane_issues) {
        counts->lane_issues = counted->lane_issues;
        counts->active_lanes = counted->active_lanes;
    }
}

// The key of a count that cannot be true of these rows, or NULL.
static const char *find_contradiction(const TraceSource *source, const RunCounts *counted)
{
    const RunFacts *facts = &source->facts;
    const RunCounts *stated = &facts->counts;
    uint32_t rows_used = 0;
    for (uint32_t row = 0; row < source->store.row_count; row++)
        rows_used += source->store.tracks[row].count > 0;
    if (facts->sm_slots && facts->sm_slots < rows_used)
        return "sm-slots";
    if (stated->active_lanes / WARP_LANES > stated->lane_issues && stated->lane_issues)
        return "active-lanes";
    if (stated->load_sectors > 0 && stated->load_requests == 0)
        return "load-sectors";
    // Each issue has a cell, but for those that take no cycle, which only the model has.
    bool has_hidden_issues =
        facts->provenance == PROVENANCE_MODEL || !provenance_sees_every_issue(facts->provenance);
    return !has_hidden_issues && stated->instructions > counted->instructions ? "instructions" : NULL;
}

// A header goes stale when its rows are edited.
static void check_header(TraceSource *source, const RunCounts *counted)
{
    RunFacts *facts = &source->facts;
    const char *key = find_contradiction(source, counted);
    if (!key)
        return;
    notes_add(&facts->warnings, "The header's '%s' contradicts the rows, so all of its counts are ignored.",
              key);
    facts->counts = *counted;
    facts->sm_slots = 0;
    facts->busiest_unit = NULL;
}

static void note_assumptions(TraceSource *source, const TrackTotals *totals)
{
    RunFacts *facts = &source->facts;
    bool sees_all = provenance_sees_every_issue(facts->provenance);
    if (!source->trace->about.facts.slots)
        notes_add(&facts->assumptions,
                  "The SM's slots were not stated, so occupancy is of the %" PRIu32 " that the trace names.",
                  facts_row_count(facts));
    if (totals->inferred)
        notes_add(&facts->assumptions, "States between probes are inferred from the code between them.");
    if (totals->unobserved && sees_all)
        notes_add(&facts->assumptions,
                  "A warp whose state is only 'active' counts as neither eligible nor issuing.");
    if (!sees_all && facts->counts.lane_issues)
        notes_add(&facts->assumptions, "Lane utilisation is that of the probes alone.");
}

Timeline *trace_source_open(Trace *trace, TraceTrack *tracks, size_t count, bool owns_spans)
{
    TraceSource *source = alloc_new(1, sizeof *source);
    *source = (TraceSource){
        .trace = trace, .facts = trace->about.facts, .owns_spans = owns_spans, .start = CYCLE_NONE};
    trace->references++;
    RunFacts *facts = &source->facts;
    facts->sm = tracks[0].place.sm;
    facts->kernel = trace_launch_name(trace, tracks[0].place.launch);
    facts->instructions = trace->instructions;
    facts->instruction_count = (uint32_t)trace->instruction_count;
    facts->assumptions = facts->warnings = (Notes){0};
    notes_add_all(&facts->assumptions, &trace->about.facts.assumptions);
    notes_add_all(&facts->warnings, &trace->about.facts.warnings);
    lay_out_slots(source, tracks, count);
    free(tracks);

    Mark *marks = alloc_copy(trace->marks.items, trace->marks.count * sizeof *marks);
    source->store.marks = marks;
    TrackTotals totals = {.marks_in_use = alloc_new(trace->marks.count, sizeof(bool))};
    for (uint32_t row = 0; row < source->store.row_count; row++)
        count_track(source, &source->store.tracks[row], &totals);
    trace_code_arrange(facts, marks, totals.marks_in_use, trace->marks.count);
    take_counts(source, &totals.counts);
    check_header(source, &totals.counts);
    note_assumptions(source, &totals);
    free(totals.marks_in_use);

    source->cursor = store_cursor_new(&source->store, 0, NULL);
    return timeline_new((SpanSource){.self = source,
                                     .facts = facts,
                                     .advance = advance,
                                     .replay = replay,
                                     .destroy = destroy,
                                     .store = &source->store,
                                     .fraction = fraction});
}
