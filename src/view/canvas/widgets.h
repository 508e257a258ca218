// The pieces that panes are drawn from. Each stays inside its rectangle, at any size.
#pragma once

#include "view/canvas/canvas.h"

#include <stddef.h>

// Wraps text at spaces, at newlines and between CJK characters. Returns the rows that the whole text needs;
// with a NULL canvas it only measures. Text that does not fit ends in an ellipsis.
int widget_paragraph(Canvas *canvas, Rect rect, Style style, const char *text);
// The same for our own prose and lessons, where **this** is bold and `this` is accented.
int widget_prose(Canvas *canvas, Rect rect, Style style, const char *text);
// The same with a bold opening, for sentences that quote users' text.
int widget_statement(Canvas *canvas, Rect rect, const char *lead, const char *rest);

// A title with a rule running on to the right edge.
void widget_heading(Canvas *canvas, int x, int y, int width, const char *title);
// Blanks `rect`, frames it, and returns the room inside.
Rect widget_box(Canvas *canvas, Rect rect, const char *title);

// A bar in eighths of a column on a faint track; any share above 0 shows. `ink` is a STYLE_INK or text role.
void widget_bar(Canvas *canvas, int x, int y, int width, double share, Style ink);
// "label ███░░ value" across `width`. A share that is NaN draws no bar.
void widget_meter(Canvas *canvas, int x, int y, int width, int label_width, const char *label, double share,
                  Style ink, const char *value);

// Pairs of key and meaning parted by '|', such as "↑↓|row|enter|open". Pairs that do not fit are left out.
// Returns the column after the last.
int widget_hints(Canvas *canvas, int x, int y, int width, const char *hints);

// The chosen row of a list and the first row on screen.
typedef struct {
    int chosen, top;
} ListCursor;

// Keeps the chosen row within `count` and on the screen, and draws a scroll bar in the last column of `rect`
// when the list is longer than it. The caller then draws rows `top` to `top + rect.height - 1`.
void widget_scroll(Canvas *canvas, Rect rect, ListCursor *cursor, int count);

typedef struct {
    const char *title;
    int width; // 0: a share of the room that is left
    Align align;
} TableColumn;

// One row of a table, with two blanks between columns. NULL `cells` draws the titles. A filled style, such as
// ROLE_HIGHLIGHT, colours the whole row.
void widget_table_row(Canvas *canvas, int x, int y, int width, const TableColumn *columns, size_t count,
                      const char *const *cells, Style style);

typedef struct {
    const char *name;    // for the key; may be NULL
    const double *x, *y; // x ascends; a y that is NaN is a gap
    size_t count;
    Style ink;
    bool is_line; // a thin line over the others, as for an estimate; otherwise filled columns
} PlotSeries;

typedef struct {
    double x;
    const char *label;
    Style ink;
} PlotMark;

typedef struct {
    const char *x_title, *y_title; // may be NULL
    bool y_is_share;               // label it in percent
    double y_max;                  // 0: 100% for a share, else the highest point
    const PlotSeries *series;
    size_t series_count;
    const PlotMark *marks; // pointed at from below the axis: a knee, the present value
    size_t mark_count;
} Plot;

// A curve with axes, ticks and a key. It reads well from 24x7 up.
void widget_plot(Canvas *canvas, Rect rect, const Plot *plot);
