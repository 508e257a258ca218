// Runs the host's threads. Where two calls fall at one time, the one that is earlier in the file goes first.
#include "base/alloc.h"
#include "streams/host_state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A pageable copy to the GPU up to this size is staged at once, and returns (CUDA C++ Programming Guide,
// "Concurrent Execution between Host and Device"; unverified).
enum { STAGED_AT_ONCE_BYTES = 64 << 10, CALLS_A_TICK = 4096 };

typedef enum { CALL_FAILED, CALL_RETURNED, CALL_BLOCKED } CallOutcome;

static HostCall *open_call(HostState *host, int thread)
{
    return &host->schedule->calls[host->threads[thread].open_call];
}

static void make_runnable(HostState *host, int thread, int64_t ns)
{
    heap_push(&host->runnable, (HeapEntry){ns, (int64_t)host->threads[thread].next, thread});
}

static int add_marker(HostState *host, int waking, const char *event)
{
    return device_add(&host->device, (DeviceNode){.operation = SCHEDULE_NONE,
                                                  .waking = waking,
                                                  .event = event,
                                                  .hold = NODE_WAIT_NOTHING});
}

// cudaMemcpy and cudaMemcpyAsync, after "API synchronization behavior" in the CUDA runtime's manual.
static bool holds_host(const Call *call)
{
    if (call->operation != OPERATION_COPY_H2D && call->operation != OPERATION_COPY_D2H)
        return false;
    bool is_small = call->bytes != SCHEDULE_UNKNOWN && call->bytes <= STAGED_AT_ONCE_BYTES;
    return call->blocking || (call->pageable && !(is_small && call->operation == OPERATION_COPY_H2D));
}

static void describe_launch(Operation *operation, const Call *call)
{
    Settings settings = {0};
    operation->code_path = call->code_path;
    operation->code_settings = call->options;
    if (!operation_launch_settings(operation, &settings, NULL))
        return;
    if (settings_has(&settings, SETTING_GRID))
        memcpy(operation->grid, &settings.grid, sizeof operation->grid);
    if (settings_has(&settings, SETTING_BLOCK))
        memcpy(operation->block, &settings.block, sizeof operation->block);
}

static CallOutcome enqueue(HostState *host, int thread, const Call *call, int stream_index)
{
    HostStream *stream = &host->streams[stream_index];
    Operation *operation = schedule_add_operation(host->schedule, call->operation, call->label, stream->row);
    operation->bytes = call->bytes;
    operation->pageable = call->pageable;
    operation->line = call->line;
    operation->share = MIN(call->share, 1);
    if (call->blocking && call->pageable && call->operation == OPERATION_COPY_H2D && host->stream_count > 1)
        notes_add(&host->schedule->assumptions,
                  "The host waits here for the end of a blocking copy from pageable memory. A real one "
                  "returns once the data is "
                  "staged, so work on a non-blocking stream can start before the copy ends.");
    operation->call = host->threads[thread].open_call;
    if (call->options)
        describe_launch(operation, call);
    open_call(host, thread)->operation = host->schedule->operation_count - 1;

    StreamDevice *device = &host->device;
    int node = device_add(
        device,
        (DeviceNode){.operation = host->schedule->operation_count - 1,
                     .waking = holds_host(call) ? thread : SCHEDULE_NONE,
                     .priority = call->operation == OPERATION_KERNEL ? stream->priority : 0,
                     .duration_ns = call->duration_ns,
                     .wave_ns = call->share > 1 ? MAX(call->duration_ns / (int64_t)ceil(call->share), 1) : 0,
                     .hold = host->threads[thread].hold});
    if (device->features->late_kernel_signals && call->operation == OPERATION_KERNEL &&
        stream->kind != STREAM_LEGACY)
        stream->batch = device_batch(device, node, stream->batch != (int)device->batch_count - 1);
    host_append(host, stream_index, node);
    device_submit(device, node);
    return holds_host(call) ? CALL_BLOCKED : CALL_RETURNED;
}

static CallOutcome record_or_wait(HostState *host, const Call *call, int stream)
{
    Meaning *event = &host->meanings[call->name];
    int node = add_marker(host, SCHEDULE_NONE, call->label);
    if (call->kind == CALL_RECORD) {
        event->record = node;
    } else if (event->record == SCHEDULE_NONE) {
        notes_add(&host->schedule->assumptions,
                  "Line %d waits for event '%.60s' before any record of it, so it waits for nothing.",
                  call->line, call->label);
    } else {
        device_order(&host->device, event->record, node, WAIT_EVENT);
    }
    host_append(host, stream, node);
    device_submit(&host->device, node);
    return CALL_RETURNED;
}

static CallOutcome on_stream(HostState *host, int thread, const Call *call)
{
    int stream = host_find_stream(host, thread, call->stream);
    if (stream == SCHEDULE_NONE)
        return CALL_FAILED;
    open_call(host, thread)->stream = host->streams[stream].row;
    if (call->kind == CALL_ENQUEUE)
        return enqueue(host, thread, call, stream);
    open_call(host, thread)->event = call->label;
    return record_or_wait(host, call, stream);
}

static bool names_event(const HostState *host, uint32_t name)
{
    return host->meanings[name].is_event && host->meanings[name].stream == SCHEDULE_NONE;
}

static CallOutcome synchronise(HostState *host, int thread, const Call *call)
{
    HostCall *record = open_call(host, thread);
    StreamDevice *device = &host->device;
    int node = add_marker(host, thread, NULL);
    if (call->name == NAME_NONE || call->name == NAME_DEVICE) {
        record->kind = HOST_SYNC_DEVICE;
        // The last such marker stands for all that came before it.
        for (int before = MAX(0, host->all_work); before < node; before++)
            device_order(device, before, node, WAIT_STREAM);
        host->all_work = node;
    } else if (names_event(host, call->name)) {
        record->kind = HOST_SYNC_EVENT;
        record->event = call->label;
        device_order(device, host->meanings[call->name].record, node, WAIT_STREAM);
    } else {
        int stream = host_find_stream(host, thread, call->name);
        if (stream == SCHEDULE_NONE)
            return CALL_FAILED;
        record->stream = host->streams[stream].row;
        host_order_after_stream(host, stream, node);
    }
    device_submit(device, node);
    return CALL_BLOCKED;
}

static CallOutcome create_or_destroy(HostState *host, int thread, const Call *call)
{
    if (call->kind == CALL_DESTROY && names_event(host, call->name)) {
        open_call(host, thread)->event = call->label;
        host->meanings[call->name].record = SCHEDULE_NONE;
        host->meanings[call->name].event_destroyed_line = call->line;
        return CALL_RETURNED;
    }
    if (call->kind == CALL_DESTROY && call->name < NAME_DEVICE) {
        error_set(host->error, "a default stream cannot be destroyed");
        return CALL_FAILED;
    }
    int stream = call->kind == CALL_CREATE ? host_create_stream(host, call)
                                           : host_find_stream(host, thread, call->name);
    if (stream == SCHEDULE_NONE)
        return CALL_FAILED;
    open_call(host, thread)->stream = host->streams[stream].row;
    host->meanings[call->name].destroyed_line = call->kind == CALL_DESTROY ? call->line : 0;
    return CALL_RETURNED;
}

static CallOutcome start_thread(HostState *host, const char *name, size_t first, size_t end, NodeWait hold)
{
    HostThread thread = {.row = schedule_thread(host->schedule, name),
                         .next = first,
                         .end = end,
                         .own_default = SCHEDULE_NONE,
                         .open_call = SCHEDULE_NONE,
                         .joiner = SCHEDULE_NONE,
                         .hold = hold};
    if (thread.row == SCHEDULE_NONE) {
        error_set(host->error, "more than %d threads", SCHEDULE_MAX_STREAMS);
        return CALL_FAILED;
    }
    make_runnable(host, (int)ARRAY_PUSH(host->threads, host->thread_count, host->thread_capacity, thread),
                  host->device.now_ns);
    return CALL_RETURNED;
}

static CallOutcome fork_thread(HostState *host, int starter, const Call *call)
{
    Meaning *meaning = &host->meanings[call->name];
    meaning->thread = (int)host->thread_count;
    meaning->starter = starter;
    meaning->threads_started++;
    char *name =
        text_format(meaning->threads_started > 1 ? "%s #%d" : "%s", call->label, meaning->threads_started);
    CallOutcome step = start_thread(host, name, (size_t)(call - host->list->calls) + 1, call->next,
                                    host->threads[starter].hold);
    free(name);
    return step;
}

// A thread may join only those that it started, so that joins cannot form a ring.
static CallOutcome join(HostState *host, int thread, const Call *call)
{
    int other = host->meanings[call->name].thread;
    open_call(host, thread)->event = call->label;
    if (other == SCHEDULE_NONE || host->meanings[call->name].starter != thread) {
        error_set(host->error, "this thread has started no thread '%.60s'", call->label);
        return CALL_FAILED;
    }
    host->threads[other].joiner = thread;
    return host->threads[other].ended ? CALL_RETURNED : CALL_BLOCKED;
}

static bool check_event_lives(HostState *host, const Call *call)
{
    Meaning *meaning = &host->meanings[call->name];
    if (call->kind == CALL_RECORD || call->kind == CALL_EVENT)
        meaning->event_destroyed_line = 0;
    bool uses = call->kind == CALL_WAIT ||
                ((call->kind == CALL_SYNC || call->kind == CALL_DESTROY) && names_event(host, call->name));
    return !uses || !meaning->event_destroyed_line ||
           error_set(host->error, "event '%.60s' was destroyed on line %d", call->label,
                     meaning->event_destroyed_line);
}

static CallOutcome perform(HostState *host, int thread, const Call *call)
{
    if (!check_event_lives(host, call))
        return CALL_FAILED;
    switch (call->kind) {
    case CALL_ENQUEUE:
    case CALL_RECORD:
    case CALL_WAIT:
        return on_stream(host, thread, call);
    case CALL_CREATE:
    case CALL_DESTROY:
        return create_or_destroy(host, thread, call);
    case CALL_SYNC:
        return synchronise(host, thread, call);
    case CALL_JOIN:
        return join(host, thread, call);
    case CALL_THREAD:
        return fork_thread(host, thread, call);
    default:
        return CALL_RETURNED;
    }
}

// Enters the call in the schedule, and returns the time that it takes before it has its effect.
static int64_t begin_call(HostState *host, HostThread *thread, const Call *call)
{
    static const HostCallKind kinds[] = {
        [CALL_ENQUEUE] = HOST_ENQUEUE, [CALL_CREATE] = HOST_CREATE,    [CALL_DESTROY] = HOST_DESTROY,
        [CALL_RECORD] = HOST_RECORD,   [CALL_SYNC] = HOST_SYNC_STREAM, [CALL_WAIT] = HOST_WAIT,
        [CALL_BUSY] = HOST_BUSY,       [CALL_JOIN] = HOST_JOIN,
    };
    if (call->kind == CALL_THREAD || call->kind == CALL_EVENT)
        return 0;
    const StreamFeatures *features = host->device.features;
    int64_t ns = call->kind == CALL_ENQUEUE  ? features->launch_ns
                 : call->kind == CALL_CREATE ? features->create_ns
                 : call->kind == CALL_BUSY   ? call->duration_ns
                                             : 0;
    HostCall *record = schedule_add_call(host->schedule, kinds[call->kind], thread->row);
    record->line = call->line;
    record->start_ns = host->device.now_ns;
    record->end_ns = record->start_ns + ns;
    thread->open_call = host->schedule->call_count - 1;
    if (ns > 0 && call->kind != CALL_ENQUEUE &&
        (call->kind == CALL_BUSY || host->schedule->operation_count > 0))
        thread->hold = (NodeWait){WAIT_HOST_BUSY, thread->hold.cause, thread->open_call, NULL};
    return ns;
}

static void release(HostState *host, int index, int cause)
{
    HostThread *thread = &host->threads[index];
    HostCall *record = open_call(host, index);
    if (host->device.now_ns > record->end_ns) {
        record->end_ns = host->device.now_ns;
        record->cause = cause;
        thread->hold = (NodeWait){cause == SCHEDULE_NONE ? WAIT_HOST_BUSY : WAIT_HOST_BLOCKED, cause,
                                  thread->open_call, NULL};
    }
    make_runnable(host, index, host->device.now_ns);
}

static bool run_thread(HostState *host, int index)
{
    HostThread *thread = &host->threads[index];
    if (thread->next >= thread->end) {
        thread->ended = true;
        if (thread->joiner != SCHEDULE_NONE)
            release(host, thread->joiner, thread->hold.cause);
        return true;
    }
    const Call *call = &host->list->calls[thread->next];
    thread->call_is_paid = !thread->call_is_paid;
    if (thread->call_is_paid) {
        make_runnable(host, index, host->device.now_ns + begin_call(host, thread, call));
        return true;
    }
    thread->next = call->next;
    CallOutcome step = perform(host, index, call);
    if (step == CALL_RETURNED)
        make_runnable(host, index, host->device.now_ns);
    return step != CALL_FAILED || error_locate(host->error, host->list->file, call->line);
}

static bool run_all(HostState *host, Progress *progress)
{
    StreamDevice *device = &host->device;
    for (size_t turn = 1;; turn++) {
        while (device->woken.count) {
            const DeviceNode *node = &device->nodes[heap_pop(&device->woken).value];
            release(host, node->waking,
                    node->operation == SCHEDULE_NONE ? node->hold.cause : node->operation);
        }
        int64_t host_ns = host->runnable.count ? host->runnable.entries[0].key : INT64_MAX;
        int64_t device_ns = device_next_ns(device);
        if (host_ns == INT64_MAX && device_ns == INT64_MAX)
            return true;
        device_advance(device, MIN(host_ns, device_ns));
        if (host_ns < device_ns && !run_thread(host, heap_pop(&host->runnable).value))
            return false;
        if (turn % CALLS_A_TICK == 0 &&
            !progress_tick(progress, "simulating",
                           (double)host->schedule->call_count / (double)host->list->count))
            return error_cancelled(host->error);
    }
}

bool calls_run(const CallList *list, const StreamFeatures *features, Progress *progress, Error *error)
{
    size_t names = interner_count(list->names);
    HostState host = {.list = list,
                      .schedule = list->schedule,
                      .meanings = alloc_new(names, sizeof(Meaning)),
                      .legacy = SCHEDULE_NONE,
                      .fence = SCHEDULE_NONE,
                      .all_work = SCHEDULE_NONE,
                      .error = error};
    for (size_t i = 0; i < names; i++)
        host.meanings[i] =
            (Meaning){.stream = SCHEDULE_NONE, .record = SCHEDULE_NONE, .thread = SCHEDULE_NONE};
    for (const Call *call = list->calls; call && call < list->calls + list->count; call++)
        host.meanings[call->name].is_event |=
            call->kind == CALL_RECORD || call->kind == CALL_WAIT || call->kind == CALL_EVENT;
    device_init(&host.device, list->schedule, features);
    start_thread(&host, "main", 0, list->count, NODE_WAIT_NOTHING);
    bool ran = run_all(&host, progress);
    device_free(&host.device);
    heap_free(&host.runnable);
    free(host.meanings);
    free(host.streams);
    free(host.threads);
    free(host.unfenced);
    return ran;
}
