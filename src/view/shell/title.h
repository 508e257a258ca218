// The title bar, and the words that name a run.
#pragma once

#include "view/shell/state.h"

void title_draw(const View *view, Canvas *canvas, Rect bar);

// Appends " · " and each thing in which `run` differs from `other`: its name, its source, its settings.
void title_add_differences(Buffer *text, const Run *run, const Run *other);

// Appends the GPU, the launch, the knob and so on, parted by " · " and the most telling first. A brief one,
// for a lesson, leaves out what seldom changes.
void title_describe_run(Buffer *text, const View *view, const Run *run, bool is_brief);

// PROVENANCE_COUNT until it is known.
Provenance title_provenance(const Run *run);
