// Runs a launch's stamped copies, each from the memory that the launch started with, and keeps the densest
// stamps that slow it little.
#pragma once

#include "capture/backup.h"
#include "formats/recording/exchange.h"

// A launch as the program asked for it.
typedef struct DriverLaunch {
    CUfunction function;
    CUlaunchConfig config;
    bool is_cooperative;
    void **values, **extra;
} DriverLaunch;

// Starts zeroed but for the first three. Errors read after "because".
typedef struct Rerun {
    const DriverLaunch *launch; // with a real function, not a CUkernel
    const char *kernel;
    const Backup *backup;
    CUdeviceptr log, spare; // the second is read to empty L2
    size_t spare_bytes;
    CUmodule sweeper;
    StampRequest request;
} Rerun;

// Fills in the request, but for its target.
bool rerun_prepare(Rerun *rerun, Error *error);
// It leaves memory as the last copy did. `cubin` is changed.
bool rerun_measure(const Rerun *rerun, const StampReply *reply, Buffer *cubin, Stamps *stamps, Error *error);
void rerun_free(Rerun *rerun);
