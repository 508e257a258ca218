#include "streams/device.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

enum { WHOLE_ROOM = 1000000 };

static int engine_for(const StreamFeatures *features, OperationKind kind)
{
    if (kind == OPERATION_KERNEL || kind == OPERATION_MEMSET || features->copy_engines == 0)
        return DEVICE_COMPUTE;
    if (kind == OPERATION_COPY_D2H && features->copy_engines >= 2)
        return DEVICE_COPY_OUT;
    // The link carries one copy each way at full rate, so further engines help only copies within the GPU.
    return kind == OPERATION_COPY_D2D && features->copy_engines >= 3 ? DEVICE_COPY_WITHIN : DEVICE_COPY_IN;
}

void device_init(StreamDevice *device, Schedule *schedule, const StreamFeatures *features)
{
    *device = (StreamDevice){.schedule = schedule, .features = features};
    int engines = features->copy_engines;
    for (int i = 0; i < DEVICE_ENGINES; i++)
        device->engines[i].last_started = device->engines[i].last_ended = SCHEDULE_NONE;
    if (engines >= 1)
        device->engines[DEVICE_COPY_IN].row = schedule_engine(schedule, 0, engines == 1 ? "copy" : "copy in");
    device->engines[DEVICE_COMPUTE].row = schedule_engine(schedule, 0, "compute");
    if (engines >= 2)
        device->engines[DEVICE_COPY_OUT].row = schedule_engine(schedule, 0, "copy out");
    if (engines >= 3)
        device->engines[DEVICE_COPY_WITHIN].row = schedule_engine(schedule, 0, "copy d2d");
}

void device_free(StreamDevice *device)
{
    free(device->nodes);
    free(device->edges);
    free(device->batches);
    for (int i = 0; i < DEVICE_ENGINES; i++)
        heap_free(&device->engines[i].queue);
    heap_free(&device->running);
    heap_free(&device->finished);
    heap_free(&device->woken);
}

static Operation *operation_of(const StreamDevice *device, int node)
{
    return &device->schedule->operations[device->nodes[node].operation];
}

static DeviceEngine *engine_of(StreamDevice *device, int node)
{
    return &device->engines[engine_for(device->features, operation_of(device, node)->kind)];
}

// Rounded down, so that three thirds fit.
static int64_t room_of(const Operation *operation)
{
    return operation->share > 0 ? MAX(1, (int64_t)floor(operation->share * WHOLE_ROOM + 1e-6)) : WHOLE_ROOM;
}

int device_add(StreamDevice *device, DeviceNode node)
{
    node.unmet = 1;
    node.first_edge = node.batch = SCHEDULE_NONE;
    node.ready_ns = device->now_ns;
    return (int)ARRAY_PUSH(device->nodes, device->node_count, device->node_capacity, node);
}

void device_order(StreamDevice *device, int before, int after, WaitKind rule)
{
    if (before == SCHEDULE_NONE || device->nodes[before].done)
        return;
    DeviceEdge edge = {.to = after, .next = device->nodes[before].first_edge, .rule = rule};
    device->nodes[before].first_edge =
        (int)ARRAY_PUSH(device->edges, device->edge_count, device->edge_capacity, edge);
    device->nodes[after].unmet++;
}

int device_batch(StreamDevice *device, int node, bool extends)
{
    KernelBatch *last = device->batch_count ? &device->batches[device->batch_count - 1] : NULL;
    if (extends && last && last->first + last->count == node && last->ended == 0)
        last->count++;
    else
        ARRAY_PUSH(device->batches, device->batch_count, device->batch_capacity,
                   (KernelBatch){.first = node, .count = 1});
    return device->nodes[node].batch = (int)device->batch_count - 1;
}

static void meet_one(StreamDevice *device, int index)
{
    DeviceNode *node = &device->nodes[index];
    if (--node->unmet > 0)
        return;
    if (node->operation == SCHEDULE_NONE)
        heap_push(&device->finished, (HeapEntry){.value = index});
    else if (!device->features->in_order_queues)
        heap_push(&engine_of(device, index)->queue, (HeapEntry){node->priority, node->ready_ns, index});
}

// A marker passes on what held it, since it is nothing that a user could be pointed to.
static NodeWait hold_through(const DeviceNode *node, WaitKind rule)
{
    NodeWait hold = node->hold;
    if (hold.wait == WAIT_SIGNAL && node->operation != SCHEDULE_NONE)
        return hold;
    if (node->operation != SCHEDULE_NONE)
        return (NodeWait){rule, node->operation, SCHEDULE_NONE, NULL};
    if (rule != WAIT_STREAM)
        hold.wait = rule;
    if (rule == WAIT_EVENT)
        hold.event = node->event;
    return hold;
}

static void release_dependents(StreamDevice *device, int index)
{
    DeviceNode *node = &device->nodes[index];
    node->done = true;
    if (node->waking != SCHEDULE_NONE)
        heap_push(&device->woken, (HeapEntry){.value = index});
    for (int at = node->first_edge; at != SCHEDULE_NONE; at = device->edges[at].next) {
        DeviceNode *after = &device->nodes[device->edges[at].to];
        NodeWait hold = hold_through(node, device->edges[at].rule);
        // Of several that end together, the order of its own stream is the plainest reason.
        if (device->now_ns > after->ready_ns || hold.wait == WAIT_STREAM ||
            after->hold.cause == SCHEDULE_NONE)
            after->hold = hold;
        after->ready_ns = device->now_ns;
        meet_one(device, device->edges[at].to);
    }
}

static bool has_room(const StreamDevice *device, const DeviceEngine *engine, int node)
{
    int most = device->features->concurrent_kernels;
    return engine->filled + room_of(operation_of(device, node)) <= WHOLE_ROOM &&
           (!most || engine->running < most);
}

// Whether a node that cannot start leaves a part of the GPU empty that it could have begun on.
static bool is_too_large(const StreamDevice *device, const DeviceEngine *engine, int node)
{
    int most = device->features->concurrent_kernels;
    return !device->nodes[node].unmet && engine->filled < WHOLE_ROOM - WHOLE_ROOM / 100 &&
           (!most || engine->running < most);
}

// Why a node that was ready earlier starts only now.
static NodeWait engine_hold(const StreamDevice *device, const DeviceEngine *engine, const DeviceNode *node)
{
    bool idled = device->features->in_order_queues && engine->last_idle_end_ns > node->ready_ns;
    if (idled || engine->last_end_ns != device->now_ns || engine->last_ended == SCHEDULE_NONE)
        return (NodeWait){WAIT_QUEUE, engine->last_started, SCHEDULE_NONE, NULL};
    bool is_compute = engine == &device->engines[DEVICE_COMPUTE];
    return (NodeWait){is_compute ? WAIT_ROOM : WAIT_ENGINE, engine->last_ended, SCHEDULE_NONE, NULL};
}

static void start(StreamDevice *device, DeviceEngine *engine, int index)
{
    DeviceNode *node = &device->nodes[index];
    Operation *operation = operation_of(device, index);
    NodeWait hold = node->ready_ns < device->now_ns ? engine_hold(device, engine, node) : node->hold;
    operation->wait = hold.wait;
    operation->cause = hold.cause;
    operation->cause_call = hold.cause_call;
    operation->wait_event = hold.event;
    operation->engine = engine->row;
    operation->start_ns = device->now_ns;
    operation->end_ns = device->now_ns + node->duration_ns;
    node->hold = NODE_WAIT_NOTHING;
    if (!engine->running && engine->last_end_ns < device->now_ns)
        engine->last_idle_end_ns = device->now_ns;
    engine->running++;
    engine->filled += room_of(operation);
    engine->last_started = node->operation;
    heap_push(&device->running, (HeapEntry){operation->end_ns, 0, index});
}

enum { AT_END, AT_WAVE_END }; // what an entry of `running` is due for

static bool is_current(const StreamDevice *device, HeapEntry entry)
{
    return entry.tie == AT_END && operation_of(device, entry.value)->end_ns == entry.key;
}

// Blocks are never interrupted, but a more urgent kernel takes the room that the next ones free.
static void ask_for_room(StreamDevice *device, int urgent)
{
    for (size_t i = 0; i < device->running.count; i++) {
        HeapEntry entry = device->running.entries[i];
        DeviceNode *node = &device->nodes[entry.value];
        if (!is_current(device, entry) || node->priority <= device->nodes[urgent].priority ||
            operation_of(device, entry.value)->kind != OPERATION_KERNEL)
            continue;
        if (!node->wave_ns)
            notes_add(&device->schedule->assumptions,
                      "A kernel of one wave keeps its room from a more urgent one until it ends; share=800%% "
                      "makes it eight waves.");
        int64_t waves_left = node->wave_ns ? (entry.key - device->now_ns) / node->wave_ns : 0;
        waves_left -= waves_left * node->wave_ns == node->duration_ns; // it has only just begun
        if (waves_left <= 0 || node->yields_ns > device->now_ns)
            continue;
        node->yields_ns = entry.key - waves_left * node->wave_ns;
        heap_push(&device->running, (HeapEntry){node->yields_ns, AT_WAVE_END, entry.value});
        return;
    }
}

// The kernel ends later by the room and the time that it gives up.
static void give_way(StreamDevice *device, int index)
{
    DeviceEngine *engine = &device->engines[DEVICE_COMPUTE];
    int urgent = engine->queue.count ? engine->queue.entries[0].value : SCHEDULE_NONE;
    if (urgent == SCHEDULE_NONE || device->nodes[urgent].priority >= device->nodes[index].priority)
        return;
    start(device, engine, heap_pop(&engine->queue).value);
    Operation *taker = operation_of(device, urgent), *giver = operation_of(device, index);
    if (device->nodes[urgent].ready_ns < device->now_ns) {
        taker->wait = WAIT_ROOM;
        taker->cause = device->nodes[index].operation;
    }
    int64_t given_ns =
        MAX(llround((double)device->nodes[urgent].duration_ns * (double)room_of(taker) / WHOLE_ROOM), 1);
    giver->end_ns += given_ns;
    giver->yielded_ns += given_ns;
    device->nodes[index].yields_ns = taker->end_ns;
    heap_push(&device->running, (HeapEntry){giver->end_ns, AT_END, index});
}

// The head of a queue holds back those behind it, whether it lacks room or is not yet ready.
static void settle(StreamDevice *device)
{
    while (device->finished.count)
        release_dependents(device, heap_pop(&device->finished).value);
    for (DeviceEngine *engine = device->engines; engine < device->engines + DEVICE_ENGINES; engine++) {
        Heap *queue = &engine->queue;
        while (queue->count && !device->nodes[queue->entries[0].value].unmet &&
               has_room(device, engine, queue->entries[0].value))
            start(device, engine, heap_pop(queue).value);
        if (queue->count && engine == &device->engines[DEVICE_COMPUTE] && !device->features->in_order_queues)
            ask_for_room(device, queue->entries[0].value);
        if (queue->count && is_too_large(device, engine, queue->entries[0].value))
            notes_add(&device->schedule->assumptions,
                      "A kernel waits until its whole share of the GPU is free; a real "
                      "GPU would start some of its blocks on the part that is.");
    }
}

void device_submit(StreamDevice *device, int node)
{
    if (device->features->in_order_queues && device->nodes[node].operation != SCHEDULE_NONE)
        heap_push(&engine_of(device, node)->queue, (HeapEntry){.value = node});
    meet_one(device, node);
    settle(device);
}

static void signal_end(StreamDevice *device, int index)
{
    const DeviceNode *node = &device->nodes[index];
    KernelBatch alone = {.first = index, .count = 1};
    KernelBatch *batch = node->batch == SCHEDULE_NONE ? &alone : &device->batches[node->batch];
    if (++batch->ended < batch->count)
        return;
    for (int member = batch->first; member < batch->first + batch->count; member++) {
        if (operation_of(device, member)->end_ns < device->now_ns)
            device->nodes[member].hold = (NodeWait){WAIT_SIGNAL, node->operation, SCHEDULE_NONE, NULL};
        heap_push(&device->finished, (HeapEntry){.value = member});
    }
}

int64_t device_next_ns(const StreamDevice *device)
{
    return device->running.count ? device->running.entries[0].key : INT64_MAX;
}

void device_advance(StreamDevice *device, int64_t ns)
{
    device->now_ns = ns;
    while (device_next_ns(device) <= ns) {
        HeapEntry due = heap_pop(&device->running);
        int index = due.value;
        if (due.tie == AT_WAVE_END)
            give_way(device, index);
        if (!is_current(device, due))
            continue;
        DeviceEngine *engine = engine_of(device, index);
        engine->running--;
        engine->filled -= room_of(operation_of(device, index));
        engine->last_ended = device->nodes[index].operation;
        engine->last_end_ns = ns;
        signal_end(device, index);
    }
    settle(device);
}
