// A curve of filled columns and thin lines, with axes.
#include "view/canvas/widgets.h"

#include "base/alloc.h"
#include "base/units.h"
#include "view/canvas/symbols.h"

#include <math.h>

typedef struct {
    Rect area; // inside the axes
    double x_min, x_max, y_max;
    const Plot *plot;
    double x_margin; // half a point's width, so that the first and last columns are as wide as the others
} PlotScale;

static PlotScale measure(const Plot *plot)
{
    PlotScale scale = {.plot = plot, .x_min = INFINITY, .x_max = -INFINITY};
    size_t most_points = 1;
    for (const PlotSeries *series = plot->series; series < plot->series + plot->series_count; series++) {
        most_points = MAX(most_points, series->count);
        for (size_t i = 0; i < series->count; i++) {
            scale.x_min = fmin(scale.x_min, series->x[i]);
            scale.x_max = fmax(scale.x_max, series->x[i]);
            scale.y_max = isfinite(series->y[i]) ? fmax(scale.y_max, series->y[i]) : scale.y_max;
        }
    }
    if (plot->y_max > 0)
        scale.y_max = plot->y_max;
    else if (plot->y_is_share || scale.y_max <= 0)
        scale.y_max = 1;
    bool has_width = most_points > 1 && scale.x_max > scale.x_min;
    scale.x_margin = has_width ? (scale.x_max - scale.x_min) / (double)(most_points - 1) / 2 : 0.5;
    return scale;
}

static double x_extent(const PlotScale *scale)
{
    return scale->x_max - scale->x_min + 2 * scale->x_margin;
}

static int column_of(const PlotScale *scale, double x)
{
    double column = (x - scale->x_min + scale->x_margin) / x_extent(scale) * scale->area.width;
    return scale->area.x + (int)fmax(0, fmin(column - 0.25, scale->area.width - 1));
}

// The point nearest to the middle of a column, or to a mark in it; `count` where the series does not reach
// it.
static size_t point_at(const PlotScale *scale, const PlotSeries *series, int column)
{
    double x = scale->x_min - scale->x_margin + (column + 0.5) / scale->area.width * x_extent(scale);
    for (size_t i = 0; i < scale->plot->mark_count && column < scale->area.width; i++) {
        double marked = scale->plot->marks[i].x;
        if (marked >= scale->x_min && marked <= scale->x_max &&
            column_of(scale, marked) == scale->area.x + column)
            x = marked;
    }
    if (!series->count || x < series->x[0] - scale->x_margin ||
        x > series->x[series->count - 1] + scale->x_margin)
        return series->count;
    size_t nearest = 0;
    while (nearest + 1 < series->count && fabs(series->x[nearest + 1] - x) <= fabs(series->x[nearest] - x))
        nearest++;
    return nearest;
}

// A dot never hides the top of a column: within one it is a hole, and at its top it moves to the gap beside.
static void draw_dot(Canvas *canvas, int x, int y, int gap_x, Style ink)
{
    if (!rect_contains(canvas->clip, x, y))
        return;
    const CanvasCell *under = canvas_cell(canvas, x, y);
    bool is_covered =
        rect_contains(canvas->clip, x, y - 1) && canvas_cell(canvas, x, y - 1)->style == under->style;
    if (under->glyph == ' ')
        canvas_text(canvas, x, y, ink, "•");
    else if (is_covered)
        canvas_text(canvas, x, y, under->style | STYLE_REVERSE, "•");
    else if (gap_x >= 0)
        canvas_text(canvas, gap_x, y, ink, "•");
}

static void draw_series(Canvas *canvas, const PlotScale *scale, const PlotSeries *series)
{
    Rect area = scale->area;
    int floor_y = area.y + area.height - 1;
    bool has_gaps = (size_t)area.width >= 3 * series->count;
    for (int column = 0; column < area.width; column++) {
        size_t point = point_at(scale, series, column);
        if (point == series->count || isnan(series->y[point]))
            continue;
        double share = fmax(0, fmin(series->y[point] / scale->y_max, 1));
        int eighths = MAX((int)lround(share * area.height * 8), share > 0), x = area.x + column;
        bool is_gap = has_gaps && point_at(scale, series, column + 1) != point;
        if (series->is_line && (is_gap || !has_gaps)) {
            draw_dot(canvas, is_gap ? column_of(scale, series->x[point]) : x,
                     floor_y - MAX(eighths - 1, 0) / 8, is_gap ? x : -1, series->ink);
        } else if (!series->is_line && !is_gap) {
            canvas_fill(canvas, (Rect){x, floor_y - eighths / 8 + 1, 1, eighths / 8}, series->ink, "█");
            canvas_text(canvas, x, floor_y - eighths / 8, series->ink,
                        eighths % 8 ? eighths_glyph(eighths % 8) : "");
        }
    }
}

static ShortText y_label(const Plot *plot, double y)
{
    if (plot->y_is_share)
        return units_percent(y);
    return y >= 100 && y < 1e18 ? units_count(llround(y)) : units_real(y);
}

static void draw_y_axis(Canvas *canvas, const Plot *plot, const PlotScale *scale, int left)
{
    Rect area = scale->area;
    int axis_x = area.x - 1, axis_y = area.y + area.height;
    canvas_fill(canvas, (Rect){axis_x, area.y, 1, area.height}, ROLE_MUTED, "│");
    int ticks = area.height % 4 == 0 && area.height >= 8   ? 4
                : area.height % 2 == 0 && area.height >= 4 ? 2
                                                           : 1;
    for (int tick = 0; tick <= ticks; tick++) {
        int y = axis_y - area.height * tick / ticks;
        canvas_fit(canvas, left, y, axis_x - left, ALIGN_RIGHT, ROLE_MUTED,
                   y_label(plot, scale->y_max * tick / ticks).text);
        canvas_text(canvas, axis_x, y, ROLE_MUTED, tick ? "┤" : "└");
    }
}

// Ticks stand on points, evenly spaced and as many as have room for their labels.
static void draw_x_axis(Canvas *canvas, const PlotScale *scale, const PlotSeries *series)
{
    Rect area = scale->area;
    int axis_y = area.y + area.height, free_x = 0;
    canvas_fill(canvas, (Rect){area.x, axis_y, area.width, 1}, ROLE_MUTED, "─");
    size_t room = (size_t)MAX(1, area.width / (canvas_text_width(units_real(scale->x_max).text) + 2));
    size_t stride = 1;
    while (stride * room < series->count)
        stride *= 2;
    double first = series->count > 1 ? series->x[0] / (series->x[1] - series->x[0]) : 0;
    for (size_t i = first == 1 ? stride - 1 : 0; i < series->count; i += stride) {
        ShortText label = units_real(series->x[i]);
        int x = column_of(scale, series->x[i]), width = canvas_text_width(label.text);
        int label_x = MIN(x - width / 2, area.x + area.width - width);
        if (label_x < free_x)
            continue;
        canvas_text(canvas, x, axis_y, ROLE_MUTED, "┬");
        free_x = canvas_text(canvas, label_x, axis_y + 1, ROLE_MUTED, label.text) + 1;
    }
}

static void draw_marks(Canvas *canvas, const Plot *plot, const PlotScale *scale, int y)
{
    int right = scale->area.x + scale->area.width, end = 0;
    for (const PlotMark *mark = plot->marks; mark < plot->marks + plot->mark_count; mark++) {
        if (!(mark->x >= scale->x_min && mark->x <= scale->x_max))
            continue;
        const char *label = mark->label ? mark->label : "";
        int x = column_of(scale, mark->x), width = canvas_text_width(label);
        bool goes_left = x + 2 + width > right;
        for (const PlotMark *other = plot->marks; other < plot->marks + plot->mark_count; other++) {
            int gap = column_of(scale, other->x) - x;
            bool is_in_the_way = gap == 0 ? other > mark : gap > 0 && gap <= width + 2;
            goes_left |= is_in_the_way && x - 1 - width >= canvas->clip.x;
        }
        int label_x = goes_left ? x - 1 - width : x + 2;
        if (label_x < end && !goes_left && x < end)
            label_x = end + 1;
        end = MAX(end, MAX(x + 1, canvas_text(canvas, label_x, y, mark->ink, label)));
        canvas_text(canvas, x, y - 2, mark->ink | STYLE_BOLD, "▲");
        if (rect_contains(canvas->clip, x, y) && canvas_cell(canvas, x, y)->glyph == ' ')
            canvas_text(canvas, x, y, mark->ink, "▲");
    }
}

static void draw_key(Canvas *canvas, const Plot *plot, Rect row)
{
    int left = canvas_fit(canvas, row.x, row.y, row.width, ALIGN_LEFT, STYLE_BOLD,
                          plot->y_title ? plot->y_title : "");
    if (plot->x_title && left + 4 + canvas_text_width(plot->x_title) <= row.x + row.width)
        left = canvas_printf(canvas, left, row.y, ROLE_MUTED, "%s%s", plot->y_title ? " by " : "",
                             plot->x_title);
    int x = row.x + row.width;
    for (size_t i = plot->series_count; i-- > 0;) {
        const PlotSeries *series = &plot->series[i];
        if (!series->name || (x -= canvas_text_width(series->name) + 4) < left)
            continue;
        canvas_text(canvas, x + 2, row.y, series->ink, series->is_line ? "•" : "█");
        canvas_text(canvas, x + 4, row.y, ROLE_MUTED, series->name);
    }
}

void widget_plot(Canvas *canvas, Rect rect, const Plot *plot)
{
    PlotScale scale = measure(plot);
    Rect clip = canvas_clip(canvas, rect);
    draw_key(canvas, plot, rect_take_top(&rect, 1));
    scale.area = rect;
    rect_take_bottom(&scale.area, plot->mark_count ? 3 : 2);
    int label_width = MAX(canvas_text_width(y_label(plot, scale.y_max).text),
                          canvas_text_width(y_label(plot, scale.y_max / 4).text));
    rect_take_left(&scale.area, label_width + 1);
    // Columns that stand apart are all as wide as each other.
    if (plot->series_count && plot->series[0].count && (size_t)scale.area.width >= 3 * plot->series[0].count)
        scale.area.width -= scale.area.width % (int)plot->series[0].count;
    if (scale.area.height > 4 && scale.area.height % 2)
        rect_take_top(&scale.area, 1);
    if (scale.area.width > 0 && scale.area.height > 0 && isfinite(x_extent(&scale))) {
        for (int lines = 0; lines <= 1; lines++)
            for (size_t i = 0; i < plot->series_count; i++)
                if (plot->series[i].is_line == lines)
                    draw_series(canvas, &scale, &plot->series[i]);
        draw_y_axis(canvas, plot, &scale, rect.x);
        draw_x_axis(canvas, &scale, &plot->series[0]);
        draw_marks(canvas, plot, &scale, rect.y + rect.height - 1);
    }
    canvas->clip = clip;
}
