#include "formats/csv/printed.h"

#include "base/alloc.h"

#include <stdint.h>
#include <string.h>

bool printed_read_rule(const char *line, PrintedColumns *columns)
{
    if (line[strspn(line, "- ")] || !strstr(line, "---"))
        return false;
    columns->count = 0;
    for (size_t at = strspn(line, " "); line[at] && columns->count < PRINTED_COLUMN_LIMIT;
         at += strspn(line + at, " ")) {
        columns->starts[columns->count] = at;
        columns->ends[columns->count++] = at += strspn(line + at, "-");
    }
    return true;
}

void printed_add_cell(const PrintedColumns *columns, const char *line, size_t column, Buffer *out)
{
    size_t end = strnlen(line, column + 1 < columns->count ? columns->ends[column] : SIZE_MAX);
    size_t start = MIN(columns->starts[column], end);
    buffer_append(out, line + start, end - start);
}
