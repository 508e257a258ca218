// A plotted curve for paper.
#include "base/alloc.h"
#include "base/units.h"
#include "view/paper/paper.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_DOTS = 48, CURVE_INK = 0xd700af, ESTIMATE_INK = 0x005fd7 };

typedef struct {
    Drawing *drawing;
    const Curve *curve;
    Box area; // inside the axes
    double x_min, x_max, y_max, y_step;
    Ink ink, estimate_ink;
} Axes;

static const Lettering TICK = {9.5, INK_TEXT, ANCHOR_MIDDLE, false};

static Point place(const Axes *axes, double x, double y)
{
    return (Point){axes->area.x + (x - axes->x_min) / (axes->x_max - axes->x_min) * axes->area.width,
                   axes->area.y + (1 - y / axes->y_max) * axes->area.height};
}

static void choose_scales(Axes *axes)
{
    const Curve *curve = axes->curve;
    double first = curve->count ? curve->x[0] : 0, last = curve->count ? curve->x[curve->count - 1] : 1;
    if (curve->mark) {
        first = fmin(first, curve->mark_x);
        last = fmax(last, curve->mark_x);
    }
    double margin = curve->names || last == first ? 0.6 : (last - first) * 0.02;
    axes->x_min = !curve->names && first >= 0 && first < last / 4 ? 0 : first - margin;
    axes->x_max = fmax(last + margin, nextafter(axes->x_min, INFINITY));
    double highest = 0;
    for (size_t i = 0; i < curve->count; i++)
        highest = fmax(highest, curve->y[i]);
    axes->y_step = curve->y_is_share ? 0.25 : figure_tick_step(highest, 6);
    axes->y_max = curve->y_is_share ? 1 : axes->y_step * fmax(1, ceil(highest / axes->y_step));
}

static void draw_y_axis(const Axes *axes)
{
    for (long tick = 0; tick <= lround(axes->y_max / axes->y_step); tick++) {
        double value = (double)tick * axes->y_step;
        Point left = place(axes, axes->x_min, value);
        drawing_line(axes->drawing, left, place(axes, axes->x_max, value), tick ? INK_GRID : INK_TEXT,
                     tick ? 0.6 : 1);
        drawing_text(axes->drawing, (Point){left.x - 6, left.y},
                     (Lettering){TICK.size, INK_TEXT, ANCHOR_END, false}, "%s",
                     (axes->curve->y_is_share ? units_percent(value) : units_real(value)).text);
    }
    drawing_line(axes->drawing, place(axes, axes->x_min, 0), place(axes, axes->x_min, axes->y_max), INK_TEXT,
                 1);
}

static void draw_x_ticks(const Axes *axes)
{
    double widest = drawing_text_width(units_real(round(axes->x_max)).text, TICK.size) + 16;
    double step =
        fmax(1, figure_tick_step(axes->x_max - axes->x_min, (int)fmin(16, axes->area.width / widest)));
    for (int tick = 0; tick < 20 && (ceil(axes->x_min / step) + tick) * step <= axes->x_max; tick++) {
        double value = (ceil(axes->x_min / step) + tick) * step;
        Point foot = place(axes, value, 0);
        drawing_line(axes->drawing, foot, (Point){foot.x, foot.y + 4}, INK_TEXT, 0.8);
        drawing_text(axes->drawing, (Point){foot.x, foot.y + 13}, TICK, "%s", units_real(value).text);
    }
}

static void draw_dot(const Axes *axes, Point at, double radius, Brush brush)
{
    drawing_ellipse(axes->drawing, (Box){at.x - radius, at.y - radius, 2 * radius, 2 * radius}, brush);
}

static void draw_line(const Axes *axes, const double *y, Brush brush, bool has_dots)
{
    const Curve *curve = axes->curve;
    Point *points = alloc_new(curve->count + 1, sizeof *points);
    size_t count = 0;
    for (size_t i = 0; i <= curve->count; i++) {
        if (i == curve->count || isnan(y[i])) {
            drawing_path(axes->drawing, points, count, brush);
            count = 0;
            continue;
        }
        points[count++] = place(axes, curve->x[i], y[i]);
        if (has_dots)
            draw_dot(axes, points[count - 1], 2.6, (Brush){brush.stroke, NO_INK, 0, false});
    }
    free(points);
}

static void draw_bars(const Axes *axes)
{
    const Curve *curve = axes->curve;
    double pitch = place(axes, 1, 0).x - place(axes, 0, 0).x, width = fmin(pitch * 0.65, 70);
    for (size_t i = 0; i < curve->count; i++) {
        Point foot = place(axes, curve->x[i], 0), top = place(axes, curve->x[i], fmax(curve->y[i], 0));
        drawing_box(axes->drawing, (Box){foot.x - width / 2, top.y, width, foot.y - top.y},
                    (Brush){ink_mix(axes->ink, INK_PAPER, 0.6), axes->ink, 1, false});
        drawing_label(axes->drawing, (Box){foot.x - pitch / 2, foot.y + 6, pitch, 14}, TICK, curve->names[i]);
        drawing_label(axes->drawing, (Box){foot.x - pitch / 2, top.y - 15, pitch, 14}, TICK,
                      (curve->y_is_share ? units_percent(curve->y[i]) : units_real(curve->y[i])).text);
    }
}

static bool crosses(const Axes *axes, Box box)
{
    const Curve *curve = axes->curve;
    for (size_t i = 1; i < curve->count; i++) {
        Point from = place(axes, curve->x[i - 1], curve->y[i - 1]),
              to = place(axes, curve->x[i], curve->y[i]);
        if (to.x >= box.x && from.x <= box.x + box.width && fmax(from.y, to.y) >= box.y &&
            fmin(from.y, to.y) <= box.y + box.height)
            return true;
    }
    return false;
}

static void draw_mark(const Axes *axes)
{
    const Curve *curve = axes->curve;
    Point at = place(axes, curve->mark_x, curve->mark_y), foot = place(axes, curve->mark_x, 0);
    drawing_path(axes->drawing, (Point[]){at, foot}, 2, (Brush){NO_INK, INK_MUTED, 0.8, true});
    draw_dot(axes, at, 5.5, (Brush){NO_INK, INK_TEXT, 1.4, false});
    double width = drawing_text_width(curve->mark, 10);
    bool fits_right = at.x + 8 + width < axes->area.x + axes->area.width;
    double x = fits_right ? at.x + 8 : fmax(axes->area.x + 3, at.x - 8 - width);
    double y = foot.y - 14;
    while (y > axes->area.y && crosses(axes, (Box){x - 4, y - 11, width + 8, 22}))
        y -= 4;
    drawing_box(axes->drawing, (Box){x - 2, y - 7, width + 4, 14}, (Brush){INK_PAPER, NO_INK, 0, false});
    drawing_text(axes->drawing, (Point){x, y}, (Lettering){10, INK_TEXT, ANCHOR_START, true}, "%s",
                 curve->mark);
}

// Returns the left edge of what it drew.
static double draw_key(const Axes *axes, Point right, const char *name, Brush brush)
{
    double x = right.x - drawing_text_width(name, TICK.size);
    drawing_text(axes->drawing, (Point){x, right.y}, (Lettering){TICK.size, INK_TEXT, ANCHOR_START, false},
                 "%s", name);
    drawing_path(axes->drawing, (Point[]){{x - 28, right.y}, {x - 6, right.y}}, 2, brush);
    return x - 28;
}

void curve_draw(Drawing *drawing, Box box, const Curve *curve, bool mono)
{
    Axes axes = {drawing,
                 curve,
                 {box.x + 42, box.y + 32, box.width - 50, box.height - 72},
                 .ink = mono ? INK_TEXT : CURVE_INK,
                 .estimate_ink = mono ? INK_MUTED : ESTIMATE_INK};
    choose_scales(&axes);
    drawing_text(drawing, (Point){box.x, box.y + 8}, (Lettering){10.5, INK_TEXT, ANCHOR_START, true}, "%s",
                 curve->y_title);
    drawing_text(drawing, (Point){axes.area.x + axes.area.width / 2, box.y + box.height - 8},
                 (Lettering){10.5, INK_TEXT, ANCHOR_MIDDLE, true}, "%s", curve->x_title);
    draw_y_axis(&axes);
    if (curve->names) {
        draw_bars(&axes);
        return;
    }
    draw_x_ticks(&axes);
    Brush line = {NO_INK, axes.ink, 1.8, false}, broken = {NO_INK, axes.estimate_ink, 1.4, true};
    draw_line(&axes, curve->y, line, curve->count <= MOST_DOTS);
    if (curve->estimate) {
        draw_line(&axes, curve->estimate, broken, false);
        double left =
            draw_key(&axes, (Point){box.x + box.width - 8, box.y + 8}, curve->estimate_name, broken);
        draw_key(&axes, (Point){left - 16, box.y + 8}, curve->name, line);
    }
    if (curve->mark)
        draw_mark(&axes);
}
