// How a reader fills a state trace. Errors name the cause but, except when sealing, no place.
#pragma once

#include "formats/trace/trace.h"
#include "timeline/store.h"

enum {
    TRACE_ROW_LIMIT = 1000000000,
    TRACE_TRACK_LIMIT = 1 << 20, // slots, over all launches and SMs
    TRACE_INSTRUCTION_LIMIT = 1 << 20,
    TRACE_MARK_LIMIT = 1 << 22,
    TRACE_LAUNCH_NAME_LIMIT = 1 << 20,
};

// What a trace says of itself. Its texts come from trace_text.
typedef struct TraceAbout {
    // Here `slots`, `schedulers` and each count are 0 unless stated.
    RunFacts facts;
    uint32_t gpu_schedulers; // those of the GPU that it names; 0 if that is not known
} TraceAbout;

// A slot as the trace numbers it.
typedef struct TracePlace {
    uint32_t launch;
    uint32_t sm;
    uint32_t scheduler;
    uint32_t slot;
} TracePlace;

TraceAbout *trace_about(Trace *trace);

// A copy that lives as long as the trace.
const char *trace_text(Trace *trace, const char *text);

// `launch` must be below TRACE_LAUNCH_NAME_LIMIT.
void trace_name_launch(Trace *trace, uint32_t launch, const char *kernel);

// The index of an instruction, added if it is new. The label's texts are copied.
bool trace_instruction(Trace *trace, InstructionLabel label, uint32_t *index, Error *error);

// Stands for a cell, whatever its block, in trace_add.
bool trace_mark(Trace *trace, const WarpCell *cell, uint32_t *mark, Error *error);

typedef struct TraceRow {
    TracePlace place;
    Cycle start;
    uint64_t duration;
    uint32_t mark; // of an unused cell: the slot is seen, and nothing is stored
    uint32_t block;
    int64_t line;
} TraceRow;

// Rows may come in any order.
bool trace_add(Trace *trace, const TraceRow *row, Error *error);

bool trace_is_empty(const Trace *trace);

// Sorts a trace that is not empty. Fails with "FILE:LINE: cause" where rows overlap or slots do not fit.
bool trace_seal(Trace *trace, const char *file, Progress *progress, Error *error);
