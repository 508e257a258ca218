#include "view/paper/figure.h"

#include "base/alloc.h"
#include "base/text.h"
#include "formats/lesson.h"
#include "view/paper/picture.h"
#include "view/paper/writers.h"
#include "view/shell/state.h"
#include "view/shell/subject.h"

#include <stdlib.h>
#include <string.h>

typedef enum { FILE_TEXT, FILE_SVG, FILE_PNG, FILE_PDF, FILE_UNKNOWN } FileType;

static FileType type_of(const char *path)
{
    static const char *const extensions[] = {
        [FILE_TEXT] = ".txt", [FILE_SVG] = ".svg", [FILE_PNG] = ".png", [FILE_PDF] = ".pdf"};
    FileType type = 0;
    while (type < FILE_UNKNOWN && !text_ends(path, extensions[type]))
        type++;
    return type == FILE_UNKNOWN && (strcmp(path, "-") == 0 || text_starts(path, "/dev/")) ? FILE_TEXT : type;
}

bool figure_check_path(const char *path, Error *error)
{
    return type_of(path) != FILE_UNKNOWN ||
           error_usage(error, "a figure's name ends in .svg, .png, .pdf or .txt, unlike '%s'", path);
}

bool figure_holds_pages(const char *path)
{
    return type_of(path) == FILE_PDF || type_of(path) == FILE_TEXT;
}

// What is to be saved: text, or pages, as the path's type has it.
typedef struct {
    FileType type;
    Buffer bytes;
    Drawing *pages;
    size_t page_count, page_capacity;
} Sheaf;

static Drawing *add_page(Sheaf *sheaf)
{
    ARRAY_PUSH(sheaf->pages, sheaf->page_count, sheaf->page_capacity, (Drawing){0});
    return &sheaf->pages[sheaf->page_count - 1];
}

static bool encode(Sheaf *sheaf, const PaperWriters *writers, Error *error)
{
    if ((sheaf->type == FILE_PNG || sheaf->type == FILE_PDF) && !writers)
        return error_set(error,
                         "this warpstep was built without cairo, which PNG and PDF need; save as SVG, or "
                         "install pango's development files and build again");
    if (sheaf->type == FILE_PNG)
        return writers->png(sheaf->pages, &sheaf->bytes, error);
    if (sheaf->type == FILE_PDF)
        return writers->pdf(sheaf->pages, sheaf->page_count, &sheaf->bytes, error);
    if (sheaf->type == FILE_SVG && sheaf->page_count > 1)
        write_svg_frames(sheaf->pages, sheaf->page_count, &sheaf->bytes);
    else if (sheaf->type == FILE_SVG)
        write_svg(sheaf->pages, &sheaf->bytes);
    return true;
}

// Saves the sheaf if it is whole, and frees it.
static bool conclude(const View *view, Sheaf *sheaf, bool is_whole, const char *path, Error *error)
{
    const Host *host = workspace_host(view_workspace(view));
    bool is_saved = is_whole && workspace_check_output(view_workspace(view), path, error) &&
                    encode(sheaf, host->paper, error) &&
                    host->save(path, buffer_text(&sheaf->bytes), sheaf->bytes.length, error);
    for (size_t i = 0; i < sheaf->page_count; i++)
        drawing_free(&sheaf->pages[i]);
    free(sheaf->pages);
    buffer_free(&sheaf->bytes);
    return is_saved;
}

bool figure_save(View *view, const char *path, const FigureOptions *options, Progress *progress, Error *error)
{
    Run *run = view_run(view);
    if (!figure_check_path(path, error) || (run_is_modelled(run) && !run_finish(run, progress, error)))
        return false;
    Sheaf sheaf = {.type = type_of(path)};
    bool is_whole = sheaf.type == FILE_TEXT ? subject_text(view, options, &sheaf.bytes, error)
                                            : subject_draw(view, options, add_page(&sheaf), error);
    return conclude(view, &sheaf, is_whole, path, error);
}

static bool add_step(Sheaf *sheaf, View *view, size_t step, const FigureOptions *options, Error *error)
{
    lesson_steps_go_on(view, step);
    view_finish(view);
    if (view_failure(view)) {
        *error = *view_failure(view);
        return false;
    }
    return sheaf->type == FILE_TEXT ? handout_page_text(view, step, options, &sheaf->bytes, error)
                                    : handout_draw_page(view, step, options, add_page(sheaf), error);
}

bool figure_save_handout(View *view, const char *path, const FigureOptions *options, Error *error)
{
    const Lesson *lesson = workspace_lesson(view_workspace(view));
    Sheaf sheaf = {.type = type_of(path)};
    bool is_whole = figure_check_path(path, error);
    for (size_t step = 0; is_whole && step < lesson->step_count; step++) {
        LessonStepKind kind = lesson->steps[step].kind;
        if (!options->blank || kind == LESSON_STEP || kind == LESSON_QUESTION)
            is_whole = add_step(&sheaf, view, step, options, error);
    }
    return conclude(view, &sheaf, is_whole, path, error);
}

static void add_screen(Sheaf *sheaf, View *view, const FigureOptions *options)
{
    Canvas canvas = {.is_ascii = options->ascii};
    view_draw(view, &canvas);
    if (sheaf->type == FILE_TEXT) {
        canvas_to_text(&canvas, &sheaf->bytes);
    } else {
        Drawing *page = add_page(sheaf);
        page->width = canvas.width * PICTURE_CELL_WIDTH;
        page->height = canvas.height * PICTURE_CELL_HEIGHT;
        picture_draw(page, (Point){0, 0}, &canvas, options->mono);
    }
    canvas_free(&canvas);
}

bool figure_save_screen(View *view, const char *path, const FigureOptions *options, Error *error)
{
    Sheaf sheaf = {.type = type_of(path)};
    add_screen(&sheaf, view, options);
    return conclude(view, &sheaf, figure_check_path(path, error), path, error);
}

bool figure_save_animation(View *view, const char *path, const FigureOptions *options, bool is_of_screen,
                           const uint32_t *keys, size_t key_count, Error *error)
{
    enum { MOST_FRAMES = 200 };
    if (type_of(path) != FILE_SVG)
        return error_usage(error, "an animation is saved as SVG: give -o FILE.svg");
    if (key_count >= MOST_FRAMES)
        return error_usage(error, "an animation has at most %d frames", MOST_FRAMES);
    Sheaf sheaf = {.type = FILE_SVG};
    bool is_whole = true;
    for (size_t i = 0; is_whole && i <= key_count; i++) {
        if (i > 0)
            view_key(view, keys[i - 1]);
        view_finish(view);
        if (is_of_screen)
            add_screen(&sheaf, view, options);
        else if (!view->prompt.is_open)
            is_whole = subject_draw(view, options, add_page(&sheaf), error);
    }
    return conclude(view, &sheaf, is_whole, path, error);
}
