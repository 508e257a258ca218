// The cubins that a program has loaded, and which of them holds a kernel. Safe from any thread.
#pragma once

#include "base/intern.h"
#include "capture/sink.h"

#include <cuda.h>

typedef struct Module Module;
typedef struct Definition Definition;

enum { RECENT_LAUNCHES = 1 << 16 };

typedef struct Modules {
    pthread_mutex_t lock;
    Module *items;
    size_t count, capacity;
    Interner *kernels;
    size_t *latest; // by kernel: 1 + the index of its latest definition, or 0
    size_t latest_count, latest_capacity;
    Definition *definitions;
    size_t definition_count, definition_capacity;
    struct {
        uint32_t call, kernel;
    } * launches;      // RECENT_LAUNCHES of them, by the call's number
    bool keeps_cubins; // after they are saved too
} Modules;

typedef struct CodeName {
    char text[RECORDING_CODE_DIGITS + 1];
} CodeName;

void modules_start(Modules *modules, bool keeps_cubins);
// Keeps a copy of the cubin until one of its kernels is used.
void modules_add(Modules *modules, const void *cubin, size_t size);
size_t modules_count(Modules *modules);
// Says that the cubins which this thread has added since the count was `since` belong to `owner`.
void modules_claim(Modules *modules, size_t since, CUmodule owner);
// The name of the kernel's cubin, "" if there is none; it will be saved. Where several define the kernel, as
// an autotuner's variants do, `function` tells them apart; it may be NULL, and then the latest counts.
CodeName modules_use(Modules *modules, const char *kernel, CUfunction function);
// Appends that cubin without marking it as used; false if there is none. Only with `keeps_cubins`.
bool modules_copy(Modules *modules, const char *kernel, CUfunction function, Buffer *cubin);

// CUPTI's record of what ran can bear the name of a kernel that was unloaded before, so the name is taken
// from the call. NULL if that is not among the recent ones.
void modules_note_launch(Modules *modules, uint32_t call, const char *kernel);
const char *modules_kernel_of_call(Modules *modules, uint32_t call);

// Writes the cubins that have come into use, beside the table. One thread at a time.
void modules_save(Modules *modules, Sink *sink);
