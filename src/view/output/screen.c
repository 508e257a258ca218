// The Output view: what the kernel's printf gave, with the cycle and the SM of each call.
#include "base/alloc.h"
#include "base/text.h"
#include "view/canvas/widgets.h"
#include "view/shell/pane.h"
#include "view/shell/state.h"

#include <inttypes.h>
#include <string.h>

extern const Pane output_pane;

static const RunFacts *facts_of(const View *view)
{
    return timeline_facts(view_timeline(view));
}

static bool applies(const View *view)
{
    return view_timeline(view) && facts_of(view)->findings.printed_count;
}

static void draw(View *view, Canvas *canvas, Rect rect)
{
    static const TableColumn columns[] = {{"cycle", 9, ALIGN_RIGHT},
                                          {"SM", 3, ALIGN_RIGHT},
                                          {"printed, in the order in which the model ran it", 0, ALIGN_LEFT}};
    const Findings *findings = &facts_of(view)->findings;
    ListCursor *cursor = pane_state(view, &output_pane);
    widget_table_row(canvas, rect.x, rect_take_top(&rect, 1).y, rect.width, columns, COUNT_OF(columns), NULL,
                     ROLE_MUTED);
    if (findings->lacks_printed)
        canvas_text(canvas, rect.x, rect_take_bottom(&rect, 1).y, ROLE_WARNING,
                    "This is only part of the output.");
    widget_scroll(canvas, rect, cursor, (int)findings->printed_count);
    for (int row = 0; row < rect.height && cursor->top + row < (int)findings->printed_count; row++) {
        const Printed *printed = &findings->printed[cursor->top + row];
        char text[512];
        text_assign(text, sizeof text, printed->text);
        for (char *end = text; (end = strchr(end, '\n'));)
            *end = ' ';
        ShortText cycle = units_count((int64_t)printed->cycle), sm = units_count(printed->sm);
        Style style = cursor->top + row == cursor->chosen ? ROLE_HIGHLIGHT
                      : printed->sm == facts_of(view)->sm ? ROLE_TEXT
                                                          : ROLE_MUTED;
        widget_table_row(canvas, rect.x, rect.y + row, rect.width - 2, columns, COUNT_OF(columns),
                         (const char *const[]){cycle.text, sm.text, text}, style);
    }
}

static bool act(View *view, Action action)
{
    const RunFacts *facts = facts_of(view);
    ListCursor *cursor = pane_state(view, &output_pane);
    cursor->chosen = CLAMP(cursor->chosen + (action == ACTION_DOWN) - (action == ACTION_UP), 0,
                           (int)facts->findings.printed_count - 1);
    const Printed *printed = &facts->findings.printed[cursor->chosen];
    if (action == ACTION_ENTER && printed->sm != facts->sm) {
        view_say(view, "that was on SM %" PRIu32 "; :set sm %" PRIu32 " shows it", printed->sm, printed->sm);
    } else if (action == ACTION_ENTER) {
        view_move_cursor(view, (Cursor){printed->cycle, facts_slot_of_row(facts, printed->row)});
        view->pane = pane_at(0);
    }
    return action == ACTION_UP || action == ACTION_DOWN || action == ACTION_ENTER;
}

const Pane output_pane = {
    .name = "output",
    .title = "Output",
    .hints = "↑↓|line|enter|go there",
    .state_size = sizeof(ListCursor),
    .applies = applies,
    .draw = draw,
    .act = act,
};
