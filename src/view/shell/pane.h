// A pane is one of the views that `tab` moves through. The frame draws the title, tabs, lesson text and key
// bar around it.
#pragma once

#include "view/shell/view.h"

typedef enum { COMMAND_UNKNOWN, COMMAND_DONE, COMMAND_FAILED } CommandResult;

// Only `name`, `title`, `applies` and `draw` are required.
struct Pane {
    const char *name;  // as in `:view code`
    const char *title; // on its tab
    const char *hints; // its own keys for the key bar, as widget_hints takes them, most useful first

    // Bytes of plain data that the View keeps for it (see pane_state): zeroed when another input opens, kept
    // when a what-if reruns the same one.
    size_t state_size;

    bool (*applies)(const View *view);

    // Drawing is clipped to `rect`, which is blank, may be tiny, and already has a margin at each side.
    void (*draw)(View *view, Canvas *canvas, Rect rect);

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
};

extern const Pane diagram_pane, code_pane, lanes_pane, metrics_pane, occupancy_pane, map_pane, sweep_pane,
    streams_pane, profile_pane;

// The panes in the order of their tabs.
size_t pane_count(void);
const Pane *pane_at(size_t index);

// The pane's `state_size` bytes.
void *pane_state(const View *view, const Pane *pane);
