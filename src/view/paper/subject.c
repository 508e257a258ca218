#include "view/paper/subject.h"

#include "base/text.h"
#include "view/diagram/paper.h"
#include "view/diagram/paper_listing.h"
#include "view/lanes/paper.h"
#include "view/map/paper.h"
#include "view/paper/picture.h"
#include "view/paper/plots.h"
#include "view/shell/pane.h"
#include "view/shell/title.h"
#include "view/streams/paper.h"

#include <string.h>

enum { PANE_COLUMNS = 88, PANE_ROWS = 26, LIST_ROWS = 100 };

typedef struct {
    char title[200], sources[40];
} Heading;

static const char *source_of(const Run *run)
{
    return title_provenance(run) == PROVENANCE_COUNT ? "unknown" : provenance_name(title_provenance(run));
}

static Heading heading_of(const View *view)
{
    const Run *run = workspace_run(view_workspace(view));
    const Pane *pane = view_pane(view);
    Buffer title = {0};
    buffer_add(&title, run->name);
    // The run's own settings would contradict those that a curve varies.
    if (pane == &sweep_pane || pane == &occupancy_pane)
        buffer_printf(&title, " · %s · %s", run->machine.name ? run->machine.name : "", pane->name);
    else
        title_describe_run(&title, view, run, false);
    Heading heading;
    text_assign(heading.title, sizeof heading.title, buffer_text(&title));
    buffer_free(&title);

    const Run *baseline = pane == &diagram_pane || pane == &streams_pane || pane == &profile_pane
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
    // Curves would grow to any height.
    bool is_list =
        view_pane(view) == &code_pane || view_pane(view) == &metrics_pane || view_pane(view) == &profile_pane;
    canvas_reset(canvas, PANE_COLUMNS, is_list && !options->is_handout ? LIST_ROWS : PANE_ROWS);
    canvas->theme = THEME_LIGHT;
    canvas->is_paper = true;
    view_pane(view)->draw(view, canvas, canvas->clip);
    int kept = 1;
    for (int y = 1; y < canvas->height; y++) {
        if (!is_blank_row(canvas, y) || (y + 1 < canvas->height && !is_blank_row(canvas, y + 1)))
            memmove(canvas->cells + kept++ * PANE_COLUMNS, canvas_cell(canvas, 0, y),
                    PANE_COLUMNS * sizeof(CanvasCell));
    }
    canvas->height = kept;
}

static double begin(const View *view, Drawing *drawing, double width)
{
    Heading heading = heading_of(view);
    drawing->width = width;
    return figure_heading(drawing, heading.title, heading.sources);
}

// A worksheet cannot be filled in without the code and its latencies.
static void add_problem(Drawing *drawing, const Run *run)
{
    double width = drawing->width - 2 * FIGURE_MARGIN, height = listing_height(run, width);
    if (height == 0)
        return;
    listing_draw(drawing, (Point){FIGURE_MARGIN, drawing->height}, width, run);
    drawing->height += height;
    Buffer givens = {0};
    listing_say_givens(run, &givens);
    if (givens.length)
        drawing->height += figure_statement(drawing, drawing->height, "Given:", givens.data);
    drawing->height += FIGURE_MARGIN - 6;
    buffer_free(&givens);
}

static bool draw_diagram(View *view, const FigureOptions *options, Drawing *drawing, Error *error)
{
    Excerpt excerpt;
    bool is_good = excerpt_choose(&excerpt, view, options, error);
    if (is_good)
        diagram_figure_draw(drawing, begin(view, drawing, diagram_figure_width(&excerpt)), &excerpt,
                            view_theme(view), options->mono);
    if (is_good && options->blank && !options->is_handout)
        add_problem(drawing, workspace_run(view_workspace(view)));
    excerpt_free(&excerpt);
    return is_good;
}

// False, with the drawing left empty, where there are no lanes to draw.
static bool draw_lanes(const View *view, const FigureOptions *options, Drawing *drawing)
{
    LaneSheet sheet = {drawing, state_looks(view_theme(view), options->mono), options->blank,
                       begin(view, drawing, LANE_FIGURE_WIDTH)};
    if (!(view_pane(view) == &map_pane ? map_figure_draw : lanes_figure_draw)(&sheet, view)) {
        drawing_free(drawing);
        return false;
    }
    drawing->height = sheet.y + FIGURE_MARGIN - 6;
    return true;
}

static void draw_picture(View *view, const FigureOptions *options, Drawing *drawing)
{
    Canvas canvas = {0};
    draw_pane(view, options, &canvas);
    double top = begin(view, drawing, canvas.width * PICTURE_CELL_WIDTH + 2 * FIGURE_MARGIN);
    picture_draw(drawing, (Point){FIGURE_MARGIN, top}, &canvas, options->mono);
    drawing->height = top + canvas.height * PICTURE_CELL_HEIGHT + FIGURE_MARGIN;
    canvas_free(&canvas);
}

bool subject_draw(View *view, const FigureOptions *options, Drawing *drawing, Error *error)
{
    const Run *run = workspace_run(view_workspace(view));
    const Sweep *sweep = workspace_sweep(view_workspace(view));
    const Pane *pane = view_pane(view);
    FigureOptions hiding = *options;
    hiding.blank |= view_hides_answer(view);
    if (pane == &diagram_pane)
        return draw_diagram(view, options, drawing, error);
    if (pane == &streams_pane)
        streams_figure_draw(drawing, begin(view, drawing, STREAMS_FIGURE_WIDTH), view, options);
    else if (pane == &sweep_pane && sweep)
        plots_draw_sweep(drawing, begin(view, drawing, PLOTS_WIDTH), sweep, &hiding);
    else if (pane == &occupancy_pane && run->kind == RUN_MODEL)
        plots_draw_occupancy(drawing, begin(view, drawing, PLOTS_WIDTH), run, &hiding);
    else if ((pane != &lanes_pane && pane != &map_pane) || !draw_lanes(view, &hiding, drawing))
        draw_picture(view, options, drawing);
    return true;
}

bool subject_text(View *view, const FigureOptions *options, Buffer *out, Error *error)
{
    Canvas canvas = {.is_ascii = options->ascii};
    Heading heading = heading_of(view);
    canvas_reset(&canvas, 2 * sizeof heading, 2);
    canvas_printf(&canvas, 0, 0, ROLE_TEXT, "%s (%s)", heading.title, heading.sources);
    canvas_to_text(&canvas, out);
    bool is_good = true;
    if (view_pane(view) == &diagram_pane) {
        Excerpt excerpt;
        is_good = excerpt_choose(&excerpt, view, options, error);
        if (is_good)
            diagram_figure_text(out, &excerpt, options->ascii);
        excerpt_free(&excerpt);
    } else {
        draw_pane(view, options, &canvas);
        canvas_to_text(&canvas, out);
    }
    canvas_free(&canvas);
    return is_good;
}
