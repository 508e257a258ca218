#include "formats/formats.h"

#include "base/alloc.h"
#include "formats/chrome/chrome.h"
#include "formats/database/database.h"
#include "formats/gpu_trace/gpu_trace.h"
#include "formats/kernel/kernel_file.h"
#include "formats/lesson.h"
#include "formats/ncu/import.h"
#include "formats/recording/recording.h"
#include "formats/trace/read.h"
#include "formats/xz.h"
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
READ_INTO(schedule, database_read, document->host, progress)
READ_INTO(schedule, pytorch_read, document->host, progress)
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
// clang-format off
#define READS(name_, description_, kind_, detect_, read_) \
    {.name = (name_), .description = (description_), .kind = (kind_), .detect = (detect_), .read = (read_)}
#define CONVERTS(name_, description_, detect_, convert_) \
    {.name = (name_), .description = (description_), .detect = (detect_), .convert = (convert_)}
// clang-format on
static const InputFormat formats[] = {
    READS("lesson", "lessons", DOCUMENT_LESSON, lesson_detect, take_lesson_read),
    {.name = "xz", .detect = xz_detect, .convert = xz_unpack, .is_binary = true},
    {"binary", "cubins and executables", DOCUMENT_KERNELS, binary_detect, take_binary_read, NULL, true},
    {"database", NULL, DOCUMENT_SCHEDULE, database_detect, take_database_read, NULL, true},
    CONVERTS("perfetto", NULL, perfetto_export_detect, perfetto_export_convert),
    READS("pytorch", "PyTorch profiler traces", DOCUMENT_SCHEDULE, chrome_detect, take_pytorch_read),
    CONVERTS("gpu-trace-table", NULL, gpu_trace_printed_detect, gpu_trace_printed_convert),
    CONVERTS("nvprof-metrics", NULL, nvprof_metrics_detect, nvprof_metrics_convert),
    {"gpu-trace", "nsys and nvprof GPU traces", DOCUMENT_SCHEDULE, gpu_trace_detect, take_gpu_trace_read,
     NULL, true},
    {"ncu-report", "Nsight Compute reports", DOCUMENT_PROFILE, ncu_report_detect, take_ncu_import, NULL,
     true},
    CONVERTS("ncu-bare-source", NULL, ncu_bare_source_detect, ncu_bare_source_convert),
    READS("ncu", "Nsight Compute output", DOCUMENT_PROFILE, ncu_detect, take_ncu_read),
    CONVERTS("ncu-source-table", NULL, ncu_printed_source_detect, ncu_printed_source_convert),
    READS("recording", "recordings", DOCUMENT_SCHEDULE, recording_detect, take_recording_read),
    READS("trace", "warp traces (CSV)", DOCUMENT_TRACE, trace_detect, read_trace),
    READS("sass", "SASS listings", DOCUMENT_KERNELS, is_listing, take_sass_read),
    READS("accel-sim", "Accel-Sim traces", DOCUMENT_KERNELS, accelsim_detect, take_accelsim_read),
    READS("ptx", "PTX", DOCUMENT_KERNELS, ptx_detect, take_ptx_read),
    READS("cuda", "CUDA source", DOCUMENT_KERNELS, cuda_detect, take_cuda_read),
    CONVERTS("ncu-table", NULL, ncu_printed_details_detect, ncu_printed_details_convert),
    READS("ptxas", "ptxas logs", DOCUMENT_PTXAS_LOG, ptxas_detect, take_ptxas_read),
    READS("ncu-failure", NULL, DOCUMENT_PROFILE, ncu_failure_detect, take_ncu_failure_read),
    READS("streams", "stream programs", DOCUMENT_STREAM_PROGRAM, stream_program_detect, read_text),
    READS("sketch", "sketches", DOCUMENT_SKETCH, sketch_detect, read_text),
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

static const InputFormat *detect_once(Input *input, Error *error)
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

const InputFormat *format_detect(Input **input, Error *error)
{
    enum { MOST_CONVERSIONS = 4 };
    for (int count = 0; count <= MOST_CONVERSIONS; count++) {
        const InputFormat *format = detect_once(*input, error);
        if (!format || !format->convert)
            return format;
        *input = format->convert(*input);
    }
    error_at(error, input_name(*input), 1, "it is packed more times over than the limit of %d",
             MOST_CONVERSIONS);
    return NULL;
}
