// The diagram as a table of text.
#include "base/alloc.h"
#include "base/text.h"
#include "view/diagram/diagram.h"

#include <inttypes.h>

enum {
    LABEL_COLUMNS = 13,
    CELL_COLUMNS = 8,
    FAR_COLUMNS = 100,
    TICK_COLUMNS = 10,
    LEGEND_ROWS = 4,
    WIDEST = 400
};

typedef struct {
    Canvas canvas;
    const Excerpt *excerpt;
    ExcerptColumns columns;
    int pitch; // characters a column
    int y;
} TextSheet;

static int x_of(const TextSheet *sheet, size_t column)
{
    return LABEL_COLUMNS + (int)column * sheet->pitch;
}

static void put(TextSheet *sheet, size_t column, const char *glyph, const char *label)
{
    char text[64];
    bool is_close = sheet->pitch > 1;
    if (is_close)
        canvas_text(&sheet->canvas, x_of(sheet, column), sheet->y, ROLE_TEXT, "│       │");
    canvas_fit(&sheet->canvas, x_of(sheet, column) + is_close, sheet->y, sheet->pitch - is_close, ALIGN_LEFT,
               ROLE_TEXT,
               text_print(text, sizeof text, "%s%s%s", glyph, is_close ? " " : "", is_close ? label : ""));
}

static void set_axis(TextSheet *sheet)
{
    canvas_text(&sheet->canvas, 0, sheet->y, ROLE_TEXT, "cycle");
    int free_from = 0;
    size_t stride = sheet->pitch > 1 ? 1 : TICK_COLUMNS;
    for (size_t i = 0; i < sheet->columns.count; i += stride) {
        Cycle number = sheet->excerpt->first_number + excerpt_column(sheet->excerpt, &sheet->columns, i).from;
        int x = x_of(sheet, i) + (sheet->pitch > 1 ? 3 : 0);
        if (x >= free_from)
            free_from = canvas_printf(&sheet->canvas, x, sheet->y, ROLE_TEXT, "%" PRIu64, number) + 1;
    }
    sheet->y++;
}

static void set_slot(TextSheet *sheet, const Band *band, uint32_t index)
{
    const RunFacts *facts = timeline_facts(band->timeline);
    SlotId slot = {band->scheduler, index};
    char label[64];
    text_print(label, sizeof label, "%" PRIu32 " %s", facts_slot_number(facts, index),
               excerpt_warp_label(sheet->excerpt, band, index).text);
    canvas_fit(&sheet->canvas, 0, sheet->y, LABEL_COLUMNS - 1, ALIGN_LEFT, ROLE_TEXT, label);
    for (size_t i = 0; i < sheet->columns.count; i++) {
        Stretch column = excerpt_column(sheet->excerpt, &sheet->columns, i);
        SlotTotals totals =
            timeline_slot_totals(band->timeline, slot, band->first + column.from, band->first + column.to);
        WarpCell cell = sheet->pitch > 1 ? timeline_cell(band->timeline, slot, band->first + column.from)
                                         : WARP_CELL_UNUSED;
        StateFamily family = slot_totals_family(&totals);
        char opcode[48];
        text_print(opcode, sizeof opcode, "%s%s", facts_opcode_label(facts, warp_cell_shown(&cell)).text,
                   totals.inferred_cycles > 0 ? "?" : "");
        if (column.from >= sheet->excerpt->shown)
            put(sheet, i, sheet->pitch > 1 ? "" : "_", "");
        else
            put(sheet, i, family == FAMILY_UNUSED ? "" : family_glyph(family), opcode);
    }
    sheet->y++;
}

static void set_issues(TextSheet *sheet, const Band *band)
{
    canvas_fill(
        &sheet->canvas,
        (Rect){LABEL_COLUMNS, sheet->y++, (int)sheet->columns.count * sheet->pitch + (sheet->pitch > 1), 1},
        ROLE_TEXT, "─");
    canvas_text(&sheet->canvas, 0, sheet->y, ROLE_TEXT, excerpt_issue_row_name(band));
    for (size_t i = 0; i < sheet->columns.count; i++) {
        Stretch column = excerpt_column(sheet->excerpt, &sheet->columns, i);
        SchedulerTotals totals = timeline_scheduler_totals(
            band->timeline, band->scheduler, band->first + column.from, band->first + column.to);
        if (column.from >= sheet->excerpt->shown) {
            put(sheet, i, sheet->pitch > 1 ? "" : "_", "");
        } else if (totals.bubble_cycles > 0) {
            put(sheet, i, "–", "");
        } else if (totals.issue_cycles > 0 && sheet->pitch > 1) {
            IssueCell issue = timeline_issue(band->timeline, band->scheduler, band->first + column.from);
            put(sheet, i, family_glyph(FAMILY_SELECTED),
                facts_opcode_label(timeline_facts(band->timeline), issue.cell.instruction).text);
        } else {
            put(sheet, i, totals.issue_cycles > 0 ? family_glyph(FAMILY_SELECTED) : "", "");
        }
    }
    sheet->y += 2;
}

static void set_legend(TextSheet *sheet)
{
    LegendContents contents = excerpt_contents(sheet->excerpt);
    Buffer line = {0};
    for (StateFamily family = FAMILY_ACTIVE; family < FAMILY_COUNT; family++) {
        if (contents.families[family])
            buffer_printf(&line, "%s %s%s   ", family_glyph(family),
                          family > FAMILY_STALLED ? "stalled: " : "", family_name(family));
    }
    buffer_add(&line, "– bubble");
    canvas_text(&sheet->canvas, 0, sheet->y++, ROLE_TEXT, buffer_text(&line));
    buffer_free(&line);
    if (contents.has_inferred)
        canvas_text(&sheet->canvas, 0, sheet->y++, ROLE_TEXT,
                    sheet->pitch > 1 ? "? marks what is inferred, not measured."
                                     : "Stalls are inferred, not measured.");
    if (sheet->columns.zoom > 1)
        canvas_printf(&sheet->canvas, 0, sheet->y++, ROLE_TEXT,
                      "A column is %" PRIu64 " cycles, and shows any issue or bubble in them.",
                      sheet->columns.zoom);
    for (size_t i = 0; i < sheet->excerpt->captions.count; i++)
        canvas_text(&sheet->canvas, 0, sheet->y++, ROLE_TEXT, sheet->excerpt->captions.items[i]);
}

bool diagram_write_text(View *view, const FigureOptions *options, Buffer *out, Error *error)
{
    Excerpt excerpt;
    if (!excerpt_choose(&excerpt, view, options, error))
        return false;
    TextSheet sheet = {.canvas.is_ascii = options->ascii,
                       .excerpt = &excerpt,
                       .columns = excerpt_columns(&excerpt, FAR_COLUMNS),
                       .pitch = excerpt.length <= EXCERPT_CLOSE_CYCLES ? CELL_COLUMNS : 1};
    size_t rows = 1 + LEGEND_ROWS + excerpt.captions.count;
    for (size_t i = 0; i < excerpt.band_count; i++)
        rows += excerpt.bands[i].slots + 4;
    canvas_reset(&sheet.canvas, WIDEST, (int)rows);

    set_axis(&sheet);
    for (const Band *band = excerpt.bands; band < excerpt.bands + excerpt.band_count; band++) {
        if (band->name[0])
            canvas_text(&sheet.canvas, 0, sheet.y++, ROLE_TEXT, band->name);
        for (uint32_t slot = 0; slot < band->slots; slot++)
            set_slot(&sheet, band, slot);
        set_issues(&sheet, band);
    }
    set_legend(&sheet);
    sheet.canvas.height = sheet.y;
    canvas_to_text(&sheet.canvas, out);
    canvas_free(&sheet.canvas);
    notes_free(&excerpt.captions);
    return true;
}
