// A lesson's step as a page: its words above its figure.
#include "base/text.h"
#include "base/unicode.h"
#include "report/lesson.h"
#include "view/shell/slides.h"
#include "view/shell/state.h"
#include "view/shell/subject.h"

#include <math.h>
#include <string.h>

// A4 on its side, in points.
enum {
    PAGE_WIDTH = 842,
    PAGE_HEIGHT = 595,
    PAGE_MARGIN = 40,
    LEAST_FIGURE_HEIGHT = 260,
    TEXT_COLUMNS = 78,
    CODE_PITCH = 13
};

static const double LARGEST_SCALE = 1.25, LEAST_SCALE_WITH_CODE = 0.8;

static const char *place_in_lesson(const Lesson *lesson, size_t step, char *text, size_t size)
{
    LessonStepKind kind = lesson->steps[step].kind;
    return text_print(text, size, "%sstep %zu of %zu",
                      kind == LESSON_QUESTION ? "question, "
                      : kind == LESSON_ANSWER ? "answer, "
                                              : "",
                      step + 1, lesson->step_count);
}

// The step's text without its sentences that start "Press `KEY`", which paper cannot obey.
static bool read_words(View *view, size_t step, const FigureOptions *options, Buffer *words, Error *error)
{
    // Only a question's words give nothing away.
    if (options->blank && lesson_steps_current(view)->kind != LESSON_QUESTION) {
        buffer_add(words, "Work this run out, and fill in the figure.");
        return true;
    }
    if (slide_is_shown(view))
        buffer_printf(words, "**%s**\n", lesson_steps_current(view)->title);
    Buffer all = {0};
    bool is_good = lesson_step_text(view_workspace(view), step, &all, view_progress(view), error);
    const char *rest = buffer_text(&all);
    for (const char *press; (press = strstr(rest, " Press `"));) {
        buffer_append(words, rest, (size_t)(press - rest));
        const char *next = strstr(press, ". ");
        rest = press + strcspn(press, "\n");
        rest = next && next < rest ? next + 1 : rest;
    }
    buffer_add(words, rest);
    buffer_free(&all);
    return is_good;
}

// Returns the y below the words.
static double set_words(Drawing *page, const Lesson *lesson, size_t step, const char *words)
{
    char place[64];
    double width = PAGE_WIDTH - 2 * PAGE_MARGIN, y = PAGE_MARGIN;
    page->width = PAGE_WIDTH;
    drawing_text(page, (Point){PAGE_MARGIN, y}, (Lettering){16, INK_TEXT, ANCHOR_START, true}, "%.*s",
                 (int)unicode_fit(lesson->title, 60), lesson->title);
    drawing_text(page, (Point){PAGE_MARGIN + width, y}, (Lettering){10, INK_MUTED, ANCHOR_END, false}, "%s",
                 place_in_lesson(lesson, step, place, sizeof place));
    y += 15;
    drawing_line(page, (Point){PAGE_MARGIN, y}, (Point){PAGE_MARGIN + width, y}, INK_TEXT, 1);
    y += 9;
    y += drawing_paragraph(page, (Point){PAGE_MARGIN, y}, width,
                           (Lettering){12, INK_TEXT, ANCHOR_START, false}, words);
    return y + 4;
}

// Returns the y below it.
static double set_snippet(Drawing *page, double y, const View *view)
{
    Buffer code = {0};
    snippet_text(view, &code);
    for (const char *line = buffer_text(&code); *line; line += strcspn(line, "\n") + 1) {
        y += CODE_PITCH;
        drawing_text(page, (Point){PAGE_MARGIN, y}, (Lettering){10, INK_TEXT, ANCHOR_START, false}, "%.*s",
                     (int)strcspn(line, "\n"), line);
    }
    buffer_free(&code);
    return y;
}

// The figure's own margin hangs outside the page's. The code of `listed` (which may be NULL) goes under it,
// unless that would make the figure small.
static void set_figure(Drawing *page, double top, const Drawing *figure, const Run *listed)
{
    double width = PAGE_WIDTH - 2 * PAGE_MARGIN, height = page->height - top - PAGE_MARGIN / 2.0;
    double widest = fmin(LARGEST_SCALE, width / (figure->width - 2 * FIGURE_MARGIN));
    double code_height = listed ? listing_height(listed, width) : 0;
    double with_code = (height - code_height) / figure->height;
    bool has_code = code_height > 0 && with_code >= fmin(widest, LEAST_SCALE_WITH_CODE);
    double scale = fmin(widest, has_code ? with_code : height / figure->height);
    drawing_place(page, figure, (Point){PAGE_MARGIN - FIGURE_MARGIN * scale, top}, scale);
    if (has_code)
        listing_draw(page, (Point){PAGE_MARGIN, top + figure->height * scale}, width, listed);
}

bool handout_draw_page(View *view, size_t step, const FigureOptions *options, Drawing *page, Error *error)
{
    Buffer words = {0};
    Drawing figure = {0};
    FigureOptions on_page = *options;
    on_page.is_handout = true;
    bool is_good = read_words(view, step, options, &words, error) &&
                   (slide_is_shown(view) || subject_draw(view, &on_page, &figure, error));
    if (is_good) {
        double top = set_words(page, workspace_lesson(view_workspace(view)), step, buffer_text(&words));
        top = set_snippet(page, top, view);
        // Rather a long page than lost words.
        page->height = fmax(PAGE_HEIGHT, top + (options->blank ? figure.height * LEAST_SCALE_WITH_CODE
                                                               : LEAST_FIGURE_HEIGHT));
        if (figure.count)
            set_figure(page, top, &figure,
                       view_pane(view)->is_on_axis && !options->blank ? view_run(view) : NULL);
    }
    drawing_free(&figure);
    buffer_free(&words);
    return is_good;
}

static void drop_bold_marks(Buffer *words)
{
    size_t kept = 0;
    bool is_code = false;
    for (size_t i = 0; i < words->length; i++) {
        is_code ^= words->data[i] == '`';
        if (!is_code && text_starts(words->data + i, "**"))
            i++;
        else
            words->data[kept++] = words->data[i];
    }
    buffer_truncate(words, kept);
}

bool handout_page_text(View *view, size_t step, const FigureOptions *options, Buffer *out, Error *error)
{
    const Lesson *lesson = workspace_lesson(view_workspace(view));
    char place[64];
    Buffer words = {0}, harmless = {0};
    FigureOptions on_page = *options;
    on_page.is_handout = true;
    buffer_printf(&words, "== %s: %s\n\n", lesson->title, place_in_lesson(lesson, step, place, sizeof place));
    bool is_good = read_words(view, step, options, &words, error);
    drop_bold_marks(&words);
    unicode_add_harmless(&harmless, buffer_text(&words));
    unicode_add_wrapped(out, buffer_text(&harmless), 0, TEXT_COLUMNS);
    buffer_add_char(out, '\n');
    buffer_truncate(&words, 0);
    snippet_text(view, &words);
    unicode_add_harmless(out, buffer_text(&words));
    buffer_add(out, words.length ? "\n" : "");
    is_good = is_good && (slide_is_shown(view) || subject_text(view, &on_page, out, error));
    buffer_add_char(out, '\n');
    buffer_free(&words);
    buffer_free(&harmless);
    return is_good;
}
