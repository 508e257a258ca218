#include "capture/sink.h"

#include "base/text.h"
#include "formats/csv/row.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void sink_start(Sink *sink, const char *path)
{
    *sink = (Sink){.path = text_copy(path), .process = getpid()};
    pthread_mutex_init(&sink->lock, NULL);
}

void sink_add(Sink *sink, SinkEntry *entry)
{
    entry_set_text(entry, RECORDING_KIND, recording_kind_names[entry->kind]);
    entry_set_number(entry, RECORDING_PROCESS, sink->process);
    pthread_mutex_lock(&sink->lock);
    CsvRow row = {.out = &sink->rows};
    for (int column = 0; column < RECORDING_COLUMN_COUNT; column++) {
        if (entry->cells[column].has_number)
            csv_row_integer(&row, entry->cells[column].number);
        else
            csv_row_text(&row, entry->cells[column].text ? entry->cells[column].text : "");
    }
    csv_row_end(&row);
    pthread_mutex_unlock(&sink->lock);
}

void sink_warn(Sink *sink, const char *format, ...)
{
    Buffer sentence = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&sentence, format, arguments);
    va_end(arguments);
    SinkEntry entry = {.kind = RECORDED_WARNING};
    entry_set_text(&entry, RECORDING_DETAIL, buffer_text(&sentence));
    sink_add(sink, &entry);
    buffer_free(&sentence);
}

// The file is opened each time, since programs may close descriptors that they do not know.
static bool append(const char *path, const Buffer *rows)
{
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return false;
    size_t done = 0;
    for (ssize_t written = 1; written > 0 && done < rows->length;) {
        written = write(file, rows->data + done, rows->length - done);
        done += written > 0 ? (size_t)written : 0;
    }
    return close(file) == 0 && done == rows->length;
}

void sink_flush(Sink *sink)
{
    pthread_mutex_lock(&sink->lock);
    Buffer rows = sink->rows;
    sink->rows = (Buffer){0};
    pthread_mutex_unlock(&sink->lock);
    // After a failure the table may end within a row, which only the last one may do.
    if (rows.length && !sink->failed && !append(sink->path, &rows)) {
        sink->failed = true;
        fprintf(stderr, "warpstep: %s: %s; the recording ends here\n", sink->path, strerror(errno));
    }
    buffer_free(&rows);
}
