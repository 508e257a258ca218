// A grid of styled cells. All text enters the screen here, so this is where it is made safe.
#pragma once

#include "base/buffer.h"
#include "view/canvas/theme.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int x, y, width, height;
} Rect;

typedef struct {
    uint32_t glyph; // a printable code point; 0 in the right half of a wide one
    uint32_t mark;  // a combining mark over it, or 0
    Style style;
} CanvasCell;

// Zero-initialise, then canvas_reset. Drawing outside the clip rectangle is harmless and does nothing.
typedef struct {
    int width, height;
    CanvasCell *cells; // row by row
    Rect clip;
    Theme theme;          // set by view_draw
    bool is_ascii;        // set by the caller: symbols become their ASCII stand-ins, other text '?'
    bool is_paper;        // set by the caller: nothing scrolls
    int caret_x, caret_y; // where text is being typed; -1 when it is not
} Canvas;

// Makes the canvas blank and this size; keeps `is_ascii`.
void canvas_reset(Canvas *canvas, int width, int height);
void canvas_copy(Canvas *to, const Canvas *from);
void canvas_free(Canvas *canvas);

const CanvasCell *canvas_cell(const Canvas *canvas, int x, int y);

// Narrows drawing to `rect` within the present clip. Returns the old clip, to be assigned back.
Rect canvas_clip(Canvas *canvas, Rect rect);

// These draw one line of UTF-8 from anywhere, however hostile, and return the column after it.
int canvas_text(Canvas *canvas, int x, int y, Style style, const char *text);
int canvas_printf(Canvas *canvas, int x, int y, Style style, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Align;

// Draws text within `width` columns, ending in an ellipsis when it is too long. Does not pad.
int canvas_fit(Canvas *canvas, int x, int y, int width, Align align, Style style, const char *text);

// Repeats a one-column symbol, such as " " or "─".
void canvas_fill(Canvas *canvas, Rect rect, Style style, const char *symbol);
// Adds attributes to what is already drawn.
void canvas_emphasise(Canvas *canvas, Rect rect, Style attributes);
// Gives it another style.
void canvas_restyle(Canvas *canvas, Rect rect, Style style);

// The columns that canvas_text would take. A stand-in is as wide as its symbol.
int canvas_text_width(const char *text);

// Appends the screen as plain text: a line a row, without trailing blanks.
void canvas_to_text(const Canvas *canvas, Buffer *text);

bool rect_contains(Rect rect, int x, int y);
// Each cuts a strip off `rect`, no larger than what is left, and returns it.
Rect rect_take_top(Rect *rect, int rows);
Rect rect_take_bottom(Rect *rect, int rows);
Rect rect_take_left(Rect *rect, int columns);
Rect rect_take_right(Rect *rect, int columns);
