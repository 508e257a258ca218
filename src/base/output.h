// Where a writer's bytes go as it makes them. Whoever opened the Output learns why a write failed.
#pragma once

#include "base/buffer.h"

typedef struct Output {
    bool (*write)(struct Output *output, const void *bytes, size_t length);
} Output;

// False once any write has failed, so checking only saves work. Small writes are gathered.
static inline bool output_write(Output *output, const void *bytes, size_t length)
{
    return output->write(output, bytes, length);
}

// Writes the buffer and empties it.
static inline bool output_drain(Output *output, Buffer *buffer)
{
    bool written = output_write(output, buffer->data, buffer->length);
    buffer_truncate(buffer, 0);
    return written;
}
