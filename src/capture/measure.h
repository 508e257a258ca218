// Measures the warps of the chosen launches. The program's own launch runs first, between two backups of its
// memory; then the stamped copies run, and its results are put back. Meanwhile other threads' work waits.
#pragma once

#include "base/intern.h"
#include "capture/modules.h"
#include "capture/rerun.h"

#include <stdatomic.h>

typedef struct Measurement Measurement;

typedef struct KernelTally {
    int64_t launches;
    CodeName listing; // once it has one of its own
} KernelTally;

typedef struct Measurer {
    char *helper, *kernels; // NULL if nothing is to be measured
    int64_t launch;
    bool keeps_memory;
    Allocations allocations;
    atomic_int graphs_being_captured;

    pthread_rwlock_t turn; // held for reading in each call that gives the GPU work
    atomic_long thread;    // that holds it for writing, or 0
    Measurement *current;
    atomic_bool is_calling;   // that thread's calls are now the library's own
    atomic_bool is_rerunning; // and so is the code that it loads

    pthread_mutex_t lock; // for the rest
    Interner *functions, *own_streams;
    KernelTally *tallies;
    size_t tally_count, tally_capacity;
} Measurer;

// From the environment.
void measurer_start(Measurer *measurer);
// Whether the library itself makes the present call, loads the present code, or made that stream.
bool measurer_is_calling(Measurer *measurer);
bool measurer_is_loading(Measurer *measurer);
bool measurer_owns_stream(Measurer *measurer, uint32_t context, uint32_t stream);

// These two go round each call that gives the GPU work. `launch` is NULL unless it launches `kernel` now.
void measurer_enter(Measurer *measurer, Modules *modules, const DriverLaunch *launch, const char *kernel);

typedef struct MeasureOutcome {
    CodeName capture, listing; // empty where there is none
    char note[600];
} MeasureOutcome;

MeasureOutcome measurer_leave(Measurer *measurer, Modules *modules, const char *table, CUfunction function,
                              bool has_succeeded);
