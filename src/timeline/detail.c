// One warp in one cycle: its span, why it waits, and where the cause lies.
#include "timeline/detail.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/units.h"
#include "timeline/internal.h"
#include "timeline/stops.h"

#include <string.h>

enum {
    PRODUCER_SEARCH_SPANS = 4096,
    ARRIVAL_SEARCH_CYCLES = 4096, // a barrier opens well within this of the last arrival
};

Wait wait_unknown(WarpState state)
{
    return (Wait){
        .state = state, .reg = REGISTER_NONE, .producer = ID_NONE, .issued = CYCLE_NONE, .ready = CYCLE_NONE};
}

void detail_clear(WarpDetail *detail)
{
    memset(detail, 0, sizeof *detail);
    detail->cell = WARP_CELL_UNUSED;
    detail->cause = wait_unknown(STATE_UNUSED);
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++)
        detail->waits[condition] = detail->cause;
    detail->access.instruction = ID_NONE;
    detail->access.issued = CYCLE_NONE;
}

ShortText barrier_name(uint32_t number)
{
    ShortText name;
    if (number < NUMBERED_BARRIERS)
        text_print(name.text, sizeof name.text, "barrier %u", number);
    else
        text_print(name.text, sizeof name.text, "the %s's barrier",
                   number == BARRIER_OF_CLUSTER ? "cluster" : "warpgroup");
    return name;
}

void mbarrier_say_lack(const MbarrierDetail *mbarrier, Buffer *out)
{
    buffer_printf(out, mbarrier->is_numbered ? "mbarrier %u" : "the mbarrier at 0x%x", mbarrier->address);
    if (mbarrier->arrivals > 0)
        buffer_printf(out, ", which lacks %d arrival%s", mbarrier->arrivals, text_plural(mbarrier->arrivals));
    if (mbarrier->bytes > 0)
        buffer_printf(out, "%s %s bytes", mbarrier->arrivals > 0 ? " and" : ", which lacks",
                      units_count(mbarrier->bytes).text);
    else if (mbarrier->bytes < 0 && mbarrier->arrivals <= 0)
        buffer_printf(out, ", which got %s bytes more than it expected",
                      units_count(-(int64_t)mbarrier->bytes).text);
}

Span timeline_span(Timeline *timeline, SlotId slot, Cycle cycle)
{
    Span span = {timeline_start(timeline), timeline_end(timeline), timeline_cell(timeline, slot, cycle)};
    if (cycle < span.start || cycle >= span.end)
        return (Span){cycle, cycle + 1, span.cell};
    if (!timeline_has_slot(timeline, slot))
        return span;
    Span *last = &timeline->last_spans[facts_row(timeline_facts(timeline), slot)];
    if (cycle >= last->start && cycle < last->end)
        return *last;
    StopRule rule = stop_rule(STOP_CHANGE);
    rule.slot = slot;
    Stop stop;
    if (timeline_find(timeline, &rule, 0, cycle + 1, DIRECTION_BACKWARD, &stop, NULL) == FIND_FOUND)
        span.start = stop.cycle;
    if (timeline_find(timeline, &rule, cycle + 1, CYCLE_NONE, DIRECTION_FORWARD, &stop, NULL) == FIND_FOUND)
        span.end = stop.cycle;
    if (span.end < timeline_end(timeline) || timeline_is_complete(timeline))
        *last = span;
    return span;
}

static bool same_opcode(const RunFacts *facts, uint32_t first, uint32_t second)
{
    return first != ID_NONE && second != ID_NONE &&
           text_same(facts->instructions[first].opcode, facts->instructions[second].opcode);
}

// A trace names the producer only by its opcode: take the warp's latest issue of that.
static void find_stored_producer(const Timeline *timeline, SlotId slot, const Span *stall, Wait *wait)
{
    const RunFacts *facts = timeline_facts(timeline);
    const SpanStore *store = timeline->source.store;
    const SpanTrack *track = &store->tracks[facts_row(facts, slot)];
    size_t before = span_track_count_before(track, stall->start);
    for (size_t back = 1; back <= MIN(before, PRODUCER_SEARCH_SPANS); back++) {
        Span span = stored_span_unpack(store->marks, &track->spans[before - back]);
        if (span.cell.block != stall->cell.block || span.cell.warp != stall->cell.warp)
            return;
        if (span.cell.state == STATE_SELECTED && same_opcode(facts, span.cell.instruction, wait->producer)) {
            wait->producer = span.cell.instruction;
            wait->issued = span.end - 1;
            return;
        }
    }
}

static void fill_from_spans(Timeline *timeline, SlotId slot, Cycle cycle, WarpDetail *detail)
{
    const WarpCell *cell = &detail->cell;
    detail->has_lanes = cell->has_mask;
    detail->active_lanes = cell->has_mask ? cell->mask : 0;
    if (cell->state == STATE_SELECTED || cell->state == STATE_NOT_SELECTED) {
        for (Condition condition = 0; condition < CONDITION_COUNT; condition++)
            detail->conditions[condition] = ANSWER_YES;
    }
    if (!state_is_stalled(cell->state))
        return;
    Span span = timeline_span(timeline, slot, cycle);
    detail->cause = wait_unknown(cell->state);
    detail->cause.producer = cell->waits_for;
    detail->cause.producer_slot = slot;
    if (span.end < timeline_end(timeline))
        detail->cause.ready = span.end;
    if (timeline->source.store && cell->waits_for != ID_NONE)
        find_stored_producer(timeline, slot, &span, &detail->cause);
    Condition condition = state_table[cell->state].condition;
    if (condition != CONDITION_COUNT) {
        detail->conditions[condition] = ANSWER_NO;
        detail->waits[condition] = detail->cause;
    }
}

void timeline_detail(Timeline *timeline, SlotId slot, Cycle cycle, WarpDetail *detail)
{
    const SpanSource *source = &timeline->source;
    detail_clear(detail);
    detail->cell = timeline_cell(timeline, slot, cycle);
    if (detail->cell.state == STATE_UNUSED)
        return;
    if (source->detail)
        source->detail(source->self, facts_row(source->facts, slot), cycle, detail);
    else
        fill_from_spans(timeline, slot, cycle, detail);
}

typedef struct Arrival {
    const RunFacts *facts;
    Span wait;
    Cycle from;
    bool found;
    SlotId slot;
    Cycle cycle;
} Arrival;

// In a trace, a warp arrives by issuing the barrier or, where issues are not all seen, by starting to wait at
// it.
static bool note_arrival(void *context, SlotId slot, const Span *span)
{
    Arrival *last = context;
    const WarpCell *cell = &span->cell;
    bool arrives = provenance_sees_every_issue(last->facts->provenance)
                       ? cell->state == STATE_SELECTED &&
                             same_opcode(last->facts, cell->instruction, last->wait.cell.waits_for)
                       : cell->state == STATE_BARRIER && span->start > last->from;
    if (arrives && cell->block == last->wait.cell.block && (!last->found || span->start > last->cycle)) {
        last->found = true;
        last->slot = slot;
        last->cycle = span->start;
    }
    return true;
}

bool timeline_cause(Timeline *timeline, SlotId slot, Cycle cycle, SlotId *cause_slot, Cycle *cause_cycle)
{
    Span span = timeline_span(timeline, slot, cycle);
    if (!state_is_stalled(span.cell.state))
        return false;
    if (span.cell.state == STATE_BARRIER && !timeline->source.detail) {
        Cycle from = span.end - MIN(span.end - span.start, ARRIVAL_SEARCH_CYCLES);
        Arrival last = {.facts = timeline_facts(timeline), .wait = span, .from = from};
        timeline_visit(timeline, from, span.end, note_arrival, &last, NULL);
        *cause_slot = last.slot;
        *cause_cycle = last.cycle;
        if (last.found)
            return true;
    }
    // Who opens a barrier is known only at the end of the wait.
    WarpDetail detail;
    timeline_detail(timeline, slot, span.cell.state == STATE_BARRIER ? span.end - 1 : cycle, &detail);
    if (detail.cause.kind == CAUSE_MBARRIER || detail.cause.kind == CAUSE_BARRIER)
        timeline_detail(timeline, slot, span.end - 1, &detail);
    *cause_slot = detail.cause.producer_slot;
    *cause_cycle = detail.cause.issued;
    if (detail.cause.remote_block)
        return false;
    if (detail.cause.issued != CYCLE_NONE)
        return true;

    // An inferred stall follows from the probe that opens it.
    *cause_slot = slot;
    *cause_cycle = span.start - 1;
    return span.cell.evidence == EVIDENCE_INFERRED &&
           timeline_cell(timeline, slot, *cause_cycle).state == STATE_SELECTED;
}
