// Reads the table of a GPU trace.
#pragma once

#include "base/input.h"
#include "streams/schedule.h"

// Adds its operations to a new schedule, which the caller finishes.
bool gpu_trace_read_rows(Input *input, Schedule *schedule, Progress *progress, Error *error);

// The comment that says that a table's times had five digits.
#define GPU_TRACE_ROUNDED "# times: rounded"
