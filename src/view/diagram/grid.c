// Slots down, cycles across: the ruler, the cells and the issue rows.
#include "base/alloc.h"
#include "base/text.h"
#include "base/unicode.h"
#include "view/diagram/diagram.h"

#include <stdlib.h>

bool pen_cycles(const Pen *pen, int column, Cycle *from, Cycle *to)
{
    const Place *place = &pen->view->place;
    *from = axis_cycles_of(&pen->layout->columns, column, to);
    if (place->is_veiled && !pen->row->is_baseline)
        *to = MIN(*to, place->cursor.cycle + 1);
    bool is_visible = *from < *to;
    *from += pen->shift;
    *to += pen->shift;
    return is_visible && *from < timeline_end(pen->timeline);
}

Rect grid_cell_rect(const DiagramLayout *layout, const DiagramRow *row, int column)
{
    const AxisColumns *columns = &layout->columns;
    int gap = columns->is_roomy ? 2 : columns->width > 2 || (columns->is_close_up && columns->width > 1);
    return (Rect){layout->cells_x + column * columns->width, row->y, columns->width - gap, row->height};
}

static Style family_style(StateFamily family, bool is_inferred)
{
    if (family == FAMILY_UNUSED)
        return STYLE_FILL(HUE_UNUSED);
    Style style = hue_style(family_hue(family), is_inferred);
    return family == FAMILY_SELECTED ? style | STYLE_BOLD : style;
}

// An opcode is cut without an ellipsis, which would take a quarter of its room.
static void draw_cut(Canvas *canvas, Rect rect, Align align, Style style, char *text)
{
    text[unicode_fit(text, MAX(rect.width, 0))] = '\0';
    canvas_fit(canvas, rect.x, rect.y, rect.width, align, style, text);
}

static void draw_close_cell(const Pen *pen, Rect rect, Cycle cycle)
{
    WarpCell cell = timeline_cell(pen->timeline, pen->row->slot, cycle);
    StateFamily family = facts_family(timeline_facts(pen->timeline), &cell);
    bool is_roomy = pen->layout->columns.is_roomy, is_inferred = cell.evidence == EVIDENCE_INFERRED;
    Style style = pen->colouring && family != FAMILY_UNUSED
                      ? hue_style(colouring_hue(colouring_group(pen->colouring, &cell)), is_inferred)
                      : family_style(family, is_inferred);
    canvas_fill(pen->canvas, rect, style, " ");
    if (family == FAMILY_UNUSED)
        canvas_emphasise(pen->canvas, (Rect){rect.x, rect.y + rect.height - 1, rect.width, 1},
                         STYLE_UNDERLINE);

    ShortText opcode = facts_opcode_label(timeline_facts(pen->timeline), warp_cell_shown(&cell));
    for (char *letter = opcode.text; is_inferred && *letter; letter++)
        *letter = text_lower(*letter);
    char text[64];
    text_print(text, sizeof text, "%s%s%s", family_glyph(family), is_roomy && *opcode.text ? " " : "",
               opcode.text);
    draw_cut(pen->canvas, rect, is_roomy ? ALIGN_CENTRE : ALIGN_LEFT, style, text);
    if (is_roomy && rect.height > 1)
        canvas_fit(pen->canvas, rect.x, rect.y + 1, rect.width, ALIGN_CENTRE,
                   family == FAMILY_UNUSED ? style | STYLE_UNDERLINE : style, family_name(family));
}

// A slot over the many cycles of a zoomed-out column.
typedef struct {
    StateFamily family;
    bool has_issue, is_inferred;
    const char *glyph;
} FarCell;

// Up to so many cycles a column, one issue colours the column; beyond, every column would have one.
enum { LARGEST_ZOOM_OF_ISSUES = 16 };

static StateFamily commonest_family(const SlotTotals *totals)
{
    StateFamily commonest = FAMILY_ACTIVE;
    for (StateFamily family = FAMILY_ACTIVE; family < FAMILY_COUNT; family++)
        if (totals->cycles[family] > totals->cycles[commonest])
            commonest = family;
    return totals->cycles[commonest] ? commonest : FAMILY_UNUSED;
}

// `cycles` are those of this column, `zoom` those of a full one. The glyph is left to be chosen.
static FarCell far_cell_of(const SlotTotals *totals, uint64_t cycles, uint64_t zoom)
{
    FarCell cell = {.has_issue = totals->cycles[FAMILY_SELECTED] > 0};
    cell.family = zoom <= LARGEST_ZOOM_OF_ISSUES ? slot_totals_family(totals) : commonest_family(totals);
    cell.is_inferred = cell.family == FAMILY_SELECTED
                           ? totals->inferred_cycles >= cycles
                           : 2 * totals->inferred_cycles >= MAX(totals->cycles[cell.family], 1);
    return cell;
}

static void far_cells_choose_glyphs(FarCell *row, int count)
{
    // Issues are marked all or none: where most columns have one, marks would only hide the states.
    int resident = 0, issuing = 0;
    for (int i = 0; i < count; i++) {
        resident += row[i].family != FAMILY_UNUSED;
        issuing += row[i].has_issue;
    }
    bool marks_issues = 2 * issuing <= resident;
    for (int i = 0; i < count; i++) {
        bool is_marked = marks_issues && row[i].has_issue && row[i].family != FAMILY_SELECTED;
        row[i].glyph = is_marked ? "▸" : family_glyph(row[i].family);
    }
    // An inferred stretch is a broken line, which shows without colour. Its ends keep their glyphs.
    for (int i = 1; i + 1 < count; i++)
        if (row[i].is_inferred && row[i - 1].glyph == row[i].glyph && row[i + 1].glyph == row[i].glyph &&
            !row[i].has_issue)
            row[i].glyph = family_glyph(FAMILY_UNUSED);
}

static SlotTotals row_totals(const Pen *pen, Cycle from, Cycle to)
{
    SlotTotals sum = {0};
    for (SlotId slot = pen->row->slot; slot.slot < pen->row->slot.slot + pen->row->slot_count; slot.slot++)
        slot_totals_add(&sum, timeline_slot_totals(pen->timeline, slot, from, to));
    return sum;
}

static void draw_far_cells(const Pen *pen)
{
    const AxisColumns *columns = &pen->layout->columns;
    FarCell *cells = alloc_new((size_t)columns->count + 1, sizeof *cells);
    int count = 0;
    for (Cycle from, to; count < columns->count && pen_cycles(pen, count, &from, &to); count++) {
        SlotTotals totals = row_totals(pen, from, to);
        cells[count] = far_cell_of(&totals, (to - from) * pen->row->slot_count, columns->cycles);
    }
    far_cells_choose_glyphs(cells, count);
    for (int column = 0; column < count; column++) {
        Rect rect = grid_cell_rect(pen->layout, pen->row, column);
        Style style = family_style(cells[column].family, cells[column].is_inferred);
        canvas_fill(pen->canvas, rect, style, rect.width > 2 ? " " : cells[column].glyph);
        canvas_text(pen->canvas, rect.x + (rect.width - 1) / 2, rect.y, style, cells[column].glyph);
    }
    free(cells);
}

// Each column shows its middle cycle, and each stretch starts with its letter.
static void draw_far_groups(const Pen *pen)
{
    size_t before = SIZE_MAX;
    Cycle from, to;
    for (int column = 0; column < pen->layout->columns.count && pen_cycles(pen, column, &from, &to);
         column++) {
        WarpCell cell = timeline_sample(pen->timeline, pen->row->slot, from + (to - from) / 2);
        size_t group = colouring_group(pen->colouring, &cell);
        if (cell.state != STATE_UNUSED)
            canvas_fill(pen->canvas, grid_cell_rect(pen->layout, pen->row, column),
                        hue_style(colouring_hue(group), cell.evidence == EVIDENCE_INFERRED),
                        group == before ? "·" : colouring_glyph(group));
        before = cell.state == STATE_UNUSED ? SIZE_MAX : group;
    }
}

// The warp that is in the slot at the cursor, or else the nearest on the screen.
static WarpCell occupant(const Pen *pen)
{
    const AxisColumns *columns = &pen->layout->columns;
    Span span = timeline_span(pen->timeline, pen->row->slot, pen->view->place.cursor.cycle + pen->shift);
    if (span.cell.state != STATE_UNUSED)
        return span.cell;
    if (span.start > columns->first + pen->shift)
        return timeline_cell(pen->timeline, pen->row->slot, span.start - 1);
    return span.end < columns->end + pen->shift ? timeline_cell(pen->timeline, pen->row->slot, span.end)
                                                : span.cell;
}

static void draw_slot_label(const Pen *pen, bool has_cursor)
{
    const DiagramLayout *layout = pen->layout;
    WarpCell cell = occupant(pen);
    ShortText warp = warp_cell_label(&cell), slot;
    uint32_t number = facts_slot_number(timeline_facts(pen->timeline), pen->row->slot.slot);
    bool is_terse = layout->label_width < 12;
    int digits = 1;
    for (size_t i = 0; i < layout->row_count; i++)
        digits = layout->rows[i].kind == ROW_SLOT && layout->rows[i].slot.slot >= 10 ? 2 : digits;
    text_print(slot.text, sizeof slot.text, "%s%*u ", is_terse ? "" : "slot ", digits, number);
    if (canvas_text_width(slot.text) + canvas_text_width(warp.text) >= layout->label_width)
        text_print(slot.text, sizeof slot.text, "%*u ", digits, number);
    if (pen->row->slot_count > 1) {
        uint32_t last = pen->row->slot.slot + pen->row->slot_count - 1;
        text_print(slot.text, sizeof slot.text, "%s%u-%u", is_terse ? "" : "slots ", number,
                   facts_slot_number(timeline_facts(pen->timeline), last));
        warp = (ShortText){""};
    }

    int x = layout->cells_x - layout->label_width, y = pen->row->y;
    Style emphasis = has_cursor ? STYLE_BOLD : 0;
    x = canvas_fit(pen->canvas, x, y, layout->label_width - 1, ALIGN_LEFT, has_cursor ? emphasis : ROLE_MUTED,
                   slot.text);
    canvas_fit(pen->canvas, x, y, layout->cells_x - 1 - x, ALIGN_LEFT, emphasis, warp.text);
    if (has_cursor && layout->label_width && !layout->columns.is_close_up)
        canvas_text(pen->canvas, layout->cells_x - 1, y, STYLE_BOLD, "▸");
}

static void draw_slot(const Pen *pen)
{
    const DiagramLayout *layout = pen->layout;
    SlotId cursor = pen->view->place.cursor.slot, slot = pen->row->slot;
    bool has_cursor = !pen->row->is_baseline && cursor.scheduler == slot.scheduler &&
                      cursor.slot - slot.slot < pen->row->slot_count;
    draw_slot_label(pen, has_cursor);
    Cycle from, to;
    if (layout->columns.is_close_up)
        for (int column = 0; column < layout->columns.count && pen_cycles(pen, column, &from, &to); column++)
            draw_close_cell(pen, grid_cell_rect(layout, pen->row, column), from);
    else
        (pen->colouring ? draw_far_groups : draw_far_cells)(pen);
    marks_draw(pen, has_cursor);
}

static void draw_close_issue(const Pen *pen, Rect rect, Cycle cycle)
{
    IssueCell issue = timeline_issue(pen->timeline, pen->row->slot.scheduler, cycle);
    ShortText text =
        facts_opcode_label(timeline_facts(pen->timeline), issue.issued ? issue.cell.instruction : ID_NONE);
    if (issue.issued && !*text.text)
        text_assign(text.text, sizeof text.text, family_glyph(FAMILY_SELECTED));
    if (issue.issued) {
        bool is_roomy = pen->layout->columns.is_roomy;
        rect_take_left(&rect, !is_roomy && rect.width > 1);
        draw_cut(pen->canvas, rect, is_roomy ? ALIGN_CENTRE : ALIGN_LEFT,
                 STYLE_INK(HUE_SELECTED) | STYLE_BOLD, text.text);
    } else if (issue.resident) {
        const char *bubble = rect.width >= 8 ? "bubble" : "—";
        canvas_fit(pen->canvas, rect.x, rect.y, rect.width, ALIGN_CENTRE,
                   issue.bubble ? ROLE_WARNING : ROLE_MUTED, issue.bubble ? bubble : "?");
    }
}

static void draw_issues(const Pen *pen)
{
    const DiagramLayout *layout = pen->layout;
    const DiagramRow *row = pen->row;
    const RunFacts *facts = timeline_facts(pen->timeline);
    Buffer label = {0};
    if (facts->schedulers > 1)
        buffer_printf(&label, "S%u ", facts_scheduler_number(facts, row->slot.scheduler));
    if (layout->label_width >= 12 || !label.length)
        buffer_add(&label, activity_name(pen->timeline));
    canvas_fit(pen->canvas, layout->cells_x - layout->label_width, row->y, layout->label_width - 1,
               ALIGN_LEFT, ROLE_MUTED, buffer_text(&label));
    buffer_free(&label);
    if (row->hidden && layout->label_width)
        canvas_text(pen->canvas, layout->cells_x - 1, row->y, ROLE_ACCENT, "↕");

    Cycle from, to;
    for (int column = 0; column < layout->columns.count && pen_cycles(pen, column, &from, &to); column++) {
        if (layout->columns.is_close_up)
            draw_close_issue(pen, grid_cell_rect(layout, row, column), from);
        else
            activity_draw(pen->canvas, grid_cell_rect(layout, row, column), pen->timeline,
                          row->slot.scheduler, from, to);
    }
}

static void draw_heading(const Pen *pen)
{
    const Run *run = workspace_run(pen->view->workspace),
              *baseline = workspace_baseline(pen->view->workspace);
    Buffer text = {0};
    if (!pen->row->is_baseline && pen->layout->rows[0].kind != ROW_HEADING) {
        buffer_add(&text, "▲ baseline");
        title_add_differences(&text, baseline, run);
        buffer_add(&text, "   ▼ ");
    }
    buffer_add(&text, pen->row->is_baseline ? "baseline" : "this run");
    title_add_differences(&text, pen->row->is_baseline ? baseline : run,
                          pen->row->is_baseline ? run : baseline);
    widget_heading(pen->canvas, pen->layout->ruler.x, pen->row->y, pen->layout->ruler.width,
                   buffer_text(&text));
    buffer_free(&text);
}

// 1, 2, 5, 10, 20 ... cycles, so that labels of this width do not touch.
static uint64_t cycles_between_labels(const AxisColumns *columns, int label_width)
{
    int needed = columns->is_close_up ? label_width + 1 : MAX(label_width + 3, columns->width > 1 ? 0 : 8);
    uint64_t columns_needed = (uint64_t)((needed + columns->width - 1) / columns->width), stride = 1;
    for (int turn = 0; stride / columns->cycles < columns_needed && stride < UINT64_MAX / 5; turn++)
        stride = turn % 3 == 1 ? stride / 2 * 5 : stride * 2;
    return stride;
}

static void draw_ruler(View *view, Canvas *canvas, const DiagramLayout *layout)
{
    const AxisColumns *columns = &layout->columns;
    DiagramRow row = {.y = layout->ruler.y, .height = 1};
    int right = layout->ruler.x + layout->ruler.width;
    canvas_fit(canvas, layout->ruler.x, row.y, layout->label_width - 1, ALIGN_LEFT, ROLE_MUTED, "cycle");

    Rect mark = grid_cell_rect(layout, &row, axis_column_of(columns, view->place.cursor.cycle));
    ShortText here = view_cycle_label(view, view->place.cursor.cycle);
    int here_width = canvas_text_width(here.text);
    bool is_centred = here_width <= mark.width && mark.width > 2;
    bool points_back = !is_centred && mark.x + here_width + 1 > right;
    if (!is_centred)
        mark = (Rect){points_back ? mark.x - here_width : mark.x, row.y, here_width + 1, 1};

    uint64_t stride =
        cycles_between_labels(columns, canvas_text_width(view_cycle_label(view, columns->end - 1).text));
    for (int column = 0; column < columns->count; column++) {
        Cycle end, cycle = axis_cycles_of(columns, column, &end);
        uint64_t to_round = (stride - view_cycle_number(view, cycle) % stride) % stride;
        if (to_round >= end - cycle)
            continue;
        ShortText label = view_cycle_label(view, cycle + to_round);
        Rect rect = grid_cell_rect(layout, &row, column);
        int width = canvas_text_width(label.text), x = rect.x + MAX(rect.width - width, 0) / 2;
        bool is_clear = x + width < mark.x || x > mark.x + mark.width;
        if (is_clear && x + width <= right)
            canvas_text(canvas, x, row.y, ROLE_MUTED, label.text);
    }
    canvas_fill(canvas, mark, ROLE_HIGHLIGHT, " ");
    if (is_centred)
        canvas_fit(canvas, mark.x, row.y, mark.width, ALIGN_CENTRE, ROLE_HIGHLIGHT | STYLE_BOLD, here.text);
    else
        canvas_printf(canvas, mark.x, row.y, ROLE_HIGHLIGHT | STYLE_BOLD, points_back ? "%s▾" : "▾%s",
                      here.text);
}

void grid_draw(View *view, Canvas *canvas, const DiagramLayout *layout)
{
    if (layout->ruler.height)
        draw_ruler(view, canvas, layout);
    Timeline *timelines[] = {view_timeline(view), view_baseline_timeline(view)};
    Colouring colourings[2] = {0};
    for (size_t i = 0; i < COUNT_OF(timelines); i++)
        if (timelines[i] && view->place.colour_by != COLOUR_BY_STATE)
            colourings[i] = colouring_new(timelines[i], view->place.colour_by);
    for (const DiagramRow *row = layout->rows; row < layout->rows + layout->row_count; row++) {
        Timeline *timeline = timelines[row->is_baseline];
        Pen pen = {view,
                   canvas,
                   layout,
                   row,
                   timeline,
                   timeline_start(timeline) - timeline_start(timelines[0]),
                   colourings[0].groups ? &colourings[row->is_baseline] : NULL};
        Rect last = grid_cell_rect(layout, row, layout->columns.count - 1);
        if (row->kind == ROW_SLOT)
            draw_slot(&pen);
        else if (row->kind == ROW_ISSUE)
            draw_issues(&pen);
        else if (row->kind == ROW_HEADING)
            draw_heading(&pen);
        else if (row->kind == ROW_BAND)
            mix_draw_band(&pen);
        else if (row->kind == ROW_TRACK)
            mix_draw_track(&pen);
        else
            canvas_fill(canvas, (Rect){layout->cells_x, row->y, last.x + last.width - layout->cells_x, 1},
                        ROLE_RULE, "─");
    }
    colouring_free(&colourings[0]);
    colouring_free(&colourings[1]);
}
