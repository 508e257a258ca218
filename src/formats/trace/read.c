#include "formats/trace/read.h"

#include "formats/trace/about.h"
#include "formats/trace/reader.h"

// Lenient, so that a trace which lacks a column is told so and not passed over as some other file.
static bool is_header(const Row *row)
{
    int required = 0;
    int known = 0;
    for (TraceColumn column = 0; column < COLUMN_COUNT; column++) {
        bool found = row_find(row, trace_column_name(column)) >= 0;
        known += found;
        required += found && (column == COLUMN_CYCLE || column == COLUMN_SLOT || column == COLUMN_STATE);
    }
    return (required >= 1 && known >= 2) || trace_is_picture(row);
}

bool trace_detect(const char *head, size_t length)
{
    return trace_about_is_announced(head, length) || table_detect(head, length, is_header);
}

static bool find_columns(TraceReader *reader, Error *error)
{
    const Row *header = table_header(reader->table);
    for (TraceColumn column = 0; column < COLUMN_COUNT; column++) {
        const char *name = trace_column_name(column);
        int first = reader->columns[column] = row_find(header, name);
        Row rest = {header->fields + first + 1, header->count - (size_t)(first + 1), header->line, false};
        if (first >= 0 && row_find(&rest, name) >= 0)
            return error_at(error, reader->file, header->line, "two columns are called '%s'", name);
    }
    return true;
}

static bool read_table(TraceReader *reader, Error *error)
{
    const Row *header = table_header(reader->table);
    if (!find_columns(reader, error))
        return false;
    if (!(trace_is_picture(header) ? trace_read_picture(reader, error) : trace_read_rows(reader, error)))
        return false;
    if (trace_is_empty(reader->trace))
        return error_at(error, reader->file, header->line,
                        "the trace has no rows with a warp below this header");
    return trace_seal(reader->trace, reader->file, reader->progress, error);
}

bool trace_read(Input *input, Trace *trace, Progress *progress, Error *error)
{
    AboutReader about = {.trace = trace, .file = input_name(input)};
    TraceReader reader = {.trace = trace, .file = about.file, .progress = progress, .input = input};
    reader.table = table_open(input, is_header, trace_about_read, &about, error);
    bool read = reader.table && read_table(&reader, error);
    table_close(reader.table);
    return read;
}
