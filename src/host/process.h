// Runs the user's tools, never through a shell.
#pragma once

#include "base/buffer.h"
#include "base/progress.h"

enum { PROCESS_OUTPUT_LIMIT = 1 << 30 };

// The path of a program on PATH, else in the CUDA toolkit's usual places; NULL if absent. The caller frees
// it.
char *process_find(const char *name);
// Runs argv[0] (a path) with no standard input and appends its standard output to `out`. A status other than
// 0 is an error that quotes its standard error. Cancelling kills it.
bool process_run(const char *const argv[], Buffer *out, Progress *progress, Error *error);
// The same in another working folder, for tools that write into theirs. Paths in argv should be absolute.
bool process_run_in(const char *folder, const char *const argv[], Buffer *out, Progress *progress,
                    Error *error);
