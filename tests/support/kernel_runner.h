// Runs one block of a compiled kernel on the SASS executor alone, without any timing.
#pragma once

#include "base/buffer.h"
#include "exec/executor.h"

enum { RUNNER_THREADS = 128 };

typedef struct {
    uint64_t shown[RUNNER_THREADS]; // the address of each thread's last global store
    uint32_t assumed_lanes;         // of any access
    uint64_t instructions;
    uint64_t issues[OP_COUNT];
    Buffer assumptions; // those of the run, a line each
} KernelOutcome;

// `kernel` and `args` may be NULL. The program lives until the test ends.
const Program *kernel_load(const char *path, const char *kernel, const char *args);
const KernelOutcome *kernel_run(const Program *program, unsigned threads);

// Saves lines such as "S2R R0, SR_TID.X\nEXIT\n" as a listing for sm_90, and loads that.
const Program *kernel_from_lines(const char *lines, const char *args);
