#include "view/profile/summary.h"

#include "analysis/profile/words.h"
#include "base/alloc.h"
#include "base/text.h"
#include "view/canvas/symbols.h"
#include "view/canvas/widgets.h"

#include <math.h>

enum { FIGURES_WIDTH = 36, STATES_FEWEST_COLUMNS = 36, STATES_MOST_COLUMNS = 100, STATE_LABEL_WIDTH = 21 };

static const double LEAST_SHOWN_SHARE = 0.001;

static void draw_state(Canvas *canvas, Rect row, WarpState state, const char *side, double share)
{
    bool is_wide = row.width >= 64;
    char label[64], value[48];
    StateFamily family = state_family(state);
    if (*side == 'B')
        text_assign(label, sizeof label, "");
    else
        text_print(label, sizeof label, "%s %s", family_glyph(family),
                   is_wide ? profile_state_label(state).text : state_name(state));
    text_print(value, sizeof value, "%s%*s", side, *side ? 8 : 6, units_percent(share).text);
    widget_meter(canvas, row.x, row.y, row.width, STATE_LABEL_WIDTH + (is_wide ? 10 : 0), label, share,
                 STYLE_INK(family_hue(family)), value);
}

int profile_draw_states(Canvas *canvas, Rect rect, const ProfileKernel *kernel)
{
    WarpState order[STATE_COUNT];
    int count = (int)profile_order_states(kernel, NULL, order);
    int rows = 0;
    rect.width = MIN(rect.width, STATES_MOST_COLUMNS);
    for (; rows < count && rect.height > 0 && kernel->states[order[rows]] >= LEAST_SHOWN_SHARE; rows++)
        draw_state(canvas, rect_take_top(&rect, 1), order[rows], "", kernel->states[order[rows]]);
    return rows;
}

static void draw_heading(Canvas *canvas, Rect *rect, const char *title)
{
    Rect row = rect_take_top(rect, 1);
    if (row.height)
        widget_heading(canvas, row.x, row.y, row.width, title);
}

static void draw_figures(Canvas *canvas, Rect rect, const ProfileKernel *kernel)
{
    draw_heading(canvas, &rect, "averages");
    for (Metric metric = 0; metric < METRIC_SHOWN_COUNT && rect.height > 0; metric++) {
        double value = kernel->metrics[metric];
        if (isnan(value) && !metric_info(metric)->is_core)
            continue;
        Rect row = rect_take_top(&rect, 1);
        ShortText text = metric_text(metric, value);
        canvas_fit(canvas, row.x, row.y, row.width - canvas_text_width(text.text) - 1, ALIGN_LEFT, ROLE_MUTED,
                   metric_info(metric)->label);
        Role role = isnan(value) ? ROLE_MUTED : ROLE_TEXT;
        canvas_fit(canvas, row.x, row.y, row.width, ALIGN_RIGHT, role, text.text);
    }
}

static void draw_missing(Canvas *canvas, Rect rect, const ProfileKernel *kernel)
{
    Buffer words = {0};
    const char *command = profile_say_missing(kernel, &words);
    if (command) {
        rect_take_top(&rect, widget_paragraph(canvas, rect, ROLE_MUTED, words.data));
        widget_paragraph(canvas, rect, ROLE_ACCENT, command);
    }
    buffer_free(&words);
}

void profile_draw_summary(Canvas *canvas, Rect rect, const ProfileKernel *kernel)
{
    Buffer lead = {0}, rest = {0};
    profile_say_headline(kernel, &lead);
    profile_say_verdict(kernel, &rest);
    int rows = widget_statement(NULL, rect, lead.data, rest.data);
    widget_statement(canvas, rect_take_top(&rect, MIN(rows, MAX(2, rect.height - 7))), lead.data, rest.data);
    buffer_free(&lead);
    buffer_free(&rest);
    rect_take_top(&rect, rect.height > 10);
    if (rect.width >= FIGURES_WIDTH + STATES_FEWEST_COLUMNS + 2) {
        draw_figures(canvas, rect_take_left(&rect, FIGURES_WIDTH), kernel);
        rect_take_left(&rect, 2);
    }
    draw_heading(canvas, &rect,
                 kernel->states_origin == STATES_SAMPLED      ? "warp states, sampled"
                 : kernel->states_origin == STATES_FROM_RULES ? "states that the advice names"
                                                              : "warp states, averaged");
    int used = profile_draw_states(canvas, rect, kernel);
    rect_take_top(&rect, used + (used > 0));
    if (rect.height >= 5)
        draw_missing(canvas, rect, kernel);
}

static void draw_compared_figures(Canvas *canvas, Rect *rect, const ProfileKernel *a, const ProfileKernel *b)
{
    static const TableColumn columns[] = {
        {"", 27, ALIGN_LEFT}, {"A", 13, ALIGN_RIGHT}, {"B", 13, ALIGN_RIGHT}, {"change", 10, ALIGN_RIGHT}};
    Rect row = rect_take_top(rect, 1);
    if (row.height)
        widget_table_row(canvas, row.x, row.y, row.width, columns, COUNT_OF(columns), NULL, ROLE_MUTED);
    for (Metric metric = 0; metric < METRIC_SHOWN_COUNT && rect->height > 0; metric++) {
        const MetricInfo *info = metric_info(metric);
        double from = a->metrics[metric], to = b->metrics[metric];
        if (isnan(from + to) && !info->is_core)
            continue;
        ShortText texts[] = {metric_text(metric, from), metric_text(metric, to),
                             metric_change(info->style, from, to)};
        const char *const cells[] = {info->label, texts[0].text, texts[1].text, texts[2].text};
        row = rect_take_top(rect, 1);
        widget_table_row(canvas, row.x, row.y, row.width, columns, COUNT_OF(columns), cells, ROLE_TEXT);
    }
}

void profile_draw_comparison(Canvas *canvas, Rect rect, const ProfileSide *a, const ProfileSide *b)
{
    Buffer words = {0};
    profile_say_difference(a, b, &words);
    rect_take_top(&rect, widget_paragraph(canvas, rect, ROLE_TEXT | STYLE_BOLD, words.data));
    for (int i = 0; i < 2 && rect.height > 0; i++) {
        buffer_truncate(&words, 0);
        buffer_add(&words, i ? "B: " : "A: ");
        profile_say_side(i ? b : a, &words);
        Rect row = rect_take_top(&rect, 1);
        canvas_fit(canvas, row.x, row.y, row.width, ALIGN_LEFT, ROLE_MUTED, words.data);
    }
    buffer_free(&words);
    Rect figures = rect_take_top(&rect, rect.height - rect.height / 5 * 2);
    draw_compared_figures(canvas, &figures, &a->kernel, &b->kernel);
    rect.y -= figures.height;
    rect.height += figures.height;
    rect.width = MIN(rect.width, STATES_MOST_COLUMNS);
    WarpState order[STATE_COUNT];
    size_t count = profile_order_states(&a->kernel, &b->kernel, order);
    rect_take_top(&rect, rect.height % 2);
    for (size_t i = 0; i < count && rect.height >= 2; i++) {
        draw_state(canvas, rect_take_top(&rect, 1), order[i], "A", a->kernel.states[order[i]]);
        draw_state(canvas, rect_take_top(&rect, 1), order[i], "B", b->kernel.states[order[i]]);
    }
}
