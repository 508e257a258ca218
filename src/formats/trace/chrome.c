#include "formats/trace/chrome.h"

#include "base/text.h"
#include "formats/json.h"
#include "formats/perfetto.h"
#include "formats/trace/about.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct SpanWriter {
    Perfetto perfetto;
    const RunFacts *facts;
    Cycle start;
} SpanWriter;

// Perfetto takes id 0 for the kernel's idle task, and wants threads' ids to differ across processes.
static PerfettoTrack track_of(const RunFacts *facts, SlotId slot)
{
    return (PerfettoTrack){slot.scheduler + 1, TIMELINE_MAX_SCHEDULERS + 1 + facts_row(facts, slot)};
}

// As the CSV's columns have them. NULL if the label has no such thing.
static json_t *pc_json(const InstructionLabel *label)
{
    return label->has_pc ? json_sprintf("0x%04" PRIx64, label->pc) : NULL;
}

static json_t *place_json(const InstructionLabel *label)
{
    char *place =
        text_format("%s%s%" PRIu32, label->file ? label->file : "", label->file ? ":" : "", label->line);
    json_t *json = label->line ? report_json_text(place) : NULL;
    free(place);
    return json;
}

static json_t *span_args(const RunFacts *facts, const WarpCell *cell)
{
    const InstructionLabel *own = facts_instruction(facts, cell->instruction);
    const InstructionLabel *awaited = facts_instruction(facts, cell->waits_for);
    json_t *args = json_pack("{ss}", "state", state_name(cell->state));
    if (cell->block != ID_NONE)
        json_object_set_new(args, "block", json_integer(cell->block));
    if (cell->warp != ID_NONE)
        json_object_set_new(args, "warp", json_integer(cell->warp));
    if (own)
        json_object_set_new(args, "instruction", report_json_text(own->text));
    if (own && own->line > 0)
        json_object_set_new(args, "line", json_integer(own->line));
    if (awaited)
        json_object_set_new(args, "waits_for", report_json_text(awaited->text));
    if (own) {
        json_object_set_new(args, "pc", pc_json(own));
        json_object_set_new(args, "place", place_json(own));
    }
    if (awaited)
        json_object_set_new(args, "waits_for_at", awaited->has_pc ? pc_json(awaited) : place_json(awaited));
    if (cell->has_mask && (lanes_count(cell->mask) < facts->warp_size || cell->state == STATE_SELECTED))
        json_object_set_new(args, "mask", json_sprintf("0x%08" PRIx64, cell->mask));
    if (cell->evidence != EVIDENCE_UNSTATED)
        json_object_set_new(args, "evidence", json_string(evidence_name(cell->evidence)));
    return args;
}

static bool write_span(void *context, SlotId slot, const Span *span)
{
    SpanWriter *writer = context;
    const WarpCell *cell = &span->cell;
    const InstructionLabel *own = facts_instruction(writer->facts, cell->instruction);
    const char *name =
        cell->state == STATE_SELECTED && own && *own->opcode ? own->opcode : state_name(cell->state);
    char *inferred = cell->evidence == EVIDENCE_INFERRED ? text_format("%s (inferred)", name) : NULL;
    perfetto_slice(&writer->perfetto, track_of(writer->facts, slot), inferred ? inferred : name,
                   family_name(state_family(cell->state)), (double)(span->start - writer->start),
                   (double)(span->end - span->start), span_args(writer->facts, cell));
    free(inferred);
    return !writer->perfetto.failed;
}

static void name_tracks(SpanWriter *writer, const Timeline *timeline)
{
    const RunFacts *facts = writer->facts;
    char name[96];
    for (uint32_t scheduler = 0; scheduler < facts->schedulers; scheduler++) {
        for (uint32_t slot = 0; slot < timeline_slots_used(timeline, scheduler); slot++) {
            PerfettoTrack track = track_of(facts, (SlotId){scheduler, slot});
            if (slot == 0)
                perfetto_name_process(&writer->perfetto, track.process,
                                      text_print(name, sizeof name,
                                                 "SM %" PRIu32 " scheduler %" PRIu32
                                                 " (%s; " PERFETTO_CYCLE_UNIT ")",
                                                 facts->sm, facts_scheduler_number(facts, scheduler),
                                                 provenance_name(facts->provenance)));
            perfetto_name_thread(
                &writer->perfetto, track,
                text_print(name, sizeof name, "slot %" PRIu32, facts_slot_number(facts, slot)));
        }
    }
}

bool trace_write_chrome(Timeline *timeline, Output *output, Progress *progress)
{
    const RunFacts *facts = timeline_facts(timeline);
    json_t *about = report_json_start("warps", facts->provenance, &facts->assumptions);
    json_object_set_new(about, "gpu", report_json_text(facts->gpu));
    json_object_set_new(about, "time_unit", json_string("a microsecond stands for a cycle"));
    json_object_set_new(about, "first_cycle", json_sprintf("%" PRIu64, timeline_start(timeline)));
    if (facts->credit)
        json_object_set_new(about, "credit", report_json_text(facts->credit));
    SpanWriter writer = {perfetto_begin(output, about), facts, timeline_start(timeline)};
    Buffer header = {0};
    trace_about_write(timeline, &header);
    perfetto_add_about(&writer.perfetto, json_pack("{so sO}", "header", report_json_text(header.data),
                                                   "first_cycle", json_object_get(about, "first_cycle")));
    buffer_free(&header);
    name_tracks(&writer, timeline);
    bool visited = timeline_visit(timeline, 0, CYCLE_NONE, write_span, &writer, progress);
    return perfetto_end(&writer.perfetto) && visited;
}
