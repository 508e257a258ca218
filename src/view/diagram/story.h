// The sentence on the cell under the cursor, while it is being put together.
#pragma once

#include "base/text.h"
#include "view/shell/state.h"

typedef struct {
    const View *view;
    Timeline *timeline;
    const RunFacts *facts;
    const Program *program; // NULL for a trace
    Cursor cursor;
    WarpDetail detail;
    IssueCell issue;
    Buffer lead, rest;
} Story;

// ---- story.c

// "W3", or "The warp in slot 3" where the trace does not name it.
ShortText story_subject(const Story *story, const WarpCell *cell, uint32_t slot, bool opens_sentence);
// Starts a sentence after the lead.
void story_add(Story *story, const char *format, ...) PRINTF_LIKE(2, 3);
// Ends one with the cycles over which the cell holds.
void story_end_with_stretch(Story *story);

// ---- stall.c

// What the stalled warp `name` waits for, and for how long.
void story_tell_stall(Story *story, const char *name);
