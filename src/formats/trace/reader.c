#include "formats/trace/reader.h"

#include "base/text.h"

#include <inttypes.h>

enum { FIELDS_BETWEEN_TICKS = 32768 };

ReadStep trace_reader_next(TraceReader *reader, Row *row, Error *error)
{
    if (reader->fields_read >= FIELDS_BETWEEN_TICKS) {
        reader->fields_read = 0;
        if (!progress_tick(reader->progress, "reading", input_fraction(reader->input))) {
            error_cancelled(error);
            return READ_ERROR;
        }
    }
    ReadStep step = table_next(reader->table, row, error);
    if (step != READ_ITEM)
        return step;
    reader->fields_read += row->count;
    size_t named = table_header(reader->table)->count;
    for (size_t index = named; index < row->count; index++) {
        if (row->fields[index].length > 0) {
            error_at(error, reader->file, row->line,
                     "the row has %zu fields but the header has %zu; put text or a number that holds the "
                     "delimiter in quotes",
                     row->count, named);
            return READ_ERROR;
        }
    }
    return READ_ITEM;
}

bool trace_reader_odd_id(const TraceReader *reader, const Row *row, TraceColumn column, uint32_t *id,
                         Error *error)
{
    uint64_t value;
    if (!table_unsigned(reader->table, row, reader->columns[column], &value, error))
        return false;
    if (value >= ID_NONE)
        return error_at(error, reader->file, row->line, "%s: %" PRIu64 " is past the limit of %" PRIu32,
                        trace_column_name(column), value, ID_NONE - 1);
    *id = (uint32_t)value;
    return true;
}

bool trace_refuse_state(const char *text, Error *error)
{
    Suggestion suggestion = {.typed = text};
    for (StateFamily family = 0; family <= FAMILY_STALLED; family++)
        suggestion_offer(&suggestion, family_name(family));
    error_set(error, "unknown state '%.60s': it must be selected, eligible, stalled, active or unused", text);
    return suggestion_explain(&suggestion, error);
}
