// How each state looks on paper, and the legend that says so.
#pragma once

#include "view/diagram/excerpt.h"

typedef struct {
    Brush box;          // a cell that carries a label
    Ink text;           // of that label
    Ink solid;          // a bar too thin for a border
    double hatch_pitch; // 0: none
} StateLook;

typedef struct {
    StateLook families[FAMILY_COUNT];
    Ink bubble;
} StateLooks;

// The theme lends its hues. Without colour, greys and hatching tell the states apart.
StateLooks state_looks(Theme theme, bool mono);

double state_label_size(Box box);

// A close-up cell with its glyph and label, or a bar. What is inferred is paler and has a broken border.
void state_draw_cell(Drawing *drawing, Box box, const StateLooks *looks, StateFamily family, bool is_inferred,
                     const char *label);
void state_draw_bar(Drawing *drawing, Box box, const StateLooks *looks, StateFamily family, bool is_inferred,
                    const char *label);

// The legend in one row from its top left corner, with brackets that show how the states nest. Returns its
// width; with a NULL drawing it only measures.
enum { STATE_LEGEND_HEIGHT = 62 };
double state_draw_legend(Drawing *drawing, Point at, const StateLooks *looks, const Contents *contents,
                         bool is_close);
