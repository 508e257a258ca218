// A page of shapes, which the writers turn into SVG, PNG or PDF. Units are points; y grows downward.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// 0xRRGGBB, or NO_INK.
typedef int32_t Ink;
enum { NO_INK = -1, INK_PAPER = 0xffffff, INK_TEXT = 0x1e1e1e, INK_MUTED = 0x606060, INK_GRID = 0xdcdcdc };

// From `from` at 0 to `to` at 1.
Ink ink_mix(Ink from, Ink to, double share);

typedef struct {
    double x, y;
} Point;

typedef struct {
    double x, y, width, height;
} Box;

typedef struct {
    Ink fill, stroke;
    double line_width;
    bool dashed;
} Brush;

typedef enum { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END } Anchor;

// All text is set in a monospaced face, so its width is known without a font.
#define DRAWING_ADVANCE 0.602 // of a column, in units of the size
typedef struct {
    double size;
    Ink ink;
    Anchor anchor;
    bool bold;
} Lettering;

typedef enum { SHAPE_BOX, SHAPE_ELLIPSE, SHAPE_PATH, SHAPE_TEXT } ShapeKind;

typedef struct {
    ShapeKind kind;
    Box box; // of a text, only x and y: its anchor and its baseline
    Brush brush;
    Point *points; // of a path, which is closed if it has a fill
    size_t point_count;
    Lettering lettering;
    bool runs_on; // it starts where the text before it ends, which only the font knows exactly
    char *text;   // valid UTF-8 without control characters
} Shape;

// Starts zeroed. Whoever draws sets the size; later shapes cover earlier ones.
typedef struct {
    double width, height;
    Shape *shapes;
    size_t count, capacity;
} Drawing;

void drawing_free(Drawing *drawing);

void drawing_box(Drawing *drawing, Box box, Brush brush);
void drawing_ellipse(Drawing *drawing, Box box, Brush brush);
void drawing_path(Drawing *drawing, const Point *points, size_t count, Brush brush);
void drawing_line(Drawing *drawing, Point from, Point to, Ink ink, double line_width);
void drawing_arrow(Drawing *drawing, Point from, Point to, Ink ink);
// Diagonal lines inside the box, `pitch` apart.
void drawing_hatch(Drawing *drawing, Box box, Ink ink, double pitch);

// `at.y` is the middle of the line. The text may hold anything: it is sanitised here.
void drawing_text(Drawing *drawing, Point at, Lettering lettering, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
// Centres the text in the box, smaller or shortened where it must be; nothing where little would be left.
void drawing_label(Drawing *drawing, Box box, Lettering lettering, const char *text);
// Wraps lesson text ('\n' and `**`) to the width from the top left corner `at`. Returns the height taken.
double drawing_paragraph(Drawing *drawing, Point at, double width, Lettering lettering, const char *text);
double drawing_text_width(const char *text, double size);

// Copies `part`, scaled, with its top left corner at `origin`.
void drawing_place(Drawing *drawing, const Drawing *part, Point origin, double scale);
