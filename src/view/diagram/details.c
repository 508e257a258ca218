// The small panels under the diagram.
#include "analysis/metrics.h"
#include "base/alloc.h"
#include "base/text.h"
#include "view/canvas/symbols.h"
#include "view/diagram/diagram.h"
#include "view/shell/lines.h"

#include <stdlib.h>

enum { GUTTER = 2, CHECKLIST_WIDTH = 21, SCOREBOARD_WIDTH = 16, SHARES_WIDTH = 44, LEAST_CODE_WIDTH = 30 };

typedef struct {
    View *view;
    Canvas *canvas;
    Timeline *timeline;
    const RunFacts *facts;
    WarpDetail detail;
} Details;

// A panel has a heading only where the checklist's four rows leave room for one.
static Rect below_heading(const Details *details, Rect rect, const char *title)
{
    if (rect.height > CONDITION_COUNT) {
        Rect heading = rect_take_top(&rect, 1);
        widget_heading(details->canvas, heading.x, heading.y, heading.width, title);
    }
    return rect;
}

// The cursor's scheduler's warps at an instruction: by name if they fit, else counted.
static void list_warps_at(const Details *details, uint32_t instruction, int width, Buffer *text)
{
    Cursor cursor = details->view->place.cursor;
    int count = 0;
    for (cursor.slot.slot = 0;
         cursor.slot.slot < timeline_slots_used(details->timeline, cursor.slot.scheduler);
         cursor.slot.slot++) {
        WarpCell cell = timeline_cell(details->timeline, cursor.slot, cursor.cycle);
        if (cell.state != STATE_UNUSED && warp_cell_place(&cell) == instruction)
            buffer_printf(text, "%s%s", count++ ? " " : "", warp_cell_label(&cell).text);
    }
    if (count > 1 && (int)text->length > width) {
        buffer_truncate(text, 0);
        buffer_printf(text, "%d warps", count);
    }
}

static void draw_line(const Details *details, Rect row, OutlineRow line, int text_width)
{
    const WarpCell *cell = &details->detail.cell;
    const InstructionLabel *label =
        line.steering ? NULL : facts_instruction(details->facts, line.instruction);
    bool is_next = label && line.instruction == warp_cell_place(cell);
    bool is_producer = label && line.instruction == warp_cell_producer(cell);
    Canvas *canvas = details->canvas;
    canvas_text(canvas, row.x, row.y, STYLE_BOLD, is_next ? "▸" : " ");
    rect_take_left(&row, 1);
    char place[24];
    if (label && label->has_pc && !label->line)
        text_print(place, sizeof place, "%03llx", (unsigned long long)label->pc);
    else
        text_print(place, sizeof place, "%2u", label ? label->line : line.line);
    Rect number = rect_take_left(&row, canvas_text_width(place) + 1);
    canvas_text(canvas, number.x, row.y, ROLE_MUTED, place);

    Buffer tag = {0};
    if (is_producer)
        buffer_add(&tag, cause_mark(cell->state));
    else if (label)
        list_warps_at(details, line.instruction, row.width - text_width - 2, &tag);
    int tag_width = canvas_text_width(buffer_text(&tag));
    Rect text = rect_take_left(&row, tag_width ? MIN(text_width + 2, row.width - tag_width) : row.width + 1);
    const Range *highlight = looks_highlighted_lines(details->view);
    bool is_marked = highlight && range_holds(*highlight, label ? label->line : line.line);
    Style style = is_marked ? ROLE_ACCENT | STYLE_BOLD : label ? ROLE_TEXT : ROLE_MUTED;
    canvas_fit(canvas, text.x, text.y, text.width - (tag_width > 0), ALIGN_LEFT,
               is_next && !is_marked ? STYLE_BOLD : style, outline_text(&line, details->facts).text);
    Style ink =
        is_producer ? STYLE_INK(family_hue(facts_family(details->facts, cell))) | STYLE_BOLD : ROLE_ACCENT;
    canvas_fit(canvas, row.x, row.y, row.width, ALIGN_LEFT, ink, buffer_text(&tag));
    buffer_free(&tag);
}

// It opens on the hottest line, and follows the warp once the cursor has moved.
static void draw_source(const Details *details, Rect rect)
{
    SourceTable table;
    source_table_init(&table, details->timeline);
    SourceLook look = {&table,
                       details->detail.cell,
                       view_hides_answer(details->view),
                       false,
                       NULL,
                       looks_highlighted_lines(details->view)};
    size_t own = source_table_row_of(&table, warp_cell_place(&look.cell)),
           cause = source_table_row_of(&table, warp_cell_producer(&look.cell));
    bool follows = (details->view->place.has_moved || look.hides_blame) && own < table.count;
    rect = below_heading(details, rect, follows ? "source" : "source, at its hottest line");
    int count = (int)table.count, rows = MIN(rect.height, count),
        first = CLAMP((int)(follows ? own : table.hottest) - rows / 2, 0, count - rows);
    bool has_far_producer = follows && rows > 2 && cause < table.count &&
                            ((int)cause < first || (int)cause >= first + rows) && (int)own != first;
    for (int row = 0; row < rows; row++)
        lines_draw_row(details->canvas, (Rect){rect.x, rect.y + row, rect.width, 1}, &look,
                       row == 0 && has_far_producer ? cause : (size_t)(first + row), false);
    source_table_free(&table);
}

// A window on the program around the warp's next instruction. A producer outside it takes the first row.
static void draw_code(const Details *details, Rect rect)
{
    if (lines_show_source(details->view)) {
        draw_source(details, rect);
        return;
    }
    rect = below_heading(details, rect, "code");
    const Outline *outline = &workspace_run(details->view->workspace)->outline;
    uint32_t own = warp_cell_place(&details->detail.cell), cause = warp_cell_producer(&details->detail.cell);
    int count = (int)(details->facts->instruction_count + outline->steering_count);
    int rows = MIN(rect.height, count), text_width = 0;
    int next = own == ID_NONE ? 0 : (int)outline_row_of(outline, own);
    int producer = cause == ID_NONE ? next : (int)outline_row_of(outline, cause);
    int first = CLAMP(next - rows / 2, 0, count - rows);
    bool has_far_producer = rows > 2 && (producer < first || producer >= first + rows);
    first -= has_far_producer && first == next;
    for (int pass = 0; pass < 2; pass++) {
        for (int row = 0; row < rows; row++) {
            OutlineRow line =
                outline_row(outline, (uint32_t)(row == 0 && has_far_producer ? producer : first + row));
            if (pass == 1)
                draw_line(details, (Rect){rect.x, rect.y + row, rect.width, 1}, line, text_width);
            else if (!line.steering)
                text_width = MAX(text_width, canvas_text_width(outline_text(&line, details->facts).text));
        }
    }
}

static void draw_checklist(const Details *details, Rect rect)
{
    rect = below_heading(details, rect, "can it issue?");
    if (details->detail.cell.state == STATE_UNUSED) {
        canvas_fit(details->canvas, rect.x, rect.y, rect.width, ALIGN_LEFT, ROLE_MUTED,
                   "no warp in this slot");
        return;
    }
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++) {
        Answer answer = details->detail.conditions[condition];
        Style style = answer == ANSWER_NO    ? ROLE_WARNING | STYLE_BOLD
                      : answer == ANSWER_YES ? ROLE_GOOD
                                             : ROLE_MUTED;
        int y = rect.y + (int)condition;
        canvas_text(details->canvas, rect.x, y, style,
                    answer == ANSWER_NO    ? "✗"
                    : answer == ANSWER_YES ? "✓"
                                           : "?");
        canvas_fit(details->canvas, rect.x + 2, y, rect.width - 2, ALIGN_LEFT,
                   answer == ANSWER_NO ? style : ROLE_MUTED, condition_name(condition));
    }
}

static bool is_awaited(const Details *details, const Wait *wait)
{
    return wait->reg == details->detail.cause.reg;
}

static void draw_pending(const Details *details, Rect row, const Wait *wait)
{
    Cycle now = details->view->place.cursor.cycle;
    bool is_cause = is_awaited(details, wait);
    char left[48] = "";
    if (wait->ready != CYCLE_NONE && wait->ready > now)
        text_print(left, sizeof left, "in %llu", (unsigned long long)(wait->ready - now));
    Rect countdown = rect_take_right(&row, canvas_text_width(left) + 1);
    canvas_text(details->canvas, countdown.x + 1, row.y, is_cause ? STYLE_BOLD : ROLE_MUTED, left);
    int x = canvas_fit(details->canvas, row.x, row.y, row.width, ALIGN_LEFT,
                       is_cause ? STYLE_BOLD : ROLE_TEXT, wait->resource);
    x = MAX(x + 1, row.x + 4);
    canvas_fit(details->canvas, x, row.y, row.x + row.width - x, ALIGN_LEFT,
               STYLE_INK(family_hue(facts_family(
                   details->facts, &(WarpCell){.state = (uint8_t)wait->state, .waits_for = wait->producer}))),
               facts_opcode_label(details->facts, wait->producer).text);
}

static void draw_scoreboard(const Details *details, Rect rect)
{
    rect = below_heading(details, rect, "scoreboard");
    int count = (int)details->detail.pending_count, shown = count > rect.height ? rect.height - 1 : count;
    if (!count && details->detail.cell.state != STATE_UNUSED)
        canvas_fit(details->canvas, rect.x, rect.y, rect.width, ALIGN_LEFT, ROLE_MUTED, "nothing pending");
    // The list is cut at its end, unless that would hide the register that the warp waits for.
    int first = 0;
    for (int i = shown; i < count; i++)
        first = is_awaited(details, &details->detail.pending[i]) ? i - shown + 1 : first;
    for (int i = first; i < first + shown; i++)
        draw_pending(details, rect_take_top(&rect, 1), &details->detail.pending[i]);
    if (shown < count)
        canvas_printf(details->canvas, rect.x, rect.y, ROLE_MUTED, "and %d more", count - shown);
}

static void draw_shares(const Details *details, Rect rect)
{
    rect = below_heading(details, rect, "where the warps' cycles go");
    Metrics figures = timeline_metrics(details->timeline);
    WarpState order[STATE_COUNT];
    int count = MIN((int)states_by_share(figures.states, order), rect.height), label_width = 0;
    for (int i = 0; i < count; i++)
        label_width = MAX(label_width, canvas_text_width(state_table[order[i]].label));
    for (int i = 0; i < count && !details->view->place.hides_answer; i++) {
        double share = figures.states[order[i]];
        widget_meter(details->canvas, rect.x, rect.y + i, rect.width, label_width,
                     state_table[order[i]].label, share, STYLE_INK(family_hue(state_family(order[i]))),
                     units_percent(share).text);
    }
}

static Rect take_panel(Rect *rect, int width)
{
    Rect panel = rect_take_right(rect, width);
    rect_take_right(rect, rect->width > 80 ? 2 * GUTTER : GUTTER);
    return panel;
}

void details_draw(View *view, Canvas *canvas, Rect rect)
{
    Details *details = alloc_new(1, sizeof *details);
    details->view = view;
    details->canvas = canvas;
    details->timeline = view_timeline(view);
    details->facts = timeline_facts(details->timeline);
    timeline_detail(details->timeline, view->place.cursor.slot, view->place.cursor.cycle, &details->detail);
    Rect clip = canvas_clip(canvas, rect);
    bool has_code = workspace_run(view->workspace)->kind == RUN_MODEL;
    int warp_width = CHECKLIST_WIDTH + SCOREBOARD_WIDTH + 2 * GUTTER;
    if (has_code && rect.width >= 3 * LEAST_CODE_WIDTH / 2 + warp_width + SHARES_WIDTH)
        draw_shares(details, take_panel(&rect, SHARES_WIDTH));
    if (has_code && rect.width >= LEAST_CODE_WIDTH + warp_width)
        draw_scoreboard(details, take_panel(&rect, SCOREBOARD_WIDTH + (rect.width > 90 ? 4 : 0)));
    draw_checklist(details, take_panel(&rect, CHECKLIST_WIDTH));
    if (has_code)
        draw_code(details, rect);
    else
        draw_shares(details, rect);
    canvas->clip = clip;
    free(details);
}
