// The Code view where there is CUDA source: its lines, each with its blame.
#pragma once

#include "view/shell/view.h"

#include "view/canvas/widgets.h"

// Starts zeroed, at the hottest line.
typedef struct {
    ListCursor list;
    uint32_t file, line; // that the user has chosen; 0 until then
} SourceState;

void source_draw(View *view, Canvas *canvas, Rect rect, SourceState *state);
bool source_act(View *view, Action action, SourceState *state);
// The most blamed instruction of the chosen line, or ID_NONE.
uint32_t source_chosen_instruction(View *view, const SourceState *state);
