// What the figures of the Lanes and Map views are both made of: rows of 32 boxes, one for each lane.
#pragma once

#include "view/diagram/paper_legend.h"
#include "view/paper/layout.h"

enum {
    LANE_PITCH = 20,
    LANE_LABEL_WIDTH = 64,
    LANE_LEFT = FIGURE_MARGIN + LANE_LABEL_WIDTH,
    LANE_RIGHT = LANE_LEFT + WARP_LANES * LANE_PITCH,
    LANE_FIGURE_WIDTH = LANE_RIGHT + 124 + FIGURE_MARGIN,
};

typedef enum { LANE_ABSENT, LANE_OPEN, LANE_PRESENT, LANE_RUNS, LANE_IDLE } LaneLook;

// Filled from the top: each function draws at `y` and moves it on.
typedef struct {
    Drawing *drawing;
    StateLooks looks;
    bool is_blank; // the answers are left to fill in
    double y;
} LaneSheet;

void lane_sheet_statement(LaneSheet *sheet, const char *lead, const char *rest);
void lane_sheet_ruler(LaneSheet *sheet);
// Ends the row of boxes at `y`, with a label to its left and a remark to its right.
void lane_sheet_end_row(LaneSheet *sheet, const char *label, const char *remark, bool is_bold);
void lane_sheet_key(LaneSheet *sheet, const char *runs, const char *idle);

// These two stay in the row.
Box lane_sheet_box(const LaneSheet *sheet, int lane);
void lane_sheet_fill(const LaneSheet *sheet, Box box, LaneLook look, const char *text);
