// Runs a stream program, a host call a line, under CUDA's rules. See docs/streams.md.
#pragma once

#include "base/progress.h"
#include "streams/schedule.h"

enum { STREAM_PROGRAM_MAX_CALLS = 200000 };

typedef struct {
    int64_t duration_ns;
    double share; // of the GPU's room for blocks that the grid fills: above 0; above 1, its waves
} KernelTime;

// Times a kernel that has code. `path` is already relative to the working folder. `settings` holds the
// stream program's machine settings and the launch's own. It is called once for each distinct launch.
typedef struct {
    bool (*time)(void *context, const char *path, const Settings *settings, KernelTime *time,
                 Progress *progress, Error *error);
    bool (*exists)(void *context, const char *path); // which tells a file from a label
    void *context;
} KernelTimer;

// Whether a line starts with `stream`, `copy`, `memset` or `launch`.
bool stream_program_detect(const char *head, size_t length);

// `name`, `overrides` and `effective` are as for sketch_compile; kernels' files are found beside `name`.
// Gives a finished schedule, or NULL.
Schedule *stream_program_run(const char *name, const char *text, size_t length, const Settings *overrides,
                             Settings *effective, const KernelTimer *timer, Progress *progress, Error *error);
