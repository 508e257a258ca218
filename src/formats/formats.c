#include "formats/formats.h"

#include "base/alloc.h"
#include "formats/gpu_trace/gpu_trace.h"
#include "formats/kernel/kernel_file.h"
#include "formats/lesson.h"
#include "formats/ncu/import.h"
#include "formats/recording/recording.h"
#include "formats/trace/read.h"
#include "program/sketch/sketch.h"
#include "streams/stream_program.h"

#include <string.h>

enum { TEXT_LIMIT = 64 << 20, CERTAIN_BYTES = 1024 };

static bool read_text(Input *input, Document *document, Progress *progress, Error *error)
{
    (void)progress;
    return input_read_all(input, TEXT_LIMIT, &document->text, error);
}

static bool read_trace(Input *input, Document *document, Progress *progress, Error *error)
{
    document->trace = trace_new();
    return trace_read(input, document->trace, progress, error);
}

static bool is_listing(const char *head, size_t length)
{
    return sass_detect(head, length) && !sketch_is_certain(head, length);
}

// Fits a reader that returns what it has read to the table's signature.
#define READ_INTO(field, reader, ...)                                                                        \
    static bool take_##reader(Input *input, Document *document, Progress *progress, Error *error)            \
    {                                                                                                        \
        document->field = reader(input, __VA_ARGS__, error);                                                 \
        return document->field != NULL;                                                                      \
    }

READ_INTO(lesson, lesson_read, progress)
READ_INTO(schedule, gpu_trace_read, document->host, progress)
READ_INTO(schedule, recording_read, document->host, progress)
READ_INTO(profile, ncu_read, &document->warnings, progress)
READ_INTO(profile, ncu_import, document->host, &document->warnings, progress)
READ_INTO(profile, ncu_failure_read, &document->warnings, progress)
READ_INTO(ptxas, ptxas_read, &document->warnings, progress)
READ_INTO(kernels, sass_read, document->host, progress)
READ_INTO(kernels, cuda_read, document->host, progress)
READ_INTO(kernels, ptx_read, document->host, progress)
READ_INTO(kernels, binary_read, document->host, progress)
READ_INTO(kernels, accelsim_read, document->host, progress)

// A lesson may quote any other format, so it comes first; a sketch is whatever is left.
static const InputFormat formats[] = {
    {"lesson", "lessons", DOCUMENT_LESSON, lesson_detect, take_lesson_read, false},
    {"binary", "cubins and executables", DOCUMENT_KERNELS, binary_detect, take_binary_read, true},
    {"gpu-trace", "nsys and nvprof GPU traces", DOCUMENT_SCHEDULE, gpu_trace_detect, take_gpu_trace_read,
     true},
    {"ncu-report", "Nsight Compute reports", DOCUMENT_PROFILE, ncu_report_detect, take_ncu_import, true},
    {"ncu", "Nsight Compute exports", DOCUMENT_PROFILE, ncu_detect, take_ncu_read, false},
    {"ncu-source-table", NULL, DOCUMENT_PROFILE, ncu_source_table_detect, take_ncu_failure_read, false},
    {"recording", "recordings", DOCUMENT_SCHEDULE, recording_detect, take_recording_read, false},
    {"trace", "warp traces (CSV)", DOCUMENT_TRACE, trace_detect, read_trace, false},
    {"sass", "SASS listings", DOCUMENT_KERNELS, is_listing, take_sass_read, false},
    {"accel-sim", "Accel-Sim traces", DOCUMENT_KERNELS, accelsim_detect, take_accelsim_read, false},
    {"ptx", "PTX", DOCUMENT_KERNELS, ptx_detect, take_ptx_read, false},
    {"cuda", "CUDA source", DOCUMENT_KERNELS, cuda_detect, take_cuda_read, false},
    {"ptxas", "ptxas logs", DOCUMENT_PTXAS_LOG, ptxas_detect, take_ptxas_read, false},
    {"ncu-failure", NULL, DOCUMENT_PROFILE, ncu_failure_detect, take_ncu_failure_read, false},
    {"streams", "stream programs", DOCUMENT_STREAM_PROGRAM, stream_program_detect, read_text, false},
    {"sketch", "sketches", DOCUMENT_SKETCH, sketch_detect, read_text, false},
};

const InputFormat *format_at(size_t index)
{
    return index < COUNT_OF(formats) ? &formats[index] : NULL;
}

static const InputFormat *first_match(const Input *input, const char *head, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if ((formats[i].is_binary || !input_is_binary(input)) && formats[i].detect(head, length))
            return &formats[i];
    return NULL;
}

static void explain_unknown(const Input *input, const char *head, size_t length, Error *error)
{
    if (strspn(head, " \t\n") == length) {
        if (length < INPUT_HEAD_BYTES)
            error_at(error, input_name(input), 1, "the file is empty");
        else
            error_at(error, input_name(input), 1,
                     "the file starts with more blank lines than the limit of %d KiB",
                     INPUT_HEAD_BYTES >> 10);
        return;
    }
    error_at(error, input_name(input), 1, "%s.\nIt reads",
             input_is_binary(input) ? "this is not text, nor a binary format that warpstep reads. If it is "
                                      "UTF-16, it lacks its byte-order mark: save it as UTF-8"
                                    : "this is no format that warpstep reads");
    for (size_t i = COUNT_OF(formats); i-- > 0;)
        if (formats[i].description)
            error_append(error, " %s%s%c", i ? "" : "and ", formats[i].description, i ? ',' : '.');
}

const InputFormat *format_detect(Input *input, Error *error)
{
    for (;;) {
        const char *head;
        size_t length;
        if (!input_peek(input, &head, &length, error))
            return NULL;
        const InputFormat *format = first_match(input, head, length);
        // Only a trace is worth starting on before a slow pipe has shown its whole head.
        if (format && format->kind == DOCUMENT_TRACE &&
            (strstr(head, "warpstep-trace") || length >= CERTAIN_BYTES))
            return format;
        ReadStep more = input_peek_more(input, error);
        if (more == READ_END && !format)
            explain_unknown(input, head, length, error);
        if (more != READ_ITEM)
            return more == READ_END ? format : NULL;
    }
}
