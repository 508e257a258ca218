// Tables that a tool printed for people, with columns that line up under or over a rule of dashes.
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

enum { PRINTED_COLUMN_LIMIT = 256 };

typedef struct PrintedColumns {
    size_t starts[PRINTED_COLUMN_LIMIT], ends[PRINTED_COLUMN_LIMIT]; // in bytes
    size_t count;
} PrintedColumns;

// Takes the columns from a line such as "------ ---". False, and no change, for any other line.
bool printed_read_rule(const char *line, PrintedColumns *columns);
// Appends a line's cell with its padding. The last column takes the rest of the line.
void printed_add_cell(const PrintedColumns *columns, const char *line, size_t column, Buffer *out);
