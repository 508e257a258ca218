// Runs one block of a compiled kernel on the SASS executor alone, without any timing.
#pragma once

#include "base/buffer.h"
#include "exec/executor.h"
#include "settings/settings.h"

enum { RUNNER_THREADS = 1024 };

typedef struct {
    uint64_t address;
    uint32_t value;
    bool is_known;
} StoredWord;

typedef struct {
    uint64_t shown[RUNNER_THREADS]; // the address of each thread's last global store
    uint32_t assumed_lanes;         // of any access
    uint64_t instructions;
    uint64_t issues[OP_COUNT];
    Buffer assumptions; // those of the run, a line each
    StoredWord *stores; // to global memory, in order
    size_t store_count, store_capacity;
} KernelOutcome;

// A .cu file goes through the built-in compiler. `kernel` and `args` may be NULL. The program lives until the
// test ends.
const Program *kernel_load(const char *path, const char *kernel, const char *args);
const KernelOutcome *kernel_run(const Program *program, unsigned threads);
// One block of the launch that the settings give.
const KernelOutcome *kernel_run_block(const Program *program, const Settings *settings, uint64_t block);

// Saves lines such as "S2R R0, SR_TID.X\nEXIT\n" as a listing for sm_90, and loads that.
const Program *kernel_from_lines(const char *lines, const char *args);
