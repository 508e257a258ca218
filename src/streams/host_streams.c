// Streams' lives and their ordering, after "Stream synchronization behavior" in the CUDA runtime's manual.
#include "base/alloc.h"
#include "streams/host_state.h"

#include <stdlib.h>

static int add_stream(HostState *host, const char *name, StreamKind kind, int priority)
{
    int row = schedule_stream(host->schedule, 0, name);
    if (row == SCHEDULE_NONE) {
        error_set(host->error, "more than %d streams", SCHEDULE_MAX_STREAMS);
        return SCHEDULE_NONE;
    }
    host->schedule->streams[row].kind = kind;
    host->schedule->streams[row].priority = priority;
    HostStream stream = {
        .row = row, .kind = kind, .priority = priority, .last = SCHEDULE_NONE, .batch = SCHEDULE_NONE};
    return (int)ARRAY_PUSH(host->streams, host->stream_count, host->stream_capacity, stream);
}

int host_create_stream(HostState *host, const Call *call)
{
    Meaning *meaning = &host->meanings[call->name];
    if (call->name <= NAME_DEVICE) {
        error_set(host->error, "'%s' is a built-in name; choose another for the stream", call->label);
        return SCHEDULE_NONE;
    }
    if (meaning->stream != SCHEDULE_NONE && !meaning->destroyed_line) {
        error_set(host->error, "stream '%.60s' exists already", call->label);
        return SCHEDULE_NONE;
    }
    meaning->destroyed_line = 0;
    meaning->stream = add_stream(host, call->label,
                                 call->non_blocking ? STREAM_NON_BLOCKING : STREAM_BLOCKING, call->priority);
    return meaning->stream;
}

static int default_stream(HostState *host, int thread_index, uint32_t name)
{
    bool is_per_thread = host->device.features->default_stream == DEFAULT_STREAM_PER_THREAD;
    if (name == NAME_LEGACY || (name == NAME_DEFAULT && !is_per_thread)) {
        if (host->legacy == SCHEDULE_NONE)
            host->legacy = add_stream(host, is_per_thread ? "legacy" : "default", STREAM_LEGACY, 0);
        return host->legacy;
    }
    HostThread *thread = &host->threads[thread_index];
    if (thread->own_default == SCHEDULE_NONE) {
        char *label =
            text_format(thread_index ? "%s (thread %s)" : "%s", is_per_thread ? "default" : "per-thread",
                        host->schedule->threads[thread->row]);
        thread->own_default = add_stream(host, label, STREAM_BLOCKING, 0);
        free(label);
    }
    return thread->own_default;
}

int host_find_stream(HostState *host, int thread, uint32_t name)
{
    if (name < NAME_DEVICE)
        return default_stream(host, thread, name);
    const Meaning *meaning = &host->meanings[name];
    const char *typed = interner_text(host->list->names, name);
    if (meaning->stream != SCHEDULE_NONE && !meaning->destroyed_line)
        return meaning->stream;
    if (meaning->stream != SCHEDULE_NONE) {
        error_set(host->error, "stream '%.60s' was destroyed on line %d", typed, meaning->destroyed_line);
        return SCHEDULE_NONE;
    }
    Suggestion suggestion = {.typed = typed};
    for (int i = 0; i < host->schedule->stream_count; i++)
        suggestion_offer(&suggestion, host->schedule->streams[i].name);
    error_set(host->error, "unknown stream '%.60s': create it first, with 'stream %.60s'", typed, typed);
    suggestion_explain(&suggestion, host->error);
    return SCHEDULE_NONE;
}

void host_order_after_stream(HostState *host, int index, int node)
{
    const HostStream *stream = &host->streams[index];
    device_order(&host->device, stream->last, node, WAIT_STREAM);
    if (stream->kind != STREAM_LEGACY)
        return;
    if (host->fence != stream->last)
        device_order(&host->device, host->fence, node, WAIT_STREAM);
    host->fence = node;
    while (host->unfenced_count) {
        HostStream *blocking = &host->streams[host->unfenced[--host->unfenced_count]];
        device_order(&host->device, blocking->last, node, WAIT_DEFAULT_STREAM);
        blocking->unfenced = false;
    }
}

void host_append(HostState *host, int index, int node)
{
    HostStream *stream = &host->streams[index];
    host_order_after_stream(host, index, node);
    stream->last = node;

    if (stream->kind != STREAM_BLOCKING || stream->unfenced)
        return;
    if (host->legacy != SCHEDULE_NONE)
        device_order(&host->device, host->streams[host->legacy].last, node, WAIT_DEFAULT_STREAM);
    stream->unfenced = true;
    ARRAY_PUSH(host->unfenced, host->unfenced_count, host->unfenced_capacity, index);
}
