// What a profiler that is built on CUPTI saw, gathered in any order as a recording's rows: PyTorch's, nsys
// and nvprof.
#pragma once

#include "formats/recording/rows.h"

// A stretch of a host thread that has a name: an operator of PyTorch, or the user's own annotation.
typedef struct NamedRange {
    int64_t process, thread, start_ns, end_ns;
    const char *name; // the schedule's
    bool is_operator;
} NamedRange;

typedef struct Activity {
    Schedule *schedule;
    RecordedRows rows;
    RecordedRows details; // each gives the device, context, stream and event of the call with its number
    NamedRange *ranges;
    size_t range_count, range_capacity;
} Activity;

Activity activity_new(void);
// A row of which nothing else is known.
RecordedRow activity_row(RecordingKind kind);
// By a runtime or driver function's name. False for one that neither asks for work nor orders it.
bool activity_call_kind(const char *function, RecordingKind *kind);

// Errors name no place. A row with no real times, as of a kernel that never ended, is left out with a
// warning.
bool activity_add(Activity *activity, RecordedRow row, Error *error);
bool activity_add_detail(Activity *activity, RecordedRow detail, Error *error);
bool activity_add_range(Activity *activity, NamedRange range, Error *error);

bool activity_has_operations(const Activity *activity);
// Frees the rest, and gives the schedule; NULL if `is_whole` is false or it fails.
Schedule *activity_finish(Activity *activity, bool is_whole, const Host *host, const char *file,
                          Progress *progress, Error *error);
