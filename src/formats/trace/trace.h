// A state trace in memory: the state of each warp slot, cycle by cycle, for any number of launches and SMs.
// This is what "trace" means in this folder and in docs/traces.md. It is neither an instruction trace
// (program/traced.h) nor a profiler's trace of copies and kernels (formats/gpu_trace/).
#pragma once

#include "timeline/timeline.h"

typedef struct Trace Trace;

Trace *trace_new(void);

// Timelines opened from the trace stay valid: the last of them frees what they share.
void trace_free(Trace *trace);

// One SM of one launch: an entry of the picker.
typedef struct TracePart {
    uint32_t launch;
    uint32_t sm;
    const char *kernel; // the launch's name, or NULL
    uint64_t rows;
} TracePart;

// In order of launch, then SM.
size_t trace_part_count(const Trace *trace);
TracePart trace_part(const Trace *trace, size_t index);

// Finds the part that the settings ask for. `kernel` is a launch's number or name, or NULL for the
// first; `sm` is an id, or ID_NONE for the lowest. The error lists what there is.
bool trace_find_part(const Trace *trace, const char *kernel, uint32_t sm, size_t *index, Error *error);

// A new timeline, on which to call timeline_run. Only once the trace has been read.
Timeline *trace_open(Trace *trace, size_t index);

// For use inside the progress ticks of a reader that is still filling the trace: a new, complete
// timeline over a copy of the rows so far. NULL if there are none for that kernel and SM, or not
// enough more than at the last preview to be worth it, so it may be asked at every tick.
Timeline *trace_preview(Trace *trace, const char *kernel, uint32_t sm);
