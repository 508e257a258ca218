// What measured operations waited for. No tool records that, so it is inferred: of all that CUDA's rules put
// before an operation, the last to end; else a neighbour on its engine that ended just before; else the host.
#include "base/alloc.h"
#include "streams/heap.h"
#include "streams/schedule_index.h"

#include <stdlib.h>

enum {
    HANDOVER_NS = 20000,      // a longer gap after one operation is not taken for a wait for it
    HOST_FOLLOWS_NS = 100000, // nor a longer one after a blocking call
};

// The last-ending operation that later work has to wait for, and under which rule.
typedef struct {
    WaitKind rule; // WAIT_NOTHING where there is none
    int operation;
    const char *event;
} Gate;

typedef struct {
    Gate legacy, blocking, any;
} ContextGates;

typedef struct {
    Schedule *schedule;
    Gate *streams;
    ContextGates *contexts;
    Gate *events; // by id in `event_names`
    Interner *event_names;
    int *last_block;    // by thread: its latest call that an operation held up
    bool *has_function; // by stream: a host function since its last operation
} WaitInference;

static int64_t end_of(const Schedule *schedule, Gate gate)
{
    return gate.rule == WAIT_NOTHING ? -1 : schedule->operations[gate.operation].end_ns;
}

static Gate later(const Schedule *schedule, Gate held, Gate other, WaitKind rule)
{
    if (end_of(schedule, other) <= end_of(schedule, held))
        return held;
    other.rule = rule;
    return other;
}

// Takes the legacy default stream's ordering into the stream's gate, and returns that.
static Gate *gate_of_stream(WaitInference *inference, int index)
{
    const Stream *stream = &inference->schedule->streams[index];
    ContextGates *context = &inference->contexts[stream->context];
    Gate *gate = &inference->streams[index];
    if (stream->kind == STREAM_LEGACY || stream->kind == STREAM_BLOCKING)
        *gate =
            later(inference->schedule, *gate,
                  stream->kind == STREAM_LEGACY ? context->blocking : context->legacy, WAIT_DEFAULT_STREAM);
    return gate;
}

static void publish(WaitInference *inference, int index)
{
    const Stream *stream = &inference->schedule->streams[index];
    ContextGates *context = &inference->contexts[stream->context];
    Gate gate = inference->streams[index];
    context->any = later(inference->schedule, context->any, gate, WAIT_STREAM);
    if (stream->kind == STREAM_LEGACY)
        context->legacy = later(inference->schedule, context->legacy, gate, WAIT_STREAM);
    else if (stream->kind == STREAM_BLOCKING)
        context->blocking = later(inference->schedule, context->blocking, gate, WAIT_STREAM);
}

static Gate replay_enqueue(WaitInference *inference, int call_index)
{
    const HostCall *call = &inference->schedule->calls[call_index];
    Operation *operation = &inference->schedule->operations[call->operation];
    Gate *gate = gate_of_stream(inference, operation->stream);
    operation->call = call_index;
    operation->wait = gate->rule;
    operation->cause = gate->rule == WAIT_NOTHING ? SCHEDULE_NONE : gate->operation;
    operation->wait_event = gate->event;
    operation->cause_call = inference->last_block[call->thread];
    operation->follows_function = inference->has_function[operation->stream];
    inference->has_function[operation->stream] = false;
    *gate = (Gate){WAIT_STREAM,
                   call->last_operation == SCHEDULE_NONE ? call->operation : call->last_operation, NULL};
    publish(inference, operation->stream);
    return operation->kind == OPERATION_KERNEL ? (Gate){0} : *gate; // a copy may hold its caller
}

// Returns what the call may have waited for.
static Gate replay_call(WaitInference *inference, int index)
{
    const HostCall *call = &inference->schedule->calls[index];
    Gate *event =
        &inference->events[call->event ? interner_add_text(inference->event_names, call->event) : 0];
    if (call->kind == HOST_ENQUEUE && call->operation != SCHEDULE_NONE)
        return replay_enqueue(inference, index);
    // PyTorch's profiler by default says that the host waited, but not for what.
    Gate any = inference->contexts[call->context].any;
    if ((call->kind == HOST_SYNC_EVENT && !call->event) ||
        (call->kind == HOST_SYNC_STREAM && call->stream == SCHEDULE_NONE))
        return end_of(inference->schedule, any) <= call->end_ns ? any : (Gate){0};
    if (call->kind == HOST_SYNC_EVENT)
        return *event;
    if (call->kind == HOST_SYNC_DEVICE)
        return any;
    if (call->stream == SCHEDULE_NONE)
        return (Gate){0};
    inference->has_function[call->stream] |= call->kind == HOST_FUNCTION;
    if (call->kind == HOST_SYNC_STREAM)
        return *gate_of_stream(inference, call->stream);
    if (call->kind == HOST_RECORD && call->event) {
        *event = *gate_of_stream(inference, call->stream);
        event->event = call->event;
        publish(inference, call->stream);
    } else if (call->kind == HOST_WAIT) {
        Gate *gate = gate_of_stream(inference, call->stream);
        *gate = later(inference->schedule, *gate, *event, WAIT_EVENT);
        publish(inference, call->stream);
    }
    return (Gate){0};
}

static void replay_calls(Schedule *schedule)
{
    size_t count = (size_t)schedule->call_count;
    WaitInference inference = {
        .schedule = schedule,
        .streams = alloc_new((size_t)schedule->stream_count, sizeof(Gate)),
        .contexts = alloc_new((size_t)schedule->context_count + 1, sizeof(ContextGates)),
        .events = alloc_new(count + 1, sizeof(Gate)),
        .event_names = interner_new(),
        .last_block = alloc_new((size_t)schedule->thread_count, sizeof(int)),
        .has_function = alloc_new((size_t)schedule->stream_count, sizeof(bool)),
    };
    for (int i = 0; i < schedule->thread_count; i++)
        inference.last_block[i] = SCHEDULE_NONE;
    HeapEntry *order = alloc_new(count, sizeof *order);
    for (int i = 0; i < schedule->call_count; i++)
        order[i] = (HeapEntry){schedule->calls[i].start_ns, 0, i};
    heap_sort_entries(order, count);
    for (size_t i = 0; i < count; i++) {
        HostCall *call = &schedule->calls[order[i].value];
        Gate gate = replay_call(&inference, order[i].value);
        int64_t end = end_of(schedule, gate);
        if (end > call->start_ns && (call->kind != HOST_ENQUEUE || end <= call->end_ns)) {
            call->cause = gate.operation;
            inference.last_block[call->thread] = order[i].value;
        }
    }
    void *arrays[] = {order,
                      inference.streams,
                      inference.contexts,
                      inference.events,
                      inference.last_block,
                      inference.has_function};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    interner_free(inference.event_names);
}

static void blame_host(const Schedule *schedule, Operation *operation, int blocking_call)
{
    operation->wait = WAIT_NOTHING;
    operation->cause = SCHEDULE_NONE;
    if (operation->call == SCHEDULE_NONE || operation->start_ns == schedule->first_start_ns)
        return;
    const HostCall *asked = &schedule->calls[operation->call];
    if (blocking_call != SCHEDULE_NONE &&
        asked->start_ns - schedule->calls[blocking_call].end_ns <= HOST_FOLLOWS_NS) {
        operation->wait = WAIT_HOST_BLOCKED;
        operation->cause_call = blocking_call;
        operation->cause = schedule->calls[blocking_call].cause;
    } else {
        operation->wait = WAIT_HOST_BUSY;
    }
}

// `in_stream` and `on_engine` are the last of its stream and of its engine to have ended by its start.
// `anywhere` is the last of all, if some stream waited for an event of which the input says nothing.
static void settle_wait(const Schedule *schedule, Operation *operation, Gate in_stream, Gate on_engine,
                        Gate anywhere)
{
    bool was_asked = operation->call != SCHEDULE_NONE;
    int64_t asked_ns = was_asked ? schedule->calls[operation->call].start_ns : -1;
    int blocking_call = operation->cause_call;
    operation->cause_call = SCHEDULE_NONE;

    Gate gate = {operation->wait, operation->cause, operation->wait_event};
    if (end_of(schedule, gate) > operation->start_ns)
        gate = (Gate){0}; // they overlap, so it did not wait
    gate = later(schedule, gate, in_stream, WAIT_STREAM);
    if (operation->start_ns - end_of(schedule, on_engine) <= HANDOVER_NS &&
        (gate.rule == WAIT_NOTHING || operation->start_ns - end_of(schedule, gate) > HANDOVER_NS))
        gate =
            later(schedule, gate, on_engine, operation->kind == OPERATION_KERNEL ? WAIT_ROOM : WAIT_ENGINE);

    int64_t ready_ns =
        MAX(end_of(schedule, gate), was_asked ? schedule->calls[operation->call].end_ns : INT64_MAX / 2);
    if (operation->follows_function && operation->start_ns - ready_ns > HANDOVER_NS) {
        operation->wait = WAIT_HOST_FUNCTION;
        operation->cause = gate.rule == WAIT_NOTHING ? SCHEDULE_NONE : gate.operation;
        return;
    }
    if (operation->start_ns - ready_ns > HANDOVER_NS &&
        operation->start_ns - end_of(schedule, anywhere) <= HANDOVER_NS)
        gate = later(schedule, gate, anywhere, WAIT_EVENT);
    int64_t end = end_of(schedule, gate);
    if (end <= asked_ns || (!was_asked && operation->start_ns - end > HANDOVER_NS)) {
        blame_host(schedule, operation, blocking_call);
        return;
    }
    operation->wait = gate.rule;
    operation->cause = gate.operation;
    operation->wait_event = gate.event;
}

// Profilers do not say which engine ran a copy, so there is a row for each kind of work.
static void assign_engines(Schedule *schedule)
{
    static const char *const names[OPERATION_KIND_COUNT] = {"compute",  "copy in",    "copy out",
                                                            "copy d2d", "copy other", "compute"};
    static const OperationKind order[] = {OPERATION_COPY_H2D, OPERATION_KERNEL, OPERATION_COPY_D2H};
    for (int device = 0; device < schedule->device_count; device++)
        for (size_t i = 0; i < COUNT_OF(order); i++)
            schedule_engine(schedule, device, names[order[i]]);
    for (int i = 0; i < schedule->operation_count; i++) {
        Operation *operation = &schedule->operations[i];
        operation->engine =
            schedule_engine(schedule, schedule->streams[operation->stream].device, names[operation->kind]);
    }
}

void schedule_infer_waits(Schedule *schedule)
{
    assign_engines(schedule);
    replay_calls(schedule);
    Gate *streams = alloc_new((size_t)schedule->stream_count, sizeof *streams);
    Gate *engines = alloc_new((size_t)schedule->engine_count, sizeof *engines);
    Heap running = {0};
    Gate anywhere = {0};
    bool has_blind_waits = false;
    for (int i = 0; i < schedule->call_count; i++)
        has_blind_waits |= schedule->calls[i].kind == HOST_WAIT && !schedule->calls[i].event;
    for (int i = 0; i < schedule->operation_count; i++) {
        Operation *operation = &schedule->operations[schedule->by_start[i]];
        while (running.count && running.entries[0].key <= operation->start_ns) {
            int ended = heap_pop(&running).value;
            streams[schedule->operations[ended].stream] = (Gate){WAIT_STREAM, ended, NULL};
            engines[schedule->operations[ended].engine] = (Gate){WAIT_ENGINE, ended, NULL};
            anywhere = (Gate){has_blind_waits ? WAIT_EVENT : WAIT_NOTHING, ended, NULL};
        }
        settle_wait(schedule, operation, streams[operation->stream], engines[operation->engine], anywhere);
        heap_push(&running, (HeapEntry){operation->end_ns, 0, schedule->by_start[i]});
    }
    heap_free(&running);
    free(streams);
    free(engines);
}
