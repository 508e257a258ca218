// The parts of the Sweep view.
#pragma once

#include "report/sweep.h"
#include "view/shell/pane.h"

bool sweep_draw_paper(View *view, Paper *paper, Error *error);
