// The Diagram pane: the warp slots over time, and why the cell under the cursor is as it is.
#include "view/diagram/diagram.h"

#include "base/alloc.h"

extern const Pane diagram_pane;

static bool applies(const View *view)
{
    return run_has_warps(view_run(view));
}

static void draw_explanation(View *view, Canvas *canvas, const DiagramLayout *layout)
{
    Rect rect = layout->explanation;
    if (!layout->has_gap_above_explanation && explanation_draw(view, NULL, rect) < rect.height)
        rect_take_top(&rect, 1);
    explanation_draw(view, canvas, rect);
    view->has_explained = true;
}

static void draw(View *view, Canvas *canvas, Rect rect)
{
    DiagramLayout *layout = pane_state(view, &diagram_pane);
    Timeline *timeline = view_timeline(view);
    layout->row_count = 0;
    layout->strip = layout->ruler = (Rect){0};
    if (!timeline || timeline_end(timeline) <= timeline_start(timeline)) {
        canvas_fit(canvas, rect.x, rect.y + rect.height / 2, rect.width, ALIGN_CENTRE, ROLE_MUTED,
                   workspace_has_work(view->workspace) ? "Opening…" : "No warp runs on this SM.");
        return;
    }
    diagram_lay_out(view, rect, layout);
    view->lacks_details = !layout->details.height;
    grid_draw(view, canvas, layout);
    if (layout->strip.height)
        strip_draw(view, canvas, layout);
    if (layout->summary.height)
        summary_draw(view, canvas, layout);
    if (layout->credit.height)
        canvas_fit(canvas, rect.x, layout->credit.y, rect.width, ALIGN_LEFT, ROLE_MUTED,
                   timeline_facts(timeline)->credit);
    if (layout->explanation.height)
        draw_explanation(view, canvas, layout);
    if (layout->details.height)
        details_draw(view, canvas, layout->details);
}

static void click(View *view, Rect rect, int x, int y)
{
    const DiagramLayout *layout = pane_state(view, &diagram_pane);
    Cursor cursor = view->place.cursor;
    bool is_on_grid = rect_contains(layout->ruler, x, y);
    for (const DiagramRow *row = layout->rows; row < layout->rows + layout->row_count; row++) {
        if (!rect_contains((Rect){rect.x, row->y, rect.width, row->height}, x, y))
            continue;
        is_on_grid = true;
        if (!row->is_baseline && row->kind != ROW_HEADING && row->kind < ROW_BAND)
            cursor.slot =
                (SlotId){row->slot.scheduler, row->kind == ROW_SLOT ? row->slot.slot : cursor.slot.slot};
    }
    Cycle end;
    if (rect_contains(layout->strip, x, y))
        cursor.cycle = strip_cycle_at(view, layout, x);
    else if (is_on_grid && x >= layout->cells_x)
        cursor.cycle = axis_cycles_of(
            &layout->columns, MIN((x - layout->cells_x) / layout->columns.width, layout->columns.count - 1),
            &end);
    view_move_cursor(view, cursor);
}

static void add_hints(const View *view, Buffer *hints)
{
    if (!view_timeline(view))
        return;
    const Run *run = view_run(view);
    bool is_far = axis_usual_columns(view).cycles > 1;
    if (!lesson_steps_current(view))
        buffer_add(hints, is_far ? "H L|move|" : "←→|step|");
    buffer_add(hints, "space|play|");
    if (run_has_stamps(run))
        buffer_add(hints, run_is_stamped(run) ? "v|model|" : "v|GPU alone|");
    if (view->place.is_veiled)
        buffer_add(hints, "x|show all|");
    if (!lesson_steps_current(view) || view->place.is_searching)
        buffer_add(hints, view->place.is_searching ? "n|next match|" : "n|next stop|");
    if (run_is_modelled(run))
        buffer_printf(hints, "[ ]|%s|", view_knob(view));
    else if (timeline_facts(run->timeline)->provenance == PROVENANCE_MEASURED)
        buffer_add(hints, "M|SM|");
    buffer_add(hints, is_far ? "+ -|zoom|C|colour|" : "+ -|zoom|");
    if (view->details != DETAILS_AS_ROOM_ALLOWS ||
        (view->lacks_details && run->kind == RUN_MODEL && !lesson_steps_current(view)))
        buffer_add(hints, view->details == DETAILS_FIRST ? "d|rows|" : "d|code|");
    buffer_add(hints, "tab|view|enter|cause|");
    if (run_is_modelled(run))
        buffer_add(hints, "w|what if|p|pin|u|suppose|");
    buffer_add(hints, "o|typical stall|z|hot loop|");
    buffer_add(hints, "b|stops|/|search|e|save|");
}

const Pane diagram_pane = {
    .name = "diagram",
    .title = "Diagram",
    .state_size = sizeof(DiagramLayout),
    .applies = applies,
    .draw = draw,
    .click = click,
    .add_hints = add_hints,
    .draw_legend = legend_draw,
    .draw_paper = diagram_draw_paper,
    .write_text = diagram_write_text,
    .is_on_axis = true,
    .shows_baseline = true,
};
