// The "# key: value" lines in which a state trace says what it is, read and written.
#pragma once

#include "formats/trace/trace_build.h"

// Whether the text holds the line that marks a trace.
bool trace_about_is_announced(const char *head, size_t length);

typedef struct AboutReader {
    Trace *trace;
    const char *file;
    bool has_source;
} AboutReader;

// An AsideHandler whose context is an AboutReader. Other comments and titles are ignored.
bool trace_about_read(void *context, const char *text, int64_t line, Error *error);

// False where slots or schedulers have other numbers than 0 or 1 onward, which no count can state.
bool trace_about_states_slots(const RunFacts *facts);

// All that the rows cannot say.
void trace_about_write(const Timeline *timeline, Buffer *out);
