// The Advice view: what to change, best first, and a key that tries it.
#include "base/alloc.h"
#include "base/text.h"
#include "report/advice.h"
#include "view/shell/lines.h"
#include "view/shell/pane.h"

#include <math.h>
#include <stdlib.h>

enum { GAIN_COLUMNS = 7, BAR_COLUMNS = 10, TEXT_COLUMN = GAIN_COLUMNS + BAR_COLUMNS + 3, WIDEST_TEXT = 110 };

extern const Pane advice_pane;

static bool applies(const View *view)
{
    return run_is(view_run(view), RUN_MODEL);
}

static const Advice *complete_advice(const View *view)
{
    const Advice *advice = workspace_advice(view_workspace(view));
    return advice && advice->stage == ADVICE_COMPLETE ? advice : NULL;
}

// Returns the rows that it takes; with a NULL canvas it only measures.
static int draw_item(Canvas *canvas, Rect rect, const Advice *advice, size_t index, bool is_chosen)
{
    const AdviceItem *item = &advice->items[index];
    Buffer words = {0};
    advice_say(item, &words);
    Rect gain = rect_take_left(&rect, rect.width > 3 * TEXT_COLUMN ? TEXT_COLUMN : GAIN_COLUMNS + 2);
    rect.width = MIN(rect.width, WIDEST_TEXT);
    int rows = widget_paragraph(canvas, rect, advice_gains(item) ? ROLE_TEXT : ROLE_MUTED, words.data);
    buffer_free(&words);
    if (!canvas)
        return rows + 1;
    canvas_text(canvas, gain.x, gain.y, STYLE_BOLD, is_chosen ? "▸" : "");
    canvas_fit(canvas, gain.x + 1, gain.y, GAIN_COLUMNS - 1, ALIGN_RIGHT,
               is_chosen            ? ROLE_HIGHLIGHT | STYLE_BOLD
               : advice_gains(item) ? ROLE_GOOD | STYLE_BOLD
                                    : ROLE_MUTED,
               report_speedup(item->speedup).text);
    // The bar is the share of the time that is saved.
    if (gain.width == TEXT_COLUMN)
        widget_bar(canvas, gain.x + GAIN_COLUMNS + 1, gain.y, BAR_COLUMNS,
                   advice_gains(item) ? 1 - 1 / item->speedup : 0, ROLE_GOOD);
    buffer_printf(&words, "%s %s", setting_info(item->setting)->name, item->value);
    canvas_fit(canvas, rect.x, rect.y + rows, rect.width, ALIGN_LEFT, ROLE_ACCENT, words.data);
    buffer_free(&words);
    return rows + 1;
}

static void draw_items(Canvas *canvas, Rect rect, const Advice *advice, ListCursor *list)
{
    list->chosen = CLAMP(list->chosen, 0, (int)advice->count - 1);
    list->top = MIN(list->top, list->chosen);
    for (int top = list->chosen, rows = -1; top >= list->top; top--) {
        rows += draw_item(NULL, rect, advice, (size_t)top, false) + 1;
        if (rows > rect.height)
            list->top = MIN(top + 1, list->chosen);
    }
    for (int index = list->top; index < (int)advice->count && rect.height > 0; index++)
        rect_take_top(&rect, draw_item(canvas, rect, advice, (size_t)index, index == list->chosen) + 1);
}

static void draw(View *view, Canvas *canvas, Rect rect)
{
    const Advice *advice = complete_advice(view);
    if (!advice || view_hides_answer(view)) {
        widget_paragraph(canvas, rect, ROLE_MUTED,
                         advice ? "The advice is hidden until the answer is revealed."
                                : "Trying each change on the model…");
        return;
    }
    Buffer words = {0};
    report_advice_headline(advice, &words);
    rect_take_top(&rect, widget_statement(canvas, rect, advice->refusal ? "" : words.data,
                                          advice->refusal ? words.data : "") +
                             1);
    buffer_free(&words);
    if (advice->count > 0)
        draw_items(canvas, rect, advice, pane_state(view, &advice_pane));
}

static bool act(View *view, Action action)
{
    const Advice *advice = complete_advice(view);
    ListCursor *list = pane_state(view, &advice_pane);
    if (!advice || advice->count == 0)
        return false;
    list->chosen =
        CLAMP(list->chosen + (action == ACTION_DOWN) - (action == ACTION_UP), 0, (int)advice->count - 1);
    const AdviceItem *item = &advice->items[list->chosen];
    if (action == ACTION_TYPICAL_STALL && item->instruction != ID_NONE)
        return lines_act(view, action, &(BlameRow){.instruction = item->instruction});
    if (action != ACTION_ENTER && action != ACTION_SUPPOSE)
        return action == ACTION_UP || action == ACTION_DOWN;
    char *value = text_copy(item->value); // the advice goes with its run
    lines_try_change(view, item->setting, value);
    free(value);
    return true;
}

// No cores work on advice that is out of sight.
static void settle(View *view, bool is_shown)
{
    if (is_shown || !complete_advice(view))
        workspace_want_advice(view_workspace(view), is_shown);
}

const Pane advice_pane = {
    .name = "advice",
    .title = "Advice",
    .hints = "↑↓|choose|enter|try it|o|typical stall",
    .state_size = sizeof(ListCursor),
    .applies = applies,
    .draw = draw,
    .act = act,
    .settle = settle,
};
