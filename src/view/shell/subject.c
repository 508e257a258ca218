#include "view/shell/subject.h"

#include "base/text.h"
#include "view/paper/picture.h"
#include "view/shell/state.h"

#include <string.h>

enum { PANE_COLUMNS = 88, PANE_ROWS = 26, LIST_ROWS = 100 };

typedef struct {
    char title[200], sources[64];
} Heading;

static const char *source_of(const Run *run)
{
    if (run_is_doubtful(run))
        return "model, low confidence";
    return title_provenance(run) == PROVENANCE_COUNT ? "unknown" : provenance_name(title_provenance(run));
}

static Heading heading_of(const View *view)
{
    const Run *run = view_run(view);
    const Pane *pane = view_pane(view);
    Buffer title = {0};
    buffer_add(&title, run->name);
    if (pane->varies_settings)
        buffer_printf(&title, " · %s · %s", run->machine.name ? run->machine.name : "", pane->name);
    else
        title_describe_run(&title, view, run, false);
    Heading heading;
    text_assign(heading.title, sizeof heading.title, buffer_text(&title));
    buffer_free(&title);

    const Run *baseline = pane->shows_baseline || text_same(pane->name, "profile")
                              ? workspace_baseline(view_workspace(view))
                              : NULL;
    if (baseline && title_provenance(baseline) != title_provenance(run))
        text_print(heading.sources, sizeof heading.sources, "%s + %s", source_of(baseline), source_of(run));
    else
        text_assign(heading.sources, sizeof heading.sources, source_of(run));
    return heading;
}

static bool is_blank_row(const Canvas *canvas, int y)
{
    for (int x = 0; x < canvas->width; x++) {
        if (canvas_cell(canvas, x, y)->glyph != ' ')
            return false;
    }
    return true;
}

// Without the room that a pane leaves empty on a screen.
static void draw_pane(View *view, const FigureOptions *options, Canvas *canvas)
{
    bool is_long = !view_pane(view)->fills_height && !options->is_handout;
    canvas_reset(canvas, PANE_COLUMNS, is_long ? LIST_ROWS : PANE_ROWS);
    canvas->theme = THEME_LIGHT;
    canvas->is_paper = true;
    bool hid_answer = view->place.hides_answer, was_veiled = view->place.is_veiled;
    view->place.hides_answer |= options->blank;
    view->place.is_veiled |= options->blank;
    view_pane(view)->draw(view, canvas, canvas->clip);
    view->place.hides_answer = hid_answer;
    view->place.is_veiled = was_veiled;
    int kept = 1;
    for (int y = 1; y < canvas->height; y++) {
        if (!is_blank_row(canvas, y) || (y + 1 < canvas->height && !is_blank_row(canvas, y + 1)))
            memmove(canvas->cells + kept++ * PANE_COLUMNS, canvas_cell(canvas, 0, y),
                    PANE_COLUMNS * sizeof(CanvasCell));
    }
    canvas->height = kept;
}

static void draw_picture(View *view, Paper *paper)
{
    Canvas canvas = {0};
    draw_pane(view, paper->options, &canvas);
    paper_begin(paper, canvas.width * PICTURE_CELL_WIDTH + 2 * FIGURE_MARGIN);
    picture_draw(paper->drawing, (Point){FIGURE_MARGIN, paper->y}, &canvas, paper->options->mono);
    paper->y += canvas.height * PICTURE_CELL_HEIGHT + FIGURE_LEADING;
    canvas_free(&canvas);
}

static bool states_problem(const View *view, const FigureOptions *options)
{
    return options->blank && view_run(view)->outline.count > 0;
}

bool subject_draw(View *view, const FigureOptions *options, Drawing *drawing, Error *error)
{
    Heading heading = heading_of(view);
    Paper paper = {drawing,
                   options,
                   state_looks(view->theme, options->mono),
                   options->blank || view_hides_answer(view),
                   .title = heading.title,
                   .source = heading.sources,
                   .lanes =
                       view_timeline(view) ? timeline_facts(view_timeline(view))->warp_size : WARP_LANES};
    if (view_pane(view)->draw_paper && !view_pane(view)->draw_paper(view, &paper, error))
        return false;
    if (drawing->count == 0)
        draw_picture(view, &paper);
    if (states_problem(view, options))
        listing_draw_problem(&paper, view_run(view));
    drawing->height = paper.y + FIGURE_MARGIN - FIGURE_LEADING;
    return true;
}

bool subject_text(View *view, const FigureOptions *options, Buffer *out, Error *error)
{
    Canvas canvas = {.is_ascii = options->ascii};
    Heading heading = heading_of(view);
    canvas_reset(&canvas, 2 * sizeof heading, 2);
    canvas_printf(&canvas, 0, 0, ROLE_TEXT, "%s (%s)", heading.title, heading.sources);
    canvas_to_text(&canvas, out);
    const Pane *pane = view_pane(view);
    if (!pane->write_text) {
        draw_pane(view, options, &canvas);
        canvas_to_text(&canvas, out);
    }
    canvas_free(&canvas);
    if (pane->write_text && !pane->write_text(view, options, out, error))
        return false;
    if (states_problem(view, options))
        listing_write_problem(view_run(view), out);
    return true;
}
