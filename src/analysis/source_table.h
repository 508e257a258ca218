// A kernel's CUDA source, as far as it ran, with the blame of each line and of each loop.
#pragma once

#include "analysis/blame.h"

typedef enum { SOURCE_LINE, SOURCE_GAP, SOURCE_FILE } SourceRowKind;

typedef struct SourceRow {
    SourceRowKind kind;
    const char *file;
    uint32_t line;
    const char *text;
    const BlameRow *blame; // NULL for a line that has not run
    double loop_blame;     // of a line that opens a loop, with its body; else NaN
} SourceRow;

typedef struct SourceTable {
    Blame blame;
    SourceRow *rows;
    size_t count, capacity;
    size_t hottest; // the row that the verdict names
} SourceTable;

// Whether the run is of compiled code whose source is at hand.
bool source_table_applies(const RunFacts *facts);

// The table must stay where it is.
void source_table_init(SourceTable *table, const Timeline *timeline);
void source_table_free(SourceTable *table);

// The row of that line, or of that instruction's; `count` if there is none.
size_t source_table_find(const SourceTable *table, const char *file, uint32_t line);
size_t source_table_row_of(const SourceTable *table, uint32_t instruction);
