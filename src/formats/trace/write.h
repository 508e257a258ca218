// Writes a timeline as a state trace CSV that reads back to the same figures.
#pragma once

#include "base/output.h"
#include "timeline/timeline.h"

// False if cancelled or if a write failed, which output_commit then tells.
bool trace_write(Timeline *timeline, Output *output, Progress *progress);
