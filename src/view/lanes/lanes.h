// The parts of the Lanes view.
#pragma once

#include "exec/access_shape.h"
#include "timeline/timeline.h"
#include "view/shell/pane.h"

// ---- access.c: a memory instruction, from the lanes to the banks or sectors that serve them

// A row of lanes is this label, then two columns a lane.
enum { LANES_LABEL_COLUMNS = 10, LANE_COLUMNS = 2 };

AccessMap access_map(const AccessDetail *access);
// "Shared"
const char *access_space_name(const AccessDetail *access);
// "bank", "pass" or "sector"
const char *access_unit_name(const AccessDetail *access);
// `lead` is the cost, for bold type, and `rest` the reason.
void access_say_cost(const AccessDetail *access, Buffer *lead, Buffer *rest);
// Draws at the top of `*rect`, and takes the rows that it used from it.
void lanes_draw_access(Canvas *canvas, Rect *rect, const AccessDetail *access);

// ---- history.c: a warp's issues round the cursor, with the lanes that took part in each

enum { HISTORY_MOST_ISSUES = 24 };

typedef struct {
    uint32_t instruction;
    LaneMask mask;
} LaneIssue;

typedef struct {
    LaneIssue issues[HISTORY_MOST_ISSUES];
    int count;
    int current; // what the warp issues at the cursor, or next; `count` if that is not among them
} LaneHistory;

// At most `most` issues, and none that the view hides. None either if all of them use the same lanes.
LaneHistory lanes_history(const View *view, int most);

// ---- paper.c

bool lanes_draw_paper(View *view, Paper *paper, Error *error);
