#include "host/cairo_writers.h"

#ifdef HAVE_CAIRO

#include <cairo-pdf.h>
#include <math.h>
#include <pango/pangocairo.h>

// Sharp on a slide, within what cairo and picture viewers take.
static const double PIXELS_A_POINT = 2.5, LONGEST_SIDE_PIXELS = 8000;

static void set_ink(cairo_t *cairo, Ink ink)
{
    cairo_set_source_rgb(cairo, (ink >> 16) / 255.0, (ink >> 8 & 0xff) / 255.0, (ink & 0xff) / 255.0);
}

// Pango finds a face for each script, where cairo alone would draw Chinese or Korean as boxes.
// Returns the x at which the text ends.
static double paint_text(cairo_t *cairo, PangoLayout *layout, const Shape *shape, double last_end)
{
    PangoFontDescription *font = pango_font_description_new();
    pango_font_description_set_family(font, WRITER_FONTS);
    pango_font_description_set_absolute_size(font, shape->lettering.size * PANGO_SCALE);
    pango_font_description_set_weight(font, shape->lettering.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(layout, font);
    pango_font_description_free(font);
    pango_layout_set_text(layout, shape->text, -1);

    int width;
    pango_layout_get_size(layout, &width, NULL);
    Anchor anchor = shape->lettering.anchor;
    double lead = anchor == ANCHOR_START ? 0 : anchor == ANCHOR_MIDDLE ? 0.5 : 1;
    set_ink(cairo, shape->lettering.ink);
    double x = shape->runs_on ? last_end : shape->box.x - lead * width / PANGO_SCALE;
    cairo_move_to(cairo, x, shape->box.y);
    pango_cairo_show_layout_line(cairo, pango_layout_get_line_readonly(layout, 0));
    return x + (double)width / PANGO_SCALE;
}

static void trace_outline(cairo_t *cairo, const Shape *shape)
{
    Box box = shape->box;
    cairo_new_path(cairo);
    if (shape->kind == SHAPE_BOX) {
        cairo_rectangle(cairo, box.x, box.y, box.width, box.height);
    } else if (shape->kind == SHAPE_PATH) {
        for (size_t i = 0; i < shape->point_count; i++)
            cairo_line_to(cairo, shape->points[i].x, shape->points[i].y);
        if (shape->brush.fill != NO_INK)
            cairo_close_path(cairo);
    } else if (box.width > 0 && box.height > 0) {
        cairo_save(cairo);
        cairo_translate(cairo, box.x + box.width / 2, box.y + box.height / 2);
        cairo_scale(cairo, box.width / 2, box.height / 2);
        cairo_arc(cairo, 0, 0, 1, 0, 2 * M_PI);
        cairo_restore(cairo);
    }
}

static void paint_outline(cairo_t *cairo, const Shape *shape)
{
    const Brush *brush = &shape->brush;
    trace_outline(cairo, shape);
    if (brush->fill != NO_INK) {
        set_ink(cairo, brush->fill);
        cairo_fill_preserve(cairo);
    }
    if (brush->stroke != NO_INK) {
        set_ink(cairo, brush->stroke);
        cairo_set_line_width(cairo, brush->line_width);
        cairo_set_dash(cairo, (double[]){brush_dash(brush)}, brush->dashed ? 1 : 0, 0);
        cairo_stroke(cairo);
    }
}

// Without hinting, text takes the widths that the drawing was laid out for.
static PangoLayout *new_layout(cairo_t *cairo)
{
    PangoLayout *layout = pango_cairo_create_layout(cairo);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(pango_layout_get_context(layout), options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(pango_layout_get_context(layout), FALSE);
    return layout;
}

static cairo_status_t paint_page(cairo_surface_t *surface, const Drawing *drawing, double scale)
{
    cairo_t *cairo = cairo_create(surface);
    cairo_scale(cairo, scale, scale);
    set_ink(cairo, INK_PAPER);
    cairo_paint(cairo);
    PangoLayout *layout = new_layout(cairo);
    double text_end = 0;
    for (size_t i = 0; i < drawing->count; i++) {
        if (drawing->shapes[i].kind == SHAPE_TEXT)
            text_end = paint_text(cairo, layout, &drawing->shapes[i], text_end);
        else
            paint_outline(cairo, &drawing->shapes[i]);
    }
    cairo_show_page(cairo);
    g_object_unref(layout);
    cairo_status_t status = cairo_status(cairo);
    cairo_destroy(cairo);
    return status;
}

static cairo_status_t append_bytes(void *out, const unsigned char *bytes, unsigned length)
{
    buffer_append(out, bytes, length);
    return CAIRO_STATUS_SUCCESS;
}

static bool conclude(cairo_surface_t *surface, cairo_status_t status, Error *error)
{
    cairo_surface_finish(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    return status == CAIRO_STATUS_SUCCESS ||
           error_set(error, "cannot draw the figure: %s", cairo_status_to_string(status));
}

static bool write_png(const Drawing *drawing, Buffer *out, Error *error)
{
    double scale = fmin(PIXELS_A_POINT, LONGEST_SIDE_PIXELS / fmax(drawing->width, drawing->height));
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, (int)ceil(drawing->width * scale), (int)ceil(drawing->height * scale));
    cairo_status_t status = paint_page(surface, drawing, scale);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_write_to_png_stream(surface, append_bytes, out);
    return conclude(surface, status, error);
}

static bool write_pdf(const Drawing *pages, size_t page_count, Buffer *out, Error *error)
{
    cairo_surface_t *surface = cairo_pdf_surface_create_for_stream(append_bytes, out, 1, 1);
    cairo_status_t status = CAIRO_STATUS_SUCCESS;
    for (size_t i = 0; i < page_count && status == CAIRO_STATUS_SUCCESS; i++) {
        cairo_pdf_surface_set_size(surface, pages[i].width, pages[i].height);
        status = paint_page(surface, &pages[i], 1);
    }
    return conclude(surface, status, error);
}

const PaperWriters cairo_writers = {write_png, write_pdf};

#endif
