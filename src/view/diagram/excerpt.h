// The part of a run that a figure of the diagram shows, whether it is drawn or set as text.
#pragma once

#include "timeline/timeline.h"
#include "view/canvas/symbols.h"
#include "view/paper/figure.h"
#include "view/paper/layout.h"
#include "view/shell/view.h"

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
    Notes captions; // figures of the whole run, and a credit
} Excerpt;

// A usage error if the range lies outside the run. Free the excerpt whether or not this succeeds.
bool excerpt_choose(Excerpt *excerpt, const View *view, const FigureOptions *options, Error *error);
void excerpt_free(Excerpt *excerpt);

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
} Columns;

Columns excerpt_columns(const Excerpt *excerpt, size_t most);
Stretch excerpt_column(const Excerpt *excerpt, const Columns *columns, size_t index);

// What the legend must explain.
typedef struct {
    bool families[FAMILY_COUNT];
    bool has_inferred;
} Contents;

// A worksheet's has the states to choose from, whatever the answer is.
Contents excerpt_contents(const Excerpt *excerpt);
