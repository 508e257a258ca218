#include "analysis/streams/explain.h"

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_NAME_COLUMNS = 32 };

Provenance streams_provenance(const Schedule *schedule)
{
    return schedule->measured ? PROVENANCE_MEASURED : PROVENANCE_MODEL;
}

void explain_short_name(const Operation *operation, Buffer *out)
{
    const char *name =
        operation->kind == OPERATION_KERNEL ? operation->name : operation_kind_name(operation->kind);
    if (operation->code_path && text_same(path_base_name(name), path_base_name(operation->code_path)))
        name = path_base_name(name);
    if (text_starts(name, "void "))
        name += strlen("void ");
    // The last part of a qualified name, outside any template's arguments, tells kernels apart best.
    static const char anonymous[] = "(anonymous namespace)";
    const char *end = name;
    for (; *end && ((*end != '<' && *end != '(') || end == name || text_starts(end, anonymous)); end++)
        if (text_starts(end, "::") && end[2])
            name = ++end + 1;
    char *bare = text_copy_n(name, (size_t)(end - name));
    size_t fitting = unicode_fit(bare, SHORT_NAME_COLUMNS);
    buffer_append(out, bare, fitting);
    buffer_add(out, bare[fitting] ? "..." : "");
    free(bare);
}

static void add_stream(const Schedule *schedule, int index, Buffer *out)
{
    const char *name = schedule->streams[index].name;
    if (text_same(name, "default"))
        buffer_add(out, "the default stream");
    else
        buffer_printf(out, "stream %s", name);
}

void explain_operation(const Schedule *schedule, int operation, Buffer *out)
{
    explain_short_name(&schedule->operations[operation], out);
    buffer_add(out, " on ");
    add_stream(schedule, schedule->operations[operation].stream, out);
}

ShortText explain_instant(int64_t ns, int64_t detail_ns)
{
    int64_t unit = 1;
    while (unit < 1000000000 && ns >= unit * 1000)
        unit *= 1000;
    int decimals = 0;
    for (int64_t digit = unit; digit > 1 && digit * 2 > detail_ns; digit /= 10)
        decimals++;
    ShortText text = units_time((double)ns);
    if (decimals > 2 && ns % (unit / 100) != 0)
        text_print(text.text, sizeof text.text, "%.*f%s", decimals, (double)ns / (double)unit,
                   strchr(units_time((double)unit).text, ' '));
    return text;
}

static void add_shape(const char *title, const uint32_t sides[3], Buffer *out)
{
    if (sides[0])
        buffer_printf(out, ", %s %s", title, dim3_text((Dim3){sides[0], sides[1], sides[2]}).text);
}

void explain_details(const Operation *operation, Buffer *out)
{
    double ns = (double)(operation->end_ns - operation->start_ns);
    buffer_add(out, units_time(ns).text);
    if (operation->bytes != SCHEDULE_UNKNOWN)
        buffer_printf(out, ", %s", units_bytes(operation->bytes).text);
    if (operation->bytes > 0 && ns > 0 && (double)operation->bytes / ns >= 0.01)
        buffer_printf(out, " at %s GB/s", units_real((double)operation->bytes / ns).text);
    if (operation->pageable)
        buffer_add(out, ", pageable");
    add_shape("grid", operation->grid, out);
    add_shape("block", operation->block, out);
    if (operation->registers > 0)
        buffer_printf(out, ", %d registers", operation->registers);
    if (operation->shared_bytes > 0)
        buffer_printf(out, ", %s shared", units_bytes(operation->shared_bytes).text);
    if (operation->share > 0 && operation->share < 1)
        buffer_printf(out, ", %s of the GPU", units_percent(operation->share).text);
    if (operation->operator_name)
        buffer_printf(out, ", for %s", operation->operator_name);
    if (operation->annotation)
        buffer_printf(out, ", in '%s'", operation->annotation);
}

void explain_call_name(const Schedule *schedule, int index, Buffer *out)
{
    static const char *const verbs[HOST_CALL_KIND_COUNT] = {
        [HOST_ENQUEUE] = "launch",   [HOST_RECORD] = "record",           [HOST_WAIT] = "wait",
        [HOST_SYNC_STREAM] = "sync", [HOST_SYNC_DEVICE] = "sync device", [HOST_SYNC_EVENT] = "sync",
        [HOST_CREATE] = "create",    [HOST_DESTROY] = "destroy",         [HOST_BUSY] = "host work",
        [HOST_JOIN] = "join",        [HOST_FUNCTION] = "host function",
    };
    const HostCall *call = &schedule->calls[index];
    if (call->operation != SCHEDULE_NONE) {
        const Operation *operation = &schedule->operations[call->operation];
        buffer_add(out, operation->kind == OPERATION_KERNEL ? "launch " : "");
        explain_short_name(operation, out);
        return;
    }
    buffer_add(out, verbs[call->kind]);
    if (call->event)
        buffer_printf(out, " %s", call->event);
    if (call->stream != SCHEDULE_NONE && call->kind != HOST_SYNC_DEVICE)
        buffer_printf(out, call->event ? " on %s" : " %s", schedule->streams[call->stream].name);
}

static void add_host_wait(const Schedule *schedule, const Operation *operation, Buffer *out)
{
    if (operation->cause_call == SCHEDULE_NONE) {
        buffer_printf(out, "the host, which did not ask for it until %s",
                      explain_instant(schedule->calls[operation->call].start_ns,
                                      operation->end_ns - operation->start_ns)
                          .text);
        return;
    }
    const HostCall *call = &schedule->calls[operation->cause_call];
    if (operation->wait == WAIT_HOST_BUSY) {
        buffer_printf(out, "the host, which was busy until %s", units_time((double)call->end_ns).text);
        return;
    }
    const Operation *copy = call->operation == SCHEDULE_NONE ? NULL : &schedule->operations[call->operation];
    if (copy) {
        buffer_printf(out, "the host, which was held in a %s ", copy->pageable ? "pageable" : "blocking");
        explain_operation(schedule, call->operation, out);
        return;
    }
    buffer_add(out, "the host, which was held in '");
    explain_call_name(schedule, operation->cause_call, out);
    buffer_add(out, "' until ");
    explain_operation(schedule, operation->cause, out);
    buffer_add(out, " ended");
}

static const char *default_stream_rule(const Schedule *schedule, const Operation *operation,
                                       const Operation *cause)
{
    if (schedule->streams[operation->stream].kind == STREAM_LEGACY)
        return ": the legacy default stream waits for all blocking streams";
    if (schedule->streams[cause->stream].kind == STREAM_LEGACY)
        return ": a blocking stream waits for the legacy default stream";
    return ", through an event on the legacy default stream, which blocking streams wait for";
}

static void add_device_wait(const Schedule *schedule, const Operation *operation, Buffer *out)
{
    const Operation *cause = &schedule->operations[operation->cause];
    if (operation->wait == WAIT_STREAM) {
        explain_short_name(cause, out);
        buffer_add(out, ", which is before it in ");
        add_stream(schedule, operation->stream, out);
        return;
    }
    bool is_guess = operation->wait == WAIT_ROOM && operation->call == SCHEDULE_NONE;
    if (operation->wait == WAIT_EVENT && !operation->wait_event)
        buffer_add(out, "an event, which the trace does not name, after ");
    else if (operation->wait == WAIT_EVENT)
        buffer_printf(out, "event %s, which was recorded after ", operation->wait_event);
    else if (operation->wait == WAIT_ENGINE)
        buffer_add(out, "the copy engine, which was busy with ");
    else if (operation->wait == WAIT_ROOM && !is_guess)
        buffer_add(out, "room on the GPU, which was taken by ");
    explain_operation(schedule, operation->cause, out);
    if (operation->wait == WAIT_DEFAULT_STREAM)
        buffer_add(out, default_stream_rule(schedule, operation, cause));
    else if (is_guess)
        buffer_add(out, ", which ended just before: for room on the GPU or for an event");
    else if (operation->wait == WAIT_QUEUE)
        buffer_add(out, ", which was ahead of it in the engine's queue");
    else if (operation->wait == WAIT_SIGNAL)
        buffer_add(out, ": on this GPU kernels issued back to back signal their ends together");
}

bool explain_wait(const Schedule *schedule, int index, Buffer *out)
{
    const Operation *operation = &schedule->operations[index];
    if (operation->wait == WAIT_NOTHING)
        return false;
    buffer_add(out, schedule->inferred ? "It seems to have waited for " : "It waited for ");
    if (operation->wait == WAIT_HOST_BLOCKED || operation->wait == WAIT_HOST_BUSY)
        add_host_wait(schedule, operation, out);
    else if (operation->wait == WAIT_HOST_FUNCTION)
        buffer_add(out, "a host function, which is before it in its stream");
    else
        add_device_wait(schedule, operation, out);
    buffer_add(out, schedule->inferred ? " (inferred)." : ".");
    return true;
}

void explain_call(const Schedule *schedule, int index, Buffer *out)
{
    static const char *const meanings[HOST_CALL_KIND_COUNT] = {
        [HOST_ENQUEUE] = "It only queues the work, and the host goes on.",
        [HOST_RECORD] = "The event stands for the work that is in its stream at this call.",
        [HOST_WAIT] = "The stream's later work waits for the event's latest record; the host goes on.",
        [HOST_SYNC_STREAM] = "The stream had no work left.",
        [HOST_SYNC_EVENT] = "The event had no work left before it.",
        [HOST_SYNC_DEVICE] = "The GPU had no work left.",
        [HOST_CREATE] = "Creating a stream takes the host's time, not the GPU's.",
        [HOST_DESTROY] = "It returns at once, and work that is pending still runs.",
        [HOST_FUNCTION] = "The stream's later work waits until the function has run on the host.",
        [HOST_BUSY] = "The host asks for nothing meanwhile.",
        [HOST_JOIN] = "It returns when that thread has made its last call.",
    };
    const HostCall *call = &schedule->calls[index];
    bool is_blind = call->kind == HOST_SYNC_STREAM ? call->stream == SCHEDULE_NONE
                                                   : call->kind == HOST_SYNC_EVENT && !call->event;
    if (call->cause == SCHEDULE_NONE && is_blind) {
        buffer_add(out, "The trace does not say what it waited for, if for anything.");
        return;
    }
    if (call->cause == SCHEDULE_NONE || call->kind == HOST_JOIN) {
        buffer_add(out, meanings[call->kind]);
        return;
    }
    buffer_add(out, "It held the host until ");
    explain_operation(schedule, call->cause, out);
    buffer_add(out, schedule->operations[call->cause].pageable && call->cause == call->operation
                        ? " ended, since the memory is pageable."
                        : " ended.");
}

void explain_track(const Schedule *schedule, const Track *track, Buffer *out)
{
    if (track->kind == TRACK_HOST) {
        buffer_printf(out, schedule->thread_count > 1 ? "host %s" : "host%.0s",
                      schedule->threads[track->owner]);
        return;
    }
    bool is_stream = track->kind == TRACK_STREAM;
    const char *name =
        is_stream ? schedule->streams[track->owner].name : schedule->engines[track->owner].name;
    if (schedule->device_count > 1)
        buffer_printf(out, "GPU%d ",
                      is_stream ? schedule->streams[track->owner].device
                                : schedule->engines[track->owner].device);
    buffer_printf(out, "%s%s", is_stream && !text_starts(name, "default") ? "stream " : "", name);
}
