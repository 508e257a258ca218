// The parts of the Sweep view.
#pragma once

#include "report/sweep.h"
#include "view/shell/pane.h"
#include "workspace/sweep.h"

bool sweep_draw_paper(View *view, Paper *paper, Error *error);

// What the results are divided by for an axis, and that axis's title: "time, us".
double sweep_axis(const Sweep *sweep, char *title, size_t size);
