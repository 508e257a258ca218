// The columns of a GPU trace, under nsys's names and nvprof's, and their units.
#pragma once

#include "formats/csv/table.h"

typedef enum {
    COLUMN_START,
    COLUMN_DURATION,
    COLUMN_STREAM,
    COLUMN_NAME, // the last that is required
    COLUMN_GRID_X,
    COLUMN_GRID_Y,
    COLUMN_GRID_Z,
    COLUMN_BLOCK_X,
    COLUMN_BLOCK_Y,
    COLUMN_BLOCK_Z,
    COLUMN_REGISTERS,
    COLUMN_STATIC_SHARED,
    COLUMN_DYNAMIC_SHARED,
    COLUMN_BYTES,
    COLUMN_MIGRATED_BYTES,
    COLUMN_FROM_MEMORY,
    COLUMN_TO_MEMORY,
    COLUMN_DEVICE,
    COLUMN_CONTEXT,
    COLUMN_COUNT
} GpuTraceColumn;

typedef struct {
    int at[COLUMN_COUNT];       // in a row, or -1
    double scale[COLUMN_COUNT]; // to nanoseconds or bytes; 0 while the unit is not known
    size_t count;               // of the header's fields, up to the last that is used
    bool is_nvprof;
} GpuTraceColumns;

// Finds them, with the units that nsys puts in the header.
void columns_find(GpuTraceColumns *columns, const Row *header);

// The name of the first required column that is absent, or NULL.
const char *columns_missing(const GpuTraceColumns *columns);

// Takes nvprof's row of units, if that is what `row` is.
bool columns_take_units(GpuTraceColumns *columns, const Row *row);

// HeaderTests: a usable header, and one that is from these tools but may lack columns.
bool columns_are_usable(const Row *row);
bool columns_are_near(const Row *row);
