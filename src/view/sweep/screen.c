// The Sweep view: the result at every value of the knob, beside the textbook's estimate.
#include "base/alloc.h"
#include "base/text.h"
#include "view/shell/state.h"
#include "view/sweep/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_PLOT_ROWS = 9, MOST_PLOT_ROWS = 28 };

static bool applies(const View *view)
{
    const Run *run = view_run(view);
    return run && run_is_modelled(run);
}

// The point that the run on screen stands for, or NULL.
static const SweepPoint *present_point(const Sweep *sweep, const Run *run)
{
    Settings now, at_point;
    run_settings_in_force(run, &now);
    char value[SETTING_TEXT_MAX], point_value[SETTING_TEXT_MAX];
    settings_format(&now, sweep->name, value, sizeof value);
    for (size_t i = 0; i < sweep->count; i++) {
        at_point = sweep->overrides;
        settings_set(&at_point, sweep->name, sweep->points[i].value, NULL);
        settings_format(&at_point, sweep->name, point_value, sizeof point_value);
        if (strcmp(value, point_value) == 0)
            return &sweep->points[i];
    }
    return NULL;
}

static PlotMark mark_of(const Sweep *sweep, const SweepPoint *point, const char *what, Style ink,
                        char label[80])
{
    if (!point || !point->is_done)
        return (PlotMark){NAN, NULL, ink};
    text_print(label, 80, "%s %s: %s", what, point->value,
               point->failure ? "cannot run" : sweep_result_text(sweep, point).text);
    return (PlotMark){point->number, label, ink};
}

// A curve that stays low gets a shorter axis, or it would be a flat line.
static double share_axis_top(const Sweep *sweep)
{
    static const double tops[] = {0.01, 0.02, 0.04, 0.1, 0.2, 0.4};
    double highest = 0;
    for (size_t i = 0; i < sweep->count; i++)
        highest = fmax(highest, fmax(sweep->points[i].result,
                                     sweep_has_estimates(sweep) ? sweep->points[i].estimate : 0));
    for (size_t i = 0; i < COUNT_OF(tops) && sweep_is_complete(sweep); i++)
        if (highest <= tops[i])
            return tops[i];
    return 1;
}

double sweep_axis(const Sweep *sweep, char *title, size_t size)
{
    double highest = 0;
    for (size_t i = 0; i < sweep->count; i++)
        highest = fmax(highest, sweep->points[i].result);
    bool is_time = sweep->by.format == METRIC_AS_TIME, is_bytes = sweep->by.format == METRIC_AS_BYTES,
         is_large = highest >= 1e6;
    text_print(title, size, "%s%s", sweep_result_name(sweep),
               is_time    ? (is_large ? ", ms" : ", us")
               : is_bytes ? (is_large ? ", MB" : ", kB")
                          : "");
    return !is_time && !is_bytes ? 1 : is_large ? 1e6 : 1e3;
}

static void draw_curve(Canvas *canvas, Rect rect, const Sweep *sweep, const SweepPoint *present)
{
    bool is_share = sweep->by.format == METRIC_AS_SHARE, has_estimates = sweep_has_estimates(sweep);
    double *x = alloc_new(3 * sweep->count, sizeof *x), *result = x + sweep->count,
           *estimate = result + sweep->count;
    char title[80];
    double unit = sweep_axis(sweep, title, sizeof title);
    for (size_t i = 0; i < sweep->count; i++) {
        x[i] = sweep->points[i].number;
        result[i] = sweep->points[i].result / unit;
        estimate[i] = sweep->points[i].estimate;
    }
    PlotSeries series[] = {
        {"simulated", x, result, sweep->count, STYLE_INK(HUE_SELECTED), false},
        {"Little's law", x, estimate, sweep->count, ROLE_TEXT | STYLE_BOLD, true},
    };
    const SweepPoint *knee =
        has_estimates || !sweep_is_complete(sweep) ? sweep_knee(sweep) : sweep_best(sweep);
    char labels[2][80];
    PlotMark marks[] = {
        mark_of(sweep, present == knee ? NULL : present, "now", ROLE_TEXT, labels[0]),
        mark_of(sweep, knee, has_estimates ? "knee" : "best", ROLE_GOOD, labels[1]),
    };
    Plot plot = {sweep->name,           title, is_share,       is_share ? share_axis_top(sweep) : 0, series,
                 has_estimates ? 2 : 1, marks, COUNT_OF(marks)};
    widget_plot(canvas, rect, &plot);
    free(x);
}

// Names have no axis, so each gets a bar.
static void draw_bars(Canvas *canvas, Rect rect, const Sweep *sweep, const SweepPoint *present)
{
    double full = sweep->by.format == METRIC_AS_SHARE ? 1 : 0;
    int label_width = 0;
    for (size_t i = 0; i < sweep->count; i++) {
        full = fmax(full, sweep->points[i].result);
        label_width = MAX(label_width, canvas_text_width(sweep->points[i].value) + 4);
    }
    Rect title = rect_take_top(&rect, 1);
    canvas_printf(canvas, title.x, title.y, ROLE_MUTED, "%s by %s", sweep_result_name(sweep), sweep->name);
    ListCursor list = {present ? (int)(present - sweep->points) : 0, 0};
    widget_scroll(canvas, rect, &list, (int)sweep->count);
    for (int row = 0; row < rect.height && list.top + row < (int)sweep->count; row++) {
        const SweepPoint *point = &sweep->points[list.top + row];
        char label[96], value[24];
        text_print(label, sizeof label, "%s %s", point == present ? "▸" : " ", point->value);
        text_print(value, sizeof value, "%10s",
                   point->failure   ? "cannot run"
                   : point->is_done ? sweep_result_text(sweep, point).text
                                    : "");
        widget_meter(canvas, rect.x, rect.y + row, rect.width - 2, MIN(label_width, rect.width / 2), label,
                     point->result / full, STYLE_INK(HUE_SELECTED), value);
    }
}

static void draw(View *view, Canvas *canvas, Rect rect)
{
    const Sweep *sweep = workspace_sweep(view_workspace(view));
    if (!sweep || view_hides_answer(view)) {
        widget_prose(canvas, rect, ROLE_MUTED,
                     sweep ? "The curve is hidden until the answer is revealed."
                           : "Pick a setting with `w`, or give its values, as in `:sweep warps=1:16`.");
        return;
    }
    Buffer headline = {0}, working = {0};
    if (sweep_is_complete(sweep)) {
        sweep_headline(sweep, &headline);
        sweep_explanation(sweep, &working);
    } else {
        buffer_printf(&headline, "Running %s: %zu of %zu values.", sweep->name, sweep->done, sweep->count);
    }
    int rows = widget_statement(NULL, rect, headline.data, buffer_text(&working));
    rows = CLAMP(rect.height - FEWEST_PLOT_ROWS - 1, 1, rows);
    int wanted = sweep->is_numeric ? MOST_PLOT_ROWS : (int)sweep->count + 1;
    Rect picture =
        rect_take_top(&rect, MIN(rect.height - rows - (rect.height > FEWEST_PLOT_ROWS + 1), wanted));
    const SweepPoint *present = present_point(sweep, view_run(view));
    (sweep->is_numeric ? draw_curve : draw_bars)(canvas, picture, sweep, present);
    rect_take_top(&rect, rect.height > rows);
    widget_statement(canvas, rect, headline.data, buffer_text(&working));
    buffer_free(&headline);
    buffer_free(&working);
}

// Left and right move the run along the curve.
static bool act(View *view, Action action)
{
    Workspace *workspace = view_workspace(view);
    const Sweep *sweep = workspace_sweep(workspace);
    int direction =
        action == ACTION_BACK || action == ACTION_UP ? -1 : action == ACTION_FORWARD || action == ACTION_DOWN;
    if (!sweep || direction == 0)
        return false;
    const SweepPoint *present = present_point(sweep, workspace_run(workspace));
    int index = present ? CLAMP((int)(present - sweep->points) + direction, 0, (int)sweep->count - 1) : 0;
    view_obey(view, "set %s %s", sweep->name, sweep->points[index].value);
    return true;
}

// The view shows the knob's curve, and no cores work on one that is out of sight.
static void settle(View *view, bool is_shown)
{
    const Sweep *sweep = workspace_sweep(view->workspace);
    if (is_shown && (!sweep || !text_same_name(sweep->name, view_knob(view))))
        workspace_start_sweep(view->workspace, view_knob(view), NULL);
    else if (!is_shown && sweep && !sweep_is_complete(sweep) && !view->lesson.is_running)
        workspace_start_sweep(view->workspace, NULL, NULL);
}

const Pane sweep_pane = {
    .name = "sweep",
    .title = "Sweep",
    .hints = "←→|along the curve|w|another setting",
    .applies = applies,
    .draw = draw,
    .act = act,
    .settle = settle,
    .draw_paper = sweep_draw_paper,
    .fills_height = true,
    .varies_settings = true,
};
