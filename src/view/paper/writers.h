// A drawing as the bytes of a file.
#pragma once

#include "base/buffer.h"
#include "view/paper/drawing.h"

#define WRITER_FONTS "DejaVu Sans Mono, Menlo, Consolas, Liberation Mono, monospace"

// The length of a dash, and of the gap after it.
static inline double brush_dash(const Brush *brush)
{
    return 1.5 + 1.5 * brush->line_width;
}

void write_svg(const Drawing *drawing, Buffer *out);
// Shows each in turn, for ever. A program that cannot animate shows the last.
void write_svg_frames(const Drawing *frames, size_t count, Buffer *out);

// The formats that need fonts, and so are the host's to write.
typedef struct PaperWriters {
    bool (*png)(const Drawing *drawing, Buffer *out, Error *error);
    bool (*pdf)(const Drawing *pages, size_t page_count, Buffer *out, Error *error);
} PaperWriters;
