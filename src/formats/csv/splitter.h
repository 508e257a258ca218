// Splits lines into the fields of a row, with libcsv. A quoted field may run over several lines.
#pragma once

#include "formats/csv/table.h"

#include <csv.h>

typedef struct Splitter {
    struct csv_parser parser;
    Field *fields;
    size_t count, capacity;
    char *bytes;
    size_t used, room;
    size_t fed; // bytes of this row so far
    bool complete;
} Splitter;

typedef enum SplitStep { SPLIT_ROW, SPLIT_INSIDE_QUOTES, SPLIT_BAD_QUOTE, SPLIT_TOO_LARGE } SplitStep;

void splitter_start(Splitter *splitter, char delimiter);
void splitter_free(Splitter *splitter);
// Takes a line without its newline. On SPLIT_ROW, `row` holds the fields until the next call.
SplitStep splitter_feed(Splitter *splitter, const char *line, size_t length, Row *row);
// Ends a row that has a bad quote at the last whole field; false if there is none.
bool splitter_salvage(Splitter *splitter, Row *row);
// Forgets an unfinished row.
void splitter_reset(Splitter *splitter, char delimiter);
// One line as a whole row; false if its quotes do not allow that.
bool splitter_split(Splitter *splitter, char delimiter, const char *line, size_t length, Row *row);
