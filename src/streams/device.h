// The GPU's side of the stream model: work that waits for other work, then for an engine.
#pragma once

#include "gpu/machine.h"
#include "streams/heap.h"
#include "streams/schedule.h"

// What last held something back.
typedef struct {
    WaitKind wait;
    int cause, cause_call;
    const char *event;
} NodeWait;

#define NODE_WAIT_NOTHING ((NodeWait){WAIT_NOTHING, SCHEDULE_NONE, SCHEDULE_NONE, NULL})

// An operation, or a marker that takes no time: an event's record, a wait for one, or a host's
// synchronisation.
typedef struct {
    int operation; // SCHEDULE_NONE for a marker
    int waking;    // the host thread that its end releases, or SCHEDULE_NONE
    int priority;
    int64_t duration_ns;
    int64_t wave_ns;   // of a kernel of several waves; else 0
    const char *event; // that a record stands for

    int unmet; // the nodes that it still waits for, and one more until it is submitted
    int first_edge;
    int64_t ready_ns;
    int64_t yields_ns; // when it is next due to give way to a more urgent kernel, or has taken its room back
    NodeWait hold;
    int batch; // of kernels that signal together, or SCHEDULE_NONE
    bool done;
} DeviceNode;

typedef struct {
    int to, next;
    WaitKind rule;
} DeviceEdge;

// Kernels issued back to back, on a GPU where they signal together. They are consecutive nodes.
typedef struct {
    int first, count, ended;
} KernelBatch;

typedef struct {
    int row;    // in Schedule.engines
    Heap queue; // in order: all that it has yet to start. Otherwise those that are ready, most urgent first.
    int running;
    int64_t filled; // millionths of its room
    int last_started, last_ended;
    int64_t last_end_ns;
    int64_t last_idle_end_ns; // when it last started work after standing idle
} DeviceEngine;

enum { DEVICE_COMPUTE, DEVICE_COPY_IN, DEVICE_COPY_OUT, DEVICE_COPY_WITHIN, DEVICE_ENGINES };

typedef struct {
    Schedule *schedule;
    const StreamFeatures *features;
    int64_t now_ns;
    DeviceNode *nodes;
    DeviceEdge *edges;
    KernelBatch *batches;
    size_t node_count, node_capacity, edge_count, edge_capacity, batch_count, batch_capacity;
    DeviceEngine engines[DEVICE_ENGINES];
    Heap running;  // by end, or by when a wave ends; an entry may be out of date
    Heap finished; // nodes whose dependents have yet to be told
    Heap woken;    // nodes with a thread to release, for the host to take
} StreamDevice;

void device_init(StreamDevice *device, Schedule *schedule, const StreamFeatures *features);
void device_free(StreamDevice *device);

// Adds a node, of which the caller has set the first six fields and `hold`. Then name what it comes after,
// and submit it.
int device_add(StreamDevice *device, DeviceNode node);
void device_order(StreamDevice *device, int before, int after, WaitKind rule);
void device_submit(StreamDevice *device, int node);

// Makes a kernel, not yet submitted, signal together with the last batch if it `extends` that, and if none of
// those has ended; else it starts a new batch. Returns its batch.
int device_batch(StreamDevice *device, int node, bool extends);

// When the next operation ends; INT64_MAX if none runs.
int64_t device_next_ns(const StreamDevice *device);

// Moves on to `ns`, which is no later than that, and starts what then can.
void device_advance(StreamDevice *device, int64_t ns);
