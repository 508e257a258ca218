// Runs the user's tools, from PATH or else from the CUDA toolkit.
#pragma once

#include "base/host.h"

enum { PROCESS_OUTPUT_LIMIT = 1 << 30 };

// The Host's `run_tool`.
ToolOutcome process_run(const char *scratch, const char *const argv[], Buffer *out, Progress *progress,
                        Error *error);
