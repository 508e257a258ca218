// Reads a state trace's CSV, format 1: a row a span, or a typed picture.
#pragma once

#include "base/input.h"
#include "formats/trace/trace.h"

bool trace_detect(const char *head, size_t length);

// Fills and seals a trace from trace_new. On failure the error has the file and line, and the trace is good
// only for trace_free.
bool trace_read(Input *input, Trace *trace, Progress *progress, Error *error);
