// Operations on a GPU's streams and the host calls that asked for them, whether modelled or measured.
//
// A reader starts with schedule_new, adds devices, streams, operations and host calls in any order, and ends
// with schedule_finish. Every name in a schedule comes from schedule_text and lives as long as it does.
#pragma once

#include "base/buffer.h"
#include "settings/settings.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SCHEDULE_NONE = -1, SCHEDULE_MAX_OPERATIONS = 5000000, SCHEDULE_MAX_STREAMS = 65536 };
#define SCHEDULE_UNKNOWN (-1)                        // of a size or a count
#define SCHEDULE_MAX_NS INT64_C(4000000000000000000) // times run from 0 to this

typedef enum {
    OPERATION_KERNEL,
    OPERATION_COPY_H2D,
    OPERATION_COPY_D2H,
    OPERATION_COPY_D2D,
    OPERATION_COPY_OTHER, // peer to peer, host to host, or of unknown direction
    OPERATION_MEMSET,
    OPERATION_KIND_COUNT
} OperationKind;

// The last thing to hold an operation back.
typedef enum {
    WAIT_NOTHING, // it started as soon as it could be asked for, or nothing is known
    WAIT_STREAM,  // `cause` came before it in its stream
    WAIT_EVENT,   // its stream waited for the event `wait_event` (NULL if not known), recorded after `cause`
    WAIT_DEFAULT_STREAM, // it or `cause` is on the legacy default stream
    WAIT_ENGINE,         // `cause` held the copy engine
    WAIT_ROOM,           // `cause` filled the GPU
    WAIT_QUEUE,          // `cause` was ahead of it in an in-order hardware queue
    WAIT_SIGNAL,         // its stream's kernel had ended, but signalled only together with `cause`
    WAIT_HOST_FUNCTION,  // a host function lay before it in its stream, behind `cause` if there is one
    WAIT_HOST_BLOCKED,   // the host was held in the call `cause_call` until `cause` ended
    WAIT_HOST_BUSY,      // the host asked late, after the call `cause_call` if that is known
} WaitKind;

typedef struct {
    OperationKind kind;
    const char *name;
    int stream; // index into Schedule.streams, which also gives the device
    int64_t start_ns, end_ns;
    int64_t bytes; // of a copy or memset
    bool pageable;
    bool memory_unknown;                    // the input does not say whether it is pageable
    int line;                               // in the input; 0 if none
    const char *operator_name, *annotation; // within which the host asked for it, or NULL

    // A kernel's launch. grid[0] and block[0] are 0 where unknown.
    uint32_t grid[3], block[3];
    int registers;
    int64_t shared_bytes;
    double share;              // of the GPU that a modelled kernel fills; 0 where unknown
    int64_t yielded_ns;        // of its time, what it gave to more urgent kernels
    const char *code_path;     // the file that holds its code; NULL if there is none
    const char *code_settings; // see schedule_add_setting
    const char *parameters;    // a recorded kernel's bytes, in hex; or NULL
    const char *capture;       // names the files of a launch that was chosen for measuring; or NULL
    const char *capture_note;  // what went amiss with that, or NULL

    // The model sets these; for a measured schedule, schedule_finish does.
    int call;   // the host call that asked for it, or SCHEDULE_NONE
    int engine; // index into Schedule.engines
    WaitKind wait;
    int cause;      // an operation, or SCHEDULE_NONE
    int cause_call; // a host call, or SCHEDULE_NONE
    const char *wait_event;
    bool follows_function; // in its stream, a host function came just before it
    bool critical;         // on the critical path
} Operation;

typedef enum {
    HOST_ENQUEUE, // a launch, copy or memset: see `operation`
    HOST_RECORD,  // `event` on `stream`
    HOST_WAIT,    // `stream` waits for `event`
    HOST_SYNC_STREAM,
    HOST_SYNC_EVENT,
    HOST_SYNC_DEVICE,
    HOST_CREATE,
    HOST_DESTROY,
    HOST_FUNCTION, // queues a host function on `stream`
    HOST_BUSY,
    HOST_JOIN, // waits for the thread that `event` names
    HOST_CALL_KIND_COUNT
} HostCallKind;

typedef struct {
    HostCallKind kind;
    int thread;         // index into Schedule.threads
    int stream;         // or SCHEDULE_NONE
    const char *event;  // or NULL
    int context;        // as a stream's
    int operation;      // that a HOST_ENQUEUE asked for, or SCHEDULE_NONE
    int last_operation; // of a graph, the one that ends last; SCHEDULE_NONE stands for `operation`
    int64_t start_ns, end_ns;
    int line;
    int cause; // the operation whose end released a blocked call, or SCHEDULE_NONE; set as Operation.cause is
} HostCall;

typedef enum { STREAM_UNKNOWN, STREAM_LEGACY, STREAM_BLOCKING, STREAM_NON_BLOCKING } StreamKind;

typedef struct {
    const char *name; // "a", "13", "default"
    int device;       // index into Schedule.devices
    int context;      // one process's use of that device, at whose edge CUDA's rules of order stop
    StreamKind kind;  // a per-thread default stream is STREAM_BLOCKING
    int priority;
} Stream;

typedef struct {
    const char *name; // "compute", "copy in"
    int device;
} Engine;

typedef enum { TRACK_HOST, TRACK_STREAM, TRACK_ENGINE } TrackKind;

// A row of the picture. What overlaps on one stream or engine goes on further rows, so all of it is drawn.
typedef struct {
    TrackKind kind;
    int owner; // a thread, a stream or an engine
    int lane;  // 0 for its first row
    int count;
    const int *items; // calls for the host, else operations; in order of time, and none overlap
} Track;

typedef struct {
    int64_t start_ns, end_ns;
} Interval;

typedef struct ScheduleIndex ScheduleIndex;

typedef struct {
    bool measured; // else modelled
    bool inferred; // waits and engines are worked out from the times: at first the same as `measured`
    Operation *operations;
    HostCall *calls;
    Stream *streams;
    Engine *engines;
    const char **devices, **threads;
    Notes assumptions, warnings; // for the report
    int operation_count, call_count, stream_count, engine_count, device_count, thread_count;
    int context_count; // 0 where the input does not tell them apart: all are then context 0

    // Set by schedule_finish, which moves all times so that the earliest of an operation or a call is 0.
    int64_t origin_ns;                   // what was subtracted
    int64_t first_start_ns, last_end_ns; // of operations
    int64_t end_ns;                      // of operations and calls
    int64_t serial_ns;                   // the sum of all durations
    int64_t busy_ns;                     // time in which at least one operation runs
    int *by_start;                       // operations in order of start
    int *critical_path;                  // operations, first to last
    int critical_count;
    Track *tracks; // hosts, then streams, then engines; none is empty
    int track_count;
    Interval *idle; // the stretches between operations in which none runs
    int idle_count;

    ScheduleIndex *index; // private
} Schedule;

Schedule *schedule_new(bool measured);
void schedule_free(Schedule *schedule);

// The schedule's own copy of `text`; equal texts give equal pointers.
const char *schedule_text(Schedule *schedule, const char *text);

// The index of the device, host thread or stream of this name, which is added when new. A new stream is
// STREAM_UNKNOWN; set its kind if the input tells. Past SCHEDULE_MAX_STREAMS of any, SCHEDULE_NONE.
int schedule_device(Schedule *schedule, const char *name);
int schedule_thread(Schedule *schedule, const char *name);
int schedule_stream(Schedule *schedule, int device, const char *name);
// A measured stream's name, which the caller frees. `context` is SCHEDULE_UNKNOWN for its device's first.
char *schedule_stream_name(const char *number, int64_t context);

// Adds an entry whose other fields are none or unknown, for the caller to fill. The pointer holds until the
// next entry is added; its index is the count less one. NULL past SCHEDULE_MAX_OPERATIONS. A NULL `name`
// gives the kind's own ("copy h2d").
Operation *schedule_add_operation(Schedule *schedule, OperationKind kind, const char *name, int stream);
HostCall *schedule_add_call(Schedule *schedule, HostCallKind kind, int thread);

// Adds a setting of the kernel's launch, as it would be typed: ("kernel", "_Z5saxpy..."), ("grid", "4x4"),
// ("args", "ptr i32:4"), ("gpu", "h100"). They are kept as shared text, since a Settings a launch is too
// large.
void schedule_add_setting(Schedule *schedule, Operation *operation, const char *name, const char *value);

// Applies those settings over `settings`.
bool operation_launch_settings(const Operation *operation, Settings *settings, Error *error);

// Works out engines, totals and the critical path, and for a measured schedule what each operation most
// likely waited for: from stream order and the host calls where there are any, else from the times alone.
void schedule_finish(Schedule *schedule);

// The index of an engine, as schedule_stream gives a stream's.
int schedule_engine(Schedule *schedule, int device, const char *name);

// How many of `by_start` come before an operation with this start and this index.
int schedule_rank(const Schedule *schedule, int64_t start_ns, int index);

// When an item of a track runs.
Interval track_interval(const Schedule *schedule, const Track *track, int position);

// The position of the first item that starts at `ns` or later, or runs on past it; `count` if there is none.
int track_find(const Schedule *schedule, const Track *track, int64_t ns);

// An operation of which nothing else is known.
Operation operation_blank(OperationKind kind);

// "kernel", "copy h2d", ...
const char *operation_kind_name(OperationKind kind);
// What nsys calls a copy or memset of that kind.
const char *operation_nsys_name(OperationKind kind);
