// The parts of the Profile view that show a whole launch.
#pragma once

#include "report/profile.h"
#include "view/canvas/canvas.h"

// The verdict, the state bars, the figures, and what the export lacks.
void profile_draw_summary(Canvas *canvas, Rect rect, const ProfileKernel *kernel);

// The largest states, a bar a row. Returns the rows used.
int profile_draw_states(Canvas *canvas, Rect rect, const ProfileKernel *kernel);

void profile_draw_comparison(Canvas *canvas, Rect rect, const ProfileSide *a, const ProfileSide *b);
