// Writes Chrome's trace-event JSON, which Perfetto opens, one event at a time.
#pragma once

#include <jansson.h>

#include "base/output.h"

// In the name of each process of a run of warps.
#define PERFETTO_CYCLE_UNIT "1 us = 1 cycle"
// The event that holds what a state trace says of itself.
#define PERFETTO_ABOUT "warpstep_trace"

typedef struct Perfetto {
    Output *output;
    json_t *about;
    Buffer pending;
    uint64_t events;
    bool failed;
} Perfetto;

// A row of the picture. Threads are grouped under their process; both sort by id.
typedef struct PerfettoTrack {
    uint32_t process;
    uint32_t thread;
} PerfettoTrack;

// Takes over `about`, an object that names at least the source.
Perfetto perfetto_begin(Output *output, json_t *about);
// Takes over `args`.
void perfetto_add_about(Perfetto *perfetto, json_t *args);
void perfetto_name_process(Perfetto *perfetto, uint32_t process, const char *name);
void perfetto_name_thread(Perfetto *perfetto, PerfettoTrack track, const char *name);

// Slices of one track must not overlap. Takes over `args`, an object or NULL.
void perfetto_slice(Perfetto *perfetto, PerfettoTrack track, const char *name, const char *category,
                    double start_us, double duration_us, json_t *args);

// False if any write failed.
bool perfetto_end(Perfetto *perfetto);
