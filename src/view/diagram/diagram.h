// The parts of the Diagram pane.
#pragma once

#include "timeline/timeline.h"
#include "view/shell/axis.h"

// ---- layout.c

enum { DIAGRAM_MAX_ROWS = 512 };

typedef enum { ROW_HEADING, ROW_SLOT, ROW_RULE, ROW_ISSUE, ROW_BAND, ROW_TRACK } RowKind;

typedef struct {
    RowKind kind;
    bool is_baseline;
    SlotId slot;
    uint32_t slot_count; // of a slot's row: above 1 where it merges the slots that follow
    Gauge gauge;         // of a track
    int y, height;
    uint32_t hidden; // on an issue row: the scheduler's slots that did not fit
} DiagramRow;

// A part for which there is no room has a height of 0.
typedef struct {
    AxisColumns columns;
    int label_width, cells_x;
    Rect ruler, strip, summary, credit, explanation, details;
    bool has_gap_above_explanation;
    uint32_t schedulers_used, schedulers_shown;
    size_t row_count;
    DiagramRow rows[DIAGRAM_MAX_ROWS];
} DiagramLayout;

// Scrolls the view's slots and schedulers as far as the cursor needs.
void diagram_lay_out(View *view, Rect rect, DiagramLayout *layout);

// ---- grid.c

typedef struct Colouring Colouring;

// What it takes to draw one row.
typedef struct {
    View *view;
    Canvas *canvas;
    const DiagramLayout *layout;
    const DiagramRow *row;
    Timeline *timeline;
    Cycle shift;                // from the axis's cycles to this timeline's, modulo 2^64
    const Colouring *colouring; // NULL: by state
} Pen;

// The column's cycles on the pen's timeline, without those that are hidden. False if none are left.
bool pen_cycles(const Pen *pen, int column, Cycle *from, Cycle *to);
Rect grid_cell_rect(const DiagramLayout *layout, const DiagramRow *row, int column);
void grid_draw(View *view, Canvas *canvas, const DiagramLayout *layout);

// ---- marks.c: what goes over a slot's cells, once they are drawn

void marks_draw(const Pen *pen, bool has_cursor);

// ---- mix.c: all warps' states as a stacked band, and tracks for loads in flight and busy units

enum { MIX_MAX_TRACKS = 5 };

// Whether the view asks for them, at this zoom.
bool mix_is_wanted(const View *view, const AxisColumns *columns);
// The gauges that tell most of the run and its baseline, the most telling first.
size_t mix_choose_tracks(const View *view, Cycle cycles_shown, Gauge tracks[MIX_MAX_TRACKS]);
const char *mix_track_name(Gauge gauge);
StateFamily mix_track_family(Gauge gauge);
// The slots that a full band stands for: the same for the run and its baseline.
uint32_t mix_slots(const View *view);
// Summed over the SM.
SlotTotals mix_totals(Timeline *timeline, Cycle from, Cycle to);
void mix_draw_band(const Pen *pen);
void mix_draw_track(const Pen *pen);

// ---- colouring.c: cells by their source line or loop

enum { COLOURING_GROUPS = 6 }; // and one more, for all else

struct Colouring {
    const RunFacts *facts;
    uint8_t *groups; // by instruction
    size_t count;
    ShortText names[COLOURING_GROUPS];
};

Colouring colouring_new(const Timeline *timeline, ColourBy by);
void colouring_free(Colouring *colouring);
size_t colouring_group(const Colouring *colouring, const WarpCell *cell);
Hue colouring_hue(size_t group);
const char *colouring_glyph(size_t group);

// ---- activity.c

// One column of a scheduler's issues as a bar, in which even one bubble leaves a notch.
void activity_draw(Canvas *canvas, Rect rect, Timeline *timeline, uint32_t scheduler, Cycle from, Cycle to);
// "issued", or "running" where only probes were seen.
const char *activity_name(const Timeline *timeline);
void strip_draw(View *view, Canvas *canvas, const DiagramLayout *layout);
// The cycle under a column of the screen.
Cycle strip_cycle_at(const View *view, const DiagramLayout *layout, int x);

// ---- summary.c

// A line of the run's metrics, or of how they differ from the baseline's.
void summary_draw(View *view, Canvas *canvas, const DiagramLayout *layout);

// ---- legend.c

void legend_draw(View *view, Canvas *canvas, Rect rect);

// ---- details.c

// The code, the four conditions and the scoreboard of the warp under the cursor, and the shares of the
// states.
void details_draw(View *view, Canvas *canvas, Rect rect);

// ---- excerpt.c: the part of a run that a figure shows, whether it is drawn or set as text

// Up to this many cycles, each has a box of its own with its opcode in it.
enum { EXCERPT_CLOSE_CYCLES = 32 };

// One scheduler of one run: its slots, then its issue row.
typedef struct {
    Timeline *timeline;
    uint32_t scheduler, slots;
    Cycle first;    // on this timeline's own clock
    char name[160]; // "baseline: 4 warps", "scheduler 2"; empty if it is the only one
} Band;

typedef struct {
    Band bands[2 * TIMELINE_MAX_SCHEDULERS];
    size_t band_count;
    Cycle first_number; // of its first cycle, as the screen counts
    Cycle length;
    Cycle shown;            // the cycles after these many are left to fill in
    const Timeline *marked; // the one in which `mark` is framed, or NULL
    Cursor mark;
    uint32_t mix_slots; // 0 where it has no band of all warps, and no tracks
    Gauge tracks[MIX_MAX_TRACKS];
    size_t track_count;
    Notes captions; // metrics of the whole run, and a credit
} Excerpt;

// A usage error if the range lies outside the run. After success, free the excerpt's captions.
bool excerpt_choose(Excerpt *excerpt, const View *view, const FigureOptions *options, Error *error);

// The warp in a slot, if it has the slot to itself as far as a few looks can tell; else "".
ShortText excerpt_warp_label(const Excerpt *excerpt, const Band *band, uint32_t slot);

// A measured run sees only its probes' issues, and the row's name says so.
const char *excerpt_issue_row_name(const Band *band);
bool excerpt_has_more_spans(const Excerpt *excerpt, size_t limit);

// A run of cycles, counted from the excerpt's first.
typedef struct {
    Cycle from, to;
} Stretch;

// The excerpt cut into at most `most` columns, of sizes for which a timeline's totals are cheap.
typedef struct {
    Cycle zoom;
    Cycle lead; // cycles that the first column lacks
    size_t count;
} ExcerptColumns;

ExcerptColumns excerpt_columns(const Excerpt *excerpt, size_t most);
Stretch excerpt_column(const Excerpt *excerpt, const ExcerptColumns *columns, size_t index);

// A worksheet's is that of its key.
LegendContents excerpt_contents(const Excerpt *excerpt);

// ---- paper.c and paper_text.c

bool diagram_draw_paper(View *view, Paper *paper, Error *error);
bool diagram_write_text(View *view, const FigureOptions *options, Buffer *out, Error *error);
