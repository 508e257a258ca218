// CSV as people save it, through libcsv: finds the header below titles and banners, works out the delimiter
// and the decimal mark, trims fields, and skips comments and empty rows. Every CSV reader goes through here.
#pragma once

#include "base/input.h"
#include "base/number.h"

enum { TABLE_COLUMN_LIMIT = 1 << 20, TABLE_ROW_BYTES_LIMIT = 8 << 20, TABLE_PREAMBLE_LINE_LIMIT = 100000 };

typedef struct Table Table;

typedef struct Field {
    const char *text; // trimmed, ending in a NUL
    size_t length;
} Field;

typedef struct Row {
    const Field *fields; // valid until the next row is read
    size_t count;
    int64_t line; // where the row starts
    bool cut;     // the input ended without a newline after it, so it may be incomplete
} Row;

typedef bool HeaderTest(const Row *row);

// Sees each line that is not data: a comment ("# gpu: h100", freed of a spreadsheet's quotes and padding), a
// "==PROF==" banner, or any other line above the header, as it stands. Returning false stops with `error`.
typedef bool AsideHandler(void *context, const char *text, int64_t line, Error *error);

// Whether some line of `head` is a header under any delimiter.
bool table_detect(const char *head, size_t length, HeaderTest *is_header);

// Reads up to and including the first line that `is_header` accepts. `on_aside` may be NULL.
Table *table_open(Input *input, HeaderTest *is_header, AsideHandler *on_aside, void *context, Error *error);
// Leaves the Input open.
void table_close(Table *table);
const Row *table_header(const Table *table);
// Makes a row just read the header, for files that hold several tables. Its names are straightened.
void table_set_header(Table *table, const Row *row);
NumberStyle table_number_style(const Table *table);
// Rows may be shorter or longer than the header. An open quote is an error.
ReadStep table_next(Table *table, Row *row, Error *error);
// For a tool that does not double the quotes in its text: such a row ends before the field that holds one.
void table_allow_stray_quotes(Table *table, bool allow);

// The first field of that name (text_same_name), or -1.
int row_find(const Row *row, const char *name);

// "" where the row is too short or `column` is -1.
static inline const char *row_text(const Row *row, int column)
{
    return column >= 0 && (size_t)column < row->count ? row->fields[column].text : "";
}

// A field as a number; the error is "FILE:LINE: COLUMN: cause". An empty field is an error.
bool table_integer(const Table *table, const Row *row, int column, int64_t *value, Error *error);
bool table_unsigned(const Table *table, const Row *row, int column, uint64_t *value, Error *error);
bool table_real(const Table *table, const Row *row, int column, double *value, Error *error);
// A field written by csv_row_text: without the apostrophe that kept it from being a formula.
const char *row_guarded_text(const Row *row, int column);
