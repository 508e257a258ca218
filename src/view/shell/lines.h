// What the views share about the lines of a kernel: drawing its source, and the keys that act on a line.
#pragma once

#include "analysis/source_table.h"
#include "view/shell/state.h"

// Whether code is to be shown as CUDA source.
bool lines_show_source(const View *view);

typedef struct {
    const SourceTable *table;
    WarpCell cell; // under the cursor
    bool hides_blame;
    bool has_columns;       // for lanes, sectors and passes
    const Blame *baseline;  // of the same code, or NULL
    const Range *highlight; // lines, or NULL
} SourceLook;

void lines_draw_header(Canvas *canvas, Rect row, const SourceLook *look);
void lines_draw_row(Canvas *canvas, Rect row, const SourceLook *look, size_t index, bool is_chosen);

// The instruction's line, or the instruction itself where it has none. False for one that has not run.
bool lines_row_of(const Blame *blame, uint32_t instruction, BlameRow *row);

// Takes ACTION_SUPPOSE and ACTION_TYPICAL_STALL for that row, which may be NULL. False for other actions.
bool lines_act(View *view, Action action, const BlameRow *row);
// The same for the line of the cursor's cell, or for the hottest while the cursor has not moved.
bool lines_act_at_cursor(View *view, Action action);

// Pins the run unless there is a baseline, changes the setting, and shows both diagrams whole.
void lines_try_change(View *view, SettingId setting, const char *value);
