// The diagram as a drawn figure.
#include "base/alloc.h"
#include "base/text.h"
#include "view/diagram/diagram.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    LABEL_WIDTH = 74,
    LABEL_GAP = 16,
    LEFT = FIGURE_MARGIN + LABEL_WIDTH + LABEL_GAP,
    FAR_WIDTH = 660,
    NARROWEST_CELL = 36,
    // Up to this many cycles and spans, each span is a bar; beyond, each column stacks its exact totals.
    SPAN_CYCLES = 20000,
    MOST_SPANS = 15000,
    MOST_SPANS_A_ROW = 500,
    TOTAL_COLUMNS = 440,
    MIX_HEIGHT = 64,
    TRACK_HEIGHT = 22,
};

typedef struct {
    Drawing *drawing;
    const Excerpt *excerpt;
    const StateLooks *looks;
    bool is_close, has_totals;
    double cycle_width, row_pitch, gap;
    double y;
} DiagramSheet;

static const Brush EMPTY_BRUSH = {NO_INK, 0xa8a8a8, 0.7, false};

static double x_of(const DiagramSheet *sheet, Cycle offset)
{
    return LEFT + (double)offset * sheet->cycle_width;
}

static Box box_of(const DiagramSheet *sheet, Stretch stretch)
{
    double width = x_of(sheet, stretch.to) - x_of(sheet, stretch.from);
    return (Box){x_of(sheet, stretch.from), sheet->y, sheet->is_close ? width - sheet->gap : width,
                 sheet->row_pitch - sheet->gap};
}

static Cycle tick_step(const DiagramSheet *sheet)
{
    const Excerpt *excerpt = sheet->excerpt;
    double label_width = 7 * (log10((double)(excerpt->first_number + excerpt->length)) + 1) + 14;
    double room = (double)excerpt->length * sheet->cycle_width;
    return (Cycle)fmax(1, figure_tick_step((double)excerpt->length,
                                           (int)fmin(room / label_width, sheet->is_close ? 99 : 14)));
}

static Cycle first_tick(const DiagramSheet *sheet)
{
    return (tick_step(sheet) - sheet->excerpt->first_number % tick_step(sheet)) % tick_step(sheet);
}

// A trace may span nearly all of 64 bits.
static Cycle next_tick(const DiagramSheet *sheet, Cycle offset)
{
    return offset + MIN(tick_step(sheet), sheet->excerpt->length - offset);
}

static void draw_axis(DiagramSheet *sheet)
{
    const Excerpt *excerpt = sheet->excerpt;
    double right = x_of(sheet, excerpt->length) - (sheet->is_close ? sheet->gap : -8), line_y = sheet->y + 36;
    Lettering name = {11, INK_TEXT, ANCHOR_MIDDLE, true};
    drawing_text(sheet->drawing, (Point){(LEFT + right) / 2, sheet->y + 6}, name, "Cycles");
    drawing_text(sheet->drawing, (Point){FIGURE_MARGIN + LABEL_WIDTH / 2.0, line_y - 5}, name, "Warp slots");
    drawing_arrow(sheet->drawing, (Point){LEFT, line_y}, (Point){right, line_y}, INK_TEXT);
    for (Cycle offset = first_tick(sheet); offset < excerpt->length; offset = next_tick(sheet, offset)) {
        double x = x_of(sheet, offset) + (sheet->is_close ? (sheet->cycle_width - sheet->gap) / 2 : 0);
        drawing_text(sheet->drawing, (Point){x, line_y - 12}, (Lettering){10, INK_TEXT, ANCHOR_MIDDLE, false},
                     "%" PRIu64, excerpt->first_number + offset);
        if (!sheet->is_close)
            drawing_line(sheet->drawing, (Point){x, line_y - 4}, (Point){x, line_y}, INK_TEXT, 0.8);
    }
    sheet->y = line_y + 10;
}

static void draw_slot_label(const DiagramSheet *sheet, const Band *band, uint32_t slot)
{
    char label[64];
    ShortText warp = excerpt_warp_label(sheet->excerpt, band, slot);
    text_print(label, sizeof label, "%" PRIu32 "%s%s",
               facts_slot_number(timeline_facts(band->timeline), slot), warp.text[0] ? ": " : "", warp.text);
    Box box = {FIGURE_MARGIN, sheet->y, LABEL_WIDTH, sheet->row_pitch - sheet->gap};
    drawing_box(sheet->drawing, box, (Brush){NO_INK, sheet->is_close ? INK_MUTED : INK_GRID, 0.8, false});
    drawing_label(sheet->drawing, box, (Lettering){11, INK_TEXT, ANCHOR_MIDDLE, false}, label);
}

static void draw_mark(const DiagramSheet *sheet, const Band *band, SlotId slot)
{
    Cursor mark = sheet->excerpt->mark;
    Cycle offset = mark.cycle - band->first;
    if (band->timeline != sheet->excerpt->marked || mark.slot.scheduler != slot.scheduler ||
        mark.slot.slot != slot.slot || offset >= sheet->excerpt->shown)
        return;
    Box box = box_of(sheet, (Stretch){offset, offset + 1});
    drawing_box(sheet->drawing, (Box){box.x - 1, box.y - 1, box.width + 2, box.height + 2},
                (Brush){NO_INK, INK_TEXT, 2.8, false});
}

static void draw_cells(const DiagramSheet *sheet, const Band *band, SlotId slot)
{
    for (Cycle offset = 0; offset < sheet->excerpt->length; offset++) {
        WarpCell cell = offset < sheet->excerpt->shown
                            ? timeline_cell(band->timeline, slot, band->first + offset)
                            : WARP_CELL_UNUSED;
        state_draw_cell(sheet->drawing, box_of(sheet, (Stretch){offset, offset + 1}), sheet->looks,
                        facts_family(timeline_facts(band->timeline), &cell),
                        cell.evidence == EVIDENCE_INFERRED,
                        facts_opcode_label(timeline_facts(band->timeline), warp_cell_shown(&cell)).text);
        int lanes = timeline_facts(band->timeline)->warp_size, running = lanes_count(cell.mask);
        // A gauge along the foot of an issue shows its idle lanes as white.
        if (cell.state == STATE_SELECTED && cell.has_mask && running < lanes) {
            Box box = box_of(sheet, (Stretch){offset, offset + 1});
            double used = box.width * running / lanes;
            drawing_box(
                sheet->drawing,
                (Box){box.x + used, box.y + 0.8 * box.height, box.width - used - 1, 0.2 * box.height - 1},
                (Brush){INK_PAPER, NO_INK, 0, false});
        }
    }
}

// Issues go on top, and never thinner than ink can print.
static void draw_spans(const DiagramSheet *sheet, const Band *band, SlotId slot, bool issues)
{
    for (Cycle offset = 0, end; offset < sheet->excerpt->shown; offset = end) {
        Span span = timeline_span(band->timeline, slot, band->first + offset);
        end =
            span.end > band->first + offset ? MIN(span.end - band->first, sheet->excerpt->shown) : offset + 1;
        StateFamily family = facts_family(timeline_facts(band->timeline), &span.cell);
        if (family == FAMILY_UNUSED || (family == FAMILY_SELECTED) != issues)
            continue;
        Box box = box_of(sheet, (Stretch){offset, end});
        bool is_inferred = span.cell.evidence == EVIDENCE_INFERRED;
        box.width = fmax(box.width + 0.15, issues ? 0.7 : 0);
        state_draw_bar(sheet->drawing, box, sheet->looks, family, is_inferred,
                       facts_opcode_label(timeline_facts(band->timeline), warp_cell_shown(&span.cell)).text);
        if (issues && sheet->cycle_width >= 4)
            drawing_box(sheet->drawing, box, (Brush){NO_INK, INK_PAPER, 0.4, false});
    }
}

// Areas that rise from the foot of the row by each column's share. They break off at a share of 0, where a
// flat outline would print as a hairline.
static void draw_area(const DiagramSheet *sheet, const ExcerptColumns *columns, const double *shares, Ink ink)
{
    Point *points = alloc_new(2 * columns->count + 2, sizeof *points);
    Box row = box_of(sheet, (Stretch){0, sheet->excerpt->shown});
    double foot = row.y + row.height;
    size_t count = 0;
    for (size_t i = 0; i <= columns->count; i++) {
        Stretch column = excerpt_column(sheet->excerpt, columns, i);
        if (i < columns->count && column.from < sheet->excerpt->shown && shares[i] > 0) {
            double top = foot - fmax(shares[i] * row.height, 0.5);
            if (count == 0)
                points[count++] = (Point){x_of(sheet, column.from), foot};
            if (points[count - 1].y != top)
                points[count++] = (Point){x_of(sheet, column.from), top};
            else
                count--;
            points[count++] = (Point){x_of(sheet, MIN(column.to, sheet->excerpt->shown)), top};
        } else if (count > 0) {
            points[count] = (Point){points[count - 1].x, foot};
            drawing_path(sheet->drawing, points, count + 1, (Brush){ink, NO_INK, 0, false});
            count = 0;
        }
    }
    free(points);
}

// The families stack from the issues upward, so each area covers those below it and is drawn before them.
// With a NULL slot, of all `slots`.
static void draw_totals(const DiagramSheet *sheet, const Band *band, const SlotId *slot, uint32_t slots)
{
    ExcerptColumns columns = excerpt_columns(sheet->excerpt, TOTAL_COLUMNS);
    double(*stacked)[TOTAL_COLUMNS] = alloc_new(FAMILY_COUNT, sizeof *stacked);
    bool is_present[FAMILY_COUNT] = {0}, is_inferred = false;
    for (size_t i = 0; i < columns.count; i++) {
        Stretch column = excerpt_column(sheet->excerpt, &columns, i);
        Cycle from = band->first + column.from, to = band->first + column.to;
        SlotTotals totals = slot ? timeline_slot_totals(band->timeline, *slot, from, to)
                                 : mix_totals(band->timeline, from, to);
        for (int family = FAMILY_ACTIVE; family < FAMILY_COUNT; family++) {
            stacked[family][i] =
                stacked[family - 1][i] + (double)totals.cycles[family] / (double)(to - from) / slots;
            is_present[family] |= totals.cycles[family] > 0;
        }
        is_inferred |= totals.inferred_cycles > 0;
    }
    for (int family = FAMILY_COUNT - 1; family > FAMILY_UNUSED; family--) {
        if (is_present[family])
            draw_area(sheet, &columns, stacked[family], sheet->looks->families[family].solid);
    }
    if (is_inferred)
        drawing_box(sheet->drawing, box_of(sheet, (Stretch){0, sheet->excerpt->shown}),
                    (Brush){NO_INK, INK_MUTED, 0.7, true});
    free(stacked);
}

// What is still to be filled in gets a rule at each tick of the axis.
static void draw_track(const DiagramSheet *sheet)
{
    Box track = box_of(sheet, (Stretch){0, sheet->excerpt->length});
    bool is_open = sheet->excerpt->shown < sheet->excerpt->length;
    drawing_box(sheet->drawing, track, is_open ? EMPTY_BRUSH : (Brush){NO_INK, INK_GRID, 0.5, false});
    for (Cycle offset = first_tick(sheet); offset < sheet->excerpt->length;
         offset = next_tick(sheet, offset)) {
        if (offset >= sheet->excerpt->shown)
            drawing_line(sheet->drawing, (Point){x_of(sheet, offset), track.y},
                         (Point){x_of(sheet, offset), track.y + track.height}, INK_GRID, 0.7);
    }
}

static void draw_slot(const DiagramSheet *sheet, const Band *band, SlotId slot)
{
    draw_slot_label(sheet, band, slot.slot);
    if (sheet->is_close) {
        draw_cells(sheet, band, slot);
        draw_mark(sheet, band, slot);
        return;
    }
    draw_track(sheet);
    if (sheet->has_totals) {
        draw_totals(sheet, band, &slot, 1);
    } else {
        draw_spans(sheet, band, slot, false);
        draw_spans(sheet, band, slot, true);
    }
}

static void draw_issue_cups(const DiagramSheet *sheet, const Band *band)
{
    for (Cycle offset = 0; offset < sheet->excerpt->length; offset++) {
        Box box = box_of(sheet, (Stretch){offset, offset + 1});
        double right = box.x + box.width, foot = box.y + box.height;
        drawing_path(sheet->drawing, (Point[]){{box.x, box.y}, {box.x, foot}, {right, foot}, {right, box.y}},
                     4, (Brush){NO_INK, INK_TEXT, 1, false});
        if (offset >= sheet->excerpt->shown)
            continue;
        IssueCell issue = timeline_issue(band->timeline, band->scheduler, band->first + offset);
        ShortText opcode = facts_opcode_label(timeline_facts(band->timeline), issue.cell.instruction);
        Ink ink = sheet->looks->families[FAMILY_SELECTED].box.stroke;
        if (issue.issued)
            drawing_label(sheet->drawing, box, (Lettering){state_label_size(box), ink, ANCHOR_MIDDLE, true},
                          opcode.text[0] ? opcode.text : family_glyph(FAMILY_SELECTED));
        else if (issue.bubble)
            drawing_label(sheet->drawing, box, (Lettering){8.5, sheet->looks->bubble, ANCHOR_MIDDLE, false},
                          "bubble");
    }
}

// Issues as an area; below it a mark for every column that holds a bubble, however short.
static void draw_issue_strip(const DiagramSheet *sheet, const Band *band)
{
    draw_track(sheet);
    bool has_bubble = false;
    bool sees_issues = provenance_sees_every_issue(timeline_facts(band->timeline)->provenance);
    ExcerptColumns columns = excerpt_columns(sheet->excerpt, sheet->has_totals ? TOTAL_COLUMNS : SPAN_CYCLES);
    double *issues = alloc_new(columns.count, sizeof *issues),
           *bubbles = alloc_new(columns.count, sizeof *bubbles);
    for (size_t i = 0; i < columns.count; i++) {
        Stretch column = excerpt_column(sheet->excerpt, &columns, i);
        SchedulerTotals totals = timeline_scheduler_totals(
            band->timeline, band->scheduler, band->first + column.from, band->first + column.to);
        // Probes are too few to have a height.
        issues[i] = sees_issues ? (double)totals.issue_cycles / (double)(column.to - column.from)
                                : totals.issue_cycles > 0;
        bubbles[i] = totals.bubble_cycles > 0;
        has_bubble |= totals.bubble_cycles > 0;
    }
    draw_area(sheet, &columns, issues, sheet->looks->families[FAMILY_SELECTED].solid);
    DiagramSheet below = *sheet;
    below.y += sheet->row_pitch + 3;
    below.row_pitch = 4 + sheet->gap;
    draw_area(&below, &columns, bubbles, sheet->looks->bubble);
    drawing_text(sheet->drawing, (Point){FIGURE_MARGIN + LABEL_WIDTH / 2.0, below.y + 2},
                 (Lettering){8.5, sheet->looks->bubble, ANCHOR_MIDDLE, false}, "%s",
                 has_bubble || sheet->excerpt->shown < sheet->excerpt->length ? "bubbles"
                 : sees_issues                                                ? "no bubble"
                                                                              : "");
    free(issues);
    free(bubbles);
}

static void draw_band(DiagramSheet *sheet, const Band *band)
{
    if (band->name[0]) {
        drawing_text(sheet->drawing, (Point){LEFT, sheet->y + 6},
                     (Lettering){9.5, INK_MUTED, ANCHOR_START, false}, "%s", band->name);
        sheet->y += 17;
    }
    for (uint32_t slot = 0; slot < band->slots; slot++) {
        draw_slot(sheet, band, (SlotId){band->scheduler, slot});
        sheet->y += sheet->row_pitch;
    }
    sheet->y += sheet->is_close ? 9 : 5;
    drawing_text(sheet->drawing,
                 (Point){FIGURE_MARGIN + LABEL_WIDTH / 2.0, sheet->y + (sheet->row_pitch - sheet->gap) / 2},
                 (Lettering){fmin(11, sheet->row_pitch), INK_TEXT, ANCHOR_MIDDLE, true}, "%s",
                 excerpt_issue_row_name(band));
    (sheet->is_close ? draw_issue_cups : draw_issue_strip)(sheet, band);
    sheet->y += sheet->row_pitch + (sheet->is_close ? 12 : 20);
}

static void draw_mix_row(DiagramSheet *row, double height, const char *name)
{
    row->y += row->row_pitch;
    row->row_pitch = height;
    draw_track(row);
    drawing_label(row->drawing, (Box){FIGURE_MARGIN, row->y, LABEL_WIDTH, height - row->gap},
                  (Lettering){9.5, INK_TEXT, ANCHOR_MIDDLE, false}, name);
}

// Of the band's whole SM.
static void draw_mix(DiagramSheet *sheet, const Band *band)
{
    const Excerpt *excerpt = sheet->excerpt;
    DiagramSheet row = *sheet;
    row.row_pitch = 0;
    draw_mix_row(&row, MIX_HEIGHT, "all warps");
    draw_totals(&row, band, NULL, excerpt->mix_slots);
    ExcerptColumns columns = excerpt_columns(excerpt, TOTAL_COLUMNS);
    for (const Gauge *gauge = excerpt->tracks; gauge < excerpt->tracks + excerpt->track_count; gauge++) {
        double shares[TOTAL_COLUMNS] = {0}, full = 1;
        for (const Band *each = excerpt->bands; each < excerpt->bands + excerpt->band_count; each++) {
            for (size_t i = 0; i < columns.count; i++) {
                Stretch column = excerpt_column(excerpt, &columns, i);
                double mean = gauges_mean(timeline_facts(each->timeline)->gauges, *gauge,
                                          each->first + column.from, each->first + column.to);
                full = fmax(full, mean);
                if (each == band)
                    shares[i] = mean;
            }
        }
        for (size_t i = 0; i < columns.count; i++)
            shares[i] /= full;
        draw_mix_row(&row, TRACK_HEIGHT, mix_track_name(*gauge));
        draw_area(&row, &columns, shares, sheet->looks->families[mix_track_family(*gauge)].solid);
        if (*gauge == GAUGE_LOADS)
            drawing_text(row.drawing, (Point){x_of(sheet, excerpt->length) + 2, row.y + 4},
                         (Lettering){7, INK_MUTED, ANCHOR_START, false}, "%.0f", full);
    }
    sheet->y = row.y + row.row_pitch + 14;
}

static void draw_excerpt(Paper *paper, const Excerpt *excerpt)
{
    LegendContents contents = excerpt_contents(excerpt);
    bool is_close = excerpt->length <= EXCERPT_CLOSE_CYCLES;
    double rows = 0, length = (double)excerpt->length;
    double room =
        fmax(is_close ? CLAMP(length * 50, 400, fmax(FAR_WIDTH, length * NARROWEST_CELL)) : FAR_WIDTH,
             state_draw_legend(NULL, (Point){0, 0}, &paper->looks, &contents, true));
    paper_begin(paper, LEFT + room + FIGURE_MARGIN);
    for (size_t i = 0; i < excerpt->band_count; i++)
        rows += excerpt->bands[i].slots + 1;
    DiagramSheet sheet = {paper->drawing, excerpt, &paper->looks, is_close, .y = paper->y};
    sheet.has_totals = !sheet.is_close && excerpt->shown > 0 &&
                       (excerpt->length > SPAN_CYCLES ||
                        excerpt_has_more_spans(excerpt, (size_t)fmin(MOST_SPANS, rows * MOST_SPANS_A_ROW)));
    sheet.cycle_width = fmin(room / length, 100);
    sheet.row_pitch = sheet.is_close ? CLAMP(400 / (rows + (double)excerpt->band_count - 1), 20,
                                             sheet.cycle_width * 0.45 + 6)
                                     : CLAMP(330 / rows, 11, 26);
    sheet.gap = sheet.is_close ? 4 : fmin(3, sheet.row_pitch / 7);

    draw_axis(&sheet);
    for (const Band *band = excerpt->bands, *end = band + excerpt->band_count; band < end; band++) {
        draw_band(&sheet, band);
        if (excerpt->mix_slots && (band + 1 == end || band[1].timeline != band->timeline))
            draw_mix(&sheet, band);
    }
    state_draw_legend(paper->drawing, (Point){LEFT, sheet.y + 6}, sheet.looks, &contents, sheet.is_close);
    paper->y = sheet.y + 6 + STATE_LEGEND_HEIGHT;
    if (sheet.has_totals)
        paper_statement(paper, "", "Heights are each state's exact share of the cycles there.");
    for (size_t i = 0; i < excerpt->captions.count; i++)
        paper_statement(paper, "", excerpt->captions.items[i]);
}

bool diagram_draw_paper(View *view, Paper *paper, Error *error)
{
    Excerpt excerpt;
    if (!excerpt_choose(&excerpt, view, paper->options, error))
        return false;
    for (size_t i = 0; excerpt.mix_slots && view->place.mix == MIX_ONLY && i < excerpt.band_count; i++)
        excerpt.bands[i].slots = 0;
    draw_excerpt(paper, &excerpt);
    notes_free(&excerpt.captions);
    return true;
}
