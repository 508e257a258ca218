// Tables and columns come and go between versions, so each is looked for by name and may be absent.
#include "formats/database/database.h"

#include "base/alloc.h"
#include "base/intern.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/recording/activity.h"
#include "formats/tool_input.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS_A_TICK = 1024, ID_BITS = 24 }; // a global id holds a process and a thread of that many bits
#define NO_STREAM INT64_C(0xffffffff)

typedef struct {
    Activity activity;
    Interner *ids;      // of strings, in the order of...
    const char **texts; // ...these
    size_t text_count, text_capacity;
    bool is_nvprof, has_processes;
    RowHandler *take; // for the table that is being read
    int64_t rows;
    Progress *progress;
} DatabaseReader;

bool database_detect(const char *head, size_t length)
{
    (void)length;
    return text_starts(head, "SQLite format 3");
}

static const char *text_in(const TableRow *row, const char *column)
{
    for (int i = 0; i < row->count; i++)
        if (*row->names[i] == *column && strcmp(row->names[i], column) == 0)
            return row->cells[i] ? row->cells[i] : "";
    return "";
}

static int64_t number_in(const TableRow *row, const char *column)
{
    int64_t value;
    return number_integer(text_in(row, column), NUMBER_POINT, &value, NULL) ? value : SCHEDULE_UNKNOWN;
}

// The string whose id the column holds, or "".
static const char *string_in(DatabaseReader *reader, const TableRow *row, const char *column)
{
    uint32_t id = interner_add_text(reader->ids, text_in(row, column));
    return id < reader->text_count && reader->texts[id] ? reader->texts[id] : "";
}

static bool take_string(void *context, const TableRow *row, Error *error)
{
    DatabaseReader *reader = context;
    reader->is_nvprof |= *text_in(row, "_id_") != '\0';
    uint32_t id = interner_add_text(reader->ids, text_in(row, reader->is_nvprof ? "_id_" : "id"));
    while (reader->text_count <= id)
        ARRAY_PUSH(reader->texts, reader->text_count, reader->text_capacity, NULL);
    reader->texts[id] = id ? schedule_text(reader->activity.schedule, text_in(row, "value")) : NULL;
    return id < RECORDING_MAX_ROWS ||
           error_set(error, "it has more strings than the limit of %d", RECORDING_MAX_ROWS);
}

static RecordedRow row_of(DatabaseReader *reader, const TableRow *row, RecordingKind kind)
{
    RecordedRow read = activity_row(kind);
    int64_t global = MAX(number_in(row, "globalPid"), number_in(row, "globalTid")), mask = (1 << ID_BITS) - 1;
    reader->has_processes |= recorded_is_operation(kind) && global >= 0;
    read.process = !reader->has_processes ? 0
                   : global >= 0          ? global >> ID_BITS & mask
                                          : number_in(row, "processId");
    read.thread = global & mask;
    read.start_ns = number_in(row, "start");
    read.end_ns = number_in(row, "end");
    read.call = number_in(row, "correlationId");
    read.device = number_in(row, "deviceId");
    read.context = number_in(row, "contextId");
    read.stream = number_in(row, "streamId") == NO_STREAM ? SCHEDULE_UNKNOWN : number_in(row, "streamId");
    read.bytes = number_in(row, "bytes");
    return read;
}

static Dim3 shape_in(const TableRow *row, const char *x, const char *y, const char *z)
{
    Dim3 shape = {0};
    char text[80];
    dim3_parse(text_print(text, sizeof text, "%sx%sx%s", text_in(row, x), text_in(row, y), text_in(row, z)),
               &shape);
    return shape;
}

static bool take_kernel(void *context, const TableRow *row, Error *error)
{
    DatabaseReader *reader = context;
    RecordedRow kernel = row_of(reader, row, RECORDED_KERNEL);
    kernel.name = string_in(reader, row, reader->is_nvprof ? "name" : "demangledName");
    kernel.name = *kernel.name ? kernel.name : string_in(reader, row, "shortName");
    kernel.grid = shape_in(row, "gridX", "gridY", "gridZ");
    kernel.block = shape_in(row, "blockX", "blockY", "blockZ");
    kernel.regs = number_in(row, "registersPerThread");
    kernel.smem = number_in(row, "staticSharedMemory");
    kernel.dynamic_smem = number_in(row, "dynamicSharedMemory");
    return activity_add(&reader->activity, kernel, error);
}

static bool take_graph(void *context, const TableRow *row, Error *error)
{
    DatabaseReader *reader = context;
    RecordedRow graph = row_of(reader, row, RECORDED_KERNEL);
    char name[48];
    graph.name = schedule_text(reader->activity.schedule,
                               text_print(name, sizeof name, "graph %s", text_in(row, "graphId")));
    notes_add(
        &reader->activity.schedule->assumptions,
        "Each graph shows as one kernel; nsys profile --cuda-graph-trace=node would show what is in it.");
    return activity_add(&reader->activity, graph, error);
}

static bool take_copy(void *context, const TableRow *row, Error *error)
{
    // CUPTI's codes, and from 11 on nsys's own for managed memory.
    enum { HTOD = 1, DTOH, HTOA, ATOH, DTOD = 8, MANAGED_HTOD = 11, MANAGED_DTOH, MANAGED_DTOD };
    enum { NSYS_PAGEABLE = 0, NSYS_UNKNOWN = 7, NVPROF_UNKNOWN = 0, NVPROF_PAGEABLE = 1 };
    DatabaseReader *reader = context;
    int64_t way = number_in(row, "copyKind"), from = number_in(row, "srcKind"),
            to = number_in(row, "dstKind");
    int64_t pageable = reader->is_nvprof ? NVPROF_PAGEABLE : NSYS_PAGEABLE,
            unknown = reader->is_nvprof ? NVPROF_UNKNOWN : NSYS_UNKNOWN;
    RecordedRow copy = row_of(reader, row,
                              way == HTOD || way == HTOA || way == MANAGED_HTOD   ? RECORDED_COPY_H2D
                              : way == DTOH || way == ATOH || way == MANAGED_DTOH ? RECORDED_COPY_D2H
                              : way == DTOD || way == MANAGED_DTOD                ? RECORDED_COPY_D2D
                                                                                  : RECORDED_COPY_OTHER);
    copy.detail = from == pageable || to == pageable                         ? RECORDING_PAGEABLE
                  : from == unknown || to == unknown || (from < 0 && to < 0) ? RECORDING_UNKNOWN_MEMORY
                                                                             : "";
    return activity_add(&reader->activity, copy, error);
}

static bool take_memset(void *context, const TableRow *row, Error *error)
{
    DatabaseReader *reader = context;
    return activity_add(&reader->activity, row_of(reader, row, RECORDED_MEMSET), error);
}

static bool take_call(void *context, const TableRow *row, Error *error)
{
    DatabaseReader *reader = context;
    RecordingKind kind;
    return !activity_call_kind(string_in(reader, row, "nameId"), &kind) ||
           activity_add(&reader->activity, row_of(reader, row, kind), error);
}

// A record of an event, or a wait. Newer files number each record of one event apart.
static bool take_detail(void *context, const TableRow *row, Error *error)
{
    DatabaseReader *reader = context;
    RecordedRow detail = row_of(reader, row, RECORDED_WAIT);
    int64_t record = number_in(row, "eventSyncId");
    detail.event = record >= 0 && record < NO_STREAM ? record + NO_STREAM : number_in(row, "eventId");
    return activity_add_detail(&reader->activity, detail, error);
}

static bool take_range(void *context, const TableRow *row, Error *error)
{
    DatabaseReader *reader = context;
    RecordedRow place = row_of(reader, row, RECORDED_WAIT);
    const char *name = *text_in(row, "text") ? schedule_text(reader->activity.schedule, text_in(row, "text"))
                                             : string_in(reader, row, "textId");
    return !*name ||
           activity_add_range(
               &reader->activity,
               (NamedRange){place.process, place.thread, place.start_ns, place.end_ns, name, false}, error);
}

static bool take_gpu(void *context, const TableRow *row, Error *error)
{
    DatabaseReader *reader = context;
    RecordedRow gpu = activity_row(RECORDED_DEVICE);
    gpu.process = SCHEDULE_UNKNOWN;
    gpu.device = number_in(row, "id");
    gpu.name = reader->is_nvprof ? string_in(reader, row, "name")
                                 : schedule_text(reader->activity.schedule, text_in(row, "name"));
    return activity_add(&reader->activity, gpu, error);
}

static bool take_stream(void *context, const TableRow *row, Error *error)
{
    static const char *const kinds[] = {"", RECORDING_BLOCKING, RECORDING_NON_BLOCKING,
                                        RECORDING_LEGACY}; // by CUPTI's flag
    DatabaseReader *reader = context;
    RecordedRow stream = row_of(reader, row, RECORDED_STREAM);
    int64_t flag = number_in(row, "flag");
    stream.start_ns = stream.end_ns = 0;
    stream.detail = kinds[flag >= 0 && flag < (int64_t)COUNT_OF(kinds) ? flag : 0];
    stream.priority = (int32_t)strtoll(text_in(row, "priority"), NULL, 10);
    return activity_add(&reader->activity, stream, error);
}

static bool take_row(void *context, const TableRow *row, Error *error)
{
    DatabaseReader *reader = context;
    if (++reader->rows % ROWS_A_TICK == 0 && !progress_tick(reader->progress, "reading", -1))
        return error_cancelled(error);
    return reader->take(reader, row, error);
}

static bool read_tables(DatabaseReader *reader, const Host *host, const char *path, Error *error)
{
    // Strings come before their users, and operations tell whether the file has processes.
    static const struct {
        const char *name;
        RowHandler *take;
    } tables[] = {
        {"StringIds", take_string},
        {"StringTable", take_string},
        {"CUPTI_ACTIVITY_KIND_KERNEL", take_kernel},
        {"CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL", take_kernel},
        {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", take_graph},
        {"CUPTI_ACTIVITY_KIND_MEMCPY", take_copy},
        {"CUPTI_ACTIVITY_KIND_MEMCPY2", take_copy},
        {"CUPTI_ACTIVITY_KIND_MEMSET", take_memset},
        {"CUPTI_ACTIVITY_KIND_RUNTIME", take_call},
        {"CUPTI_ACTIVITY_KIND_CUDA_EVENT", take_detail},
        {"CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", take_detail},
        {"CUPTI_ACTIVITY_KIND_DEVICE", take_gpu},
        {"TARGET_INFO_GPU", take_gpu},
        {"TARGET_INFO_CUDA_STREAM", take_stream},
        {"NVTX_EVENTS", take_range},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        reader->take = tables[i].take;
        if (!host->read_table(path, tables[i].name, take_row, reader, error))
            return false;
    }
    return activity_has_operations(&reader->activity) ||
           error_set(
               error,
               "this SQLite database holds no CUDA kernel, copy or memset as nsys or nvprof writes them. "
               "This gives a usable file:\n"
               "  nsys profile --trace=cuda,nvtx --cuda-graph-trace=node --export=sqlite -o run ./PROGRAM");
}

Schedule *database_read(Input *input, const Host *host, Progress *progress, Error *error)
{
    const char *file = input_name(input);
    if (!host->read_table) {
        error_at(
            error, file, 0,
            "this is an SQLite database, and this warpstep was built without libsqlite3. If nsys wrote it, "
            "this gives a usable file:\n  nsys stats --report cuda_gpu_trace --format csv %s > trace.csv",
            file);
        return NULL;
    }
    char *scratch = input_path(input) ? NULL : host->make_scratch(error);
    char *path = input_path(input) || scratch ? tool_input_path(host, input, "", scratch, error) : NULL;
    DatabaseReader reader = {.activity = activity_new(), .ids = interner_new(), .progress = progress};
    Error fault = {0};
    bool is_whole = path && read_tables(&reader, host, path, &fault);
    if (fault.kind == ERROR_CANCELLED)
        error_cancelled(error);
    else if (fault.kind != ERROR_NONE)
        error_at(error, file, 0, "%s", fault.message);
    free(path);
    host->remove_scratch(scratch);
    free(reader.texts);
    interner_free(reader.ids);
    return activity_finish(&reader.activity, is_whole, host, file, progress, error);
}
