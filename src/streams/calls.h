// A stream program with its loops written out: the host's calls, in the order of the file.
#pragma once

#include "base/intern.h"
#include "gpu/machine.h"
#include "program/script/scope.h"
#include "streams/stream_program.h"

// An hour for each call keeps the sum of them all far inside 64 bits.
enum { CALL_MAX_WAVES = 1000000 };
#define CALL_MAX_NS 3.6e12

// Names that every program has, with these ids.
enum { NAME_NONE, NAME_DEFAULT, NAME_LEGACY, NAME_PER_THREAD, NAME_DEVICE };

typedef enum {
    CALL_ENQUEUE,
    CALL_CREATE,
    CALL_EVENT, // declares one, which is optional
    CALL_DESTROY,
    CALL_RECORD,
    CALL_WAIT,
    CALL_SYNC,
    CALL_BUSY,
    CALL_THREAD,
    CALL_JOIN,
} CallKind;

typedef struct {
    CallKind kind;
    int line;
    size_t next;       // the same thread's next call: after a CALL_THREAD, the one past that thread's own
    uint32_t name;     // what is created, destroyed, recorded, waited for, synchronised, started or joined
    uint32_t stream;   // what follows `on`
    const char *label; // `name` as it was typed, or a kernel's; the schedule's text

    OperationKind operation;
    int64_t duration_ns, bytes; // or SCHEDULE_UNKNOWN
    double share;               // 0 if not given; above 1, its waves
    bool pageable, blocking;
    const char *code_path, *options; // the schedule's texts; `options` as Operation.code_settings

    bool non_blocking;
    int priority;
} Call;

typedef struct {
    const char *file;
    const KernelTimer *timer; // NULL where no kernel has code
    Schedule *schedule;
    Interner *names; // in lower case
    Call *calls;
    size_t count, capacity;
} CallList;

// Reads the whole text. Free the list whether or not this succeeds.
bool calls_read(CallList *list, const char *text, size_t length, const Settings *overrides,
                Settings *effective, Error *error);
void calls_free(CallList *list);

// The id of a stream's, an event's or a thread's name.
uint32_t calls_name(CallList *list, const char *name);

// Reads one line, whose braces are already expanded, splitting it in place. The error has no place yet.
bool call_parse(CallList *list, char *text, Call *call, Error *error);

// Gives every operation its duration, from its size or its code.
bool calls_time(CallList *list, const Settings *settings, const Machine *machine, const KernelTimer *timer,
                Progress *progress, Error *error);

// Runs the calls on the host's threads and the GPU, into the schedule.
bool calls_run(const CallList *list, const StreamFeatures *features, Progress *progress, Error *error);
