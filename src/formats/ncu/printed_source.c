// The source page without --csv, as its CSV. A cell that is too long for its column goes on in the lines
// below.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/converted.h"
#include "formats/csv/printed.h"
#include "formats/csv/row.h"
#include "formats/ncu/ncu.h"

#include <stdlib.h>
#include <string.h>

enum { CELL_LIMIT = 64 << 10 };

typedef struct {
    Converter converter;
    PrintedColumns columns;
    Buffer cells[PRINTED_COLUMN_LIMIT];
    int lines; // that the row in `cells` has taken
} SourcePrinted;

static void end_row(SourcePrinted *page, Buffer *out)
{
    const char *fields[PRINTED_COLUMN_LIMIT] = {0};
    size_t count = page->lines ? page->columns.count : 0;
    for (size_t i = 0; i < count; i++)
        fields[i] = page->cells[i].data ? text_trim(page->cells[i].data) : "";
    csv_row_of(out, fields, count);
    buffer_repeat(out, "\n", page->lines);
    for (size_t i = 0; i < count; i++)
        buffer_truncate(&page->cells[i], 0);
    page->lines = 0;
}

// Under a line of CUDA, an instruction's row has an address but no first cell.
static bool starts_row(const PrintedColumns *columns, const char *line)
{
    size_t length = strlen(line), indent = strspn(line, " ");
    return indent < columns->ends[0] || (columns->count > 2 && columns->starts[2] < length &&
                                         text_starts(line + columns->starts[2], "0x"));
}

static ReadStep convert(Converter *converter, Input *from, Buffer *out, Error *error)
{
    SourcePrinted *page = (SourcePrinted *)converter;
    Line line;
    ReadStep step = input_next_line(from, &line, error);
    bool is_cells = step == READ_ITEM && page->columns.count > 0 && line.text[strspn(line.text, "- ")] &&
                    !text_starts(line.text, "==");
    if (!is_cells || starts_row(&page->columns, line.text))
        end_row(page, out);
    if (step == READ_ITEM && !is_cells) {
        printed_read_rule(line.text, &page->columns);
        buffer_add_char(out, '\n');
    }
    for (size_t i = 0; is_cells && i < page->columns.count; i++)
        if (page->cells[i].length < CELL_LIMIT)
            printed_add_cell(&page->columns, line.text, i, &page->cells[i]);
    page->lines += is_cells;
    return step;
}

static void free_page(Converter *converter)
{
    SourcePrinted *page = (SourcePrinted *)converter;
    for (size_t i = 0; i < PRINTED_COLUMN_LIMIT; i++)
        buffer_free(&page->cells[i]);
    free(page);
}

Input *ncu_printed_source_convert(Input *input)
{
    SourcePrinted *page = alloc_new(1, sizeof *page);
    page->converter = (Converter){convert, free_page};
    return converted_input(input, &page->converter);
}
