#include "view/paper/writers.h"

#include <math.h>
#include <string.h>

static void add_ink(Buffer *out, const char *attribute, Ink ink)
{
    if (ink == NO_INK)
        buffer_printf(out, " %s=\"none\"", attribute);
    else
        buffer_printf(out, " %s=\"#%06x\"", attribute, (unsigned)ink);
}

static void add_brush(Buffer *out, const Brush *brush)
{
    add_ink(out, "fill", brush->fill);
    if (brush->stroke != NO_INK) {
        add_ink(out, "stroke", brush->stroke);
        buffer_printf(out, " stroke-width=\"%.3g\"", brush->line_width);
    }
    if (brush->dashed)
        buffer_printf(out, " stroke-dasharray=\"%.3g\"", brush_dash(brush));
    buffer_add(out, "/>\n");
}

static void add_escaped(Buffer *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        const char *entity = *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : *at == '&' ? "&amp;" : NULL;
        if (entity)
            buffer_add(out, entity);
        else
            buffer_add_char(out, *at);
    }
}

static void add_text(Buffer *out, const Shape *shape)
{
    static const char *const anchors[] = {[ANCHOR_START] = "",
                                          [ANCHOR_MIDDLE] = " text-anchor=\"middle\"",
                                          [ANCHOR_END] = " text-anchor=\"end\""};
    const char *closer = "</text>\n";
    const Lettering *lettering = &shape->lettering;
    if (shape->runs_on) {
        buffer_truncate(out, out->length - strlen(closer));
        buffer_printf(out, "<tspan xml:space=\"preserve\" font-weight=\"%s\">",
                      lettering->bold ? "bold" : "normal");
    } else {
        bool has_padding =
            shape->text[0] == ' ' || shape->text[strlen(shape->text) - 1] == ' ' || strstr(shape->text, "  ");
        buffer_printf(out, "<text x=\"%.2f\" y=\"%.2f\" font-size=\"%.4g\"%s%s%s", shape->box.x, shape->box.y,
                      lettering->size, anchors[lettering->anchor],
                      lettering->bold ? " font-weight=\"bold\"" : "",
                      has_padding ? " xml:space=\"preserve\"" : "");
        add_ink(out, "fill", lettering->ink);
        buffer_add_char(out, '>');
    }
    add_escaped(out, shape->text);
    buffer_printf(out, "%s%s", shape->runs_on ? "</tspan>" : "", closer);
}

static void add_shape(Buffer *out, const Shape *shape)
{
    Box box = shape->box;
    switch (shape->kind) {
    case SHAPE_BOX:
        buffer_printf(out, "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\"", box.x, box.y,
                      box.width, box.height);
        break;
    case SHAPE_ELLIPSE:
        buffer_printf(out, "<ellipse cx=\"%.2f\" cy=\"%.2f\" rx=\"%.2f\" ry=\"%.2f\"", box.x + box.width / 2,
                      box.y + box.height / 2, box.width / 2, box.height / 2);
        break;
    case SHAPE_PATH:
        buffer_printf(out, "<%s points=\"", shape->brush.fill == NO_INK ? "polyline" : "polygon");
        for (size_t i = 0; i < shape->point_count; i++)
            buffer_printf(out, "%s%.2f,%.2f", i ? " " : "", shape->points[i].x, shape->points[i].y);
        buffer_add_char(out, '"');
        break;
    case SHAPE_TEXT:
        add_text(out, shape);
        return;
    }
    add_brush(out, &shape->brush);
}

static void add_opening(Buffer *out, double width, double height)
{
    buffer_printf(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
                  "viewBox=\"0 0 %.0f %.0f\" font-family=\"" WRITER_FONTS "\">\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n",
                  width, height, width, height);
}

static void add_shapes(Buffer *out, const Drawing *drawing)
{
    for (size_t i = 0; i < drawing->count; i++)
        add_shape(out, &drawing->shapes[i]);
}

void write_svg(const Drawing *drawing, Buffer *out)
{
    add_opening(out, drawing->width, drawing->height);
    add_shapes(out, drawing);
    buffer_add(out, "</svg>\n");
}

void write_svg_frames(const Drawing *frames, size_t count, Buffer *out)
{
    static const double FRAME_SECONDS = 0.8, LAST_FRAME_TURNS = 4;
    double width = 0, height = 0, turns = (double)count - 1 + LAST_FRAME_TURNS;
    for (size_t i = 0; i < count; i++) {
        width = fmax(width, frames[i].width);
        height = fmax(height, frames[i].height);
    }
    add_opening(out, width, height);
    for (size_t i = 0; i < count; i++) {
        bool is_last = i + 1 == count;
        buffer_printf(
            out,
            "<g visibility=\"%s\"><animate attributeName=\"visibility\" values=\"hidden;visible;hidden\" "
            "keyTimes=\"0;%.4f;%.4f\" calcMode=\"discrete\" dur=\"%.1fs\" repeatCount=\"indefinite\"/>\n",
            is_last ? "visible" : "hidden", (double)i / turns, is_last ? 1 : (double)(i + 1) / turns,
            turns * FRAME_SECONDS);
        add_shapes(out, &frames[i]);
        buffer_add(out, "</g>\n");
    }
    buffer_add(out, "</svg>\n");
}
