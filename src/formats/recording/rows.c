#include "formats/recording/rows.h"

#include "base/alloc.h"
#include "base/text.h"
#include "formats/csv/table.h"
#include "formats/recording/recording.h"

#include <inttypes.h>
#include <limits.h>
#include <stddef.h>
#include <string.h>

enum { ROWS_A_TICK = 512 };

typedef struct RecordingReader {
    Input *input;
    Schedule *schedule;
    Table *table;
    int columns[RECORDING_COLUMN_COUNT];
} RecordingReader;

typedef struct NumberColumn {
    RecordingColumn column;
    size_t offset;
    int64_t least, most;
} NumberColumn;

static const NumberColumn number_columns[] = {
    {RECORDING_PROCESS, offsetof(RecordedRow, process), 0, INT64_MAX},
    {RECORDING_THREAD, offsetof(RecordedRow, thread), 0, INT64_MAX},
    {RECORDING_CALL, offsetof(RecordedRow, call), 0, INT64_MAX},
    {RECORDING_DEVICE, offsetof(RecordedRow, device), 0, INT64_MAX},
    {RECORDING_STREAM, offsetof(RecordedRow, stream), 0, INT64_MAX},
    {RECORDING_EVENT, offsetof(RecordedRow, event), 0, INT64_MAX},
    {RECORDING_START_NS, offsetof(RecordedRow, start_ns), 0, SCHEDULE_MAX_NS},
    {RECORDING_END_NS, offsetof(RecordedRow, end_ns), 0, SCHEDULE_MAX_NS},
    {RECORDING_PRIORITY, offsetof(RecordedRow, priority), INT_MIN, INT_MAX},
    {RECORDING_BYTES, offsetof(RecordedRow, bytes), 0, INT64_C(1) << 50},
    {RECORDING_REGS, offsetof(RecordedRow, regs), 0, UINT16_MAX},
    {RECORDING_SMEM, offsetof(RecordedRow, smem), 0, INT_MAX},
    {RECORDING_DYNAMIC_SMEM, offsetof(RecordedRow, dynamic_smem), 0, INT_MAX},
    {RECORDING_CONTEXT, offsetof(RecordedRow, context), 0, INT_MAX},
    {RECORDING_SMS, offsetof(RecordedRow, sms), 0, INT_MAX},
    {RECORDING_CLOCK_KHZ, offsetof(RecordedRow, clock_khz), 0, INT_MAX},
    {RECORDING_BANDWIDTH, offsetof(RecordedRow, bandwidth), 0, INT64_MAX},
    {RECORDING_L2_BYTES, offsetof(RecordedRow, l2_bytes), 0, INT_MAX},
};

static bool is_header(const Row *row)
{
    static const RecordingColumn needed[] = {RECORDING_KIND,   RECORDING_PROCESS,  RECORDING_CALL,
                                             RECORDING_STREAM, RECORDING_START_NS, RECORDING_END_NS};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (row_find(row, recording_column_names[needed[i]]) < 0)
            return false;
    return true;
}

bool recording_detect(const char *head, size_t length)
{
    static const char signature[] = "# " RECORDING_SIGNATURE;
    return (length >= sizeof signature && text_starts(head, signature)) ||
           table_detect(head, length, is_header);
}

const char *recording_code_name_end(const char *text)
{
    return strspn(text, "0123456789abcdef") == RECORDING_CODE_DIGITS ? text + RECORDING_CODE_DIGITS : NULL;
}

static bool check_version(void *context, const char *text, int64_t line, Error *error)
{
    static const char key[] = RECORDING_SIGNATURE ":";
    const RecordingReader *reader = context;
    text += strspn(text, "# ");
    if (!text_starts(text, key))
        return true;
    text += strlen(key) + strspn(text + strlen(key), " ");
    int64_t version;
    return (number_integer(text, NUMBER_POINT, &version, NULL) && version == RECORDING_VERSION) ||
           error_at(error, input_name(reader->input), line,
                    "this is a recording of format %.20s, and this warpstep reads format %d", text,
                    RECORDING_VERSION);
}

static const char *cell(const RecordingReader *reader, const Row *row, RecordingColumn column)
{
    return row_guarded_text(row, reader->columns[column]);
}

static bool read_numbers(const RecordingReader *reader, const Row *row, RecordedRow *out, Error *error)
{
    for (const NumberColumn *number = number_columns; number < number_columns + COUNT_OF(number_columns);
         number++) {
        int64_t *value = (int64_t *)((char *)out + number->offset);
        *value = number->column == RECORDING_PRIORITY ? 0 : SCHEDULE_UNKNOWN;
        if (!*cell(reader, row, number->column))
            continue;
        if (!table_integer(reader->table, row, reader->columns[number->column], value, error))
            return false;
        if (*value < number->least || *value > number->most)
            return error_at(error, input_name(reader->input), row->line,
                            "%s: %" PRId64 " is not between %" PRId64 " and %" PRId64,
                            recording_column_names[number->column], *value, number->least, number->most);
    }
    return true;
}

static bool read_kind(const char *name, RecordingKind *kind, Error *error)
{
    for (*kind = 0; *kind < RECORDED_KIND_COUNT; ++*kind)
        if (text_same(name, recording_kind_names[*kind]))
            return true;
    return error_set(error, "kind: '%.40s' is no kind of row in a recording", name);
}

static bool read_shape(const RecordingReader *reader, const Row *row, RecordingColumn column, Dim3 *shape,
                       Error *error)
{
    const char *text = cell(reader, row, column);
    return !*text || dim3_parse(text, shape) ||
           error_set(error, "%s: '%.40s' is no shape such as 16x16x1", recording_column_names[column], text);
}

// Never a path: a recording can name no file outside its folder.
static bool read_file_name(const RecordingReader *reader, const Row *row, RecordingColumn column,
                           const char **name, Error *error)
{
    *name = schedule_text(reader->schedule, cell(reader, row, column));
    const char *end = recording_code_name_end(*name);
    return !**name || (end && !*end) ||
           error_set(error, "%s: '%.40s' is not %d hex digits", recording_column_names[column], *name,
                     RECORDING_CODE_DIGITS);
}

static bool read_texts(const RecordingReader *reader, const Row *row, RecordedRow *out, Error *error)
{
    out->name = schedule_text(reader->schedule, cell(reader, row, RECORDING_NAME));
    out->detail = schedule_text(reader->schedule, cell(reader, row, RECORDING_DETAIL));

    out->uuid = schedule_text(reader->schedule, cell(reader, row, RECORDING_UUID));
    if (!read_file_name(reader, row, RECORDING_CODE, &out->code, error) ||
        !read_file_name(reader, row, RECORDING_CAPTURE, &out->capture, error))
        return false;
    Buffer hex = {0}, args = {0};
    bool converted = recorded_arguments_convert(cell(reader, row, RECORDING_ARGUMENTS), &hex, &args, error);
    out->parameters = schedule_text(reader->schedule, buffer_text(&hex));
    buffer_free(&hex);
    out->args = schedule_text(reader->schedule, buffer_text(&args));
    buffer_free(&args);
    return converted && read_kind(cell(reader, row, RECORDING_KIND), &out->kind, error) &&
           read_shape(reader, row, RECORDING_GRID, &out->grid, error) &&
           read_shape(reader, row, RECORDING_BLOCK, &out->block, error) &&
           read_shape(reader, row, RECORDING_CLUSTER, &out->cluster, error);
}

static bool check_complete(const RecordedRow *row, Error *error)
{
    const char *kind = recording_kind_names[row->kind];
    if (!recorded_is_operation(row->kind) && !recorded_is_call(row->kind))
        return true;
    if (row->start_ns < 0 || row->end_ns < 0)
        return error_set(error, "a %s row needs start_ns and end_ns", kind);
    if (row->end_ns < row->start_ns && recorded_is_operation(row->kind))
        return error_set(error, "this %s ends before it starts", kind);
    return row->stream >= 0 || recorded_is_call(row->kind) ||
           error_set(error, "a %s row needs a stream", kind);
}

static bool add_row(const RecordingReader *reader, const Row *row, RecordedRows *rows, Error *error)
{
    const char *file = input_name(reader->input);
    // The recorder writes every cell, so a last row that lacks one, or ends within one, is incomplete.
    if (row->cut && (row->count < table_header(reader->table)->count || row->fields[row->count - 1].length)) {
        notes_add(&reader->schedule->warnings,
                  "The recording is cut off in its last row, which is left out.");
        return true;
    }
    if (rows->count == RECORDING_MAX_ROWS)
        return error_at(error, file, row->line, "a recording may have at most %d rows", RECORDING_MAX_ROWS);
    RecordedRow recorded = {.line = (int)MIN(row->line, INT_MAX)};
    if (!read_numbers(reader, row, &recorded, error))
        return false;
    if (!read_texts(reader, row, &recorded, error) || !check_complete(&recorded, error))
        return error_locate(error, file, row->line);
    // Calls are timed by the wall clock, which may be set back meanwhile.
    recorded.end_ns = MAX(recorded.start_ns, recorded.end_ns);
    if (recorded.kind == RECORDED_WARNING)
        notes_add(&reader->schedule->warnings, "%s", recorded.detail);
    else
        ARRAY_PUSH(rows->items, rows->count, rows->capacity, recorded);
    return true;
}

static bool read_table(const RecordingReader *reader, RecordedRows *rows, Progress *progress, Error *error)
{
    Row row;
    ReadStep step;
    for (int64_t count = 0; (step = table_next(reader->table, &row, error)) == READ_ITEM; count++) {
        if (!add_row(reader, &row, rows, error))
            return false;
        if (count % ROWS_A_TICK == 0 && !progress_tick(progress, "reading", input_fraction(reader->input)))
            return error_cancelled(error);
    }
    return step == READ_END;
}

bool recorded_rows_read(Input *input, Schedule *schedule, RecordedRows *rows, Progress *progress,
                        Error *error)
{
    RecordingReader reader = {.input = input, .schedule = schedule};
    reader.table = table_open(input, is_header, check_version, &reader, error);
    if (!reader.table)
        return false;
    for (int column = 0; column < RECORDING_COLUMN_COUNT; column++)
        reader.columns[column] = row_find(table_header(reader.table), recording_column_names[column]);
    bool read = read_table(&reader, rows, progress, error);
    table_close(reader.table);
    return read;
}
