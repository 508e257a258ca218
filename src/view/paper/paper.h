// The parts that figures are drawn from.
#pragma once

#include "view/canvas/symbols.h"
#include "view/paper/drawing.h"
#include "workspace/run.h"

typedef struct {
    bool mono;       // for black-and-white print
    bool blank;      // a worksheet: the cells are left to fill in
    bool ascii;      // text keeps to ASCII
    bool is_handout; // it shares a page with words: fewer rows, and a frame round "this warp"
    bool has_range;
    uint64_t first, last; // cycles (nanoseconds for streams), both included; without them, as on screen
} FigureOptions;

// ---- states.c: how each state looks

typedef struct {
    Brush box;          // a cell that carries a label
    Ink text;           // of that label
    Ink solid;          // a bar too thin for a border
    double hatch_pitch; // 0: none
} StateLook;

typedef struct {
    StateLook families[FAMILY_COUNT];
    Ink bubble;
} StateLooks;

// The theme lends its hues. Without colour, greys and hatching tell the states apart.
StateLooks state_looks(Theme theme, bool mono);

double state_label_size(Box box);

// A close-up cell with its glyph and label, or a bar. What is inferred is paler and has a broken border.
void state_draw_cell(Drawing *drawing, Box box, const StateLooks *looks, StateFamily family, bool is_inferred,
                     const char *label);
void state_draw_bar(Drawing *drawing, Box box, const StateLooks *looks, StateFamily family, bool is_inferred,
                    const char *label);

// What the legend must explain.
typedef struct {
    bool families[FAMILY_COUNT];
    bool has_inferred;
} LegendContents;

// The legend in one row from its top left corner, with brackets that show how the states nest. Returns its
// width; with a NULL drawing it only measures.
enum { STATE_LEGEND_HEIGHT = 62 };
double state_draw_legend(Drawing *drawing, Point at, const StateLooks *looks, const LegendContents *contents,
                         bool is_close);

// ---- paper.c

// The space under a last line of text, FIGURE_LEADING, counts as part of the margin.
enum { FIGURE_MARGIN = 24, FIGURE_LEADING = 6 };

// A figure while it is drawn. It fills from the top: whatever draws at `y` moves `y` on.
typedef struct Paper {
    Drawing *drawing;
    const FigureOptions *options;
    StateLooks looks;
    bool hides_answer;          // on a worksheet, and at a lesson's question
    const char *title, *source; // for the heading and its badge
    int lanes;                  // of a warp
    double y;
} Paper;

// Gives the drawing its width, and draws the heading.
void paper_begin(Paper *paper, double width);
// Wraps a bold opening, which may be "", and what follows it between the margins.
void paper_statement(Paper *paper, const char *lead, const char *rest);

// A round step (1, 2 or 5 times a power of ten) that puts at most `most_ticks` ticks on an axis of this
// length.
double figure_tick_step(double length, int most_ticks);

// ---- curve.c: axes, grid, points, an estimate to compare with, and one marked point

typedef struct {
    const char *x_title, *y_title;
    bool y_is_share;
    size_t count;
    const double *x, *y;              // x ascends; a y that is NaN is a gap
    const char *const *names;         // of the points, which makes them bars; else NULL
    const double *estimate;           // a broken line over the same x; may be NULL
    const char *name, *estimate_name; // for the key, which only an estimate needs
    const char *mark;                 // names the point at mark_x, mark_y; may be NULL
    double mark_x, mark_y;
} Curve;

// The box holds the axes' titles too.
void curve_draw(Drawing *drawing, Box box, const Curve *curve, bool mono);

// ---- lane_boxes.c: rows of 32 boxes, one for each lane

enum {
    LANE_PITCH = 20,
    LANE_LABEL_WIDTH = 64,
    LANE_LEFT = FIGURE_MARGIN + LANE_LABEL_WIDTH,
    LANE_RIGHT = LANE_LEFT + WARP_LANES * LANE_PITCH,
    LANE_FIGURE_WIDTH = LANE_RIGHT + 124 + FIGURE_MARGIN,
};

typedef enum { LANE_ABSENT, LANE_OPEN, LANE_PRESENT, LANE_RUNS, LANE_IDLE } LaneLook;

void lane_row_statement(Paper *paper, const char *lead, const char *rest);
void lane_row_ruler(Paper *paper);
// Ends the row of boxes at `y`, with a label to its left and a remark to its right.
void lane_row_end(Paper *paper, const char *label, const char *remark, bool is_bold);
void lane_row_key(Paper *paper, const char *runs, const char *idle);

// These two stay in the row.
Box lane_row_box(const Paper *paper, int lane);
void lane_row_fill(const Paper *paper, Box box, LaneLook look, const char *text);

// ---- listing.c: a short sketch under a diagram, which shows no registers, conditions or latencies

// The height that it takes across this width; 0 if the run is no sketch, or one too long to print.
double listing_height(const Run *run, double width);
void listing_draw(Drawing *drawing, Point at, double width, const Run *run);
// For a worksheet: the code, then the settings, latencies, lets and rules that a reader needs to work the run
// out.
void listing_draw_problem(Paper *paper, const Run *run);
void listing_write_problem(const Run *run, Buffer *out);
