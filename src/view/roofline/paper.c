// The roofline as a figure. A worksheet keeps the roof, and leaves the point to be placed.
#include "view/roofline/roofline.h"

#include <math.h>

enum { WIDTH = 760, CHART_HEIGHT = 300, TICK_WIDTH = 56, POINT_RADIUS = 5 };

static Point place(Box area, double x, double y)
{
    return (Point){area.x + x * area.width, area.y + (1 - y) * area.height};
}

static void draw_grid(Drawing *drawing, Box area, const RooflineChart *chart)
{
    for (int power = chart->y_first; power <= chart->y_last; power++) {
        double y = roofline_y(chart, pow(10, power));
        drawing_line(drawing, place(area, 0, y), place(area, 1, y),
                     power == chart->y_first ? INK_TEXT : INK_GRID, 0.8);
        drawing_text(drawing, (Point){area.x - 6, place(area, 0, y).y},
                     (Lettering){9.5, INK_TEXT, ANCHOR_END, false}, "%s",
                     units_scaled(pow(10, power), "").text);
    }
    for (int power = chart->x_first; power <= chart->x_last; power++) {
        double x = roofline_x(chart, pow(10, power));
        drawing_line(drawing, place(area, x, 0), place(area, x, 1),
                     power == chart->x_first ? INK_TEXT : INK_GRID, 0.8);
        drawing_text(drawing, (Point){place(area, x, 0).x, area.y + area.height + 12},
                     (Lettering){9.5, INK_TEXT, ANCHOR_MIDDLE, false}, "%g", pow(10, power));
    }
    drawing_text(drawing, (Point){FIGURE_MARGIN, area.y - 18},
                 (Lettering){10.5, INK_TEXT, ANCHOR_START, true}, "%s", chart->points[0].flop_unit);
    drawing_text(drawing, (Point){area.x + area.width / 2, area.y + area.height + 30},
                 (Lettering){10.5, INK_TEXT, ANCHOR_MIDDLE, true}, "FLOPs a byte of DRAM");
}

static void draw_roof(Drawing *drawing, Box area, const RooflineChart *chart)
{
    const Roofline *own = &chart->points[0];
    double foot = roofline_x(chart, pow(10, chart->y_first) / own->peak_bytes),
           ridge = roofline_x(chart, own->ridge);
    Point roof[] = {place(area, foot, roofline_roof_at(chart, foot)),
                    place(area, ridge, roofline_roof_at(chart, ridge)),
                    place(area, 1, roofline_roof_at(chart, 1))};
    drawing_path(drawing, roof, 3, (Brush){NO_INK, INK_TEXT, 2, false});
    Lettering lettering = {10, INK_TEXT, ANCHOR_END, false};
    drawing_text(drawing, (Point){roof[2].x - 4, roof[2].y + 12}, lettering, "%s: %s",
                 resource_table[chart->metrics.main_pipe].label,
                 units_scaled(own->peak_flops, own->flop_unit).text);
    drawing_text(drawing, (Point){(roof[0].x + 2 * roof[1].x) / 3 - 14, (roof[0].y + 2 * roof[1].y) / 3 - 4},
                 lettering, "DRAM: %s", units_scaled(own->peak_bytes, own->byte_unit).text);
}

static void draw_point(const Paper *paper, Box area, const RooflineChart *chart, size_t index)
{
    const Roofline *point = &chart->points[index];
    double x = roofline_x(chart, point->intensity);
    Point at = place(area, x, roofline_y(chart, point->flops));
    Ink ink = paper->looks.families[index ? FAMILY_ELIGIBLE : FAMILY_SELECTED].solid;
    drawing_ellipse(paper->drawing,
                    (Box){at.x - POINT_RADIUS, at.y - POINT_RADIUS, 2 * POINT_RADIUS, 2 * POINT_RADIUS},
                    (Brush){ink, INK_TEXT, 1, false});
    bool goes_left = x > 0.75;
    drawing_text(paper->drawing, (Point){at.x + (goes_left ? -10 : 10), at.y + (index ? 14 : 4)},
                 (Lettering){10, INK_TEXT, goes_left ? ANCHOR_END : ANCHOR_START, true}, "%s: %s",
                 index ? "baseline" : "this run", units_scaled(point->flops, point->flop_unit).text);
}

bool roofline_draw_paper(View *view, Paper *paper, Error *error)
{
    (void)error;
    RooflineChart chart;
    roofline_chart_init(&chart, view);
    if (chart.count == 0)
        return true;
    paper_begin(paper, WIDTH);
    Box area = {FIGURE_MARGIN + TICK_WIDTH, paper->y + 28, WIDTH - 2 * FIGURE_MARGIN - TICK_WIDTH - 16,
                CHART_HEIGHT};
    draw_grid(paper->drawing, area, &chart);
    draw_roof(paper->drawing, area, &chart);
    paper->y = area.y + area.height + 48;
    if (paper->hides_answer)
        return true;
    for (size_t index = chart.count; index-- > 0;)
        draw_point(paper, area, &chart, index);
    Buffer lead = {0}, rest = {0};
    roofline_chart_say(&chart, &lead, &rest);
    paper_statement(paper, lead.data, rest.data);
    buffer_free(&lead);
    buffer_free(&rest);
    return true;
}
