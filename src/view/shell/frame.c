// The whole screen: title, tabs, pane, lesson text, messages and key bar.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/builtin.h"
#include "view/shell/overlays.h"
#include "view/shell/slides.h"

enum {
    MOST_ALERT_ROWS = 6,
    WIDEST_LESSON_TEXT = 120,
    LEAST_LESSON_ROWS = 3,
    LEAST_PANE_ROWS = 5,
    WORK_BAR_WIDTH = 12
};

static Rect within_margins(Rect rect)
{
    int margin = rect.width >= 20;
    return (Rect){rect.x + margin, rect.y, rect.width - 2 * margin, rect.height};
}

// What stands at the right of the tabs. False if it is no more than the cursor's place.
static bool status_text(const View *view, char *text, size_t size)
{
    if (view->note[0])
        text_assign(text, size, view->note);
    else if (view->player.is_playing)
        text_print(text, size, "playing: %d a second", view->player.speed);
    else if (view_timeline(view) && view->place.is_placed)
        text_print(text, size, "cycle %s", view_cycle_label(view, view->place.cursor.cycle).text);
    else
        *text = '\0';
    return view->note[0] || view->player.is_playing;
}

static int tabs_width(const View *view, int gap)
{
    int width = 0;
    for (size_t i = 0; i < pane_count(); i++)
        width += pane_at(i)->applies(view) ? canvas_text_width(pane_at(i)->title) + gap : 0;
    return width;
}

// Returns whether the status had room beside the tabs, which close up for it.
static bool draw_tabs(View *view, Canvas *canvas, Rect row)
{
    char status[VIEW_NOTE_SIZE];
    bool is_news = status_text(view, status, sizeof status);
    int status_width = canvas_text_width(status);
    bool closes_up =
        tabs_width(view, 2) + status_width > row.width && tabs_width(view, 1) + status_width < row.width;
    int gap = closes_up || tabs_width(view, 2) - 2 > row.width ? 1 : 2;
    // On a screen too narrow for all the tabs, the last are left out, but never the one shown.
    const Pane *shown = view_pane(view);
    int own_width = canvas_text_width(shown->title) + 1;
    bool is_narrow = tabs_width(view, 1) - 1 > row.width;
    bool has_status = (is_narrow && is_news ? own_width : tabs_width(view, gap)) + status_width <= row.width;
    if (has_status)
        canvas_text(canvas, rect_take_right(&row, status_width).x, row.y, is_news ? ROLE_WARNING : ROLE_MUTED,
                    status);
    int spare = row.width - own_width + !has_status;
    for (size_t i = 0; i < pane_count(); i++) {
        const Pane *pane = pane_at(i);
        int width = canvas_text_width(pane->title) + gap;
        if (pane != shown && (!pane->applies(view) || (spare -= width) < 0))
            continue;
        view->tabs[i] = rect_take_left(&row, width);
        canvas_text(canvas, view->tabs[i].x, row.y, pane == shown ? STYLE_BOLD | STYLE_UNDERLINE : ROLE_MUTED,
                    pane->title);
    }
    return has_status;
}

static void add_hints(const View *view, Buffer *hints)
{
    const Pane *pane = view_pane(view);
    const LessonStep *step = lesson_steps_current(view);
    if (view->overlay != OVERLAY_NONE) {
        buffer_add(hints, view->overlay == OVERLAY_WHAT_IF
                              ? "↑↓|setting|←→|turn|enter|type|d|default|p|pin|esc|close|"
                          : view->overlay == OVERLAY_MENU ? "↑↓|choose|enter|take|esc|close|"
                                                          : "↑↓|scroll|space|page|esc|close|");
        return;
    }
    if (step && view->place.has_moved)
        buffer_add(hints, "r|resume|");
    if (step && view->lesson.step + 1 < workspace_lesson(view->workspace)->step_count)
        buffer_add(hints, step->kind == LESSON_QUESTION ? "PgDn|answer|" : "PgDn|next|");
    else if (step && text_starts(workspace_lesson(view->workspace)->file, BUILTIN_PREFIX) &&
             workspace_lesson(view->workspace)->number != INT64_MAX)
        buffer_add(hints, "PgDn|next lesson|");
    if (step)
        buffer_add(hints, view->lesson.step ? "PgUp|back|" : "");
    if (step &&
        (view->lesson.step == 0 || view->lesson.step + 1 == workspace_lesson(view->workspace)->step_count))
        buffer_add(hints, "m|lessons|");
    if (slide_is_shown(view))
        return;
    if (view->is_inside)
        buffer_add(hints, "esc|streams|");
    if (view->player.is_playing)
        buffer_add(hints, "space|pause|< >|speed|");
    else if (pane->add_hints)
        pane->add_hints(view, hints);
    else if (pane->hints)
        buffer_printf(hints, "%s%s", pane->hints, text_ends(pane->hints, "|") ? "" : "|");
}

static void draw_work(Canvas *canvas, Rect *row, Work work)
{
    int label_width = canvas_text_width(work.doing), bar_width = work.fraction >= 0 ? WORK_BAR_WIDTH + 6 : 1;
    Rect rect = rect_take_right(row, label_width + bar_width + 3);
    canvas_fill(canvas, rect, ROLE_TEXT, " ");
    char percent[8];
    if (work.fraction >= 0)
        widget_meter(canvas, rect.x + 1, rect.y, rect.width - 2, label_width, work.doing, work.fraction,
                     ROLE_ACCENT,
                     text_print(percent, sizeof percent, "%d%%", (int)(MIN(work.fraction, 1) * 100)));
    else
        canvas_printf(canvas, rect.x + 1, rect.y, ROLE_ACCENT, "%s…", work.doing);
}

static void draw_key_bar(const View *view, Canvas *canvas, Rect row, bool shows_status)
{
    static const char *const last_hints = "?|help|q|quit";
    canvas_fill(canvas, row, ROLE_BAR, " ");
    char status[VIEW_NOTE_SIZE];
    bool is_crowded = false;
    if (view->work.doing && workspace_has_work(view->workspace))
        draw_work(canvas, &row, view->work);
    if (shows_status && status_text(view, status, sizeof status)) {
        Rect rect = rect_take_right(&row, canvas_text_width(status) + 2);
        canvas_fill(canvas, rect, ROLE_TEXT, " ");
        canvas_fit(canvas, rect.x + 1, rect.y, rect.width - 2, ALIGN_LEFT, ROLE_WARNING, status);
        is_crowded = lesson_steps_current(view) || row.width < view->width / 2;
    }
    row = within_margins(row);
    Buffer hints = {0};
    add_hints(view, &hints);
    int reserved = is_crowded ? 0 : canvas_text_width(last_hints) + 3;
    int x = widget_hints(canvas, row.x, row.y, row.width - reserved, buffer_text(&hints));
    widget_hints(canvas, x, row.y, row.x + row.width - x, last_hints);
    buffer_free(&hints);
}

static void draw_alert(Canvas *canvas, Rect *body, const char *message)
{
    int rows = widget_paragraph(NULL, within_margins(*body), ROLE_ALERT, message);
    Rect rect = rect_take_bottom(body, MIN(rows, MIN(MOST_ALERT_ROWS, MAX(body->height / 2, 1))));
    canvas_fill(canvas, rect, ROLE_ALERT, " ");
    widget_paragraph(canvas, within_margins(rect), ROLE_ALERT, message);
}

static void draw_messages(const View *view, Canvas *canvas, Rect *body)
{
    const Error *failure = view_failure(view), *problem = workspace_problem(view->workspace);
    if (failure && !(problem && text_same(failure->message, problem->message)))
        draw_alert(canvas, body, failure->message);
    if (problem)
        draw_alert(canvas, body, problem->message);
    Notes notes = {0};
    if (!lesson_steps_current(view))
        notes_of_concern(view, &notes);
    if (notes.count > view->concerns_seen && body->height > LEAST_PANE_ROWS) {
        Rect row = within_margins(rect_take_bottom(body, 1));
        char more[40];
        text_print(more, sizeof more, notes.count > 1 ? " i: all %zu notes" : " i: notes", notes.count);
        canvas_text(canvas, rect_take_right(&row, canvas_text_width(more)).x, row.y, ROLE_MUTED, more);
        canvas_fit(canvas, row.x, row.y, row.width, ALIGN_LEFT, ROLE_WARNING, notes.items[0]);
    }
    notes_free(&notes);
}

static Rect take_lesson_rows(const View *view, Rect *body)
{
    Rect measure = {.width = MIN(body->width, WIDEST_LESSON_TEXT)};
    int needed = widget_prose(NULL, measure, ROLE_TEXT, buffer_text(&view->lesson.text));
    int most = MAX(body->height - LEAST_PANE_ROWS, body->height / 2);
    Rect rect = rect_take_bottom(body, MIN(MAX(needed, LEAST_LESSON_ROWS), most));
    Rect rule = rect_take_bottom(body, body->height > LEAST_PANE_ROWS);
    rect.width = measure.width;
    return (Rect){rect.x, rule.y, rect.width, rect.height + rule.height};
}

static void draw_lesson_text(View *view, Canvas *canvas, Rect rect, int rule_width)
{
    const LessonStep *step = lesson_steps_current(view);
    bool explains = view->place.has_moved && !view->player.is_playing && !view->has_explained &&
                    view_pane(view)->is_on_axis && view_timeline(view);
    if (rect.height > LEAST_LESSON_ROWS) {
        Rect rule = rect_take_top(&rect, 1);
        const char *title = explains                        ? ""
                            : step->kind == LESSON_QUESTION ? "question"
                            : step->kind == LESSON_ANSWER   ? "answer"
                                                            : "";
        widget_heading(canvas, rule.x, rule.y, rule_width, title);
        canvas_text(canvas, rule.x, rule.y, ROLE_ACCENT | STYLE_BOLD, title);
    }
    if (explains)
        explanation_draw(view, canvas, rect);
    else
        widget_prose(canvas, rect, ROLE_TEXT, buffer_text(&view->lesson.text));
}

static void draw_body(View *view, Canvas *canvas, Rect body)
{
    if (slide_is_shown(view)) {
        view->pane_rect = (Rect){0};
        slide_draw(view, canvas, body);
        return;
    }
    const Pane *pane = view_pane(view);
    bool has_legend = pane->draw_legend && view_timeline(view) && body.height > 2 * LEAST_PANE_ROWS;
    int full_width = body.width;
    Rect text = lesson_steps_current(view) ? take_lesson_rows(view, &body) : (Rect){0};
    if (has_legend) {
        Rect legend = rect_take_bottom(&body, 1), clip = canvas_clip(canvas, legend);
        pane->draw_legend(view, canvas, legend);
        canvas->clip = clip;
    }
    if (view->overlay == OVERLAY_WHAT_IF)
        panel_draw(view, canvas, &body);
    else
        snippet_draw(view, canvas, &body);
    view->pane_rect = body;
    view->has_explained = false;
    Rect clip = canvas_clip(canvas, body);
    if (body.width > 0 && body.height > 0)
        pane->draw(view, canvas, body);
    canvas->clip = clip;
    if (text.height)
        draw_lesson_text(view, canvas, text, full_width);
}

// The run is in the middle of a search or a change, so it is not asked anything.
static void draw_busy(View *view, Canvas *canvas)
{
    for (int y = 0;
         y < MIN(canvas->height, view->last_frame.height) && canvas->width == view->last_frame.width; y++)
        for (int x = 0; x < canvas->width; x++)
            canvas->cells[y * canvas->width + x] = *canvas_cell(&view->last_frame, x, y);
    Rect row = {0, canvas->height - 1, canvas->width, 1};
    canvas_fill(canvas, row, ROLE_BAR, " ");
    draw_work(canvas, &row, view->search);
    widget_hints(canvas, 1, row.y, row.width - 1, "esc|cancel");
}

void view_draw(View *view, Canvas *canvas)
{
    canvas_reset(canvas, view->width, view->height);
    canvas->theme = view->theme;
    if (view->search.doing) {
        draw_busy(view, canvas);
        return;
    }
    Rect body = canvas->clip;
    Rect key_bar = rect_take_bottom(&body, body.height >= 4 || view->prompt.is_open);
    if (body.height >= 2)
        title_draw(view, canvas, rect_take_top(&body, 1));
    Rect above_keys = body;
    // On a small screen a lesson's diagram needs the row more than its tabs do.
    bool has_tabs = view_run(view) && body.height >= 10 && !slide_is_shown(view) &&
                    (!lesson_steps_current(view) || view->height >= 28 || !view_pane(view)->is_on_axis);
    for (size_t i = 0; i < pane_count(); i++)
        view->tabs[i] = (Rect){0};
    bool has_status = has_tabs && (view->overlay == OVERLAY_PAGE ||
                                   draw_tabs(view, canvas, within_margins(rect_take_top(&body, 1))));

    draw_messages(view, canvas, &body);
    draw_body(view, canvas, within_margins(body));
    if (view->overlay == OVERLAY_MENU)
        menu_draw(view, canvas, body);
    else if (view->overlay == OVERLAY_PAGE)
        page_draw(view, canvas, above_keys);
    if (view->prompt.is_open)
        prompt_draw(view, canvas, key_bar);
    else if (key_bar.height)
        draw_key_bar(view, canvas, key_bar, !has_status);
    if (view->progress)
        canvas_copy(&view->last_frame, canvas);
}
