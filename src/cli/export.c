#include "formats/gpu_trace/export.h"
#include "base/text.h"
#include "cli/command.h"
#include "formats/trace/chrome.h"
#include "formats/trace/write.h"

#include <string.h>

static bool export_run(const Run *run, const char *path, bool as_json, Error *error)
{
    if (run->kind == RUN_PROFILE)
        return error_at(
            error, run->name, 0,
            "a profile holds averages and samples, not a timeline, so there is no trace to export.\n"
            "`warpstep report --json` gives its figures.");
    Output *output = output_open(path, error);
    if (!output)
        return false;
    // These fail only when a write does, which committing then explains.
    if (run->kind == RUN_STREAMS)
        (as_json ? schedule_write_perfetto : schedule_write_csv)(run->schedule, output);
    else if (as_json)
        trace_write_chrome(run->timeline, output, NULL);
    else
        trace_write(run->timeline, output, NULL);
    return output_commit(output, error);
}

int command_export(const Arguments *arguments)
{
    const char *path = arguments->options[OPTION_OUTPUT];
    bool as_json =
        arguments->options[OPTION_JSON] || (text_ends(path, ".json") && !arguments->options[OPTION_CSV]);
    bool as_csv = arguments->options[OPTION_CSV] || text_ends(path, ".csv") || strcmp(path, "-") == 0 ||
                  text_starts(path, "/dev/");
    Error error;
    if (!as_json && !as_csv) {
        error_usage(&error, "export writes F.csv or F.json; for another name, add --csv or --json");
        return command_fail(&error);
    }
    Workspace *workspace = command_load(arguments, false, &error);
    bool exported = workspace && workspace_check_output(workspace, path, &error) &&
                    export_run(workspace_run(workspace), path, as_json, &error);
    workspace_free(workspace);
    return exported ? EXIT_DONE : command_fail(&error);
}
