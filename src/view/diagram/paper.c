#include "view/diagram/paper.h"

#include "base/alloc.h"
#include "base/text.h"
#include "view/diagram/paper_legend.h"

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
};

typedef struct {
    Drawing *drawing;
    const Excerpt *excerpt;
    StateLooks looks;
    bool is_close, has_totals;
    double cycle_width, row_pitch, gap;
    double y;
} Page;

static const Brush EMPTY_BRUSH = {NO_INK, 0xa8a8a8, 0.7, false};

static bool is_close(const Excerpt *excerpt)
{
    return excerpt->length <= EXCERPT_CLOSE_CYCLES;
}

double diagram_figure_width(const Excerpt *excerpt)
{
    StateLooks looks = state_looks(THEME_DARK, false);
    Contents contents = excerpt_contents(excerpt);
    double length = (double)excerpt->length;
    double cycles =
        is_close(excerpt) ? CLAMP(length * 50, 400, fmax(FAR_WIDTH, length * NARROWEST_CELL)) : FAR_WIDTH;
    return LEFT + fmax(cycles, state_draw_legend(NULL, (Point){0, 0}, &looks, &contents, true)) +
           FIGURE_MARGIN;
}

static double x_of(const Page *page, Cycle offset)
{
    return LEFT + (double)offset * page->cycle_width;
}

static Box box_of(const Page *page, Stretch stretch)
{
    double width = x_of(page, stretch.to) - x_of(page, stretch.from);
    return (Box){x_of(page, stretch.from), page->y, page->is_close ? width - page->gap : width,
                 page->row_pitch - page->gap};
}

static Cycle tick_step(const Page *page)
{
    const Excerpt *excerpt = page->excerpt;
    double label_width = 7 * (log10((double)(excerpt->first_number + excerpt->length)) + 1) + 14;
    double room = (double)excerpt->length * page->cycle_width;
    return (Cycle)fmax(1, figure_tick_step((double)excerpt->length,
                                           (int)fmin(room / label_width, page->is_close ? 99 : 14)));
}

static Cycle first_tick(const Page *page)
{
    return (tick_step(page) - page->excerpt->first_number % tick_step(page)) % tick_step(page);
}

static void draw_axis(Page *page)
{
    const Excerpt *excerpt = page->excerpt;
    double right = x_of(page, excerpt->length) - (page->is_close ? page->gap : -8), line_y = page->y + 36;
    Lettering name = {11, INK_TEXT, ANCHOR_MIDDLE, true};
    drawing_text(page->drawing, (Point){(LEFT + right) / 2, page->y + 6}, name, "Cycles");
    drawing_text(page->drawing, (Point){FIGURE_MARGIN + LABEL_WIDTH / 2.0, line_y - 5}, name, "Warp slots");
    drawing_arrow(page->drawing, (Point){LEFT, line_y}, (Point){right, line_y}, INK_TEXT);
    for (Cycle offset = first_tick(page); offset < excerpt->length; offset += tick_step(page)) {
        double x = x_of(page, offset) + (page->is_close ? (page->cycle_width - page->gap) / 2 : 0);
        drawing_text(page->drawing, (Point){x, line_y - 12}, (Lettering){10, INK_TEXT, ANCHOR_MIDDLE, false},
                     "%" PRIu64, excerpt->first_number + offset);
        if (!page->is_close)
            drawing_line(page->drawing, (Point){x, line_y - 4}, (Point){x, line_y}, INK_TEXT, 0.8);
    }
    page->y = line_y + 10;
}

static void draw_slot_label(const Page *page, const Band *band, uint32_t slot)
{
    char label[64];
    ShortText warp = excerpt_warp_label(page->excerpt, band, slot);
    text_print(label, sizeof label, "%" PRIu32 "%s%s",
               facts_slot_number(timeline_facts(band->timeline), slot), warp.text[0] ? ": " : "", warp.text);
    Box box = {FIGURE_MARGIN, page->y, LABEL_WIDTH, page->row_pitch - page->gap};
    drawing_box(page->drawing, box, (Brush){NO_INK, page->is_close ? INK_MUTED : INK_GRID, 0.8, false});
    drawing_label(page->drawing, box, (Lettering){11, INK_TEXT, ANCHOR_MIDDLE, false}, label);
}

static void draw_mark(const Page *page, const Band *band, SlotId slot)
{
    Cursor mark = page->excerpt->mark;
    Cycle offset = mark.cycle - band->first;
    if (band->timeline != page->excerpt->marked || mark.slot.scheduler != slot.scheduler ||
        mark.slot.slot != slot.slot || offset >= page->excerpt->shown)
        return;
    Box box = box_of(page, (Stretch){offset, offset + 1});
    drawing_box(page->drawing, (Box){box.x - 1, box.y - 1, box.width + 2, box.height + 2},
                (Brush){NO_INK, INK_TEXT, 2.8, false});
}

static void draw_cells(const Page *page, const Band *band, SlotId slot)
{
    for (Cycle offset = 0; offset < page->excerpt->length; offset++) {
        WarpCell cell = offset < page->excerpt->shown
                            ? timeline_cell(band->timeline, slot, band->first + offset)
                            : WARP_CELL_UNUSED;
        state_draw_cell(page->drawing, box_of(page, (Stretch){offset, offset + 1}), &page->looks,
                        state_family(cell.state), cell.evidence == EVIDENCE_INFERRED,
                        opcode_label(timeline_facts(band->timeline), warp_cell_shown(&cell)).text);
    }
}

// Issues go on top, and never thinner than ink can print.
static void draw_spans(const Page *page, const Band *band, SlotId slot, bool issues)
{
    for (Cycle offset = 0, end; offset < page->excerpt->shown; offset = end) {
        Span span = timeline_span(band->timeline, slot, band->first + offset);
        end =
            span.end > band->first + offset ? MIN(span.end - band->first, page->excerpt->shown) : offset + 1;
        StateFamily family = state_family(span.cell.state);
        if (family == FAMILY_UNUSED || (family == FAMILY_SELECTED) != issues)
            continue;
        Box box = box_of(page, (Stretch){offset, end});
        bool is_inferred = span.cell.evidence == EVIDENCE_INFERRED;
        box.width = fmax(box.width + 0.15, issues ? 0.7 : 0);
        state_draw_bar(page->drawing, box, &page->looks, family, is_inferred,
                       opcode_label(timeline_facts(band->timeline), warp_cell_shown(&span.cell)).text);
        if (issues && page->cycle_width >= 4)
            drawing_box(page->drawing, box, (Brush){NO_INK, INK_PAPER, 0.4, false});
    }
}

// Areas that rise from the foot of the row by each column's share. They break off at a share of 0, where a
// flat outline would print as a hairline.
static void draw_area(const Page *page, const Columns *columns, const double *shares, Ink ink)
{
    Point *points = alloc_new(2 * columns->count + 2, sizeof *points);
    Box row = box_of(page, (Stretch){0, page->excerpt->shown});
    double foot = row.y + row.height;
    size_t count = 0;
    for (size_t i = 0; i <= columns->count; i++) {
        Stretch column = excerpt_column(page->excerpt, columns, i);
        if (i < columns->count && column.from < page->excerpt->shown && shares[i] > 0) {
            double top = foot - fmax(shares[i] * row.height, 0.5);
            if (count == 0)
                points[count++] = (Point){x_of(page, column.from), foot};
            if (points[count - 1].y != top)
                points[count++] = (Point){x_of(page, column.from), top};
            else
                count--;
            points[count++] = (Point){x_of(page, MIN(column.to, page->excerpt->shown)), top};
        } else if (count > 0) {
            points[count] = (Point){points[count - 1].x, foot};
            drawing_path(page->drawing, points, count + 1, (Brush){ink, NO_INK, 0, false});
            count = 0;
        }
    }
    free(points);
}

// The families stack from the issues upward, so each area covers those below it and is drawn before them.
static void draw_totals(const Page *page, const Band *band, SlotId slot)
{
    Columns columns = excerpt_columns(page->excerpt, TOTAL_COLUMNS);
    double(*stacked)[TOTAL_COLUMNS] = alloc_new(FAMILY_COUNT, sizeof *stacked);
    bool is_present[FAMILY_COUNT] = {0}, is_inferred = false;
    for (size_t i = 0; i < columns.count; i++) {
        Stretch column = excerpt_column(page->excerpt, &columns, i);
        SlotTotals totals =
            timeline_slot_totals(band->timeline, slot, band->first + column.from, band->first + column.to);
        for (int family = FAMILY_ACTIVE; family < FAMILY_COUNT; family++) {
            stacked[family][i] =
                stacked[family - 1][i] + (double)totals.cycles[family] / (double)(column.to - column.from);
            is_present[family] |= totals.cycles[family] > 0;
        }
        is_inferred |= totals.inferred_cycles > 0;
    }
    for (int family = FAMILY_COUNT - 1; family > FAMILY_UNUSED; family--) {
        if (is_present[family])
            draw_area(page, &columns, stacked[family], page->looks.families[family].solid);
    }
    if (is_inferred)
        drawing_box(page->drawing, box_of(page, (Stretch){0, page->excerpt->shown}),
                    (Brush){NO_INK, INK_MUTED, 0.7, true});
    free(stacked);
}

// What is still to be filled in gets a rule at each tick of the axis.
static void draw_track(const Page *page)
{
    Box track = box_of(page, (Stretch){0, page->excerpt->length});
    bool is_open = page->excerpt->shown < page->excerpt->length;
    drawing_box(page->drawing, track, is_open ? EMPTY_BRUSH : (Brush){NO_INK, INK_GRID, 0.5, false});
    for (Cycle offset = first_tick(page); offset < page->excerpt->length; offset += tick_step(page)) {
        if (offset >= page->excerpt->shown)
            drawing_line(page->drawing, (Point){x_of(page, offset), track.y},
                         (Point){x_of(page, offset), track.y + track.height}, INK_GRID, 0.7);
    }
}

static void draw_slot(const Page *page, const Band *band, SlotId slot)
{
    draw_slot_label(page, band, slot.slot);
    if (page->is_close) {
        draw_cells(page, band, slot);
        draw_mark(page, band, slot);
        return;
    }
    draw_track(page);
    if (page->has_totals) {
        draw_totals(page, band, slot);
    } else {
        draw_spans(page, band, slot, false);
        draw_spans(page, band, slot, true);
    }
}

static void draw_issue_cups(const Page *page, const Band *band)
{
    for (Cycle offset = 0; offset < page->excerpt->length; offset++) {
        Box box = box_of(page, (Stretch){offset, offset + 1});
        double right = box.x + box.width, foot = box.y + box.height;
        drawing_path(page->drawing, (Point[]){{box.x, box.y}, {box.x, foot}, {right, foot}, {right, box.y}},
                     4, (Brush){NO_INK, INK_TEXT, 1, false});
        if (offset >= page->excerpt->shown)
            continue;
        IssueCell issue = timeline_issue(band->timeline, band->scheduler, band->first + offset);
        ShortText opcode = opcode_label(timeline_facts(band->timeline), issue.cell.instruction);
        Ink ink = page->looks.families[FAMILY_SELECTED].box.stroke;
        if (issue.issued)
            drawing_label(page->drawing, box, (Lettering){state_label_size(box), ink, ANCHOR_MIDDLE, true},
                          opcode.text[0] ? opcode.text : family_glyph(FAMILY_SELECTED));
        else if (issue.bubble)
            drawing_label(page->drawing, box, (Lettering){8.5, page->looks.bubble, ANCHOR_MIDDLE, false},
                          "bubble");
    }
}

// Issues as an area; below it a mark for every column that holds a bubble, however short.
static void draw_issue_strip(const Page *page, const Band *band)
{
    draw_track(page);
    bool has_bubble = false;
    bool sees_issues = provenance_sees_every_issue(timeline_facts(band->timeline)->provenance);
    Columns columns = excerpt_columns(page->excerpt, page->has_totals ? TOTAL_COLUMNS : SPAN_CYCLES);
    double *issues = alloc_new(columns.count, sizeof *issues),
           *bubbles = alloc_new(columns.count, sizeof *bubbles);
    for (size_t i = 0; i < columns.count; i++) {
        Stretch column = excerpt_column(page->excerpt, &columns, i);
        SchedulerTotals totals = timeline_scheduler_totals(
            band->timeline, band->scheduler, band->first + column.from, band->first + column.to);
        // Probes are too few to have a height.
        issues[i] = sees_issues ? (double)totals.issue_cycles / (double)(column.to - column.from)
                                : totals.issue_cycles > 0;
        bubbles[i] = totals.bubble_cycles > 0;
        has_bubble |= totals.bubble_cycles > 0;
    }
    draw_area(page, &columns, issues, page->looks.families[FAMILY_SELECTED].solid);
    Page below = *page;
    below.y += page->row_pitch + 3;
    below.row_pitch = 4 + page->gap;
    draw_area(&below, &columns, bubbles, page->looks.bubble);
    drawing_text(page->drawing, (Point){FIGURE_MARGIN + LABEL_WIDTH / 2.0, below.y + 2},
                 (Lettering){8.5, page->looks.bubble, ANCHOR_MIDDLE, false}, "%s",
                 has_bubble || page->excerpt->shown < page->excerpt->length ? "bubbles"
                 : sees_issues                                              ? "no bubble"
                                                                            : "");
    free(issues);
    free(bubbles);
}

static void draw_band(Page *page, const Band *band)
{
    if (band->name[0]) {
        drawing_text(page->drawing, (Point){LEFT, page->y + 6},
                     (Lettering){9.5, INK_MUTED, ANCHOR_START, false}, "%s", band->name);
        page->y += 17;
    }
    for (uint32_t slot = 0; slot < band->slots; slot++) {
        draw_slot(page, band, (SlotId){band->scheduler, slot});
        page->y += page->row_pitch;
    }
    page->y += page->is_close ? 9 : 5;
    drawing_text(page->drawing,
                 (Point){FIGURE_MARGIN + LABEL_WIDTH / 2.0, page->y + (page->row_pitch - page->gap) / 2},
                 (Lettering){fmin(11, page->row_pitch), INK_TEXT, ANCHOR_MIDDLE, true}, "%s",
                 excerpt_issue_row_name(band));
    (page->is_close ? draw_issue_cups : draw_issue_strip)(page, band);
    page->y += page->row_pitch + (page->is_close ? 12 : 20);
}

void diagram_figure_draw(Drawing *drawing, double top, const Excerpt *excerpt, Theme theme, bool mono)
{
    double rows = 0, room = drawing->width - LEFT - FIGURE_MARGIN;
    for (size_t i = 0; i < excerpt->band_count; i++)
        rows += excerpt->bands[i].slots + 1;
    Page page = {drawing, excerpt, state_looks(theme, mono), is_close(excerpt), .y = top};
    page.has_totals = !page.is_close && excerpt->shown > 0 &&
                      (excerpt->length > SPAN_CYCLES ||
                       excerpt_has_more_spans(excerpt, (size_t)fmin(MOST_SPANS, rows * MOST_SPANS_A_ROW)));
    page.cycle_width = fmin(room / (double)excerpt->length, 100);
    page.row_pitch =
        page.is_close ? CLAMP(400 / (rows + (double)excerpt->band_count - 1), 20, page.cycle_width * 0.45 + 6)
                      : CLAMP(330 / rows, 11, 26);
    page.gap = page.is_close ? 4 : fmin(3, page.row_pitch / 7);

    draw_axis(&page);
    for (size_t i = 0; i < excerpt->band_count; i++)
        draw_band(&page, &excerpt->bands[i]);
    Contents contents = excerpt_contents(excerpt);
    state_draw_legend(drawing, (Point){LEFT, page.y + 6}, &page.looks, &contents, page.is_close);
    page.y += 6 + STATE_LEGEND_HEIGHT;

    if (page.has_totals)
        page.y += figure_statement(drawing, page.y, "",
                                   "Heights are each state's exact share of the cycles there.");
    for (size_t i = 0; i < excerpt->captions.count; i++)
        page.y += figure_statement(drawing, page.y, "", excerpt->captions.items[i]);
    drawing->height = page.y + FIGURE_MARGIN - 6;
}
