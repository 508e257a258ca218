// Writes CSV rows into a Buffer, through libcsv. `CsvRow row = {.out = &buffer}`, fields, then csv_row_end.
#pragma once

#include "base/buffer.h"

typedef struct CsvRow {
    Buffer *out;
    bool started;
} CsvRow;

// Quoted where needed. Text that starts with = + - @ or ' goes behind an apostrophe, so that a spreadsheet
// never takes it for a formula. What could steer a terminal becomes U+FFFD.
void csv_row_text(CsvRow *row, const char *text);
void csv_row_integer(CsvRow *row, int64_t value);
void csv_row_unsigned(CsvRow *row, uint64_t value);
// NaN gives an empty field.
void csv_row_real(CsvRow *row, double value);
// The CsvRow is then ready for the next row.
void csv_row_end(CsvRow *row);
// Whether csv_row_text puts this text behind an apostrophe.
bool csv_needs_guard(const char *text);
// For a reader and not a spreadsheet: the fields exactly as they are, and no line end.
void csv_row_of(Buffer *out, const char *const *fields, size_t count);
