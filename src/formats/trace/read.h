// Reads the trace CSV, format 1: a row a span, or a typed picture.
#pragma once

#include "base/input.h"
#include "formats/trace/trace.h"

bool trace_detect(const char *head, size_t length);

// Fills a trace from trace_new.
bool trace_read(Input *input, Trace *trace, Progress *progress, Error *error);
