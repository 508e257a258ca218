// Reads the fields of a state trace's row that describe its cell: all from COLUMN_WARP on.
#pragma once

#include "formats/trace/reader.h"

bool trace_read_cell(const TraceReader *reader, const Row *row, WarpCell *cell, Error *error);

// Whether the text could be the start of a good field of that column, as where a file was cut off.
bool trace_cell_could_continue(TraceColumn column, const char *text);
