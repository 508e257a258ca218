// A recording's rows, checked one by one but not yet tied together.
#pragma once

#include "base/host.h"
#include "base/input.h"
#include "formats/recording/layout.h"
#include "gpu/dim3.h"
#include "streams/schedule.h"

enum { RECORDING_MAX_ROWS = 3 * SCHEDULE_MAX_OPERATIONS };

// A number that is absent is SCHEDULE_UNKNOWN, but a priority 0. Texts are the schedule's, and never NULL.
typedef struct RecordedRow {
    RecordingKind kind;
    int line;
    int64_t process, thread, call, device, context, stream, event;
    int64_t start_ns, end_ns;
    int64_t priority, bytes, regs, smem, dynamic_smem;
    int64_t sms, clock_khz, bandwidth, l2_bytes; // of a device
    Dim3 grid, block, cluster;
    const char *name, *detail, *code, *uuid;
    const char *capture;                    // the name of what was kept of this launch
    const char *args;                       // as the setting of that name spells them, if it can
    const char *parameters;                 // all their bytes, in hex
    const char *operator_name, *annotation; // round a call; these two may be NULL
} RecordedRow;

typedef struct RecordedRows {
    RecordedRow *items;
    size_t count, capacity;
    bool is_profilers; // not a recording's: streams keep their numbers, and no kernel has code
} RecordedRows;

static inline bool recorded_is_operation(RecordingKind kind)
{
    return kind <= RECORDED_MEMSET;
}

static inline bool recorded_is_call(RecordingKind kind)
{
    return kind >= RECORDED_LAUNCH && kind <= RECORDED_DESTROY;
}

// Warnings go to the schedule. The caller frees rows->items, also after a failure.
bool recorded_rows_read(Input *input, Schedule *schedule, RecordedRows *rows, Progress *progress,
                        Error *error);

// Fills and finishes the schedule. False, with no warning lost, if no row is an operation.
bool recorded_rows_tie(const RecordedRows *rows, Schedule *schedule, const Host *host, const char *file,
                       Progress *progress, Error *error);

// Where the name of a piece of code ends, if `text` starts with one; else NULL.
const char *recording_code_name_end(const char *text);

// Appends the bytes of a row's arguments, in hex, and the `args` setting unless a structure is among them.
bool recorded_arguments_convert(const char *recorded, Buffer *hex, Buffer *args, Error *error);
