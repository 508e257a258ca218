#include "formats/gpu_trace/columns.h"

#include "base/text.h"
#include "base/units.h"

#include <string.h>

static const struct {
    const char *nsys, *nvprof;
} NAMES[COLUMN_COUNT] = {
    [COLUMN_START] = {"Start", "Start"},
    [COLUMN_DURATION] = {"Duration", "Duration"},
    [COLUMN_STREAM] = {"Strm", "Stream"},
    [COLUMN_NAME] = {"Name", "Name"},
    [COLUMN_GRID_X] = {"GrdX", "Grid X"},
    [COLUMN_GRID_Y] = {"GrdY", "Grid Y"},
    [COLUMN_GRID_Z] = {"GrdZ", "Grid Z"},
    [COLUMN_BLOCK_X] = {"BlkX", "Block X"},
    [COLUMN_BLOCK_Y] = {"BlkY", "Block Y"},
    [COLUMN_BLOCK_Z] = {"BlkZ", "Block Z"},
    [COLUMN_REGISTERS] = {"Reg/Trd", "Registers Per Thread"},
    [COLUMN_STATIC_SHARED] = {"StcSMem", "Static SMem"},
    [COLUMN_DYNAMIC_SHARED] = {"DymSMem", "Dynamic SMem"},
    [COLUMN_BYTES] = {"Bytes", "Size"},
    [COLUMN_MIGRATED_BYTES] = {"", "Unified Memory"},
    [COLUMN_FROM_MEMORY] = {"SrcMemKd", "SrcMemType"},
    [COLUMN_TO_MEMORY] = {"DstMemKd", "DstMemType"},
    [COLUMN_DEVICE] = {"Device", "Device"},
    [COLUMN_CONTEXT] = {"Ctx", "Context"},
};

// A KB is 1000 bytes to nsys, and 1024 to nvprof.
static double scale_of(GpuTraceColumn column, const char *unit, int kilo)
{
    return column <= COLUMN_DURATION ? units_ns_in(unit) : units_bytes_in(unit, kilo);
}

// Without regard to case, spaces or underscores.
static bool is_called(const char *name, const char *known)
{
    for (;; name++, known++) {
        name += strspn(name, " _");
        known += strspn(known, " ");
        if (!*name || text_lower(*name) != text_lower(*known))
            return !*name && !*known;
    }
}

static void match_field(GpuTraceColumns *columns, const char *field, int at)
{
    char text[48];
    if (strlen(field) >= sizeof text)
        return;
    text_assign(text, sizeof text, field);
    text_straighten(text);
    char *unit = text + strcspn(text, "(");
    if (*unit)
        *unit++ = '\0';
    unit[strcspn(unit, ")")] = '\0';
    const char *name = text_trim(text);
    for (GpuTraceColumn column = 0; column < COLUMN_COUNT; column++) {
        bool is_nsys = *name && is_called(name, NAMES[column].nsys);
        if (columns->at[column] >= 0 || (!is_nsys && !is_called(name, NAMES[column].nvprof)))
            continue;
        columns->at[column] = at;
        // Up to 2021, nsys gave sizes in bytes and did not say so.
        columns->scale[column] = scale_of(column, *unit || !is_nsys ? text_trim(unit) : "B", 1000);
        columns->count = (size_t)at + 1;
        columns->is_nvprof |= !is_nsys;
    }
}

void columns_find(GpuTraceColumns *columns, const Row *header)
{
    *columns = (GpuTraceColumns){0};
    for (int column = 0; column < COLUMN_COUNT; column++)
        columns->at[column] = -1;
    for (size_t i = 0; i < header->count; i++)
        match_field(columns, header->fields[i].text, (int)i);
}

const char *columns_missing(const GpuTraceColumns *columns)
{
    for (int column = 0; column <= COLUMN_NAME; column++)
        if (columns->at[column] < 0)
            return columns->is_nvprof ? NAMES[column].nvprof : NAMES[column].nsys;
    return NULL;
}

bool columns_take_units(GpuTraceColumns *columns, const Row *row)
{
    if (units_ns_in(row_text(row, columns->at[COLUMN_START])) == 0)
        return false;
    for (GpuTraceColumn column = 0; column < COLUMN_COUNT; column++)
        columns->scale[column] = scale_of(column, row_text(row, columns->at[column]), KIB);
    return true;
}

// Most rows of most files are turned away here, before any field is taken apart.
static bool mentions_time(const Row *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (text_starts(row->fields[i].text, "Start") || text_starts(row->fields[i].text, "Duration"))
            return true;
    return false;
}

bool columns_are_usable(const Row *row)
{
    if (!mentions_time(row))
        return false;
    GpuTraceColumns columns;
    columns_find(&columns, row);
    return !columns_missing(&columns);
}

bool columns_are_near(const Row *row)
{
    if (!mentions_time(row))
        return false;
    GpuTraceColumns columns;
    columns_find(&columns, row);
    bool has_unit = columns.scale[COLUMN_START] > 0 || columns.scale[COLUMN_DURATION] > 0;
    bool has_time = columns.at[COLUMN_START] >= 0 || columns.at[COLUMN_DURATION] >= 0;
    return row_find(row, "slot") < 0 && row_find(row, "Kernel Name") < 0 &&
           (has_unit || (has_time && (columns.at[COLUMN_STREAM] >= 0 || columns.at[COLUMN_GRID_X] >= 0)));
}
