// The GPU traces that nvprof and nsys stats print without their CSV options, as their CSV.
#include "formats/csv/printed.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/converted.h"
#include "formats/csv/row.h"
#include "formats/gpu_trace/gpu_trace.h"
#include "formats/gpu_trace/rows.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 64 };

typedef enum { AS_TEXT, AS_TIME, AS_SIZE, AS_SHAPE } CellForm;

// nvprof's printed names that differ from those of its CSV.
static const struct {
    const char *printed, *names[3];
    CellForm form;
} nvprof_columns[] = {
    {"Start", {"Start (ns)"}, AS_TIME},
    {"Duration", {"Duration (ns)"}, AS_TIME},
    {"Grid Size", {"Grid X", "Grid Y", "Grid Z"}, AS_SHAPE},
    {"Block Size", {"Block X", "Block Y", "Block Z"}, AS_SHAPE},
    {"Regs*", {"Registers Per Thread"}, AS_TEXT},
    {"SSMem*", {"Static SMem (B)"}, AS_SIZE},
    {"DSMem*", {"Dynamic SMem (B)"}, AS_SIZE},
    {"Size", {"Size (B)"}, AS_SIZE},
    {"Unified Memory", {"Unified Memory (B)"}, AS_SIZE},
};

typedef struct {
    Converter converter;
    CellForm forms[MOST_COLUMNS]; // of nvprof's table
    size_t count;                 // of those; 0 outside one
    PrintedColumns columns;       // of nsys's; none outside one
    char *header;                 // nsys's, until its rule comes
    bool is_rounded;
} TracePrinted;

static bool is_nvprof_header(const char *line, size_t length)
{
    return text_starts(line, "Start  ") && memmem(line, length, " Duration ", 10) &&
           memmem(line, length, " Stream ", 8);
}

static bool is_nsys_header(const char *line, size_t length)
{
    return (text_starts(line, "Start (") || text_starts(line, "Start(")) &&
           memmem(line, length, "  Strm ", 7);
}

bool gpu_trace_printed_detect(const char *head, size_t length)
{
    for (const char *line = head; line < head + length && *line; line += strcspn(line, "\n") + 1) {
        line += strspn(line, " \t");
        if (is_nvprof_header(line, strcspn(line, "\n")) || is_nsys_header(line, strcspn(line, "\n")))
            return true;
    }
    return false;
}

// Two spaces part nvprof's cells. The last is the name, which may hold any.
static size_t split_cells(char *line, char **cells, size_t most)
{
    size_t count = 0;
    for (char *gap = line; gap && count < most; line = gap ? gap + 2 : NULL) {
        cells[count++] = line += strspn(line, " ");
        if ((gap = count < most ? strstr(line, "  ") : NULL))
            *gap = '\0';
    }
    return count;
}

static void add_field(Buffer *out, const char *text, bool is_first)
{
    buffer_add(out, is_first ? "" : ",");
    csv_row_of(out, &text, 1);
}

static void take_nvprof_header(TracePrinted *table, char *line, Buffer *out)
{
    char *cells[MOST_COLUMNS];
    table->count = split_cells(line, cells, MOST_COLUMNS);
    for (size_t i = 0; i < table->count; i++) {
        size_t known = 0;
        while (known < COUNT_OF(nvprof_columns) && !text_same(nvprof_columns[known].printed, cells[i]))
            known++;
        bool is_known = known < COUNT_OF(nvprof_columns);
        table->forms[i] = is_known ? nvprof_columns[known].form : AS_TEXT;
        for (int part = 0; part < (table->forms[i] == AS_SHAPE ? 3 : 1); part++)
            add_field(out, is_known ? nvprof_columns[known].names[part] : cells[i], i == 0);
    }
}

// "1.2340ms" or "4.0000KB" as a whole number. Anything else stays, for the reader to judge.
static void add_quantity(Buffer *out, const char *cell, CellForm form, bool is_first)
{
    char *unit, text[320];
    double value = strtod(cell, &unit),
           scale = form == AS_TIME ? units_ns_in(unit) : units_bytes_in(unit, KIB);
    bool is_read = text_is_digit(*cell) && scale > 0;
    // "Unified Memory" also counts page faults.
    add_field(out,
              is_read           ? text_print(text, sizeof text, "%.0f", value * scale)
              : form == AS_SIZE ? ""
                                : cell,
              is_first);
}

static void take_nvprof_row(TracePrinted *table, char *line, Buffer *out)
{
    char *cells[MOST_COLUMNS];
    size_t count = split_cells(line, cells, table->count);
    table->is_rounded = true;
    for (size_t i = 0; i < count; i++) {
        char *sides = cells[i] + (*cells[i] == '(');
        if (table->forms[i] == AS_TEXT)
            add_field(out, cells[i], i == 0);
        else if (table->forms[i] != AS_SHAPE)
            add_quantity(out, cells[i], table->forms[i], i == 0);
        for (int part = 0; table->forms[i] == AS_SHAPE && part < 3; part++)
            add_field(out, sides ? strsep(&sides, " )") : "", i == 0);
    }
}

static void take_nsys_row(const TracePrinted *table, const char *line, Buffer *out)
{
    Buffer cell = {0};
    for (size_t i = 0; i < table->columns.count; i++) {
        buffer_truncate(&cell, 0);
        printed_add_cell(&table->columns, line, i, &cell);
        add_field(out, cell.data ? text_trim(cell.data) : "", i == 0);
    }
    buffer_free(&cell);
}

static void take_line(TracePrinted *table, char *line, Buffer *out)
{
    char *text = line + strspn(line, " \t"), *header = table->header;
    table->header = NULL;
    if (header && printed_read_rule(line, &table->columns))
        take_nsys_row(table, header, out);
    else if (is_nsys_header(text, strlen(text)))
        table->header = text_copy(line);
    else if (is_nvprof_header(text, strlen(text)))
        take_nvprof_header(table, text_trim(text), out);
    else if (text_starts(text, "=="))
        buffer_add(out, text);
    else if (!text_is_digit(*text))
        table->count = table->columns.count = 0;
    else if (table->count)
        take_nvprof_row(table, text_trim(text), out);
    else
        take_nsys_row(table, line, out);
    buffer_add_char(out, '\n');
    free(header);
}

static ReadStep convert(Converter *converter, Input *from, Buffer *out, Error *error)
{
    TracePrinted *table = (TracePrinted *)converter;
    Line line;
    ReadStep step = input_next_line(from, &line, error);
    if (step == READ_ITEM)
        take_line(table, line.text, out);
    else if (table->is_rounded)
        buffer_add(out, GPU_TRACE_ROUNDED "\n");
    return step;
}

static void free_table(Converter *converter)
{
    free(((TracePrinted *)converter)->header);
    free(converter);
}

Input *gpu_trace_printed_convert(Input *input)
{
    TracePrinted *table = alloc_new(1, sizeof *table);
    table->converter = (Converter){convert, free_table};
    return converted_input(input, &table->converter);
}
