// What limits a run, in words.
#pragma once

#include "base/buffer.h"
#include "timeline/timeline.h"

// Each appends plain sentences without line breaks.

// One short sentence: "This run is limited by waiting for memory."
void verdict_headline(const Timeline *timeline, Buffer *out);

// A paragraph to follow it: the evidence, whether more warps would help, and what else would.
void verdict_explanation(const Timeline *timeline, Buffer *out);
