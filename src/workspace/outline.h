// A program as a listing shows it: its instructions, under the `if`, `else` and `repeat` lines of a sketch.
#pragma once

#include "base/buffer.h"
#include "program/program.h"
#include "settings/settings.h"
#include "timeline/facts.h"

typedef struct {
    char *steering;       // "if tid < 40"; NULL in an instruction's row
    uint32_t instruction; // its own, or the next
    uint32_t line, depth;
} OutlineRow;

// All zero for compiled code and traces, in which row and instruction are one.
typedef struct {
    OutlineRow *rows;
    size_t count, capacity;
    uint32_t *row_of; // by instruction
    size_t steering_count;
    // The first `if` that tells threads apart, as its row has it; and its condition in terms of threads and
    // settings alone. NULL if there is none.
    const char *guard_row;
    char *guard;
} Outline;

// `program` was compiled from the sketch `text`, which gave `settings`.
void outline_read(Outline *outline, const Program *program, const Buffer *text, const Settings *settings);
void outline_free(Outline *outline);

OutlineRow outline_row(const Outline *outline, uint32_t row);
uint32_t outline_row_of(const Outline *outline, uint32_t instruction);

typedef struct {
    char text[256];
} OutlineText;

// The row's indent, then its own text or its instruction's.
OutlineText outline_text(const OutlineRow *row, const RunFacts *facts);
