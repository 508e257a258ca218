#include "formats/gpu_trace/rows.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/gpu_trace/advice.h"
#include "formats/gpu_trace/columns.h"
#include "program/demangle.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_A_TICK = 512 };

typedef struct {
    Input *input;
    Table *table;
    GpuTraceColumns columns;
    Schedule *schedule;
    bool in_other_report;
    int64_t *first_contexts; // by device
    size_t device_count, device_capacity;
    int64_t skipped, first_skipped_line;
    Error *error;
} GpuTraceReader;

static const char *text_at(const GpuTraceReader *reader, const Row *row, GpuTraceColumn column)
{
    return row_guarded_text(row, reader->columns.at[column]);
}

static bool is_absent(const char *text)
{
    return !*text || text_same(text, "None") || text_same(text, "-") || text_same(text, "n/a");
}

static bool refuse(const GpuTraceReader *reader, const Row *row, GpuTraceColumn column, const char *why)
{
    return error_at(reader->error, input_name(reader->input), row->line, "%.40s: '%.40s' %s",
                    row_text(table_header(reader->table), reader->columns.at[column]),
                    text_at(reader, row, column), why);
}

// A quantity in nanoseconds or bytes.
static bool read_scaled(const GpuTraceReader *reader, const Row *row, GpuTraceColumn column, double scale,
                        int64_t *value)
{
    int at = reader->columns.at[column];
    double real;
    // Whole numbers keep all their digits, and an exponent that has lost some is refused.
    bool is_whole = table_integer(reader->table, row, at, value, reader->error);
    // Counts have no fractions, and 1.024 nanoseconds could as well be 1,024.
    if (!is_whole && scale == 1 &&
        (column > COLUMN_DURATION || number_style_of(row_text(row, at)) == NUMBER_UNSURE))
        return false;
    if (is_whole && scale == 1)
        real = (double)*value;
    else if ((!is_whole && text_find(row_text(row, at), "e+")) ||
             !table_real(reader->table, row, at, &real, reader->error))
        return false;
    if (real < 0)
        return refuse(reader, row, column, "is negative");
    if (real * scale > (double)SCHEDULE_MAX_NS)
        return refuse(reader, row, column, "is too large");
    if (!is_whole || scale != 1)
        *value = llround(real * scale);
    return true;
}

// Leaves `value` alone where the field is absent or its unit unknown.
static bool read_optional(const GpuTraceReader *reader, const Row *row, GpuTraceColumn column, int64_t *value)
{
    double scale = column <= COLUMN_REGISTERS ? 1 : reader->columns.scale[column];
    if (is_absent(text_at(reader, row, column)) || scale == 0)
        return true;
    if (!read_scaled(reader, row, column, scale, value))
        return false;
    return column > COLUMN_REGISTERS || *value <= INT32_MAX || refuse(reader, row, column, "is too large");
}

// nsys gives megabytes to three decimals, in which a small size reads as nothing.
static bool is_coarse(const GpuTraceReader *reader, GpuTraceColumn column)
{
    return !reader->columns.is_nvprof && reader->columns.scale[column] > 1024;
}

static bool read_launch(const GpuTraceReader *reader, const Row *row, Operation *operation)
{
    int64_t values[COLUMN_COUNT];
    for (GpuTraceColumn column = COLUMN_GRID_X; column <= COLUMN_DYNAMIC_SHARED; column++) {
        values[column] = SCHEDULE_UNKNOWN;
        if (!read_optional(reader, row, column, &values[column]))
            return false;
    }
    for (int side = 0; side < 3; side++) {
        if (values[COLUMN_GRID_X] > 0)
            operation->grid[side] =
                values[COLUMN_GRID_X + side] > 0 ? (uint32_t)values[COLUMN_GRID_X + side] : 1;
        if (values[COLUMN_BLOCK_X] > 0)
            operation->block[side] =
                values[COLUMN_BLOCK_X + side] > 0 ? (uint32_t)values[COLUMN_BLOCK_X + side] : 1;
    }
    operation->registers = (int)values[COLUMN_REGISTERS];
    if (values[COLUMN_STATIC_SHARED] >= 0 && values[COLUMN_DYNAMIC_SHARED] >= 0 &&
        !is_coarse(reader, COLUMN_STATIC_SHARED))
        operation->shared_bytes = values[COLUMN_STATIC_SHARED] + values[COLUMN_DYNAMIC_SHARED];
    return true;
}

// nsys also says "Unknown", which must not pass for pinned.
static bool is_strange_memory(const char *kind)
{
    return !is_absent(kind) && !text_starts(kind, "Pinned") && !text_starts(kind, "Device") &&
           !text_starts(kind, "Array") && !text_starts(kind, "Managed");
}

static bool read_transfer(const GpuTraceReader *reader, const Row *row, Operation *operation)
{
    const char *from = text_at(reader, row, COLUMN_FROM_MEMORY), *to = text_at(reader, row, COLUMN_TO_MEMORY);
    operation->pageable = text_same(from, "Pageable") || text_same(to, "Pageable");
    operation->memory_unknown = !operation->pageable && ((is_absent(from) && is_absent(to)) ||
                                                         is_strange_memory(from) || is_strange_memory(to));
    if (!read_optional(reader, row, COLUMN_MIGRATED_BYTES, &operation->bytes) ||
        !read_optional(reader, row, COLUMN_BYTES, &operation->bytes))
        return false;
    if (operation->bytes != SCHEDULE_UNKNOWN && is_coarse(reader, COLUMN_BYTES)) {
        notes_add(&reader->schedule->assumptions,
                  "This export rounds sizes to 1,000 bytes; --format csv:mem=B keeps them exact.");
        operation->bytes = operation->bytes ? operation->bytes : SCHEDULE_UNKNOWN;
    }
    return true;
}

static OperationKind kind_of(const char *name)
{
    static const struct {
        const char *part;
        OperationKind kind;
    } signs[] = {
        {"memset", OPERATION_MEMSET},
        {"HtoD", OPERATION_COPY_H2D},
        {"Host-to-Device", OPERATION_COPY_H2D},
        {"HtoA", OPERATION_COPY_H2D},
        {"Host-to-Array", OPERATION_COPY_H2D},
        {"DtoH", OPERATION_COPY_D2H},
        {"AtoH", OPERATION_COPY_D2H},
        {"Device-to-Host", OPERATION_COPY_D2H},
        {"Array-to-Host", OPERATION_COPY_D2H},
        {"DtoD", OPERATION_COPY_D2D},
        {"Device-to-Device", OPERATION_COPY_D2D},
        {"memcpy", OPERATION_COPY_OTHER},
    };
    for (size_t i = 0; name[0] == '[' && i < COUNT_OF(signs); i++)
        if (text_find(name, signs[i].part))
            return signs[i].kind;
    return OPERATION_KERNEL;
}

// Without the correlation id that old nvprof appends, and demangled. The caller frees it.
static char *name_of(const char *text)
{
    char *field = text_copy(text);
    text_straighten(field);
    char *open = strrchr(field, '[');
    if (open && open > field && open[-1] == ' ' && text_is_digit(open[1]) &&
        strcmp(open + 1 + strspn(open + 1, "0123456789"), "]") == 0)
        open[-1] = '\0';
    char *name = demangle(field);
    free(field);
    return name;
}

// A stream's number counts within its context.
static int stream_of(GpuTraceReader *reader, const Row *row)
{
    const char *device = text_at(reader, row, COLUMN_DEVICE), *stream = text_at(reader, row, COLUMN_STREAM);
    int index = schedule_device(reader->schedule, is_absent(device) ? "an unnamed GPU" : device);
    if (index == SCHEDULE_NONE)
        return index;
    NumberStyle style = table_number_style(reader->table);
    int64_t number, context = SCHEDULE_UNKNOWN;
    char digits[24];
    if (number_integer(stream, style, &number, NULL))
        stream = text_print(digits, sizeof digits, "%" PRId64, number); // a spreadsheet's 7.0 is stream 7
    number_integer(text_at(reader, row, COLUMN_CONTEXT), style, &context, NULL);
    while (reader->device_count <= (size_t)index)
        ARRAY_PUSH(reader->first_contexts, reader->device_count, reader->device_capacity, SCHEDULE_UNKNOWN);
    int64_t *first = &reader->first_contexts[index];
    *first = *first < 0 ? context : *first;
    char *name = schedule_stream_name(is_absent(stream) ? "none" : stream,
                                      context == *first ? SCHEDULE_UNKNOWN : context);
    index = schedule_stream(reader->schedule, index, name);
    free(name);
    return index;
}

static bool read_operation(GpuTraceReader *reader, const Row *row)
{
    const char *file = input_name(reader->input);
    const GpuTraceColumns *columns = &reader->columns;
    if (columns->scale[COLUMN_START] == 0 || columns->scale[COLUMN_DURATION] == 0) {
        error_at(reader->error, file, row->line,
                 "Start and Duration have no units, in the header or in a row below it.");
        return advice_add_command(reader->error, columns->is_nvprof);
    }
    size_t width = table_header(reader->table)->count;
    if (*row_text(row, (int)width) || row->count <= (size_t)columns->at[COLUMN_NAME] ||
        row->count <= (size_t)columns->at[COLUMN_STREAM])
        return error_at(reader->error, file, row->line, "the row has %zu fields, and the header %zu",
                        row->count, width);
    Operation read = operation_blank(kind_of(text_at(reader, row, COLUMN_NAME)));
    int64_t start, duration;
    if (!read_scaled(reader, row, COLUMN_START, columns->scale[COLUMN_START], &start) ||
        !read_scaled(reader, row, COLUMN_DURATION, columns->scale[COLUMN_DURATION], &duration) ||
        !(read.kind == OPERATION_KERNEL ? read_launch : read_transfer)(reader, row, &read))
        return false;

    if (duration == 0 && columns->scale[COLUMN_DURATION] > 1)
        notes_add(&reader->schedule->warnings,
                  "%s: this export's unit of time is so coarse that some durations read as 0; export it "
                  "again with %s",
                  file, columns->is_nvprof ? "--normalized-time-unit ns" : "--timeunit nsec");

    int stream = stream_of(reader, row);
    char *name = name_of(text_at(reader, row, COLUMN_NAME));
    Operation *operation = stream == SCHEDULE_NONE ? NULL
                                                   : schedule_add_operation(reader->schedule, read.kind,
                                                                            *name ? name : NULL, stream);
    free(name);
    if (!operation)
        return error_at(reader->error, file, row->line,
                        "the trace is over the limit of %s operations on %s streams",
                        units_count(SCHEDULE_MAX_OPERATIONS).text, units_count(SCHEDULE_MAX_STREAMS).text);
    read.name = operation->name;
    read.stream = stream;
    read.start_ns = start;
    read.end_ns = start + duration;
    read.line = (int)(row->line < INT32_MAX ? row->line : 0);
    *operation = read;
    return true;
}

// Page faults and the host's calls share nvprof's table, and a program's own output may follow it.
static bool is_aside(const GpuTraceReader *reader, const Row *row)
{
    const char *name = text_at(reader, row, COLUMN_NAME);
    bool is_off_gpu = reader->columns.is_nvprof && reader->columns.at[COLUMN_DEVICE] >= 0 && *name &&
                      is_absent(text_at(reader, row, COLUMN_DEVICE)) &&
                      is_absent(text_at(reader, row, COLUMN_STREAM));
    if ((is_off_gpu || text_starts(name, "[Unified Memory")) && kind_of(name) == OPERATION_KERNEL)
        return true;
    return row->count < reader->columns.count / 2 && !text_is_digit(row->fields[0].text[0]) && !row->cut;
}

static void warn_of_cut(const GpuTraceReader *reader, const Row *row, bool taken)
{
    notes_add(&reader->schedule->warnings,
              "%s:%" PRId64 ": the file ends without a newline, so its last row %s",
              input_name(reader->input), row->line, taken ? "may be cut off" : "is cut off and is left out");
}

// With --quiet, only its header tells that another report has begun.
static bool starts_other_report(const GpuTraceReader *reader, const Row *row)
{
    if (text_starts(row->fields[0].text, "Processing ["))
        return true;
    if (text_is_digit(*text_at(reader, row, COLUMN_DURATION)))
        return false;
    size_t times = 0;
    for (size_t i = 0; i < row->count; i++)
        times += text_ends(row->fields[i].text, "s)") || text_ends(row->fields[i].text, "B)");
    return times >= 2;
}

static bool take_row(GpuTraceReader *reader, const Row *row)
{
    if (columns_are_usable(row)) { // another process's table
        table_set_header(reader->table, row);
        columns_find(&reader->columns, table_header(reader->table));
        reader->in_other_report = false;
        return true;
    }
    reader->in_other_report |= starts_other_report(reader, row);
    if (reader->in_other_report || columns_take_units(&reader->columns, row))
        return true;
    if (is_aside(reader, row)) {
        reader->first_skipped_line = reader->skipped++ ? reader->first_skipped_line : row->line;
        return true;
    }
    bool taken = read_operation(reader, row);
    if (!row->cut || (!taken && reader->schedule->operation_count == 0))
        return taken;
    warn_of_cut(reader, row, taken);
    return true;
}

// An export of warpstep's own says where its times came from, and nvprof says what it has lost.
static bool take_comment(void *context, const char *text, int64_t line, Error *error)
{
    (void)error;
    GpuTraceReader *reader = context;
    if (text_starts(text, "# source: model"))
        reader->schedule->measured = false;
    if (text_same(text, GPU_TRACE_ROUNDED))
        notes_add(&reader->schedule->assumptions,
                  "nvprof prints times to five digits, so a gap or an overlap in the last of "
                  "them may not be real; --csv keeps them exact.");
    if (text_starts(text, "==") && text_find(text, "= Warning:") && text_find(text, " records "))
        notes_add(&reader->schedule->warnings, "%s:%" PRId64 ": nvprof said %.200s",
                  input_name(reader->input), line, text_find(text, "Warning:"));
    return true;
}

static bool read_table(GpuTraceReader *reader, Progress *progress)
{
    const char *file = input_name(reader->input);
    const Row *header = table_header(reader->table);
    columns_find(&reader->columns, header);
    const char *missing = columns_missing(&reader->columns);
    if (missing) {
        error_at(reader->error, file, header->line,
                 "this export lacks the column '%s', so it is no GPU trace.", missing);
        return advice_add_command(reader->error, reader->columns.is_nvprof);
    }
    Row row;
    ReadStep step;
    for (int64_t count = 1; (step = table_next(reader->table, &row, reader->error)) == READ_ITEM; count++) {
        if (!take_row(reader, &row))
            return false;
        if (count % ROWS_A_TICK == 0 && !progress_tick(progress, "reading", input_fraction(reader->input)))
            return error_cancelled(reader->error);
    }
    if (step == READ_ERROR || reader->schedule->operation_count > 0 || !reader->schedule->measured)
        return step != READ_ERROR;
    error_at(reader->error, file, header->line,
             "the trace holds no rows: nothing ran on a GPU while it was profiled.");
    return advice_add_command(reader->error, reader->columns.is_nvprof);
}

bool gpu_trace_read_rows(Input *input, Schedule *schedule, Progress *progress, Error *error)
{
    const char *head;
    size_t length;
    if (!input_peek(input, &head, &length, error))
        return false;
    bool usable = table_detect(head, length, columns_are_usable);
    if (!usable && !table_detect(head, length, columns_are_near) &&
        advice_for_output(input_name(input), head, length, error))
        return false;
    GpuTraceReader reader = {.input = input, .schedule = schedule, .error = error};
    reader.table =
        table_open(input, usable ? columns_are_usable : columns_are_near, take_comment, &reader, error);
    bool read = reader.table && read_table(&reader, progress);
    table_close(reader.table);
    free(reader.first_contexts);
    if (read && reader.skipped) {
        notes_add(&schedule->warnings,
                  "%s:%" PRId64 ": this line holds no kernel, copy or memset, and is left out (%" PRId64
                  " such line%s)",
                  input_name(input), reader.first_skipped_line, reader.skipped, text_plural(reader.skipped));
    }
    return read;
}
