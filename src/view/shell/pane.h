// A pane is one of the views that `tab` moves through. The frame draws the title, tabs, lesson text and key
// bar around it.
#pragma once

#include "view/canvas/widgets.h"
#include "view/paper/paper.h"
#include "view/shell/view.h"

typedef enum { COMMAND_UNKNOWN, COMMAND_DONE, COMMAND_FAILED } CommandResult;

// Only `name`, `title`, `applies` and `draw` are required.
struct Pane {
    const char *name;  // as in `:view code`
    const char *title; // on its tab
    const char *hints; // its own keys for the key bar, as widget_hints takes them, most useful first
    void (*add_hints)(const View *view, Buffer *hints); // for keys that depend on the run; ends in '|'

    // Bytes of plain data that the View keeps for it (see pane_state): zeroed when another input opens, kept
    // when a what-if reruns the same one.
    size_t state_size;

    bool (*applies)(const View *view);

    // Drawing is clipped to `rect`, which is blank, may be tiny, and already has a margin at each side.
    void (*draw)(View *view, Canvas *canvas, Rect rect);

    // One row under the pane, which is there only for a run of warps.
    void (*draw_legend)(View *view, Canvas *canvas, Rect row);

    // Catches up with the workspace, whether or not the pane is shown.
    void (*settle)(View *view, bool is_shown);

    // Sees each action first while it is shown, and returns whether it took it. What it leaves moves the
    // diagram's cursor as usual. The wheel arrives as up and down.
    bool (*act)(View *view, Action action);

    // Sees each `:` command first while it is shown, for a `goto` or `stops` of its own.
    CommandResult (*command)(View *view, const char *name, const char *argument, Error *error);

    // A click at x, y on the canvas; `rect` is where it was last drawn.
    void (*click)(View *view, Rect rect, int x, int y);

    // For a pane with a time axis of its own: playing moves its cursor on by this many columns. It calls
    // view_pause at a stop and at the end.
    void (*play)(View *view, int columns);

    // Draws its figure, starting with paper_begin. A pane that has none, or that returns true without having
    // begun, gets a picture of what `draw` draws.
    bool (*draw_paper)(View *view, Paper *paper, Error *error);
    // Appends its figure as text. A pane that has none gets the characters that `draw` draws.
    bool (*write_text)(View *view, const FigureOptions *options, Buffer *out, Error *error);

    // It draws the warps over the columns of axis.h. The wheel then moves through time, and a lesson lends it
    // the rows of the tabs, explains its cells and prints the sketch under it.
    bool is_on_axis;
    bool fills_height;    // it grows to any height, so a picture of it gets no more than a screen's
    bool shows_baseline;  // so its figure names the baseline's source too
    bool varies_settings; // so its figure's heading leaves out the run's own, which would contradict it
};

extern const Pane metrics_pane, profile_pane, sweep_pane;

// The panes in the order of their tabs, from view/panes.c. The first is shown while none applies.
size_t pane_count(void);
const Pane *pane_at(size_t index);

// The pane's `state_size` bytes.
void *pane_state(const View *view, const Pane *pane);

// The rows to keep for a sentence at this width.
int explanation_rows(int width);
// The sentence on the cell under the cursor. Returns the rows that it needs; `canvas` may be NULL.
int explanation_draw(View *view, Canvas *canvas, Rect rect);
