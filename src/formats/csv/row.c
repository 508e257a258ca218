#include "formats/csv/row.h"

#include "base/alloc.h"
#include "base/unicode.h"

#include <csv.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void start_field(CsvRow *row)
{
    if (row->started)
        buffer_add_char(row->out, ',');
    row->started = true;
}

bool csv_needs_guard(const char *text)
{
    return *text && strchr("=+-@'", *text);
}

static bool is_plain(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

void csv_row_text(CsvRow *row, const char *text)
{
    start_field(row);
    Buffer safe = {0};
    if (csv_needs_guard(text) || !is_plain(text)) {
        buffer_add(&safe, csv_needs_guard(text) ? "'" : "");
        unicode_add_harmless(&safe, text);
        text = buffer_text(&safe);
    }
    size_t length = strlen(text);
    if (strpbrk(text, ",;\"\t\r\n")) {
        size_t size = csv_write(NULL, 0, text, length);
        char *quoted = alloc_new(size, 1);
        csv_write(quoted, size, text, length);
        buffer_append(row->out, quoted, size);
        free(quoted);
    } else {
        buffer_append(row->out, text, length);
    }
    buffer_free(&safe);
}

void csv_row_integer(CsvRow *row, int64_t value)
{
    start_field(row);
    buffer_printf(row->out, "%" PRId64, value);
}

void csv_row_unsigned(CsvRow *row, uint64_t value)
{
    start_field(row);
    buffer_printf(row->out, "%" PRIu64, value);
}

void csv_row_real(CsvRow *row, double value)
{
    start_field(row);
    if (!isnan(value))
        buffer_printf(row->out, "%.15g", value);
}

void csv_row_end(CsvRow *row)
{
    buffer_add_char(row->out, '\n');
    row->started = false;
}

void csv_row_of(Buffer *out, const char *const *fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(fields[i]), size = csv_write(NULL, 0, fields[i], length);
        char *quoted = alloc_new(size, 1);
        buffer_add(out, i ? "," : "");
        buffer_append(out, quoted, csv_write(quoted, size, fields[i], length));
        free(quoted);
    }
}
