// The library that `warpstep record` has the CUDA driver load into a program. It must never change what the
// program does: whatever fails becomes a warning in the recording.
#pragma once

#include "capture/graphs.h"
#include "capture/measure.h"
#include "capture/modules.h"
#include "capture/sink.h"

#include <cupti.h>
#include <semaphore.h>
#include <stdatomic.h>

typedef struct Watch Watch;

typedef struct Recorder {
    Sink sink;
    Modules modules;
    Graphs graphs;
    Measurer measurer;

    // By CUPTI's number of a driver function.
    const Watch *watches[CUPTI_DRIVER_TRACE_CBID_SIZE];
    bool per_thread[CUPTI_DRIVER_TRACE_CBID_SIZE];   // its null stream is the calling thread's own
    bool moves_memory[CUPTI_DRIVER_TRACE_CBID_SIZE]; // it gives some, or takes some back

    atomic_bool devices_listed, has_context, misses_migrations;

    pthread_t flusher;
    sem_t wake;
    atomic_uint flushes_asked, flushes_done;
    atomic_bool ending;
    bool forked; // without an exec since
} Recorder;

// calls.c: what the host asks for.
CUptiResult calls_subscribe(Recorder *recorder);

// memory_calls.c: the calls that give memory and take it back.
bool memory_call_is_watched(const char *function);
void memory_call_note(Allocations *allocations, const char *function, const void *parameters);

// activity.c: what the GPU did.
CUptiResult activity_enable(CUpti_BuffersCallbackCompleteFunc on_buffer);
// Once, before the first context. False where the system does not allow it.
bool activity_enable_migrations(Recorder *recorder);
// Takes over a buffer that `on_buffer` was given.
void activity_record(Recorder *recorder, uint8_t *buffer, size_t length);

// flusher.c: the thread that saves as the program runs.
bool flusher_start(Recorder *recorder);
// Returns once what has finished is saved, or after two seconds. Safe in a signal handler.
void flusher_wait(Recorder *recorder);
// Saves all that there is, and ends the thread.
void flusher_finish(Recorder *recorder);
