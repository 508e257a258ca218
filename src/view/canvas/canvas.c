#include "view/canvas/canvas.h"

#include "base/alloc.h"
#include "base/unicode.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *symbols;
    char stand_in;
} stand_ins[] = {
    {"▶▸►→›»❯≥", '>'},  {"◀◂◄←‹«≤", '<'}, {"▲▴↑↕", '^'},   {"▼▾↓", 'v'},      {"○◦◇□°", 'o'},
    {"●•◆■▪★", '*'},    {"·…░┄┈╌", '.'},  {"▒∶÷", ':'},    {"─–—−╴╶▂▃", '-'}, {"━═≡▄▅▆", '='},
    {"│┃║┆┊╎▏▎▕", '|'}, {"▁", '_'},       {"×✗✕✖", 'x'},   {"✓✔±", '+'},      {"≈", '~'},
    {"‘’", '\''},       {"“”", '"'},      {"µμ", 'u'},     {"⌈⌊", '['},       {"⌉⌋", ']'},
    {"╱", '/'},         {"╲", '\\'},      {"\u00a0", ' '},
};

static uint32_t ascii_for(uint32_t character)
{
    char encoded[5];
    unicode_encode(character, encoded);
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        if (strstr(stand_ins[i].symbols, encoded))
            return (uint32_t)stand_ins[i].stand_in;
    if (character >= 0x2500 && character <= 0x257f) // box drawing
        return '+';
    return character >= 0x2580 && character <= 0x259f ? '#' : '?'; // block elements
}

void canvas_reset(Canvas *canvas, int width, int height)
{
    width = MAX(width, 0);
    height = MAX(height, 0);
    size_t count = (size_t)width * (size_t)height;
    if (!canvas->cells || width != canvas->width || height != canvas->height)
        canvas->cells = alloc_resize(canvas->cells, count + 1, sizeof *canvas->cells);
    for (size_t i = 0; i < count; i++)
        canvas->cells[i] = (CanvasCell){.glyph = ' '};
    canvas->width = width;
    canvas->height = height;
    canvas->clip = (Rect){0, 0, width, height};
    canvas->caret_x = canvas->caret_y = -1;
}

void canvas_copy(Canvas *to, const Canvas *from)
{
    size_t count = (size_t)from->width * (size_t)from->height;
    CanvasCell *cells = alloc_resize(to->cells, count + 1, sizeof *cells);
    if (count)
        memcpy(cells, from->cells, count * sizeof *cells);
    *to = *from;
    to->cells = cells;
}

void canvas_free(Canvas *canvas)
{
    free(canvas->cells);
    *canvas = (Canvas){0};
}

static CanvasCell *cell_at(const Canvas *canvas, int x, int y)
{
    return &canvas->cells[(size_t)y * (size_t)canvas->width + (size_t)x];
}

const CanvasCell *canvas_cell(const Canvas *canvas, int x, int y)
{
    return cell_at(canvas, x, y);
}

static Rect overlap(Rect a, Rect b)
{
    int x = MAX(a.x, b.x), y = MAX(a.y, b.y);
    int right = MIN(a.x + a.width, b.x + b.width), bottom = MIN(a.y + a.height, b.y + b.height);
    return (Rect){x, y, MAX(right - x, 0), MAX(bottom - y, 0)};
}

Rect canvas_clip(Canvas *canvas, Rect rect)
{
    Rect old = canvas->clip;
    canvas->clip = overlap(old, rect);
    return old;
}

// Overwriting either half of a wide character blanks the other.
static void put_cell(Canvas *canvas, int x, int y, uint32_t glyph, Style style)
{
    if (!rect_contains(canvas->clip, x, y))
        return;
    CanvasCell *cell = cell_at(canvas, x, y);
    if (cell->glyph == 0)
        cell[-1] = (CanvasCell){' ', 0, cell[-1].style};
    if (x + 1 < canvas->width && cell[1].glyph == 0)
        cell[1].glyph = ' ';
    *cell = (CanvasCell){glyph, 0, style};
}

static void put_wide(Canvas *canvas, int x, int y, uint32_t glyph, Style style)
{
    uint32_t half = canvas->is_ascii ? '?' : ' ';
    put_cell(canvas, x, y, half, style);
    put_cell(canvas, x + 1, y, half, style);
    if (canvas->is_ascii || !rect_contains(canvas->clip, x, y) || !rect_contains(canvas->clip, x + 1, y))
        return;
    cell_at(canvas, x, y)->glyph = glyph;
    cell_at(canvas, x + 1, y)->glyph = 0;
}

static void put_mark(Canvas *canvas, int x, int y, uint32_t mark)
{
    if (canvas->is_ascii || !rect_contains(canvas->clip, x, y))
        return;
    CanvasCell *cell = cell_at(canvas, x, y);
    (cell->glyph ? cell : cell - 1)->mark = mark;
}

// Draws the text up to `end`, or all of it if that is NULL.
static int put_text(Canvas *canvas, int x, int y, Style style, const char *text, const char *end)
{
    int start = x;
    while (*text && (!end || text < end)) {
        uint32_t character = unicode_harmless(unicode_next(&text));
        int width = unicode_width(character);
        if (width == 0 && x > start)
            put_mark(canvas, x - 1, y, character);
        else if (width == 2)
            put_wide(canvas, x, y, character, style);
        else if (width == 1)
            put_cell(canvas, x, y, canvas->is_ascii && character > 127 ? ascii_for(character) : character,
                     style);
        x += width;
    }
    return x;
}

int canvas_text(Canvas *canvas, int x, int y, Style style, const char *text)
{
    return put_text(canvas, x, y, style, text, NULL);
}

int canvas_printf(Canvas *canvas, int x, int y, Style style, const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    x = canvas_text(canvas, x, y, style, buffer_text(&text));
    buffer_free(&text);
    return x;
}

int canvas_fit(Canvas *canvas, int x, int y, int width, Align align, Style style, const char *text)
{
    if (width <= 0)
        return x;
    int spare = width - canvas_text_width(text);
    if (spare >= 0)
        return canvas_text(canvas,
                           x + (align == ALIGN_LEFT    ? 0
                                : align == ALIGN_RIGHT ? spare
                                                       : spare / 2),
                           y, style, text);
    x = put_text(canvas, x, y, style, text, text + unicode_fit(text, width - 1));
    return canvas_text(canvas, x, y, style, "…");
}

void canvas_fill(Canvas *canvas, Rect rect, Style style, const char *symbol)
{
    uint32_t glyph = unicode_harmless(unicode_next(&symbol));
    if (canvas->is_ascii && glyph > 127)
        glyph = ascii_for(glyph);
    rect = overlap(rect, canvas->clip);
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            put_cell(canvas, x, y, glyph, style);
}

void canvas_emphasise(Canvas *canvas, Rect rect, Style attributes)
{
    rect = overlap(rect, canvas->clip);
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            cell_at(canvas, x, y)->style |= attributes;
}

void canvas_restyle(Canvas *canvas, Rect rect, Style style)
{
    rect = overlap(rect, canvas->clip);
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            cell_at(canvas, x, y)->style = style;
}

int canvas_text_width(const char *text)
{
    return unicode_columns(text);
}

static void add_character(Buffer *text, uint32_t character)
{
    char encoded[5];
    if (character)
        buffer_append(text, encoded, unicode_encode(character, encoded));
}

void canvas_to_text(const Canvas *canvas, Buffer *text)
{
    for (int y = 0; y < canvas->height; y++) {
        int end = canvas->width;
        while (end > 0 && cell_at(canvas, end - 1, y)->glyph == ' ')
            end--;
        for (int x = 0; x < end; x++) {
            add_character(text, cell_at(canvas, x, y)->glyph);
            add_character(text, cell_at(canvas, x, y)->mark);
        }
        buffer_add_char(text, '\n');
    }
}

bool rect_contains(Rect rect, int x, int y)
{
    return x >= rect.x && y >= rect.y && x < rect.x + rect.width && y < rect.y + rect.height;
}

Rect rect_take_top(Rect *rect, int rows)
{
    rows = CLAMP(rows, 0, rect->height);
    rect->y += rows;
    rect->height -= rows;
    return (Rect){rect->x, rect->y - rows, rect->width, rows};
}

Rect rect_take_bottom(Rect *rect, int rows)
{
    rows = CLAMP(rows, 0, rect->height);
    rect->height -= rows;
    return (Rect){rect->x, rect->y + rect->height, rect->width, rows};
}

Rect rect_take_left(Rect *rect, int columns)
{
    columns = CLAMP(columns, 0, rect->width);
    rect->x += columns;
    rect->width -= columns;
    return (Rect){rect->x - columns, rect->y, columns, rect->height};
}

Rect rect_take_right(Rect *rect, int columns)
{
    columns = CLAMP(columns, 0, rect->width);
    rect->width -= columns;
    return (Rect){rect->x + rect->width, rect->y, columns, rect->height};
}
