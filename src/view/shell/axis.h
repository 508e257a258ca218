// The time axis of a run of warps, along which the cursor moves: which cycles fall in which columns.
#pragma once

#include "view/shell/state.h"

typedef struct {
    Cycle first, end; // on screen
    uint64_t cycles;  // in a column
    int width;        // of a column, in characters; close up, the last of them is a gap
    int count;
    bool is_close_up;
    bool is_roomy; // the run is so short that its cells have grown
    bool shows_all;
} AxisColumns;

// The characters that the slots' names take at the left of a diagram this wide.
int axis_label_width(const View *view, int diagram_width);

// The columns that fit in `width` characters, scrolled no further than the cursor needs.
AxisColumns axis_columns(const View *view, int width);
// The same where the diagram fills the window.
AxisColumns axis_usual_columns(const View *view);
// The column that holds `cycle`, or -1.
int axis_column_of(const AxisColumns *columns, Cycle cycle);
// The cycles of a column: from the result up to `*end`.
Cycle axis_cycles_of(const AxisColumns *columns, int column, Cycle *end);

// Keeps the cursor where it is on the screen, as far as the run allows.
void axis_set_zoom(View *view, uint64_t zoom);
void axis_zoom(View *view, int direction);
// Fills the screen with these cycles.
void axis_show(View *view, Cycle from, Cycle to);
