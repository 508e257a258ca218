// How long copies, memsets and kernels with code take.
#include "base/alloc.h"
#include "streams/calls.h"

#include <math.h>
#include <stdlib.h>

// A pageable copy goes through the driver's staging buffer. Half the link's rate is a rule of thumb
// (unverified).
#define PAGEABLE_RATE 0.5

typedef struct {
    CallList *list;
    const KernelTimer *timer;
    const char *machine_options; // the program's settings that bear on warps, as Operation.code_settings
    Interner *launches;
    KernelTime *times; // by id less one
    size_t count, capacity;
} KernelTimes;

static double bytes_per_second(const Call *call, const Machine *machine, Schedule *schedule)
{
    double link = (double)machine->streams.link_bandwidth, memory = (double)machine->memory_bandwidth;
    if (call->pageable) {
        notes_add(&schedule->assumptions, "A pageable copy runs at half of link-bandwidth.");
        return link * PAGEABLE_RATE;
    }
    if (call->operation == OPERATION_COPY_H2D || call->operation == OPERATION_COPY_D2H)
        return link;
    if (memory > 0)
        return call->operation == OPERATION_COPY_D2D ? memory / 2 : memory; // a copy both reads and writes
    notes_add(&schedule->assumptions,
              "With no memory-bandwidth set, copies and memsets within the GPU run at link-bandwidth.");
    return link;
}

static const char *machine_options(Schedule *schedule, const Settings *settings)
{
    Operation holder = {.code_settings = ""};
    char value[SETTING_TEXT_MAX];
    for (int id = 0; id < SETTING_COUNT; id++) {
        const SettingInfo *info = setting_info((SettingId)id);
        if (info->scopes & (SCOPE_MODEL | SCOPE_LISTING) &&
            settings_format(settings, info->name, value, sizeof value))
            schedule_add_setting(schedule, &holder, info->name, value);
    }
    return holder.code_settings;
}

static bool time_kernel(KernelTimes *times, Call *call, Progress *progress, Error *error)
{
    char *options = text_format("%s%s", times->machine_options, call->options ? call->options : "");
    call->options = schedule_text(times->list->schedule, options);
    free(options);
    if (call->duration_ns != SCHEDULE_UNKNOWN)
        return true;
    if (!times->timer)
        return error_set(error, "'%s' cannot be timed here; give it a time", call->label);

    const char *key[] = {call->code_path, call->options};
    size_t id = interner_add(times->launches, key, sizeof key);
    if (id > times->count) {
        Settings settings = {0};
        KernelTime time = {0};
        if (!operation_launch_settings(&(Operation){.code_settings = call->options}, &settings, error) ||
            !times->timer->time(times->timer->context, call->code_path, &settings, &time, progress, error))
            return false;
        ARRAY_PUSH(times->times, times->count, times->capacity, time);
    }
    call->duration_ns = MAX(times->times[id - 1].duration_ns, 1);
    if (call->duration_ns > (int64_t)CALL_MAX_NS)
        return error_set(error, "'%s' would take longer than the limit of an hour", call->label);
    if (call->share == 0)
        call->share = times->times[id - 1].share;
    notes_add(&times->list->schedule->assumptions,
              "A kernel with code is timed by the warp model as if it had the GPU to itself.");
    return true;
}

static bool time_transfer(Call *call, const Machine *machine, Schedule *schedule, Error *error)
{
    double ns = (double)call->bytes * 1e9 / bytes_per_second(call, machine, schedule);
    if (!(ns <= CALL_MAX_NS))
        return error_set(error, "%s would take longer than the limit of an hour",
                         units_bytes(call->bytes).text);
    call->duration_ns = llround(ns);
    return true;
}

bool calls_time(CallList *list, const Settings *settings, const Machine *machine, const KernelTimer *timer,
                Progress *progress, Error *error)
{
    KernelTimes times = {.list = list,
                         .timer = timer,
                         .machine_options = machine_options(list->schedule, settings),
                         .launches = interner_new()};
    bool timed = true;
    for (size_t i = 0; timed && i < list->count; i++) {
        Call *call = &list->calls[i];
        if (call->code_path)
            timed = time_kernel(&times, call, progress, error);
        else if (call->kind == CALL_ENQUEUE && call->duration_ns == SCHEDULE_UNKNOWN)
            timed = time_transfer(call, machine, list->schedule, error);
        if (!timed && error && error->kind != ERROR_CANCELLED) {
            error->kind = ERROR_INPUT;
            error_locate(error, list->file, call->line);
        }
    }
    interner_free(times.launches);
    free(times.times);
    return timed;
}
