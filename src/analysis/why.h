// Why a cell is what it is, in sentences. For the model they quote the Wait that held the warp.
#pragma once

#include "timeline/timeline.h"

typedef struct WhyQuestion {
    Timeline *timeline;
    const Program *program; // NULL for a trace
    SlotId slot;
    Cycle cycle;
    Cycle origin; // the cycle that the sentences call 0
} WhyQuestion;

// Appends the cell's state to `lead` ("W3 is stalled on memory."), and the reasons to `rest`.
void why_say(const WhyQuestion *question, Buffer *lead, Buffer *rest);
