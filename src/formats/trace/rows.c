// The row form: each row is a run of cycles in one slot.
#include "base/alloc.h"
#include "base/intern.h"
#include "base/text.h"
#include "formats/trace/cell.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DESCRIPTION_BYTES = 1024, REMEMBERED_DESCRIPTIONS = 1 << 18 };

// Millions of rows describe their cells in a few thousand ways, so each way is read only once.
typedef struct RowReader {
    TraceReader *reader;
    size_t describing[COLUMN_COUNT]; // the places of the columns that describe a cell
    size_t describing_count;
    Interner *descriptions;
    uint32_t *marks; // by description
    size_t mark_count;
    size_t mark_capacity;
    bool was_new;         // the last row's description had not been seen
    size_t fewest_fields; // of the rows before the last
} RowReader;

static bool check_columns(const TraceReader *reader, Error *error)
{
    static const TraceColumn required[] = {COLUMN_CYCLE, COLUMN_SLOT, COLUMN_STATE};
    const Row *header = table_header(reader->table);
    for (size_t index = 0; index < COUNT_OF(required); index++) {
        if (reader->columns[required[index]] < 0)
            return error_at(error, reader->file, header->line,
                            "missing column '%s': a trace needs cycle, slot and state",
                            trace_column_name(required[index]));
    }
    return true;
}

// Joins the fields, each with its NUL. Returns 0 if they do not fit.
static size_t join_description(const RowReader *rows, const Row *row, char *joined)
{
    size_t length = 0;
    for (size_t index = 0; index < rows->describing_count; index++) {
        size_t at = rows->describing[index];
        Field field = at < row->count ? row->fields[at] : (Field){"", 0};
        if (field.length >= DESCRIPTION_BYTES - length)
            return 0;
        memcpy(joined + length, field.text, field.length + 1);
        length += field.length + 1;
    }
    return length;
}

static void forget_descriptions(RowReader *rows)
{
    interner_free(rows->descriptions);
    rows->descriptions = interner_new();
    rows->mark_count = 0;
}

static bool read_mark(RowReader *rows, const Row *row, uint32_t *mark, Error *error)
{
    char joined[DESCRIPTION_BYTES];
    size_t length = join_description(rows, row, joined);
    size_t description = (size_t)interner_add(rows->descriptions, joined, length) - 1;
    rows->was_new = description >= rows->mark_count;
    if (!rows->was_new) {
        *mark = rows->marks[description];
        return true;
    }
    const TraceReader *reader = rows->reader;
    WarpCell cell;
    if (!trace_read_cell(reader, row, &cell, error))
        return false;
    if (!trace_mark(reader->trace, &cell, mark, error))
        return error_locate(error, reader->file, row->line);
    if (length > 0)
        ARRAY_PUSH(rows->marks, rows->mark_count, rows->mark_capacity, *mark);
    if (rows->mark_count == REMEMBERED_DESCRIPTIONS)
        forget_descriptions(rows);
    return true;
}

static inline bool read_count(const TraceReader *reader, const Row *row, TraceColumn column, uint64_t *value,
                              Error *error)
{
    int at = reader->columns[column];
    return ((size_t)at < row->count && trace_read_digits(&row->fields[at], value)) ||
           table_unsigned(reader->table, row, at, value, error);
}

static bool read_row(RowReader *rows, const Row *row, TraceRow *read, Error *error)
{
    const TraceReader *reader = rows->reader;
    bool has_duration = *row_text(row, reader->columns[COLUMN_DURATION]) != '\0';
    read->duration = 1;
    if (!read_count(reader, row, COLUMN_CYCLE, &read->start, error) ||
        (has_duration && !read_count(reader, row, COLUMN_DURATION, &read->duration, error)) ||
        !trace_reader_place(reader, row, read, error) ||
        !trace_reader_id(reader, row, COLUMN_SLOT, ID_NONE, &read->place.slot, error))
        return false;
    if (read->place.slot == ID_NONE)
        return error_at(error, reader->file, row->line, "the row has no slot");
    if (read->duration == 0)
        return error_at(error, reader->file, row->line, "duration: a row lasts at least 1 cycle");
    return read_mark(rows, row, &read->mark, error);
}

static bool add_row(const TraceReader *reader, const TraceRow *read, Error *error)
{
    return trace_add(reader->trace, read, error) || error_locate(error, reader->file, read->line);
}

static TraceColumn column_at(const TraceReader *reader, size_t place)
{
    TraceColumn column = 0;
    while (column < COLUMN_COUNT && (size_t)reader->columns[column] != place)
        column++;
    return column;
}

static void warn_of_cut(const TraceReader *reader, const Row *row, bool dropped)
{
    notes_add(&trace_about(reader->trace)->facts.warnings,
              dropped ? "The file is cut off in its last row (line %" PRId64 "), which is left out."
                      : "The last row (line %" PRId64
                        ") has no line end, so it may be cut off; it is read as it stands.",
              row->line);
}

// A last row without a line end may be whole, as many editors leave it, or cut off anywhere.
static bool read_unended_row(RowReader *rows, const Row *row, Error *error)
{
    const TraceReader *reader = rows->reader;
    TraceColumn last = column_at(reader, row->count - 1);
    const char *text = row->fields[row->count - 1].text;
    bool is_short = row->count < MIN(rows->fewest_fields, table_header(reader->table)->count);
    bool may_go_on = last != COLUMN_COUNT && trace_cell_could_continue(last, text);
    bool has_company = !trace_is_empty(reader->trace);
    TraceRow read;
    if (is_short && has_company) {
        warn_of_cut(reader, row, true);
        return true;
    }
    if (!read_row(rows, row, &read, error)) {
        bool fails_at_the_end = !*text || last == COLUMN_STATE || last == COLUMN_REASON ||
                                last == COLUMN_EVIDENCE || last == COLUMN_DURATION || text_same(text, "0x") ||
                                (last == COLUMN_LINE && !text_is_digit(text[strlen(text) - 1]));
        if (!(has_company && may_go_on && fails_at_the_end))
            return false;
        warn_of_cut(reader, row, true);
        return true;
    }
    if (may_go_on && (last < COLUMN_WARP || rows->was_new))
        warn_of_cut(reader, row, false);
    return add_row(reader, &read, error);
}

// As when two parts of a trace were joined with cat.
static bool repeats_header(const TraceReader *reader, const Row *row)
{
    const Row *header = table_header(reader->table);
    for (size_t index = 0; index < MAX(header->count, row->count); index++)
        if (!text_same(row_text(header, (int)index), row_text(row, (int)index)))
            return false;
    return true;
}

static bool read_all(RowReader *rows, Error *error)
{
    Row row;
    ReadStep step;
    while ((step = trace_reader_next(rows->reader, &row, error)) == READ_ITEM) {
        TraceRow read;
        if (row.cut)
            return read_unended_row(rows, &row, error);
        if (read_row(rows, &row, &read, error) ? !add_row(rows->reader, &read, error)
                                               : !repeats_header(rows->reader, &row))
            return false;
        rows->fewest_fields = MIN(rows->fewest_fields, row.count);
    }
    return step == READ_END;
}

bool trace_read_rows(TraceReader *reader, Error *error)
{
    if (!check_columns(reader, error))
        return false;
    RowReader rows = {.reader = reader, .descriptions = interner_new(), .fewest_fields = SIZE_MAX};
    for (TraceColumn column = COLUMN_WARP; column < COLUMN_COUNT; column++)
        if (reader->columns[column] >= 0)
            rows.describing[rows.describing_count++] = (size_t)reader->columns[column];
    bool read = read_all(&rows, error);
    interner_free(rows.descriptions);
    free(rows.marks);
    return read;
}
