// Collects rows from any thread and appends them to the recording's table.
#pragma once

#include "base/buffer.h"
#include "formats/recording/layout.h"

#include <pthread.h>

// `SinkEntry entry = {.kind = ...}` has only empty cells. Text is borrowed.
typedef struct SinkEntry {
    RecordingKind kind;
    struct {
        const char *text;
        int64_t number;
        bool has_number;
    } cells[RECORDING_COLUMN_COUNT];
} SinkEntry;

static inline void entry_set_text(SinkEntry *entry, RecordingColumn column, const char *text)
{
    entry->cells[column].text = text;
}

static inline void entry_set_number(SinkEntry *entry, RecordingColumn column, int64_t number)
{
    entry->cells[column].number = number;
    entry->cells[column].has_number = true;
}

typedef struct Sink {
    char *path;
    int process;
    pthread_mutex_t lock;
    Buffer rows;
    bool failed;
} Sink;

void sink_start(Sink *sink, const char *path);
// Fills in the kind and the process.
void sink_add(Sink *sink, SinkEntry *entry);
void sink_warn(Sink *sink, const char *format, ...) PRINTF_LIKE(2, 3);
// Appends all rows in one write, so that those of several processes never mix. One thread at a time.
void sink_flush(Sink *sink);
