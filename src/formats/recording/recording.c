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
#include "gpu/machine_table.h"
#include "program/demangle.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_A_TICK = 512, NAME_CHARS = 320 };

// What is known of a thing that rows name by a number within their process.
typedef enum {
    TOPIC_DEVICE,
    TOPIC_FIRST_USE, // of a device, or with no number of any: its first operation
    TOPIC_CONTEXT,
    TOPIC_STREAM,
    TOPIC_CALL,
    TOPIC_THREAD,
    TOPIC_EVENT,
    TOPIC_COUNT
} Topic;

typedef struct Known {
    const RecordedRow *row; // that describes it
    int number;             // from 1; 0 until it is used. Of a call: 1 + its first operation
    int last;               // of a call: the operation that ends last
} Known;

typedef struct RecordingBuilder {
    Schedule *schedule;
    const Host *host;
    const char *file;
    Interner *keys;
    Known *known; // by key
    size_t known_count, known_capacity;
    int used[TOPIC_COUNT];
    bool several_processes, keeps_numbers;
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
    [RECORDED_DESTROY] = HOST_DESTROY,         [RECORDED_HOST_FUNCTION] = HOST_FUNCTION,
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

// A profiler's calls name no device.
static int64_t device_number(RecordingBuilder *builder, const RecordedRow *row)
{
    const RecordedRow *first = known(builder, TOPIC_FIRST_USE, row, SCHEDULE_UNKNOWN)->row;
    return MAX(row->device < 0 && first ? first->device : row->device, 0);
}

// The row's context, unless that is its device's first.
static int64_t other_context(RecordingBuilder *builder, const RecordedRow *row)
{
    const RecordedRow *first = known(builder, TOPIC_FIRST_USE, row, device_number(builder, row))->row;
    return first && first->context != row->context ? row->context : SCHEDULE_UNKNOWN;
}

// A device's or a stream's number counts within its context.
static int64_t in_context(RecordingBuilder *builder, const RecordedRow *row, int64_t number)
{
    return (int64_t)((uint64_t)number ^ (uint64_t)(other_context(builder, row) + 1) << 32);
}

static Known *known_stream(RecordingBuilder *builder, const RecordedRow *row)
{
    return known(builder, TOPIC_STREAM, row, in_context(builder, row, row->stream));
}

static void note_first_use(RecordingBuilder *builder, const RecordedRow *row, int64_t device)
{
    Known *use = known(builder, TOPIC_FIRST_USE, row, device);
    use->row = use->row ? use->row : row;
}

static void index_rows(RecordingBuilder *builder, const RecordedRows *rows)
{
    const RecordedRow *first = NULL, *end = rows->items + rows->count;
    for (const RecordedRow *row = rows->items; row < end; row++) {
        if (!recorded_is_operation(row->kind))
            continue;
        first = first ? first : row;
        builder->several_processes |= row->process != first->process;
        note_first_use(builder, row, SCHEDULE_UNKNOWN);
        note_first_use(builder, row, MAX(row->device, 0));
    }
    for (const RecordedRow *row = rows->items; row < end; row++) {
        if (row->kind == RECORDED_DEVICE)
            known(builder, TOPIC_DEVICE, row, row->device)->row = row;
        else if (row->kind == RECORDED_STREAM)
            known_stream(builder, row)->row = row;
        else if ((row->kind == RECORDED_LAUNCH || row->kind == RECORDED_ENQUEUE) && row->call >= 0)
            known(builder, TOPIC_CALL, row, row->call)->row = row;
        if (recorded_is_operation(row->kind) || row->kind == RECORDED_RECORD || row->kind == RECORDED_WAIT)
            ordinal(builder, TOPIC_STREAM, row, in_context(builder, row, row->stream));
    }
}

static int context_of(RecordingBuilder *builder, const RecordedRow *row)
{
    return ordinal(builder, TOPIC_CONTEXT, row, in_context(builder, row, device_number(builder, row))) - 1;
}

// Processes number their GPUs each in its own way, so without a UUID none is known to be shared.
static int device_of(RecordingBuilder *builder, const RecordedRow *row)
{
    int64_t number = device_number(builder, row);
    const RecordedRow *own = known(builder, TOPIC_DEVICE, row, number)->row;
    // A profiler lists the machine's GPUs once, for all processes.
    const RecordedRow *device =
        own ? own : known(builder, TOPIC_DEVICE, &(RecordedRow){.process = SCHEDULE_UNKNOWN}, number)->row;
    char name[NAME_CHARS], process[40] = "";
    if (builder->several_processes && device && *device->uuid)
        return schedule_device(builder->schedule, text_print(name, sizeof name, "%.200s (GPU-%.8s)",
                                                             device->name, device->uuid));
    if (builder->several_processes && !(device && !own))
        text_print(process, sizeof process, ", process %" PRId64, row->process);
    text_print(name, sizeof name, "%.200s (%" PRId64 ")%s", device ? device->name : "GPU", number, process);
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
    const RecordedRow *about = known_stream(builder, row)->row;
    StreamKind kind = about ? stream_kind(about->detail) : STREAM_UNKNOWN;
    char number[24], name[NAME_CHARS], process[24] = "";
    if (builder->several_processes)
        text_print(process, sizeof process, "%" PRId64 "/", row->process);
    text_print(number, sizeof number, "%" PRId64, row->stream);
    text_print(name, sizeof name, "%s%s", process,
               about && *about->name                              ? about->name
               : kind == STREAM_LEGACY && !builder->keeps_numbers ? "default"
                                                                  : number);
    char *whole = schedule_stream_name(name, other_context(builder, row));
    int device = device_of(builder, row);
    int index = device == SCHEDULE_NONE ? SCHEDULE_NONE : schedule_stream(builder->schedule, device, whole);
    free(whole);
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
    static const char *const endings[] = {".sass", RECORDING_LISTING, ".cubin"};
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

// The longest run of words in the GPU's name that is a model of its architecture ("NVIDIA GeForce RTX 4060
// Ti"), else the architecture.
static const char *gpu_setting(const RecordedRow *device)
{
    enum { MOST_WORDS = 3 };
    int architecture = machine_find(device->detail);
    for (const char *word = device->name; *word; word += strcspn(word, " -"), word += strspn(word, " -")) {
        const char *found = NULL, *end = word;
        for (int count = 0; count < MOST_WORDS && *end && text_is_letter(*word); count++) {
            char words[NAME_CHARS];
            end += strspn(end, " -");
            end += strcspn(end, " -");
            int index = machine_find(text_print(words, sizeof words, "%.*s", (int)(end - word), word));
            if (index >= 0 && (architecture < 0 || machine_as_built(index).capability ==
                                                       machine_as_built(architecture).capability))
                found = machine_name(index);
        }
        if (found)
            return found;
    }
    return architecture >= 0 ? device->detail : NULL;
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
    const RecordedRow *call = known(builder, TOPIC_CALL, row, row->call)->row;
    const RecordedRow *launch = call && call->kind == RECORDED_LAUNCH ? call : NULL;
    const RecordedRow *device = known(builder, TOPIC_DEVICE, row, row->device)->row;
    memcpy(operation->grid, &row->grid, sizeof operation->grid);
    memcpy(operation->block, &row->block, sizeof operation->block);
    operation->registers = (int)row->regs;
    operation->shared_bytes = row->smem < 0 ? SCHEDULE_UNKNOWN : row->smem + MAX(row->dynamic_smem, 0);
    operation->capture_note = launch && *launch->detail ? launch->detail : NULL;
    operation->code_path = find_code(builder, launch ? launch->code : row->code);
    if (!operation->code_path || !row->grid.x || !row->block.x)
        return;
    if (!text_ends(operation->code_path, RECORDING_LISTING)) // which holds no other
        schedule_add_setting(schedule, operation, "kernel", row->name);
    const char *gpu = device ? gpu_setting(device) : NULL;
    if (gpu)
        schedule_add_setting(schedule, operation, "gpu", gpu);
    if (device && device->sms < 0)
        notes_add(&schedule->assumptions,
                  "This recording lacks its GPU's SMs, clock and memory, so the model takes those of %s.",
                  gpu ? gpu : "an H100");
    if (device) {
        add_number_setting(schedule, operation, "sms", device->sms);
        // This is the top clock. Set, it would be held even for kernels that slow the GPU down.
        if (!gpu || machine_as_built(machine_find(gpu)).clock_hz != device->clock_khz * 1000)
            add_number_setting(schedule, operation, "clock-mhz", device->clock_khz / 1000);
        add_number_setting(schedule, operation, "l2-size", device->l2_bytes);
        char rate[32];
        if (device->bandwidth > 0)
            schedule_add_setting(schedule, operation, "memory-bandwidth",
                                 text_print(rate, sizeof rate, "%" PRId64 "B/s", device->bandwidth));
    }
    add_number_setting(schedule, operation, "regs", row->regs);
    add_number_setting(schedule, operation, "smem", row->smem);
    add_number_setting(schedule, operation, "dynamic-smem", row->dynamic_smem);
    if (row->dynamic_smem == 0) // known to be none, even if the code could use some
        schedule_add_setting(schedule, operation, "dynamic-smem", "0");
    schedule_add_setting(schedule, operation, "block", dim3_text(row->block).text);
    schedule_add_setting(schedule, operation, "grid", dim3_text(row->grid).text);
    if (dim3_count(row->cluster) > 0)
        schedule_add_setting(schedule, operation, "cluster", dim3_text(row->cluster).text);
    // A graph's kernel has its arguments itself. Saved memory lies at the addresses that they really hold.
    const RecordedRow *given = launch ? launch : row;
    operation->parameters = given->parameters;
    operation->capture = *given->capture ? given->capture : NULL;

    if (*given->args && !operation->capture)
        schedule_add_setting(schedule, operation, "args", given->args);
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
    operation->memory_unknown = text_same(row->detail, RECORDING_UNKNOWN_MEMORY);
    operation->line = row->line;
    if (row->kind == RECORDED_KERNEL)
        describe_kernel(builder, row, operation);
    // A graph's launch asks for many operations; the first to start stands for them.
    Known *call = known(builder, TOPIC_CALL, row, row->call);
    if (call->row) {
        operation->operator_name = call->row->operator_name;
        operation->annotation = call->row->annotation;
    }
    if (!call->number || row->end_ns > schedule->operations[call->last].end_ns)
        call->last = schedule->operation_count - 1;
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
    bool stream_is_used = row->stream >= 0 && known_stream(builder, row)->number;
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
    call->last_operation = operation < 0 ? operation : known(builder, TOPIC_CALL, row, row->call)->last;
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
                            "there may be at most %d operations or calls, and %d streams or threads",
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

bool recorded_rows_tie(const RecordedRows *rows, Schedule *schedule, const Host *host, const char *file,
                       Progress *progress, Error *error)
{
    RecordingBuilder builder = {.schedule = schedule,
                                .host = host,
                                .file = file,
                                .keys = interner_new(),
                                .keeps_numbers = rows->is_profilers};
    index_rows(&builder, rows);
    bool is_tied = add_all(&builder, rows, true, progress, error) &&
                   add_all(&builder, rows, false, progress, error) && check_not_empty(&builder, error);
    free(builder.known);
    interner_free(builder.keys);
    if (!is_tied)
        return false;
    if (builder.untimed_launches)
        notes_add(&schedule->warnings, "Left out: %s launched kernel%s whose end the recorder never saw.",
                  units_count(builder.untimed_launches).text, text_plural(builder.untimed_launches));
    schedule->context_count = builder.used[TOPIC_CONTEXT];
    schedule_finish(schedule);
    return true;
}

Schedule *recording_read(Input *input, const Host *host, Progress *progress, Error *error)
{
    Schedule *schedule = schedule_new(true);
    RecordedRows rows = {0};

    bool read = recorded_rows_read(input, schedule, &rows, progress, error) &&
                recorded_rows_tie(&rows, schedule, host, input_name(input), progress, error);
    free(rows.items);
    bool has_captures = false;
    for (int i = 0; read && i < schedule->operation_count; i++)
        has_captures |= schedule->operations[i].capture != NULL;
    notes_add(&schedule->assumptions, "%s",
              has_captures
                  ? "The program was held up after each launch whose warps were measured, so the gaps "
                    "between operations are not its own."
                  : "Streams and launches were recorded; a kernel's warps, once opened, are modelled.");
    if (read)
        return schedule;
    schedule_free(schedule);
    return NULL;
}
