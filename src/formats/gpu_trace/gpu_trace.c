#include "formats/gpu_trace/gpu_trace.h"

#include "base/text.h"
#include "formats/gpu_trace/advice.h"
#include "formats/gpu_trace/columns.h"
#include "formats/gpu_trace/rows.h"
#include "formats/tool_input.h"

#include <stdlib.h>
#include <string.h>

static bool is_report(const char *head)
{
    return text_starts(head, "NVIDIA Tegra Profiler Report");
}

bool gpu_trace_detect(const char *head, size_t length)
{
    if (is_report(head))
        return true;
    length = strlen(head); // the reader says where a NUL byte is
    bool mentions_time = text_find(head, "start") || text_find(head, "duration");
    return (mentions_time && table_detect(head, length, columns_are_near)) ||
           advice_for_output("", head, length, NULL);
}

// nsys writes a database on its way, which goes to the scratch folder and not beside the user's file.
static ToolOutcome run_nsys(const Host *host, Input *input, Buffer *csv, Progress *progress, Error *error)
{
    char *scratch = host->make_scratch(error);
    if (!scratch)
        return TOOL_FAILED;
    char *report = tool_input_path(host, input, ".nsys-rep", scratch, error);
    char *database = text_format("--sqlite=%s/export.sqlite", scratch);
    const char *argv[] = {"nsys",   "stats", "--report", "cuda_gpu_trace", "--format", "csv:mem=B",
                          database, report,  NULL};
    ToolOutcome outcome = report ? host->run_tool(scratch, argv, csv, progress, error) : TOOL_FAILED;
    // nsys echoes a report that it knows as a path. In CUDA 11's versions this one has another name.
    if (report && strstr(buffer_text(csv), "with [cuda_gpu_trace]")) {
        argv[3] = "gputrace";
        buffer_truncate(csv, 0);
        outcome = host->run_tool(scratch, argv, csv, progress, error);
    }
    free(database);
    free(report);
    host->remove_scratch(scratch);
    return outcome;
}

static bool read_through_nsys(const Host *host, Input *input, Schedule *schedule, Progress *progress,
                              Error *error)
{
    const char *name = input_name(input);
    Buffer csv = {0};
    ToolOutcome outcome = run_nsys(host, input, &csv, progress, error);
    bool read = outcome == TOOL_DONE;
    if (read) {
        char *title = text_format("%s (as nsys exports it)", name);
        Input *exported = input_from_memory(title, buffer_text(&csv), csv.length);
        read = gpu_trace_read_rows(exported, schedule, progress, error);
        input_close(exported);
        free(title);
    } else if (error && error->kind != ERROR_CANCELLED) {
        if (outcome == TOOL_MISSING)
            error_set(error, "only nsys can read this report, and it is not on PATH.");
        error_locate(error, name, 0);
        error_append(error,
                     "\nWhere Nsight Systems is installed, this gives a usable file:\n"
                     "  nsys export --type sqlite %s",
                     input_path(input) ? name : "REPORT.nsys-rep");
    }
    buffer_free(&csv);
    return read;
}

Schedule *gpu_trace_read(Input *input, const Host *host, Progress *progress, Error *error)
{
    const char *head;
    size_t length;
    if (!input_peek(input, &head, &length, error))
        return NULL;

    Schedule *schedule = schedule_new(true);
    if (is_report(head) ? read_through_nsys(host, input, schedule, progress, error)
                        : gpu_trace_read_rows(input, schedule, progress, error)) {
        schedule_finish(schedule);
        return schedule;
    }
    schedule_free(schedule);
    return NULL;
}
