#include "view/paper/drawing.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/unicode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double SMALLEST_SIZE = 5.5, LINE_SPACING = 1.45;

Ink ink_mix(Ink from, Ink to, double share)
{
    Ink mixed = 0;
    for (int shift = 0; shift <= 16; shift += 8)
        mixed |= (Ink)lround((from >> shift & 0xff) * (1 - share) + (to >> shift & 0xff) * share) << shift;
    return mixed;
}

void drawing_free(Drawing *drawing)
{
    for (size_t i = 0; i < drawing->count; i++) {
        free(drawing->shapes[i].points);
        free(drawing->shapes[i].text);
    }
    free(drawing->shapes);
    *drawing = (Drawing){0};
}

static void add(Drawing *drawing, Shape shape)
{
    ARRAY_PUSH(drawing->shapes, drawing->count, drawing->capacity, shape);
}

void drawing_box(Drawing *drawing, Box box, Brush brush)
{
    add(drawing, (Shape){.kind = SHAPE_BOX, .box = box, .brush = brush});
}

void drawing_ellipse(Drawing *drawing, Box box, Brush brush)
{
    add(drawing, (Shape){.kind = SHAPE_ELLIPSE, .box = box, .brush = brush});
}

void drawing_path(Drawing *drawing, const Point *points, size_t count, Brush brush)
{
    if (count >= 2)
        add(drawing, (Shape){.kind = SHAPE_PATH,
                             .brush = brush,
                             .points = alloc_copy(points, count * sizeof *points),
                             .point_count = count});
}

void drawing_line(Drawing *drawing, Point from, Point to, Ink ink, double line_width)
{
    drawing_path(drawing, (Point[]){from, to}, 2, (Brush){NO_INK, ink, line_width, false});
}

void drawing_arrow(Drawing *drawing, Point from, Point to, Ink ink)
{
    double angle = atan2(to.y - from.y, to.x - from.x), dx = cos(angle), dy = sin(angle);
    Point neck = {to.x - 7 * dx, to.y - 7 * dy};
    drawing_line(drawing, from, neck, ink, 1);
    Point head[] = {to, {neck.x - 3 * dy, neck.y + 3 * dx}, {neck.x + 3 * dy, neck.y - 3 * dx}};
    drawing_path(drawing, head, COUNT_OF(head), (Brush){ink, NO_INK, 0, false});
}

// The lines are those on which x + y is a multiple of the pitch, so that neighbouring boxes match.
void drawing_hatch(Drawing *drawing, Box box, Ink ink, double pitch)
{
    double right = box.x + box.width, bottom = box.y + box.height;
    for (long line = lround(ceil((box.x + box.y) / pitch)); (double)line * pitch < right + bottom; line++) {
        double sum = (double)line * pitch, left_x = fmax(box.x, sum - bottom),
               right_x = fmin(right, sum - box.y);
        drawing_line(drawing, (Point){left_x, sum - left_x}, (Point){right_x, sum - right_x}, ink, 0.5);
    }
}

double drawing_text_width(const char *text, double size)
{
    return unicode_columns(text) * size * DRAWING_ADVANCE;
}

void drawing_text(Drawing *drawing, Point at, Lettering lettering, const char *format, ...)
{
    Buffer raw = {0}, clean = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&raw, format, arguments);
    va_end(arguments);
    const char *next = buffer_text(&raw);
    for (uint32_t character; (character = unicode_next(&next)) != 0;) {
        char encoded[5];
        bool is_barred_from_xml = character == 0xFFFE || character == 0xFFFF;
        unicode_encode(is_barred_from_xml ? UNICODE_REPLACEMENT : unicode_harmless(character), encoded);
        buffer_add(&clean, encoded);
    }
    buffer_free(&raw);
    if (clean.length > 0)
        add(drawing, (Shape){.kind = SHAPE_TEXT,
                             .box = {at.x, at.y + lettering.size * 0.35, 0, 0},
                             .lettering = lettering,
                             .text = buffer_take(&clean)});
}

void drawing_label(Drawing *drawing, Box box, Lettering lettering, const char *text)
{
    double room = box.width - 2;
    double fitting = fmin(room / fmax(drawing_text_width(text, 1), 1e-9), box.height * 0.85);
    if (box.height * 0.85 < SMALLEST_SIZE)
        return;
    lettering.size = fmin(lettering.size, fmax(fitting, SMALLEST_SIZE));
    lettering.anchor = ANCHOR_MIDDLE;
    Point centre = {box.x + box.width / 2, box.y + box.height / 2};
    int columns = (int)(room / (lettering.size * DRAWING_ADVANCE));
    if (fitting >= SMALLEST_SIZE)
        drawing_text(drawing, centre, lettering, "%s", text);
    else if (columns >= 5)
        drawing_text(drawing, centre, lettering, "%.*s…", (int)unicode_fit(text, columns - 1), text);
}

// Parts prose into its letters and, byte for byte, whether each is bold ('b') or not.
static void split_markup(const char *text, Buffer *letters, Buffer *weights)
{
    bool is_bold = false;
    for (const char *at = text; *at; at++) {
        if (at[0] == '*' && at[1] == '*') {
            is_bold = !is_bold;
            at++;
        } else if (*at != '`') {
            buffer_add_char(letters, *at);
            buffer_add_char(weights, is_bold ? 'b' : ' ');
        }
    }
}

double drawing_paragraph(Drawing *drawing, Point at, double width, Lettering lettering, const char *text)
{
    Buffer letters = {0}, weights = {0};
    split_markup(text, &letters, &weights);
    double pitch = lettering.size * LINE_SPACING, height = 0;
    int columns = MAX(2, (int)(width / (lettering.size * DRAWING_ADVANCE)));
    for (const char *line = buffer_text(&letters), *rest; *line; line = rest) {
        size_t length = unicode_wrap(line, columns, &rest);
        const char *weight = weights.data + (line - letters.data);
        Point pen = {at.x, at.y + height + pitch / 2};
        for (size_t from = 0, run; from < length; from += run) {
            lettering.bold = weight[from] == 'b';
            run = MIN(strspn(weight + from, lettering.bold ? "b" : " "), length - from);
            char *words = text_copy_n(line + from, run);
            drawing_text(drawing, pen, lettering, "%s", words);
            drawing->shapes[drawing->count - 1].runs_on = from > 0;
            free(words);
        }
        height += pitch;
    }
    buffer_free(&letters);
    buffer_free(&weights);
    return height;
}

void drawing_place(Drawing *drawing, const Drawing *part, Point origin, double scale)
{
    for (size_t i = 0; i < part->count; i++) {
        Shape shape = part->shapes[i];
        shape.box = (Box){origin.x + shape.box.x * scale, origin.y + shape.box.y * scale,
                          shape.box.width * scale, shape.box.height * scale};
        shape.brush.line_width *= scale;
        shape.lettering.size *= scale;
        shape.text = shape.text ? text_copy(shape.text) : NULL;
        shape.points = shape.points ? alloc_copy(shape.points, shape.point_count * sizeof(Point)) : NULL;
        for (size_t p = 0; shape.points && p < shape.point_count; p++)
            shape.points[p] =
                (Point){origin.x + shape.points[p].x * scale, origin.y + shape.points[p].y * scale};
        add(drawing, shape);
    }
}
