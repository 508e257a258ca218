// Timelines for tests. Each fails the test if it cannot be made; the caller frees it.
#pragma once

#include "formats/trace/trace.h"

// Reads `text` as a trace called "t.csv". NULL, with the error, if it is refused.
Trace *trace_from_text(const char *text, Error *error);

// The lowest SM of the first launch, run to its end.
Timeline *timeline_from_text(const char *text);
