// What the two forms of a state trace share while they are read.
#pragma once

#include "formats/csv/table.h"
#include "formats/trace/columns.h"
#include "formats/trace/trace_build.h"

typedef struct TraceReader {
    Trace *trace;
    const char *file;
    Table *table;
    int columns[COLUMN_COUNT]; // where each stands in the file, or -1
    Progress *progress;
    const Input *input;
    uint64_t fields_read;
} TraceReader;

// The next row, ticking the progress now and then. One with text past the header's end is an error.
ReadStep trace_reader_next(TraceReader *reader, Row *row, Error *error);

// "unknown state ...", with a suggestion, but no place.
bool trace_refuse_state(const char *text, Error *error);

// The two forms.
bool trace_read_rows(TraceReader *reader, Error *error);
bool trace_is_picture(const Row *header);
bool trace_read_picture(TraceReader *reader, Error *error);

// Plain digits, which nearly every field is, without the cost of the general reader.
static inline bool trace_read_digits(const Field *field, uint64_t *value)
{
    enum { SAFE_DIGITS = 19 };
    uint64_t sum = 0;
    for (size_t index = 0; index < field->length; index++) {
        unsigned digit = (unsigned)(unsigned char)field->text[index] - '0';
        if (digit > 9)
            return false;
        sum = sum * 10 + digit;
    }
    *value = sum;
    return field->length - 1 < SAFE_DIGITS;
}

bool trace_reader_odd_id(const TraceReader *reader, const Row *row, TraceColumn column, uint32_t *id,
                         Error *error);

// A number that is below ID_NONE, or `absent` where there is no such column or the field is empty.
static inline bool trace_reader_id(const TraceReader *reader, const Row *row, TraceColumn column,
                                   uint32_t absent, uint32_t *id, Error *error)
{
    size_t at = (size_t)reader->columns[column];
    uint64_t value = absent;
    if (at < row->count && row->fields[at].length > 0 &&
        !(trace_read_digits(&row->fields[at], &value) && value < ID_NONE))
        return trace_reader_odd_id(reader, row, column, id, error);
    *id = (uint32_t)value;
    return true;
}

// The launch, SM, scheduler and block; not the slot.
static inline bool trace_reader_place(const TraceReader *reader, const Row *row, TraceRow *placed,
                                      Error *error)
{
    placed->line = row->line;
    return trace_reader_id(reader, row, COLUMN_LAUNCH, 0, &placed->place.launch, error) &&
           trace_reader_id(reader, row, COLUMN_SM, 0, &placed->place.sm, error) &&
           trace_reader_id(reader, row, COLUMN_SCHEDULER, 0, &placed->place.scheduler, error) &&
           trace_reader_id(reader, row, COLUMN_BLOCK, ID_NONE, &placed->block, error);
}
