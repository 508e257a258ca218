// Draws what analysis/why.h says of the cell under the cursor.
#include "analysis/why.h"
#include "base/alloc.h"
#include "view/diagram/diagram.h"

enum { WIDEST_SENTENCE = 160 };

int explanation_rows(int width)
{
    return width >= 130 ? 2 : width >= 60 ? 3 : 4;
}

int explanation_draw(View *view, Canvas *canvas, Rect rect)
{
    const Run *run = workspace_run(view->workspace);
    Cursor cursor = view->place.cursor;
    WhyQuestion question = {run->timeline, run->kind == RUN_MODEL ? run->program : NULL, cursor.slot,
                            cursor.cycle, cursor.cycle - view_cycle_number(view, cursor.cycle)};
    Buffer lead = {0}, rest = {0};
    why_say(&question, &lead, &rest);
    rect.width = MIN(rect.width, WIDEST_SENTENCE);
    int rows = widget_statement(canvas, rect, buffer_text(&lead), buffer_text(&rest));
    buffer_free(&lead);
    buffer_free(&rest);
    return rows;
}
