// A warp's issues round the cursor, with the lanes that took part in each: the picture of a divergence.
#pragma once

#include "view/shell/view.h"

enum { HISTORY_MOST_ISSUES = 24 };

typedef struct {
    uint32_t instruction, mask;
} LaneIssue;

typedef struct {
    LaneIssue issues[HISTORY_MOST_ISSUES];
    int count;
    int current; // what the warp issues at the cursor, or next; `count` if that is not among them
} LaneHistory;

// At most `most` issues, and none that the view hides. None either if all of them use the same lanes.
LaneHistory lanes_history(const View *view, int most);
