// The Diagram pane: the warp slots over time, and why the cell under the cursor is as it is.
#include "view/diagram/diagram.h"

#include "base/alloc.h"

static bool applies(const View *view)
{
    const Run *run = workspace_run(view->workspace);
    return run_has_warps(run);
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
        if (!row->is_baseline && row->kind != ROW_HEADING)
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

const Pane diagram_pane = {
    .name = "diagram",
    .title = "Diagram",
    .state_size = sizeof(DiagramLayout),
    .applies = applies,
    .draw = draw,
    .click = click,
};
