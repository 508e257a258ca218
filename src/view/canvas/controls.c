// Headings, boxes, bars, key hints, lists and tables.
#include "view/canvas/widgets.h"

#include "base/alloc.h"

#include <math.h>
#include <string.h>

void widget_heading(Canvas *canvas, int x, int y, int width, const char *title)
{
    int end = canvas_fit(canvas, x, y, width, ALIGN_LEFT, ROLE_MUTED | STYLE_BOLD, title) + (*title != '\0');
    canvas_fill(canvas, (Rect){end, y, x + width - end, 1}, ROLE_RULE, "─");
}

Rect widget_box(Canvas *canvas, Rect rect, const char *title)
{
    canvas_fill(canvas, rect, ROLE_TEXT, " ");
    if (rect.width < 8 || rect.height < 3)
        return rect;
    int right = rect.x + rect.width - 1, bottom = rect.y + rect.height - 1;
    canvas_fill(canvas, (Rect){rect.x, rect.y, rect.width, 1}, ROLE_MUTED, "─");
    canvas_fill(canvas, (Rect){rect.x, bottom, rect.width, 1}, ROLE_MUTED, "─");
    canvas_fill(canvas, (Rect){rect.x, rect.y, 1, rect.height}, ROLE_MUTED, "│");
    canvas_fill(canvas, (Rect){right, rect.y, 1, rect.height}, ROLE_MUTED, "│");
    canvas_text(canvas, rect.x, rect.y, ROLE_MUTED, "┌");
    canvas_text(canvas, right, rect.y, ROLE_MUTED, "┐");
    canvas_text(canvas, rect.x, bottom, ROLE_MUTED, "└");
    canvas_text(canvas, right, bottom, ROLE_MUTED, "┘");
    if (title && *title) {
        canvas_text(canvas, rect.x + 1, rect.y, ROLE_TEXT, " ");
        int end = canvas_fit(canvas, rect.x + 2, rect.y, rect.width - 5, ALIGN_LEFT, STYLE_BOLD, title);
        canvas_text(canvas, end, rect.y, ROLE_TEXT, " ");
    }
    return (Rect){rect.x + 2, rect.y + 1, rect.width - 4, rect.height - 2};
}

void widget_bar(Canvas *canvas, int x, int y, int width, double share, Style ink)
{
    static const char *const partial[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    if (width <= 0 || isnan(share))
        return;
    int eighths = share > 0 ? MAX(1, (int)lround(MIN(share, 1) * width * 8)) : 0;
    canvas_fill(canvas, (Rect){x, y, width, 1}, ROLE_RULE, "╌");
    canvas_fill(canvas, (Rect){x, y, eighths / 8, 1}, ink, "█");
    canvas_text(canvas, x + eighths / 8, y, ink, partial[eighths % 8]);
}

void widget_meter(Canvas *canvas, int x, int y, int width, int label_width, const char *label, double share,
                  Style ink, const char *value)
{
    Rect row = {x, y, width, 1};
    Rect number = rect_take_right(&row, MAX(canvas_text_width(value), 5) + 1);
    Rect name = rect_take_left(&row, label_width + 1);
    canvas_fit(canvas, name.x, y, name.width - 1, ALIGN_LEFT, ROLE_MUTED, label);
    widget_bar(canvas, row.x, y, row.width, share, ink);
    canvas_fit(canvas, number.x, y, number.width, ALIGN_RIGHT, STYLE_BOLD, value);
}

int widget_hints(Canvas *canvas, int x, int y, int width, const char *hints)
{
    int right = x + width;
    while (*hints) {
        int key_length = (int)strcspn(hints, "|");
        const char *meaning = hints + key_length + (hints[key_length] != '\0');
        int meaning_length = (int)strcspn(meaning, "|");
        const char *next = meaning + meaning_length + (meaning[meaning_length] != '\0');
        Buffer pair = {0};
        buffer_printf(&pair, "%.*s %.*s", key_length, hints, meaning_length, meaning);
        if (x + canvas_text_width(buffer_text(&pair)) <= right) {
            int end = canvas_text(canvas, x, y, ROLE_BAR, buffer_text(&pair));
            canvas_printf(canvas, x, y, ROLE_BAR_KEY, "%.*s", key_length, hints);
            x = end + 2;
        }
        buffer_free(&pair);
        hints = next;
    }
    return x;
}

void widget_scroll(Canvas *canvas, Rect rect, ListCursor *cursor, int count)
{
    int rows = MAX(rect.height, 1);
    cursor->chosen = CLAMP(cursor->chosen, 0, count - 1);
    cursor->top = CLAMP(cursor->top, cursor->chosen - rows + 1, cursor->chosen);
    cursor->top = CLAMP(cursor->top, 0, count - rows);
    if (count <= rows || canvas->is_paper || rect.height <= 0 || rect.width <= 0)
        return;
    int x = rect.x + rect.width - 1;
    int thumb = MAX(1, rows * rows / count);
    int offset = (int)((int64_t)(rows - thumb) * cursor->top / (count - rows));
    canvas_fill(canvas, (Rect){x, rect.y, 1, rows}, ROLE_RULE, "│");
    canvas_fill(canvas, (Rect){x, rect.y + offset, 1, thumb}, ROLE_MUTED, "█");
}

void widget_table_row(Canvas *canvas, int x, int y, int width, const TableColumn *columns, size_t count,
                      const char *const *cells, Style style)
{
    int spare = width + 2, elastic = 0;
    for (size_t i = 0; i < count; i++) {
        spare -= columns[i].width + 2;
        elastic += columns[i].width == 0;
    }
    Rect row = {x, y, width, 1};
    canvas_fill(canvas, row, style, " ");
    for (size_t i = 0; i < count; i++) {
        Rect cell = rect_take_left(&row, columns[i].width ? columns[i].width : MAX(spare / elastic, 4));
        const char *text = cells ? cells[i] : columns[i].title;
        canvas_fit(canvas, cell.x, y, cell.width, columns[i].align, style, text ? text : "");
        rect_take_left(&row, 2);
    }
}
