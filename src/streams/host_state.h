// The host's side of the stream model: its threads, and the streams and events that they have made.
#pragma once

#include "streams/calls.h"
#include "streams/device.h"

typedef struct {
    int row; // in Schedule.streams
    StreamKind kind;
    int priority;
    int last;      // its latest node, or SCHEDULE_NONE
    int batch;     // of its latest kernel
    bool unfenced; // it has had work since the host's `fence`
} HostStream;

// What a name of the program stands for at present. Indices are SCHEDULE_NONE until there is one.
typedef struct {
    int stream;
    int destroyed_line;       // 0 while it lives
    bool is_event;            // somewhere in the program
    int record;               // the event's latest node
    int event_destroyed_line; // 0 while it lives; a record makes it anew
    int threads_started;
    int thread, starter; // the latest thread of this name, and the one that started it
} Meaning;

typedef struct {
    int row;           // in Schedule.threads
    size_t next, end;  // of its calls
    int own_default;   // its per-thread default stream, or SCHEDULE_NONE
    int open_call;     // the host call that it is in, or SCHEDULE_NONE
    bool call_is_paid; // the time that its next call takes has passed
    bool ended;
    int joiner;    // the thread that waits for it, or SCHEDULE_NONE
    NodeWait hold; // why it has come this far no sooner
} HostThread;

typedef struct {
    const CallList *list;
    Schedule *schedule;
    StreamDevice device;
    Meaning *meanings; // by name
    HostStream *streams;
    HostThread *threads;
    int *unfenced; // the blocking streams that have had work since `fence`
    size_t stream_count, stream_capacity, thread_count, thread_capacity, unfenced_count, unfenced_capacity;
    int legacy;    // the legacy default stream, or SCHEDULE_NONE
    int fence;     // its latest node or synchronisation, which is behind all blocking work but the unfenced
    int all_work;  // the latest marker that is behind every node before it, or SCHEDULE_NONE
    Heap runnable; // threads, by the time and then the place of their next call
    Error *error;
} HostState;

// These give an index into `streams`, or SCHEDULE_NONE with the error set, still without its place.
int host_create_stream(HostState *host, const Call *call);
int host_find_stream(HostState *host, int thread, uint32_t name);

// Makes a node wait for what CUDA puts before the stream's next work.
void host_order_after_stream(HostState *host, int index, int node);

// That, and makes it the stream's latest.
void host_append(HostState *host, int index, int node);
