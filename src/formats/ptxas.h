// The log of `ptxas -v` (nvcc -Xptxas -v, or --resource-usage), of nvlink, or of cuobjdump -res-usage: what
// each kernel needs of an SM.
#pragma once

#include "base/input.h"
#include "settings/settings.h"

enum { PTXAS_MAX_KERNELS = 100000 };

typedef struct {
    char *name;     // demangled
    char *symbol;   // as the log has it
    int capability; // 0 if the log does not say
    int regs, smem;
    int barriers, stack_bytes, spill_store_bytes, spill_load_bytes; // -1 if the log does not say
} PtxasKernel;

typedef struct {
    PtxasKernel *kernels; // at least one
    size_t count;
} PtxasLog;

bool ptxas_detect(const char *head, size_t length);
PtxasLog *ptxas_read(Input *input, Notes *warnings, Progress *progress, Error *error);
void ptxas_free(PtxasLog *log);

// The kernel that the `kernel` setting picks, by index, name or symbol. Of one compiled for several
// architectures, it is the one for `gpu`.
bool ptxas_pick(const PtxasLog *log, const Settings *settings, size_t *index, Error *error);

// The kernel's gpu, regs, smem and barriers, with `overrides` on top.
bool ptxas_settings(const PtxasKernel *kernel, const Settings *overrides, Settings *settings, Error *error);
