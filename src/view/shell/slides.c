#include "view/shell/slides.h"

#include "analysis/source_table.h"
#include "base/alloc.h"
#include "base/text.h"
#include "program/suppose.h"
#include "view/shell/state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_VIEW_COLUMNS = 72, LEAST_VIEW_ROWS = 6, GUTTER = 2, WIDEST_SLIDE = 76, BULLET_COLUMNS = 2 };

const SourceFile *snippet_source_file(const View *view)
{
    const RunFacts *facts = view_timeline(view) ? timeline_facts(view_timeline(view)) : NULL;
    return facts && source_table_applies(facts) ? &facts->program->files[program_main_file(facts->program)]
                                                : NULL;
}

static const char *own_code(const View *view)
{
    return lesson_steps_current(view) ? lesson_steps_current(view)->code : NULL;
}

void snippet_text(const View *view, Buffer *out)
{
    const SourceFile *file = snippet_source_file(view);
    Range lines = view->place.source;
    if (own_code(view) || !file || !lines.first) {
        buffer_add(out, own_code(view) ? own_code(view) : "");
        return;
    }
    lines.last = MIN(lines.last, file->line_count);
    size_t indent = SIZE_MAX;
    for (uint64_t line = lines.first; line <= lines.last; line++)
        indent = *file->lines[line - 1] ? MIN(indent, strspn(file->lines[line - 1], " \t")) : indent;
    for (uint64_t line = lines.first; line <= lines.last; line++)
        buffer_printf(out, "%*" PRIu64 "  %s\n", lines.last < 100 ? 2 : 4, line,
                      file->lines[line - 1] + (*file->lines[line - 1] ? indent : 0));
}

// Returns the room that all of it needs. With a NULL canvas it only measures.
static Rect draw_code(const View *view, Canvas *canvas, Rect rect)
{
    const Highlight *highlight = &view->place.highlight;
    Buffer code = {0};
    snippet_text(view, &code);
    Rect needed = {0};
    uint64_t number = own_code(view) ? 1 : view->place.source.first;
    for (char *line = code.data, *end; line && (end = strchr(line, '\n')); line = end + 1, needed.height++) {
        *end = '\0';
        needed.width = MAX(needed.width, canvas_text_width(line) + GUTTER);
        bool is_marked =
            highlight->has_lines && range_holds(highlight->lines, number + (uint64_t)needed.height);
        int y = rect.y + needed.height;
        if (!canvas || needed.height >= rect.height)
            continue;
        canvas_text(canvas, rect.x, y, is_marked ? ROLE_ACCENT | STYLE_BOLD : ROLE_RULE,
                    is_marked ? "▶" : "│");
        canvas_fit(canvas, rect.x + GUTTER, y, rect.width - GUTTER, ALIGN_LEFT,
                   is_marked ? ROLE_ACCENT | STYLE_BOLD : ROLE_TEXT,
                   needed.height + 1 == rect.height && end[1] ? "…" : line);
    }
    buffer_free(&code);
    return needed;
}

int snippet_side_width(const View *view)
{
    int width = draw_code(view, NULL, (Rect){0}).width;
    return width && view->width - 2 - width - GUTTER >= LEAST_VIEW_COLUMNS ? width + GUTTER : 0;
}

void snippet_draw(const View *view, Canvas *canvas, Rect *body)
{
    int side = snippet_side_width(view), rows = draw_code(view, NULL, *body).height;
    Rect rect = side ? rect_take_right(body, side)
                     : rect_take_top(body, CLAMP(rows, 0, MAX(body->height - LEAST_VIEW_ROWS, 0)));
    rect_take_left(&rect, side ? GUTTER : 0);
    rect_take_top(&rect, side && rect.height > rows);
    draw_code(view, canvas, rect);
}

bool slide_is_shown(const View *view)
{
    const LessonStep *step = lesson_steps_current(view);
    return step && step->kind == LESSON_SLIDE && !view->place.has_moved && view->overlay != OVERLAY_WHAT_IF;
}

// Returns the rows that they need. With a NULL canvas it only measures.
static int draw_paragraphs(const char *text, Canvas *canvas, Rect rect, int gap)
{
    int rows = 0;
    for (const char *line = text; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n"), skipped = text_starts(line, "- ") ? strlen("- ") : 0;
        char *paragraph = text_copy_n(line + skipped, length - skipped);
        Rect room = rect;
        rect_take_top(&room, rows);
        if (skipped && canvas && room.height > 0)
            canvas_text(canvas, room.x, room.y, ROLE_ACCENT, "•");
        rect_take_left(&room, skipped ? BULLET_COLUMNS : 0);
        rows += widget_prose(canvas, room, ROLE_TEXT, paragraph) + gap;
        free(paragraph);
        line += length;
    }
    return rows;
}

void slide_draw(const View *view, Canvas *canvas, Rect rect)
{
    const char *text = buffer_text(&view->lesson.text);
    rect_take_left(&rect, MAX(rect.width - WIDEST_SLIDE, 0) / 2);
    rect.width = MIN(rect.width, WIDEST_SLIDE);
    int fixed = 3 + draw_code(view, NULL, rect).height;
    int gap = fixed + draw_paragraphs(text, NULL, rect, 1) <= rect.height;
    int rows = draw_paragraphs(text, NULL, rect, gap);
    rect_take_top(&rect, MAX(rect.height - fixed - rows, 0) / 3);
    Rect title = rect_take_top(&rect, 2 + (fixed + rows <= rect.height));
    canvas_fit(canvas, title.x, title.y, title.width, ALIGN_LEFT, ROLE_ACCENT | STYLE_BOLD,
               lesson_steps_current(view)->title);
    canvas_fill(canvas, (Rect){title.x, title.y + 1, title.width, title.height > 1}, ROLE_ACCENT, "━");
    draw_paragraphs(text, canvas, rect, gap);
    rect_take_top(&rect, rows);
    draw_code(view, canvas, rect);
}
