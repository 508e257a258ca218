// The recording's table, as both its writer (src/capture) and its reader know it. docs/recordings.md
// describes it. Every recorded process appends whole rows to the one file, so they come in any order.
#pragma once

#define RECORDING_FILE "recording.csv"
#define RECORDING_SIGNATURE "warpstep-recording"
// Names the table, by its absolute path, to the recorded program's copy of the library.
#define RECORDING_VARIABLE "WARPSTEP_RECORDING"

// A kernel's code is NAME.cubin, where NAME is this many hex digits; NAME.sass, if there, is its listing.
enum { RECORDING_VERSION = 1, RECORDING_CODE_DIGITS = 16 };

// What was kept of a launch that was chosen for measuring has such a name too, and these endings.
#define RECORDING_LISTING ".sass.gz"
#define RECORDING_STAMPS ".stamps.csv.gz"
#define RECORDING_MEMORY ".memory.csv.gz"

// An argument, or the gap before one, is its bytes in memory order, in hex, behind one of these.
#define RECORDING_PADDING "pad:"
#define RECORDING_POINTER "ptr:"
#define RECORDING_VALUE "val:"

typedef enum RecordingColumn {
    RECORDING_KIND,
    RECORDING_PROCESS,
    RECORDING_THREAD,
    RECORDING_CALL,
    RECORDING_DEVICE,
    RECORDING_STREAM,
    RECORDING_START_NS,
    RECORDING_END_NS,
    RECORDING_NAME,
    RECORDING_DETAIL,
    RECORDING_EVENT,
    RECORDING_PRIORITY,
    RECORDING_BYTES,
    RECORDING_GRID,
    RECORDING_BLOCK,
    RECORDING_REGS,
    RECORDING_SMEM,
    RECORDING_DYNAMIC_SMEM,
    RECORDING_CODE,
    RECORDING_ARGUMENTS,
    RECORDING_UUID,
    RECORDING_CONTEXT,
    RECORDING_SMS,
    RECORDING_CLOCK_KHZ,
    RECORDING_BANDWIDTH,
    RECORDING_L2_BYTES,
    RECORDING_CLUSTER,
    RECORDING_CAPTURE,
    RECORDING_COLUMN_COUNT
} RecordingColumn;

static const char *const recording_column_names[RECORDING_COLUMN_COUNT] = {
    "kind",    "process", "thread",    "call",         "device",   "stream",    "start_ns",
    "end_ns",  "name",    "detail",    "event",        "priority", "bytes",     "grid",
    "block",   "regs",    "smem",      "dynamic_smem", "code",     "arguments", "uuid",
    "context", "sms",     "clock_khz", "bandwidth",    "l2_bytes", "cluster",   "capture",
};

typedef enum RecordingKind {
    // What the GPU did.
    RECORDED_KERNEL,
    RECORDED_COPY_H2D,
    RECORDED_COPY_D2H,
    RECORDED_COPY_D2D,
    RECORDED_COPY_OTHER,
    RECORDED_MEMSET,
    // What the host called.
    RECORDED_LAUNCH,
    RECORDED_ENQUEUE, // a copy, a memset or a graph
    RECORDED_RECORD,
    RECORDED_WAIT,
    RECORDED_SYNC_STREAM,
    RECORDED_SYNC_EVENT,
    RECORDED_SYNC_DEVICE,
    RECORDED_HOST_FUNCTION,
    RECORDED_CREATE,
    RECORDED_DESTROY,
    // Facts without a time.
    RECORDED_DEVICE,
    RECORDED_STREAM,
    RECORDED_WARNING,
    RECORDED_KIND_COUNT
} RecordingKind;

static const char *const recording_kind_names[RECORDED_KIND_COUNT] = {
    "kernel",  "copy_h2d", "copy_d2h", "copy_d2d",    "copy_other", "memset",      "launch",
    "enqueue", "record",   "wait",     "sync_stream", "sync_event", "sync_device", "host_function",
    "create",  "destroy",  "device",   "stream",      "warning",
};

// The `detail` of a copy, and of a stream.
#define RECORDING_PAGEABLE "pageable"
#define RECORDING_UNKNOWN_MEMORY "unknown"
#define RECORDING_LEGACY "legacy"
#define RECORDING_BLOCKING "blocking"
#define RECORDING_NON_BLOCKING "non-blocking"
