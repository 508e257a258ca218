// Building a schedule.
#include "streams/schedule.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"
#include "streams/schedule_index.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// As ARRAY_PUSH, for a count that is an int. Gives a pointer to the new item.
#define APPEND(items, count, capacity, ...)                                                                  \
    ((items) = alloc_reserve((items), &(capacity), (size_t)(count) + 1, sizeof *(items)),                    \
     (items)[(count)] = (__VA_ARGS__), &(items)[(count)++])

Schedule *schedule_new(bool measured)
{
    Schedule *schedule = alloc_new(1, sizeof *schedule);
    schedule->measured = schedule->inferred = measured;
    schedule->index = alloc_new(1, sizeof *schedule->index);
    *schedule->index = (ScheduleIndex){.texts = interner_new(),
                                       .devices = interner_new(),
                                       .threads = interner_new(),
                                       .streams = interner_new(),
                                       .engines = interner_new()};
    return schedule;
}

void schedule_free(Schedule *schedule)
{
    if (!schedule)
        return;
    ScheduleIndex *index = schedule->index;
    Interner *interners[] = {index->texts, index->devices, index->threads, index->streams, index->engines};
    for (size_t i = 0; i < COUNT_OF(interners); i++)
        interner_free(interners[i]);
    notes_free(&schedule->assumptions);
    notes_free(&schedule->warnings);
    void *arrays[] = {schedule->operations,
                      schedule->calls,
                      schedule->streams,
                      schedule->engines,
                      schedule->devices,
                      schedule->threads,

                      schedule->by_start,
                      schedule->tracks,
                      schedule->idle,
                      schedule->critical_path,
                      index->track_items,
                      index,
                      schedule};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

const char *schedule_text(Schedule *schedule, const char *text)
{
    return interner_text(schedule->index->texts, interner_add_text(schedule->index->texts, text));
}

// The place of a name within its owner among `count` known ones: `count` for a new one.
static int place_of(Interner *known, int count, int owner, const char *kept_name)
{
    uint64_t key[] = {(uint64_t)owner, (uintptr_t)kept_name};
    int place = (int)interner_add(known, key, sizeof key) - 1;
    return place <= count && place < SCHEDULE_MAX_STREAMS ? place : SCHEDULE_NONE;
}

int schedule_device(Schedule *schedule, const char *name)
{
    name = schedule_text(schedule, name);
    int place = place_of(schedule->index->devices, schedule->device_count, 0, name);
    if (place == schedule->device_count)
        (void)APPEND(schedule->devices, schedule->device_count, schedule->index->device_capacity, name);
    return place;
}

int schedule_thread(Schedule *schedule, const char *name)
{
    name = schedule_text(schedule, name);
    int place = place_of(schedule->index->threads, schedule->thread_count, 0, name);
    if (place == schedule->thread_count)
        (void)APPEND(schedule->threads, schedule->thread_count, schedule->index->thread_capacity, name);
    return place;
}

int schedule_stream(Schedule *schedule, int device, const char *name)
{
    Stream stream = {.name = schedule_text(schedule, name), .device = device};
    int place = place_of(schedule->index->streams, schedule->stream_count, device, stream.name);
    if (place == schedule->stream_count)
        (void)APPEND(schedule->streams, schedule->stream_count, schedule->index->stream_capacity, stream);
    return place;
}

char *schedule_stream_name(const char *number, int64_t context)
{
    return context < 0 ? text_copy(number) : text_format("%s of context %" PRId64, number, context);
}

int schedule_engine(Schedule *schedule, int device, const char *name)
{
    Engine engine = {.name = schedule_text(schedule, name), .device = device};
    uint64_t key[] = {(uint64_t)device, (uintptr_t)engine.name};
    int place = (int)interner_add(schedule->index->engines, key, sizeof key) - 1;
    if (place == schedule->engine_count)
        (void)APPEND(schedule->engines, schedule->engine_count, schedule->index->engine_capacity, engine);
    return place;
}

Operation operation_blank(OperationKind kind)
{
    return (Operation){
        .kind = kind,
        .bytes = SCHEDULE_UNKNOWN,
        .registers = SCHEDULE_UNKNOWN,
        .shared_bytes = SCHEDULE_UNKNOWN,
        .call = SCHEDULE_NONE,
        .engine = SCHEDULE_NONE,
        .cause = SCHEDULE_NONE,
        .cause_call = SCHEDULE_NONE,
    };
}

Operation *schedule_add_operation(Schedule *schedule, OperationKind kind, const char *name, int stream)
{
    if (schedule->operation_count == SCHEDULE_MAX_OPERATIONS)
        return NULL;
    Operation operation = operation_blank(kind);
    operation.name = schedule_text(schedule, name ? name : operation_kind_name(kind));
    operation.stream = stream;
    return APPEND(schedule->operations, schedule->operation_count, schedule->index->operation_capacity,
                  operation);
}

HostCall *schedule_add_call(Schedule *schedule, HostCallKind kind, int thread)
{
    if (schedule->call_count == SCHEDULE_MAX_OPERATIONS)
        return NULL;
    HostCall call = {.kind = kind,
                     .thread = thread,
                     .stream = SCHEDULE_NONE,
                     .operation = SCHEDULE_NONE,
                     .last_operation = SCHEDULE_NONE,
                     .cause = SCHEDULE_NONE};
    return APPEND(schedule->calls, schedule->call_count, schedule->index->call_capacity, call);
}

// The kept form is a line a setting: its name, a space and its value.
void schedule_add_setting(Schedule *schedule, Operation *operation, const char *name, const char *value)
{
    const char *before = operation->code_settings ? operation->code_settings : "";
    char *text = text_format("%s%s %s\n", before, name, value);
    for (char *c = text + strlen(before); c[1]; c++)
        if (*c == '\n')
            *c = ' ';
    operation->code_settings = schedule_text(schedule, text);
    free(text);
}

bool operation_launch_settings(const Operation *operation, Settings *settings, Error *error)
{
    bool applied = true;
    for (const char *at = operation->code_settings; applied && at && *at; at = strchr(at, '\n') + 1) {
        char *name = text_copy_n(at, strcspn(at, "\n")), *space = strchr(name, ' ');
        *space = '\0';
        applied = settings_set(settings, name, space + 1, error);
        free(name);
    }
    return applied;
}

const char *operation_kind_name(OperationKind kind)
{
    static const char *const names[OPERATION_KIND_COUNT] = {"kernel",   "copy h2d", "copy d2h",
                                                            "copy d2d", "copy",     "memset"};
    return names[kind];
}

const char *operation_nsys_name(OperationKind kind)
{
    static const char *const names[OPERATION_KIND_COUNT] = {"",
                                                            "[CUDA memcpy Host-to-Device]",
                                                            "[CUDA memcpy Device-to-Host]",
                                                            "[CUDA memcpy Device-to-Device]",
                                                            "[CUDA memcpy]",
                                                            "[CUDA memset]"};
    return names[kind];
}
