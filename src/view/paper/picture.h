// A canvas as shapes: for a picture of the screen, and for panes that have no figure of their own.
#pragma once

#include "view/canvas/canvas.h"
#include "view/paper/drawing.h"

enum { PICTURE_CELL_WIDTH = 9, PICTURE_CELL_HEIGHT = 18 };

// Draws the canvas's cells in its theme, or in greys, from the top left corner `at`.
void picture_draw(Drawing *drawing, Point at, const Canvas *canvas, bool mono);
