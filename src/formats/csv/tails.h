// Remembers how libcsv split the ends of lines. In a long table whose last columns repeat, each different
// ending is then parsed once, and only the start of every line goes through libcsv again.
#pragma once

#include "base/intern.h"
#include "formats/csv/splitter.h"

typedef struct Tail Tail;

// `Tails tails = {0}` remembers nothing; set `first_column` to start.
typedef struct Tails {
    size_t first_column;
    Interner *index;
    Tail **items;
    size_t count, capacity;
    size_t hits;
    uint32_t *memo; // a word for the reader that goes with the last line's ending, at first 0; or NULL
} Tails;

// As splitter_feed, for the first line of a row.
SplitStep tails_feed(Tails *tails, Splitter *splitter, Line *line, Row *row);
void tails_free(Tails *tails);
