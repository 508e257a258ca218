// What is drawn over a slot's cells: idle lanes, where blocks begin, the cursor and its stall, a highlight.
#include "base/alloc.h"
#include "base/text.h"
#include "view/diagram/diagram.h"

#include <inttypes.h>

enum { LARGEST_ZOOM_OF_BLOCKS = 16, LEAST_COLUMNS_OF_BLOCK = 8, SPANS_TO_ISSUE = 16 };

static Rect rect_of(const Pen *pen, int column)
{
    return grid_cell_rect(pen->layout, pen->row, column);
}

// The fill goes as far across the cell as the lanes that run. A cell of one character turns hollow.
static void mark_idle_lanes(const Pen *pen)
{
    int lanes = timeline_facts(pen->timeline)->warp_size;
    Cycle from, to;
    for (int column = 0; column < pen->layout->columns.count && pen_cycles(pen, column, &from, &to);
         column++) {
        WarpCell cell = timeline_cell(pen->timeline, pen->row->slot, from);
        int running = lanes_count(cell.mask);
        if (cell.state != STATE_SELECTED || !cell.has_mask || running == lanes)
            continue;
        Rect rect = rect_of(pen, column);
        Style hollow = STYLE_INK(HUE_SELECTED) | STYLE_BOLD;
        if (rect.width == 1) {
            canvas_fill(pen->canvas, rect, hollow,
                        4 * running > 3 * lanes ? "▆"
                        : 4 * running > lanes   ? "▄"
                                                : "▂");
        } else {
            rect_take_left(&rect, CLAMP((rect.width * running + lanes / 2) / lanes, 1, rect.width - 1));
            canvas_restyle(pen->canvas, rect, hollow | STYLE_UNDERLINE);
        }
    }
}

// Where the slot changes hands on the screen, each block's stretch starts with its name.
static void mark_blocks(const Pen *pen)
{
    int first = 0, count = pen->layout->columns.count;
    uint32_t block = ID_NONE;
    bool has_changed = false;
    for (int column = 0; column <= count; column++) {
        Cycle from, to;
        bool is_shown = column < count && pen_cycles(pen, column, &from, &to);
        uint32_t now = is_shown ? timeline_cell(pen->timeline, pen->row->slot, from).block : ID_NONE;
        if (is_shown && (now == ID_NONE || now == block))
            continue;
        has_changed |= is_shown && block != ID_NONE;
        if (has_changed && (column - first) * pen->layout->columns.width >= LEAST_COLUMNS_OF_BLOCK)
            canvas_printf(pen->canvas, rect_of(pen, first).x, pen->row->y, ROLE_HIGHLIGHT, "B%" PRIu32,
                          block);
        if (!is_shown)
            break;
        block = now;
        first = column;
    }
}

// A line through the gaps between the cells, from the producer's issue to that of the instruction that waits.
static void mark_stall(const Pen *pen)
{
    Cursor cursor = pen->view->place.cursor;
    Span span = timeline_span(pen->timeline, cursor.slot, cursor.cycle);
    Cursor cause;
    if (!timeline_cause(pen->timeline, cursor.slot, cursor.cycle, &cause.slot, &cause.cycle))
        return;
    bool is_own = cause.slot.scheduler == cursor.slot.scheduler && cause.slot.slot == cursor.slot.slot;
    Cycle start = is_own ? MIN(cause.cycle, span.start) : span.start;
    for (int i = 0; i < SPANS_TO_ISSUE && span.cell.state != STATE_SELECTED &&
                    span.cell.state != STATE_UNUSED && span.start < pen->layout->columns.end;
         i++)
        span = timeline_span(pen->timeline, cursor.slot, span.end);
    Cycle from, to;
    for (int column = 0; column < pen->layout->columns.count && pen_cycles(pen, column, &from, &to);
         column++) {
        Rect rect = rect_of(pen, column);
        Rect gap = {rect.x + rect.width, rect.y, pen->layout->columns.width - rect.width, 1};
        if (from < start || from >= span.start || !rect_contains(pen->canvas->clip, gap.x, gap.y))
            continue;
        // In the cell's own colours, the stall reads as one bar.
        Style style = canvas_cell(pen->canvas, gap.x - 1, gap.y)->style;
        canvas_fill(pen->canvas, gap, style, "━");
        if (to == span.start && span.cell.state == STATE_SELECTED && gap.width > 0)
            canvas_text(pen->canvas, gap.x + gap.width - 1, gap.y, style, "►");
    }
}

static void mark_cursor(const Pen *pen)
{
    const DiagramLayout *layout = pen->layout;
    Rect rect = rect_of(pen, axis_column_of(&layout->columns, pen->view->place.cursor.cycle));
    if (rect.width == layout->columns.width) {
        canvas_emphasise(pen->canvas, rect, STYLE_REVERSE);
        return;
    }
    canvas_text(pen->canvas, rect.x - 1, rect.y, STYLE_BOLD, rect.height > 1 ? "┏" : "[");
    canvas_text(pen->canvas, rect.x + rect.width, rect.y, STYLE_BOLD, rect.height > 1 ? "┓" : "]");
    if (rect.height > 1) {
        canvas_text(pen->canvas, rect.x - 1, rect.y + 1, STYLE_BOLD, "┗");
        canvas_text(pen->canvas, rect.x + rect.width, rect.y + 1, STYLE_BOLD, "┛");
    }
}

// All else loses its colour.
static void mark_highlight(const Pen *pen)
{
    const Highlight *highlight = &pen->view->place.highlight;
    uint32_t number = facts_slot_number(timeline_facts(pen->timeline), pen->row->slot.slot);
    bool has_row = number <= highlight->slots.last && number + pen->row->slot_count > highlight->slots.first;
    for (int column = 0; column < pen->layout->columns.count; column++) {
        Cycle to, from = axis_cycles_of(&pen->layout->columns, column, &to);
        if (!has_row || view_cycle_number(pen->view, from) > highlight->cycles.last ||
            view_cycle_number(pen->view, to) <= highlight->cycles.first)
            canvas_restyle(pen->canvas, rect_of(pen, column), ROLE_MUTED | STYLE_DIM);
    }
}

void marks_draw(const Pen *pen, bool has_cursor)
{
    const AxisColumns *columns = &pen->layout->columns;
    if (!lesson_steps_are_plain(pen->view) && pen->row->slot_count == 1) {
        if (columns->cycles == 1 && !pen->colouring)
            mark_idle_lanes(pen);
        if (!columns->is_close_up && columns->cycles <= LARGEST_ZOOM_OF_BLOCKS)
            mark_blocks(pen);
        if (has_cursor && columns->is_close_up)
            mark_stall(pen);
    }
    if (pen->view->place.highlight.has_cells)
        mark_highlight(pen);
    if (has_cursor)
        mark_cursor(pen);
}
