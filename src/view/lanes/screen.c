// The Lanes view: the threads of the warp under the cursor, its last memory access, barrier and registers.
#include "base/alloc.h"
#include "base/text.h"
#include "view/lanes/lanes.h"

#include <inttypes.h>
#include <stdlib.h>

enum { REGISTER_COLUMNS = 38, ACCESS_ROWS = 8, FEWEST_HISTORY_ROWS = 3 };

static bool applies(const View *view)
{
    const Run *run = view_run(view);
    return run && run->timeline &&
           (run->kind == RUN_MODEL || timeline_facts(run->timeline)->counts.lane_issues > 0);
}

static void take_heading(Canvas *canvas, Rect *rect, const char *title)
{
    rect_take_top(rect, rect->height > 5);
    Rect row = rect_take_top(rect, 1);
    if (row.height)
        widget_heading(canvas, row.x, row.y, row.width, title);
}

static void describe_lanes(const WarpDetail *detail, int lanes, char *text, size_t size)
{
    int running = lanes_count(detail->active_lanes);
    int waiting = lanes_count(detail->live_lanes & ~detail->active_lanes);
    int exited = lanes_count(detail->existing_lanes & ~detail->live_lanes);
    int missing = detail->existing_lanes ? lanes - lanes_count(detail->existing_lanes) : 0;
    Buffer words = {0};
    buffer_printf(&words, "%d of %d lanes run", running, lanes);
    if (waiting)
        buffer_printf(&words, "; %d (·) sit out until the paths meet again", waiting);
    if (exited)
        buffer_printf(&words, "; %d (x) have exited", exited);
    if (missing)
        buffer_printf(&words, "; %d have no thread", missing);
    text_print(text, size, "%s.", words.data);
    buffer_free(&words);
}

static int lane_x(Rect row, int lanes, int lane)
{
    return row.x + LANES_LABEL_COLUMNS + lane * (lanes > WARP_LANES ? 1 : LANE_COLUMNS);
}

static void take_lane_numbers(Canvas *canvas, Rect *rect, int lanes)
{
    Rect row = rect_take_top(rect, 1);
    canvas_text(canvas, row.x, row.y, ROLE_MUTED, "lane");
    for (int lane = 0; lane < lanes; lane++)
        if (lane % 4 == 0 || (lane == lanes - 1 && lanes <= WARP_LANES))
            canvas_printf(canvas, lane_x(row, lanes, lane), row.y, ROLE_MUTED, "%d", lane);
}

static void draw_lane_cells(Canvas *canvas, Rect row, int lanes, LaneMask active, LaneMask live,
                            LaneMask existing)
{
    for (int lane = 0; lane < lanes; lane++) {
        int x = lane_x(row, lanes, lane);
        LaneMask bit = UINT64_C(1) << lane;
        if (active & bit)
            canvas_text(canvas, x, row.y, STYLE_FILL(HUE_SELECTED), "▶ ");
        else if (live & bit)
            canvas_text(canvas, x, row.y, STYLE_FILL(HUE_SYNC), "· ");
        else
            canvas_text(canvas, x, row.y, STYLE_FILL(HUE_UNUSED), existing & bit ? "x " : "  ");
    }
}

static void take_lane_row(Canvas *canvas, Rect *rect, const char *label, const WarpDetail *detail, int lanes)
{
    Rect row = rect_take_top(rect, 1);
    canvas_fit(canvas, row.x, row.y, LANES_LABEL_COLUMNS - 1, ALIGN_LEFT, ROLE_MUTED, label);
    draw_lane_cells(canvas, row, lanes, detail->active_lanes, detail->live_lanes, detail->existing_lanes);
}

static void draw_history(View *view, Canvas *canvas, Rect *rect, const WarpDetail *detail, int rows)
{
    LaneHistory history = lanes_history(view, rows);
    if (history.count)
        take_heading(canvas, rect, "Its issues, in order");
    LaneMask threads = detail->existing_lanes ? detail->existing_lanes : UINT32_MAX;
    for (int i = 0; i < history.count; i++) {
        Rect row = rect_take_top(rect, 1);
        Style style = i == history.current ? STYLE_BOLD : ROLE_MUTED;
        canvas_text(canvas, row.x, row.y, style, i == history.current ? "▸" : "");
        canvas_fit(
            canvas, row.x + 2, row.y, LANES_LABEL_COLUMNS - 3, ALIGN_LEFT, style,
            facts_opcode_label(timeline_facts(view_timeline(view)), history.issues[i].instruction).text);
        draw_lane_cells(canvas, row, timeline_facts(view_timeline(view))->warp_size, history.issues[i].mask,
                        threads, threads);
    }
}

static void draw_lanes(Canvas *canvas, Rect *rect, const WarpDetail *detail, int lanes)
{
    take_lane_numbers(canvas, rect, lanes);
    take_lane_row(canvas, rect, "runs", detail, lanes);
    char words[200];
    describe_lanes(detail, lanes, words, sizeof words);
    Rect sentence = *rect;
    rect_take_left(&sentence, LANES_LABEL_COLUMNS);
    rect_take_top(rect, widget_paragraph(canvas, sentence, ROLE_TEXT, words));
}

static void draw_warp_set(Canvas *canvas, Rect *rect, const char *label, uint64_t warps, Style style)
{
    if (!warps || rect->height < 1)
        return;
    Buffer list = {0};
    for (int warp = 0; warp < DETAIL_MAX_BLOCK_WARPS; warp++)
        if (warps >> warp & 1)
            buffer_printf(&list, "W%d ", warp);
    Rect names = *rect;
    canvas_text(canvas, rect_take_left(&names, LANES_LABEL_COLUMNS).x, names.y, ROLE_MUTED, label);
    rect_take_top(rect, widget_paragraph(canvas, names, style, list.data));
    buffer_free(&list);
}

static void draw_barrier(Canvas *canvas, Rect *rect, const BarrierDetail *barrier)
{
    char title[96];
    text_print(title, sizeof title, "%s: %" PRIu32 " of %" PRIu32 " threads have arrived",
               barrier_name(barrier->number).text, barrier->threads_arrived, barrier->threads_expected);
    title[0] = text_upper(title[0]);
    take_heading(canvas, rect, title);
    draw_warp_set(canvas, rect, "late", barrier->late, ROLE_WARNING | STYLE_BOLD);
    draw_warp_set(canvas, rect, "arrived", barrier->arrived, ROLE_TEXT);
    draw_warp_set(canvas, rect, "exited", barrier->exited, ROLE_MUTED);
}

static void add_value(Buffer *out, uint32_t value)
{
    if (value + 0x10000U < 0x110000U)
        buffer_printf(out, "%" PRId32, (int32_t)value);
    else
        buffer_printf(out, "0x%08" PRIx32, value);
}

// "7", "lane", "1024 + 4 x lane"
static void describe_ramp(Buffer *out, uint32_t first, uint32_t step)
{
    bool falls = (int32_t)step < 0;
    uint32_t size = falls ? 0 - step : step;
    if (first || falls || !step) {
        add_value(out, first);
        buffer_add(out, !step ? "" : falls ? " - " : " + ");
    }
    if (size > 1)
        buffer_printf(out, "%" PRIu32 " x ", size);
    buffer_add(out, step ? "lane" : "");
}

// Most registers hold one value, or one that steps from lane to lane; that reads better than 32 numbers.
static void describe_register(const RegisterDetail *reg, uint32_t lanes, Buffer *out)
{
    uint32_t step = reg->values[1] - reg->values[0], as_mask = 0;
    bool steps_evenly = (reg->known & lanes) == lanes && (lanes & 3) == 3;
    for (uint32_t lane = 0; lane < WARP_LANES; lane++) {
        steps_evenly &= !(lanes >> lane & 1) || reg->values[lane] == reg->values[0] + lane * step;
        as_mask |= (uint32_t)(reg->values[lane] != 0) << lane;
    }
    if (steps_evenly) {
        describe_ramp(out, reg->values[0], step);
    } else if (reg->name[reg->name[0] == 'U'] == 'P' && (reg->known & lanes) == lanes) {
        buffer_printf(out, "true in lanes 0x%08" PRIx32, as_mask & lanes);
    } else {
        for (int lane = 0; lane < WARP_LANES; lane++) {
            if (reg->known >> lane & 1)
                add_value(out, reg->values[lane]);
            buffer_add(out, reg->known >> lane & 1 ? " " : "? ");
        }
    }
}

static void draw_registers(Canvas *canvas, Rect *rect, const WarpDetail *detail)
{
    int count = (int)detail->register_count, columns = MAX(1, rect->width / REGISTER_COLUMNS);
    int room = MAX(rect->height - 1 - (rect->height > 5), 0) * columns;
    char title[64];
    text_print(title, sizeof title, room < count ? "Known registers: %d of %d" : "Known registers", room,
               count);
    take_heading(canvas, rect, title);
    int rows = MAX(1, (MIN(count, room) + columns - 1) / columns), width = rect->width / columns;
    for (int i = 0; i < MIN(count, room); i++) {
        int x = rect->x + i / rows * width, y = rect->y + i % rows;
        Buffer value = {0};
        describe_register(&detail->registers[i], (uint32_t)detail->live_lanes, &value);
        canvas_text(canvas, x, y, ROLE_ACCENT, detail->registers[i].name);
        canvas_fit(canvas, x + 5, y, width - 7, ALIGN_LEFT, ROLE_TEXT, value.data);
        buffer_free(&value);
    }
    rect_take_top(rect, rows);
}

static void draw_access(View *view, Canvas *canvas, Rect *rect, const RunFacts *facts,
                        const AccessDetail *access)
{
    const InstructionLabel *label = facts_instruction(facts, access->instruction);
    char title[200];
    text_print(title, sizeof title, "%s memory%s at cycle %" PRIu64 ": %s", access_space_name(access),
               facts->warp_size <= WARP_LANES ? ""
               : access->first_lane           ? ", from lane 32 on,"
                                              : ", up to lane 31,",
               view_cycle_number(view, access->issued), label ? label->text : "");
    take_heading(canvas, rect, title);
    if (!view_hides_answer(view))
        lanes_draw_access(canvas, rect, access);
}

static void draw_title(View *view, Canvas *canvas, Rect row, const RunFacts *facts, const WarpCell *cell)
{
    StateFamily family = facts_family(facts, cell);
    const InstructionLabel *label = facts_instruction(facts, cell->instruction);
    int x = canvas_printf(canvas, row.x, row.y, ROLE_TEXT | STYLE_BOLD, "%s at cycle %" PRIu64 "  ",
                          warp_cell_label(cell).text, view_cycle_number(view, view_cursor(view).cycle));
    x = canvas_printf(canvas, x, row.y, STYLE_FILL(family_hue(family)), "%s %s ", family_glyph(family),
                      family_name(family));
    if (label)
        canvas_fit(canvas, x + 2, row.y, row.x + row.width - x - 2, ALIGN_LEFT, ROLE_TEXT, label->text);
}

static bool any_warp_has_idle_lanes(Timeline *timeline, Cycle cycle)
{
    const RunFacts *facts = timeline_facts(timeline);
    for (uint32_t row = 0; row < facts_row_count(facts); row++) {
        WarpCell cell = timeline_cell(timeline, facts_slot_of_row(facts, row), cycle);
        if (cell.state != STATE_UNUSED && cell.has_mask && lanes_count(cell.mask) < facts->warp_size)
            return true;
    }
    return false;
}

// The other warps of the SM, a row each, for as long as there is room. Overwrites `detail`.
static void draw_other_warps(View *view, Canvas *canvas, Rect rect, WarpDetail *detail)
{
    Timeline *timeline = view_timeline(view);
    const RunFacts *facts = timeline_facts(timeline);
    Cursor cursor = view_cursor(view);
    uint32_t rows = facts_row_count(facts), own = facts_row(facts, cursor.slot);
    int drawn = 0, left_out = 0;
    for (uint32_t row = 0; row < rows; row++) {
        SlotId slot = facts_slot_of_row(facts, row);
        WarpCell cell = timeline_cell(timeline, slot, cursor.cycle);
        if (row == own || cell.state == STATE_UNUSED || !cell.has_mask)
            continue;
        if (rect.height < (drawn ? 2 : 4)) {
            left_out++;
            continue;
        }
        if (!drawn++)
            take_heading(canvas, &rect, "Other warps");
        timeline_detail(timeline, slot, cursor.cycle, detail);
        take_lane_row(canvas, &rect, warp_cell_label(&cell).text, detail, facts->warp_size);
    }
    if (drawn && left_out)
        canvas_printf(canvas, rect.x + LANES_LABEL_COLUMNS, rect.y, ROLE_MUTED, "and %d more", left_out);
}

static void draw_warp(View *view, Canvas *canvas, Rect *rect, const WarpDetail *detail)
{
    const RunFacts *facts = timeline_facts(view_timeline(view));
    draw_title(view, canvas, rect_take_top(rect, 1), facts, &detail->cell);
    if (detail->has_lanes)
        draw_lanes(canvas, rect, detail, facts->warp_size);
    else
        rect_take_top(rect, widget_paragraph(canvas, *rect, ROLE_MUTED,
                                             "The trace does not say which lanes run here."));
    if (detail->barrier.in_use)
        draw_barrier(canvas, rect, &detail->barrier);
    // The issues take the rows that the access and the registers leave.
    int rows = rect->height - 2 - (detail->access.space != ACCESS_NONE ? ACCESS_ROWS : 0);
    rows /= detail->register_count ? 2 : 1;
    if (detail->has_lanes && rows >= FEWEST_HISTORY_ROWS)
        draw_history(view, canvas, rect, detail, rows);
    if (detail->access.space != ACCESS_NONE && rect->height > 1)
        draw_access(view, canvas, rect, facts, &detail->access);
    if (detail->register_count && rect->height > 1)
        draw_registers(canvas, rect, detail);
}

static void draw(View *view, Canvas *canvas, Rect rect)
{
    if (!view_timeline(view))
        return;
    Cursor cursor = view_cursor(view);
    WarpDetail *detail = alloc_new(1, sizeof *detail);
    timeline_detail(view_timeline(view), cursor.slot, cursor.cycle, detail);
    rect_take_top(&rect, rect.height > 18);
    if (detail->cell.state == STATE_UNUSED) {
        rect_take_top(&rect, explanation_draw(view, canvas, rect));
        rect_take_top(
            &rect,
            widget_prose(
                canvas, rect, ROLE_MUTED,
                "Press `↑` or `↓` for another slot, `,` or `.` for an earlier or later warp of this one."));
    } else {
        draw_warp(view, canvas, &rect, detail);
    }
    if (detail->cell.state == STATE_UNUSED || any_warp_has_idle_lanes(view_timeline(view), cursor.cycle))
        draw_other_warps(view, canvas, rect, detail);
    free(detail);
}

const Pane lanes_pane = {
    .name = "lanes",
    .title = "Lanes",
    .hints = "←→|step|↑↓|warp|, .|its changes|space|play",
    .applies = applies,
    .draw = draw,
    .draw_paper = lanes_draw_paper,
    .fills_height = true,
};
