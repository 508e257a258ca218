// Wrapped text, in one style or several.
#include "view/canvas/widgets.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/unicode.h"

#include <stdlib.h>
#include <string.h>

// Text without its markup, and a style for each of its bytes.
typedef struct {
    char *text;
    Style *styles;
} StyledText;

static StyledText styled_text_new(char *text, Style style)
{
    size_t length = strlen(text);
    StyledText styled = {text, alloc_new(length + 1, sizeof(Style))};
    for (size_t i = 0; i < length; i++)
        styled.styles[i] = style;
    return styled;
}

static int draw_line(Canvas *canvas, int x, int y, const StyledText *styled, size_t start, size_t end)
{
    while (start < end) {
        size_t stop = start;
        while (stop < end && styled->styles[stop] == styled->styles[start])
            stop++;
        x = canvas_printf(canvas, x, y, styled->styles[start], "%.*s", (int)(stop - start),
                          styled->text + start);
        start = stop;
    }
    return x;
}

// Frees `styled`.
static int draw_wrapped(Canvas *canvas, Rect rect, StyledText styled)
{
    Rect clip = canvas ? canvas_clip(canvas, rect) : rect;
    int rows = 0;
    for (const char *line = styled.text, *rest; *line && rect.width > 0; line = rest, rows++) {
        size_t start = (size_t)(line - styled.text), length = unicode_wrap(line, rect.width, &rest);
        if (!canvas || rows >= rect.height)
            continue;
        int x = draw_line(canvas, rect.x, rect.y + rows, &styled, start, start + length);
        if (*rest && rows == rect.height - 1)
            canvas_text(canvas, MIN(x, rect.x + rect.width - 1), rect.y + rows, styled.styles[start], "…");
    }
    if (canvas)
        canvas->clip = clip;
    free(styled.text);
    free(styled.styles);
    return rows;
}

int widget_paragraph(Canvas *canvas, Rect rect, Style style, const char *text)
{
    return draw_wrapped(canvas, rect, styled_text_new(text_copy(text), style));
}

int widget_prose(Canvas *canvas, Rect rect, Style style, const char *text)
{
    StyledText styled = styled_text_new(text_copy(text), style);
    bool is_bold = false, is_code = false;
    size_t length = 0;
    for (; *text; text++) {
        if (*text == '`' && (is_code || strchr(text + 1, '`'))) {
            is_code = !is_code;
        } else if (!is_code && text[0] == '*' && text[1] == '*') {
            is_bold = !is_bold;
            text++;
        } else {
            styled.styles[length] = (is_code ? ROLE_ACCENT : style) | (is_bold ? STYLE_BOLD : 0);
            styled.text[length++] = *text;
        }
    }
    styled.text[length] = '\0';
    return draw_wrapped(canvas, rect, styled);
}

int widget_statement(Canvas *canvas, Rect rect, const char *lead, const char *rest)
{
    StyledText styled =
        styled_text_new(text_format("%s%s%s", lead, *lead && *rest ? " " : "", rest), ROLE_TEXT);
    for (size_t i = 0; lead[i]; i++)
        styled.styles[i] |= STYLE_BOLD;
    return draw_wrapped(canvas, rect, styled);
}
