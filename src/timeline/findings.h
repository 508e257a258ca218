// What a run on the model finds out about the kernel itself: its mistakes, and what it prints.
#pragma once

#include "timeline/span.h"

#include <stddef.h>

typedef enum { MISTAKE_RACE, MISTAKE_OUT_OF_BOUNDS, MISTAKE_UNWRITTEN, MISTAKE_KINDS } MistakeKind;

typedef struct {
    MistakeKind kind;
    Cycle cycle; // of the issue that shows it
    uint32_t row;
    char *sentence;
} Mistake;

// What one thread's call of printf gave.
typedef struct {
    Cycle cycle;
    uint32_t sm, row, order;
    char *text;
} Printed;

enum { MOST_MISTAKES = 32, MOST_PRINTED = 8192 };

// Starts zeroed.
typedef struct {
    Mistake mistakes[MOST_MISTAKES]; // in the order of their cycles
    size_t mistake_count;
    bool has_checked_races;
    Printed *printed; // in the order of their cycles
    size_t printed_count, printed_capacity;
    bool lacks_printed; // there is more than this
} Findings;

// "race"
const char *mistake_name(MistakeKind kind);

// Takes over the text.
void findings_add_printed(Findings *findings, Printed printed);
// Moves another SM's printed texts in among these.
void findings_merge_printed(Findings *findings, Findings *other);
void findings_free(Findings *findings);
