// The Roofline view: the whole launch against the GPU's peaks, and how busy each unit is.
#include "view/roofline/roofline.h"

#include "base/alloc.h"
#include "base/text.h"
#include "view/canvas/symbols.h"

#include <math.h>

enum {
    UNITS_WIDTH = 30,
    WIDE_UNITS_WIDTH = 44,
    UNIT_LABEL_WIDTH = 14,
    TICK_WIDTH = 7,
    MOST_CHART_ROWS = 30,
    FEWEST_CHART_ROWS = 8
};
static const double LEAST_UNIT_SHOWN = 0.005;

// On a machine without limits there is no roof to draw.
static bool applies(const View *view)
{
    return run_is(view_run(view), RUN_MODEL) && view_run(view)->machine.memory_bandwidth > 0;
}

static int column_at(Rect area, double x)
{
    return area.x + (int)lround(x * (area.width - 1));
}

static int row_at(Rect area, double y)
{
    return area.y + area.height - 1 - MIN((int)(y * area.height), area.height - 1);
}

static void draw_axes(Canvas *canvas, Rect area, const RooflineChart *chart)
{
    int bottom = area.y + area.height;
    canvas_fill(canvas, (Rect){area.x - 1, area.y, 1, area.height}, ROLE_MUTED, "│");
    canvas_fill(canvas, (Rect){area.x, bottom, area.width, 1}, ROLE_MUTED, "─");
    canvas_text(canvas, area.x - 1, bottom, ROLE_MUTED, "└");
    for (int power = chart->y_first; power <= chart->y_last; power++) {
        int y = row_at(area, roofline_y(chart, pow(10, power)));
        canvas_fit(canvas, area.x - TICK_WIDTH, y, TICK_WIDTH - 1, ALIGN_RIGHT, ROLE_MUTED,
                   units_scaled(pow(10, power), "").text);
        canvas_text(canvas, area.x - 1, y, ROLE_MUTED, "┤");
    }
    for (int power = chart->x_first, free_x = 0; power <= chart->x_last; power++) {
        char label[16];
        int x = column_at(area, roofline_x(chart, pow(10, power))),
            width = canvas_text_width(text_print(label, sizeof label, "%g", pow(10, power)));
        int left = MIN(x - width / 2, area.x + area.width - width);
        canvas_text(canvas, x, bottom, ROLE_MUTED, "┬");
        if (left >= free_x)
            free_x = canvas_text(canvas, left, bottom + 1, ROLE_MUTED, label) + 1;
    }
}

// All that can be reached lies under the roof.
static void draw_roof(Canvas *canvas, Rect area, const RooflineChart *chart)
{
    for (int column = 0; column < area.width; column++) {
        int eighths =
            (int)lround(roofline_roof_at(chart, (double)column / (area.width - 1)) * area.height * 8);
        int top = area.y + area.height - eighths / 8;
        canvas_fill(canvas, (Rect){area.x + column, top, 1, eighths / 8}, ROLE_RULE, "█");
        canvas_text(canvas, area.x + column, top - 1, ROLE_RULE,
                    eighths % 8 ? eighths_glyph(eighths % 8) : "");
    }
}

static void draw_point(Canvas *canvas, Rect area, const RooflineChart *chart, size_t index)
{
    const Roofline *point = &chart->points[index];
    int x = column_at(area, roofline_x(chart, point->intensity)),
        y = row_at(area, roofline_y(chart, point->flops));
    const char *name = index ? " baseline " : " this run ";
    Style style = STYLE_FILL(index ? HUE_ELIGIBLE : HUE_SELECTED) | STYLE_BOLD;
    canvas_text(canvas, x, y, style, "•");
    canvas_text(canvas,
                x + canvas_text_width(name) < area.x + area.width ? x + 1 : x - canvas_text_width(name), y,
                ROLE_TEXT, name);
}

static void draw_chart(Canvas *canvas, Rect rect, const RooflineChart *chart)
{
    Rect title = rect_take_top(&rect, 1);
    int x = canvas_text(canvas, title.x, title.y, STYLE_BOLD, chart->points[0].flop_unit);
    canvas_fit(canvas, x, title.y, title.x + title.width - x, ALIGN_LEFT, ROLE_MUTED,
               " by FLOPs a byte of DRAM");
    rect_take_left(&rect, TICK_WIDTH);
    rect_take_bottom(&rect, 2);
    if (rect.width < 2 || rect.height < 1)
        return;
    draw_roof(canvas, rect, chart);
    draw_axes(canvas, rect, chart);
    for (size_t index = chart->count; index-- > 0;)
        draw_point(canvas, rect, chart, index);
}

static void draw_units(Canvas *canvas, Rect rect, const Metrics *metrics)
{
    UnitShare units[UNIT_SHARE_COUNT];
    units_by_share(metrics, units);
    Rect title = rect_take_top(&rect, 1);
    canvas_fit(canvas, title.x, title.y, title.width, ALIGN_LEFT, STYLE_BOLD, "share of each unit's peak");
    for (int i = 0; i < MIN(rect.height, UNIT_SHARE_COUNT) && units[i].share >= LEAST_UNIT_SHOWN; i++) {
        char value[16];
        widget_meter(canvas, rect.x, rect.y + i, rect.width, UNIT_LABEL_WIDTH, units[i].label, units[i].share,
                     ROLE_ACCENT, text_print(value, sizeof value, "%5s", units_percent(units[i].share).text));
    }
}

static void draw(View *view, Canvas *canvas, Rect rect)
{
    RooflineChart chart;
    roofline_chart_init(&chart, view);
    if (!(chart.metrics.gpu_cycles > 0) || view_hides_answer(view)) {
        widget_prose(canvas, rect, ROLE_MUTED,
                     view_hides_answer(view) ? "The roofline is hidden until the answer is revealed."
                     : !run_is_complete(view_run(view))
                         ? "The roofline needs the whole launch, which is still running."
                         : "This run does not reach the end of the launch. `warpstep report` extrapolates a "
                           "long one.");
        return;
    }
    Buffer lead = {0}, rest = {0};
    roofline_chart_say(&chart, &lead, &rest);
    int rows = widget_statement(NULL, rect, lead.data, rest.data) + 1;
    Rect picture =
        rect_take_top(&rect, CLAMP(rect.height - rows, MIN(FEWEST_CHART_ROWS, rect.height), MOST_CHART_ROWS));
    rect_take_top(&rect, 1);
    widget_statement(canvas, rect, lead.data, rest.data);
    buffer_free(&lead);
    buffer_free(&rest);
    int units_width =
        picture.width >= 3 * WIDE_UNITS_WIDTH || chart.count == 0 ? WIDE_UNITS_WIDTH : UNITS_WIDTH;
    if (chart.count == 0) {
        draw_units(canvas, rect_take_left(&picture, units_width), &chart.metrics);
        return;
    }
    if (picture.width >= 2 * UNITS_WIDTH)
        draw_units(canvas, rect_take_right(&picture, units_width), &chart.metrics);
    rect_take_right(&picture, 2);
    draw_chart(canvas, picture, &chart);
}

const Pane roofline_pane = {
    .name = "roofline",
    .title = "Roofline",
    .hints = "p|pin|w|what if|e|save",
    .applies = applies,
    .draw = draw,
    .draw_paper = roofline_draw_paper,
    .shows_baseline = true,
};
