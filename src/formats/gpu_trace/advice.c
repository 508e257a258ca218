#include "formats/gpu_trace/advice.h"

#include "base/alloc.h"
#include "base/text.h"

#include <string.h>

// A line that gives an output away: how it starts (behind any nvprof banner, spaces and quotes), and what it
// holds.
typedef struct {
    const char *start, *part;
    bool is_nvprof;
    const char *cause;
} OutputSign;

// The more telling come first.
static const OutputSign SIGNS[] = {
    {"ERROR: Report '", "could not be found", false, "this nsys has no report of that name"},
    {"Start (", ")\": ", false, "this nsys report was saved as JSON, without --format csv"},
    {"<th>Start (", "", false, "this nsys report was saved as HTML, without --format csv"},
    {"Total (", "StdDev (", false,
     "this nsys report is a summary, without each operation's start and stream"},
    {"Time (%)", "Total Time", false,
     "this nsys report is a summary, without each operation's start and stream"},
    {"Time(%)", "Total Time", false,
     "this nsys report is a summary, without each operation's start and stream"},
    {"Start  ", "Grid Size", true, "this nvprof trace lacks its Stream column"},
    {"Start  ", "Duration  ", true, "this is nvprof's trace of the host's calls, not of the GPU"},
    {"Type", "Time(%)", true, "this is nvprof's summary, without each operation's start and stream"},
    {"Time(%)", "Calls", true, "this is nvprof's summary, without each operation's start and stream"},
    {"Device", "Kernel\",\"", true, "these are nvprof's metrics, without each operation's start"},
    {"Start\",", "Name", true, "this is nvprof's trace of the host's calls, not of the GPU"},
    {"No kernels were profiled", "", true, "nvprof saw no kernels, so there are no rows"},
    {"Warning: nvprof is not supported", "", false, "nvprof cannot profile this GPU; nsys can"},
    {"Start (", "  Duration (", false, "this nsys report is a trace, but not of the GPU's streams"},
    {"SKIPPED:", "", false, "nsys skipped a report here, and printed no CUDA GPU trace"},
    {"Processing [", "] with [", false, "this nsys output holds no CUDA GPU trace"},
    {"NVPROF is profiling process", "", true, "this nvprof output holds no GPU trace"},
};

bool advice_add_command(Error *error, bool is_nvprof)
{
    if (is_nvprof)
        return error_append(error, "\nThis gives a usable file:\n"
                                   "  nvprof --print-gpu-trace --csv --log-file trace.csv ./PROGRAM");
    return error_append(error, "\nThis gives a usable file:\n"
                               "  nsys profile --trace=cuda,nvtx --cuda-graph-trace=node -o run ./PROGRAM\n"
                               "  nsys stats --report cuda_gpu_trace --format csv run.nsys-rep > trace.csv");
}

static bool shows(const char *line, const OutputSign *sign)
{
    if (text_starts(line, "=="))
        line += strspn(line, "=0123456789");
    line += strspn(line, " \"");
    return text_starts(line, sign->start) && text_find(line, sign->part);
}

bool advice_for_output(const char *name, const char *head, size_t length, Error *error)
{
    const OutputSign *end = SIGNS + COUNT_OF(SIGNS), *best = end;
    int64_t number = 0, best_number = 0;
    for (size_t at = 0, size; at < length; at += size + 1) {
        size = text_line_length(head + at, head + length);
        char line[160];
        text_print(line, sizeof line, "%.*s", (int)MIN(size, sizeof line), head + at);
        number++;
        for (const OutputSign *sign = SIGNS; sign < best; sign++)
            if (shows(line, sign)) {
                best = sign;
                best_number = number;
            }
    }
    if (best == end)
        return false;
    if (error) {
        error_at(error, name, best_number, "%s.", best->cause);
        advice_add_command(error, best->is_nvprof);
    }
    return true;
}
