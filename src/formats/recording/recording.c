// Ties a recording's rows together: operations to the calls that asked for them, and both to their streams.
#include "formats/recording/recording.h"

#include "base/alloc.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/builtin.h"
#include "formats/recording/rows.h"
#include "gpu/machine.h"
#include "program/demangle.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_A_TICK = 512, NAME_CHARS = 320 };

// What is known of a thing that rows name by a number within their process.
typedef enum { TOPIC_DEVICE, TOPIC_STREAM, TOPIC_CALL, TOPIC_THREAD, TOPIC_EVENT, TOPIC_COUNT } Topic;

typedef struct Known {
    const RecordedRow *row; // that describes it
    int number;             // from 1; 0 until it is used. Of a call: 1 + its first operation
} Known;

typedef struct RecordingBuilder {
    Schedule *schedule;
    const Host *host;
    const char *file;
    Interner *keys;
    Known *known; // by key
    size_t known_count, known_capacity;
    int used[TOPIC_COUNT];
    bool several_processes;
    int64_t untimed_launches;
} RecordingBuilder;

static const OperationKind operation_kinds[] = {
    [RECORDED_KERNEL] = OPERATION_KERNEL,     [RECORDED_COPY_H2D] = OPERATION_COPY_H2D,
    [RECORDED_COPY_D2H] = OPERATION_COPY_D2H, [RECORDED_COPY_D2D] = OPERATION_COPY_D2D,
    [RECORDED_MEMSET] = OPERATION_MEMSET,     [RECORDED_COPY_OTHER] = OPERATION_COPY_OTHER,
};

static const HostCallKind call_kinds[] = {
    [RECORDED_LAUNCH] = HOST_ENQUEUE,          [RECORDED_ENQUEUE] = HOST_ENQUEUE,
    [RECORDED_RECORD] = HOST_RECORD,           [RECORDED_WAIT] = HOST_WAIT,
    [RECORDED_SYNC_STREAM] = HOST_SYNC_STREAM, [RECORDED_SYNC_EVENT] = HOST_SYNC_EVENT,
    [RECORDED_SYNC_DEVICE] = HOST_SYNC_DEVICE, [RECORDED_CREATE] = HOST_CREATE,
    [RECORDED_DESTROY] = HOST_DESTROY,
};

// The pointer holds until the next call.
static Known *known(RecordingBuilder *builder, Topic topic, const RecordedRow *row, int64_t number)
{
    int64_t key[] = {topic, row->process, number};
    uint32_t id = interner_add(builder->keys, key, sizeof key);
    while (builder->known_count <= id)
        ARRAY_PUSH(builder->known, builder->known_count, builder->known_capacity, (Known){0});
    return &builder->known[id];
}

// Counts from 1 in order of use, which reads better than thread ids and handles.
static int ordinal(RecordingBuilder *builder, Topic topic, const RecordedRow *row, int64_t number)
{
    Known *thing = known(builder, topic, row, number);
    if (!thing->number)
        thing->number = ++builder->used[topic];
    return thing->number;
}

static void index_rows(RecordingBuilder *builder, const RecordedRows *rows)
{
    const RecordedRow *first = NULL;
    for (size_t i = 0; i < rows->count; i++) {
        const RecordedRow *row = &rows->items[i];
        if (row->kind == RECORDED_DEVICE)
            known(builder, TOPIC_DEVICE, row, row->device)->row = row;
        else if (row->kind == RECORDED_STREAM)
            known(builder, TOPIC_STREAM, row, row->stream)->row = row;
        else if (row->kind == RECORDED_LAUNCH && row->call >= 0)
            known(builder, TOPIC_CALL, row, row->call)->row = row;
        if (recorded_is_operation(row->kind) || row->kind == RECORDED_RECORD || row->kind == RECORDED_WAIT)
            ordinal(builder, TOPIC_STREAM, row, row->stream);
        if (recorded_is_operation(row->kind)) {
            first = first ? first : row;
            builder->several_processes |= row->process != first->process;
        }
    }
}

static int context_of(RecordingBuilder *builder, const RecordedRow *row)
{
    return ordinal(builder, TOPIC_DEVICE, row, MAX(row->device, 0)) - 1;
}

// Processes number their GPUs each in its own way, so without a UUID none is known to be shared.
static int device_of(RecordingBuilder *builder, const RecordedRow *row)
{
    const RecordedRow *device = known(builder, TOPIC_DEVICE, row, row->device)->row;
    char name[NAME_CHARS], process[40] = "";
    if (builder->several_processes && device && *device->uuid)
        return schedule_device(builder->schedule, text_print(name, sizeof name, "%.200s (GPU-%.8s)",
                                                             device->name, device->uuid));
    if (builder->several_processes)
        text_print(process, sizeof process, ", process %" PRId64, row->process);
    text_print(name, sizeof name, "%.200s (%" PRId64 ")%s", device ? device->name : "GPU",
               MAX(row->device, 0), process);
    return schedule_device(builder->schedule, name);
}

static StreamKind stream_kind(const char *detail)
{
    return text_same(detail, RECORDING_LEGACY)         ? STREAM_LEGACY
           : text_same(detail, RECORDING_BLOCKING)     ? STREAM_BLOCKING
           : text_same(detail, RECORDING_NON_BLOCKING) ? STREAM_NON_BLOCKING
                                                       : STREAM_UNKNOWN;
}

static int stream_of(RecordingBuilder *builder, const RecordedRow *row)
{
    const RecordedRow *about = known(builder, TOPIC_STREAM, row, row->stream)->row;
    StreamKind kind = about ? stream_kind(about->detail) : STREAM_UNKNOWN;
    char number[24], name[NAME_CHARS], process[24] = "";
    if (builder->several_processes)
        text_print(process, sizeof process, "%" PRId64 "/", row->process);
    text_print(number, sizeof number, "%" PRId64, row->stream);
    text_print(name, sizeof name, "%s%s", process, kind == STREAM_LEGACY ? "default" : number);
    int device = device_of(builder, row);
    int index = device == SCHEDULE_NONE ? SCHEDULE_NONE : schedule_stream(builder->schedule, device, name);
    if (index != SCHEDULE_NONE)
        builder->schedule->streams[index].context = context_of(builder, row);
    if (index != SCHEDULE_NONE && about) {
        builder->schedule->streams[index].kind = kind;
        builder->schedule->streams[index].priority = (int)about->priority;
    }
    return index;
}

// The listing if there is one, since that opens without CUDA's tools.
static const char *find_code(RecordingBuilder *builder, const char *code)
{
    static const char *const endings[] = {".sass", ".cubin"};
    const char *found = NULL;
    for (size_t i = 0; *code && !found && i < COUNT_OF(endings); i++) {
        char name[NAME_CHARS];
        char *path = path_beside(builder->file, text_print(name, sizeof name, "%s%s", code, endings[i]));
        if (builtin_find(path) || host_has(builder->host, path))
            found = schedule_text(builder->schedule, path);
        free(path);
    }
    if (*code && !found)
        notes_add(&builder->schedule->warnings,
                  "Some kernels' code is not beside the table, so they cannot open as warps.");
    return found;
}

// The model that the GPU's name holds ("NVIDIA GeForce RTX 4090"), else its architecture.
static const char *gpu_setting(const RecordedRow *device)
{
    for (const char *word = device->name; *word; word += strspn(word, " -")) {
        size_t first = strcspn(word, " -"),
               second = word[first] ? first + 1 + strcspn(word + first + 1, " -") : first;
        char one[NAME_CHARS], two[NAME_CHARS];
        int index = machine_find(text_print(two, sizeof two, "%.*s", (int)second, word));
        if (index < 0)
            index = machine_find(text_print(one, sizeof one, "%.*s", (int)first, word));
        if (index >= 0 && text_is_letter(*word))
            return machine_name(index);
        word += first;
    }
    return machine_find(device->detail) >= 0 ? device->detail : NULL;
}

static void add_number_setting(Schedule *schedule, Operation *operation, const char *name, int64_t value)
{
    char text[24];
    if (value > 0)
        schedule_add_setting(schedule, operation, name, text_print(text, sizeof text, "%" PRId64, value));
}

static void describe_kernel(RecordingBuilder *builder, const RecordedRow *row, Operation *operation)
{
    Schedule *schedule = builder->schedule;
    const RecordedRow *launch = known(builder, TOPIC_CALL, row, row->call)->row;
    const RecordedRow *device = known(builder, TOPIC_DEVICE, row, row->device)->row;
    memcpy(operation->grid, &row->grid, sizeof operation->grid);
    memcpy(operation->block, &row->block, sizeof operation->block);
    operation->registers = (int)row->regs;
    operation->shared_bytes = row->smem < 0 ? SCHEDULE_UNKNOWN : row->smem + MAX(row->dynamic_smem, 0);
    operation->code_path = find_code(builder, launch ? launch->code : row->code);
    if (!operation->code_path || !row->grid.x || !row->block.x)
        return;
    schedule_add_setting(schedule, operation, "kernel", row->name);
    const char *gpu = device ? gpu_setting(device) : NULL;
    if (gpu)
        schedule_add_setting(schedule, operation, "gpu", gpu);
    add_number_setting(schedule, operation, "regs", row->regs);
    add_number_setting(schedule, operation, "smem", row->smem);
    add_number_setting(schedule, operation, "dynamic-smem", row->dynamic_smem);
    schedule_add_setting(schedule, operation, "block", dim3_text(row->block).text);
    schedule_add_setting(schedule, operation, "grid", dim3_text(row->grid).text);
    if (launch && *launch->args)
        schedule_add_setting(schedule, operation, "args", launch->args);
}

static bool add_operation(RecordingBuilder *builder, const RecordedRow *row)
{
    Schedule *schedule = builder->schedule;
    int stream = stream_of(builder, row);
    if (stream == SCHEDULE_NONE)
        return false;
    char *name = *row->name ? demangle(row->name) : NULL;
    Operation *operation = schedule_add_operation(schedule, operation_kinds[row->kind], name, stream);
    free(name);
    if (!operation)
        return false;
    operation->start_ns = row->start_ns;
    operation->end_ns = row->end_ns;
    operation->bytes = row->bytes;
    operation->pageable = text_same(row->detail, RECORDING_PAGEABLE);
    operation->line = row->line;
    if (row->kind == RECORDED_KERNEL)
        describe_kernel(builder, row, operation);
    // A graph's launch asks for many operations; the first to start stands for them.
    Known *call = known(builder, TOPIC_CALL, row, row->call);
    if (row->call >= 0 && (!call->number || row->start_ns < schedule->operations[call->number - 1].start_ns))
        call->number = schedule->operation_count;
    return true;
}

static bool add_call(RecordingBuilder *builder, const RecordedRow *row)
{
    Schedule *schedule = builder->schedule;
    HostCallKind kind = call_kinds[row->kind];
    int operation =
        kind == HOST_ENQUEUE ? known(builder, TOPIC_CALL, row, row->call)->number - 1 : SCHEDULE_NONE;
    builder->untimed_launches += row->kind == RECORDED_LAUNCH && operation < 0;
    // Libraries make pools of streams that they never use.
    bool stream_is_used = row->stream >= 0 && known(builder, TOPIC_STREAM, row, row->stream)->number;
    if (kind == HOST_ENQUEUE ? operation < 0 : row->stream >= 0 && !stream_is_used)
        return true;
    char name[24];
    int thread = schedule_thread(
        schedule, text_print(name, sizeof name, "%d", ordinal(builder, TOPIC_THREAD, row, row->thread)));
    HostCall *call = thread == SCHEDULE_NONE ? NULL : schedule_add_call(schedule, kind, thread);
    if (!call)
        return false;
    call->start_ns = row->start_ns;
    call->end_ns = row->end_ns;
    call->line = row->line;
    call->operation = operation;
    call->context = context_of(builder, row);
    if (operation >= 0)
        call->stream = schedule->operations[operation].stream;
    else if (stream_is_used)
        call->stream = stream_of(builder, row);
    if (row->event >= 0)
        call->event = schedule_text(
            schedule, text_print(name, sizeof name, "e%d", ordinal(builder, TOPIC_EVENT, row, row->event)));
    return true;
}

static bool add_all(RecordingBuilder *builder, const RecordedRows *rows, bool operations, Progress *progress,
                    Error *error)
{
    for (size_t i = 0; i < rows->count; i++) {
        const RecordedRow *row = &rows->items[i];
        bool added = operations ? !recorded_is_operation(row->kind) || add_operation(builder, row)
                                : !recorded_is_call(row->kind) || add_call(builder, row);
        if (!added)
            return error_at(error, builder->file, row->line,
                            "a recording may have at most %d operations or calls, and %d streams or threads",
                            SCHEDULE_MAX_OPERATIONS, SCHEDULE_MAX_STREAMS);
        if (i % ROWS_A_TICK == 0 && !progress_tick(progress, "ordering", (double)i / (double)rows->count))
            return error_cancelled(error);
    }
    return true;
}

static bool check_not_empty(const RecordingBuilder *builder, Error *error)
{
    const Schedule *schedule = builder->schedule;
    if (schedule->operation_count)
        return true;
    error_at(error, builder->file, 0, "no kernel, copy or memset was recorded");
    for (size_t i = 0; i < schedule->warnings.count; i++)
        error_append(error, "\n%s", schedule->warnings.items[i]);
    return false;
}

static void add_notes(const RecordingBuilder *builder)
{
    notes_add(&builder->schedule->assumptions,
              "Streams and launches were recorded; a kernel's warps, once opened, are modelled.");
    if (!builder->untimed_launches)
        return;
    notes_add(&builder->schedule->warnings,
              "Left out: %s launched kernel%s whose end the recorder never saw.",
              units_count(builder->untimed_launches).text, text_plural(builder->untimed_launches));
}

Schedule *recording_read(Input *input, const Host *host, Progress *progress, Error *error)
{
    RecordingBuilder builder = {
        .schedule = schedule_new(true), .host = host, .file = input_name(input), .keys = interner_new()};
    RecordedRows rows = {0};
    bool read = recorded_rows_read(input, builder.schedule, &rows, progress, error);
    if (read)
        index_rows(&builder, &rows);
    read = read && add_all(&builder, &rows, true, progress, error) &&
           add_all(&builder, &rows, false, progress, error) && check_not_empty(&builder, error);
    free(rows.items);
    free(builder.known);
    interner_free(builder.keys);
    if (!read) {
        schedule_free(builder.schedule);
        return NULL;
    }
    add_notes(&builder);
    builder.schedule->context_count = builder.used[TOPIC_DEVICE];
    schedule_finish(builder.schedule);
    return builder.schedule;
}
