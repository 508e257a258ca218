#include "formats/trace/write.h"

#include "base/alloc.h"
#include "base/text.h"
#include "formats/csv/row.h"
#include "formats/trace/about.h"
#include "formats/trace/columns.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// An instruction's fields, made once and not for each of its rows.
typedef struct InstructionFields {
    char *opcode;
    char *operands;
    char *pc;
    char *line;
} InstructionFields;

typedef struct TraceWriter {
    const RunFacts *facts;
    Output *output;
    Buffer pending;
    InstructionFields *fields; // by instruction, behind a first entry for ID_NONE
    LaneMask mask;
    bool has_masks; // the format has them only for warps of 32
    char mask_text[sizeof "0xffffffff"];
} TraceWriter;

// The text without its opcode: a guard, if there is one, and then the operands.
static char *operands_of(const InstructionLabel *label)
{
    size_t guard = 0;
    if (label->text[0] == '@' && !text_starts(label->text, label->opcode))
        guard = strcspn(label->text, " ");
    const char *rest = label->text + guard + strspn(label->text + guard, " ");
    rest += text_starts(rest, label->opcode) ? strlen(label->opcode) : strcspn(rest, " ");
    rest += strspn(rest, " ");
    return text_format("%.*s%s%s", (int)guard, label->text, guard && *rest ? " " : "", rest);
}

static InstructionFields fields_of(const InstructionLabel *label)
{
    const char *file = label->file ? label->file : "";
    return (InstructionFields){
        text_copy(label->opcode),
        operands_of(label),
        label->has_pc ? text_format("0x%04" PRIx64, label->pc) : text_copy(""),
        label->line ? text_format("%s%s%" PRIu32, file, *file ? ":" : "", label->line) : text_copy(""),
    };
}

static void add_id(CsvRow *row, uint32_t id)
{
    if (id == ID_NONE)
        csv_row_text(row, "");
    else
        csv_row_unsigned(row, id);
}

static const char *mask_text(TraceWriter *writer, const WarpCell *cell)
{
    if (cell->has_mask && (cell->mask != writer->mask || !writer->mask_text[0])) {
        writer->mask = cell->mask;
        text_print(writer->mask_text, sizeof writer->mask_text, "0x%08" PRIx32, (uint32_t)cell->mask);
    }
    return cell->has_mask && writer->has_masks ? writer->mask_text : "";
}

// In the order of TraceColumn.
static bool write_span(void *context, SlotId slot, const Span *span)
{
    TraceWriter *writer = context;
    const WarpCell *cell = &span->cell;
    const InstructionFields *own = &writer->fields[(uint32_t)(cell->instruction + 1)];
    const InstructionFields *awaited = &writer->fields[(uint32_t)(cell->waits_for + 1)];
    CsvRow row = {.out = &writer->pending};
    csv_row_unsigned(&row, span->start);
    csv_row_unsigned(&row, span->end - span->start);
    csv_row_unsigned(&row, writer->facts->sm);
    csv_row_unsigned(&row, facts_scheduler_number(writer->facts, slot.scheduler));
    csv_row_unsigned(&row, facts_slot_number(writer->facts, slot.slot));
    add_id(&row, cell->block);
    add_id(&row, cell->warp);
    csv_row_text(&row, family_name(MIN(state_family(cell->state), FAMILY_STALLED)));
    csv_row_text(&row, cell->state > STATE_STALLED ? state_name(cell->state) : "");
    csv_row_text(&row, own->opcode);
    csv_row_text(&row, awaited->opcode);
    csv_row_text(&row, own->operands);
    csv_row_text(&row, own->pc);
    csv_row_text(&row, mask_text(writer, cell));
    csv_row_text(&row, own->line);
    csv_row_text(&row, evidence_name(cell->evidence));
    csv_row_text(&row, *awaited->pc ? awaited->pc : awaited->line);
    csv_row_end(&row);
    return output_drain(writer->output, &writer->pending);
}

static void write_header(Buffer *out)
{
    CsvRow row = {.out = out};
    for (TraceColumn column = 0; column < COLUMN_COUNT; column++) {
        if (column != COLUMN_LAUNCH)
            csv_row_text(&row, trace_column_name(column));
    }
    csv_row_end(&row);
}

bool trace_write(Timeline *timeline, Output *output, Progress *progress)
{
    const RunFacts *facts = timeline_facts(timeline);
    size_t count = (size_t)facts->instruction_count + 1;
    TraceWriter writer = {
        .facts = facts, .output = output, .fields = alloc_new(count, sizeof(InstructionFields))};
    writer.has_masks = facts->warp_size == WARP_LANES;
    writer.fields[0] = fields_of(&(InstructionLabel){.opcode = "", .text = ""});
    for (size_t index = 1; index < count; index++)
        writer.fields[index] = fields_of(&facts->instructions[index - 1]);

    trace_about_write(timeline, &writer.pending);
    write_header(&writer.pending);
    Span unused = {timeline_start(timeline), timeline_start(timeline) + 1, WARP_CELL_UNUSED};
    for (uint32_t row = 0; !trace_about_states_slots(facts) && row < facts_row_count(facts); row++) {
        if (timeline_cell(timeline, facts_slot_of_row(facts, row), unused.start).state == STATE_UNUSED)
            write_span(&writer, facts_slot_of_row(facts, row), &unused);
    }
    bool written = timeline_visit(timeline, 0, CYCLE_NONE, write_span, &writer, progress) &&
                   output_drain(output, &writer.pending);

    for (InstructionFields *fields = writer.fields; fields < writer.fields + count; fields++) {
        free(fields->opcode);
        free(fields->operands);
        free(fields->pc);
        free(fields->line);
    }
    free(writer.fields);
    buffer_free(&writer.pending);
    return written;
}
