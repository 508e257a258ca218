#include "cli/command.h"
#include "report/run.h"

static int print_schedule_json(const Schedule *schedule)
{
    Error error;
    Output *output = output_open("-", &error);
    if (!output)
        return command_fail(&error);
    streams_report_write_json(schedule, output); // committing explains a failed write
    return output_commit(output, &error) ? EXIT_DONE : command_fail(&error);
}

int command_report(const Arguments *arguments)
{
    Error error;
    Workspace *workspace = command_load(arguments, &error);
    if (!workspace)
        return command_fail(&error);
    const Run *run = workspace_run(workspace), *baseline = workspace_baseline(workspace);
    Buffer text = {0};
    int status;
    if (baseline && !runs_check_comparable(baseline, run, &error)) {
        status = command_fail(&error);
    } else if (arguments->options[OPTION_JSON] && run->kind == RUN_STREAMS && !baseline) {
        status = print_schedule_json(run->schedule);
    } else if (arguments->options[OPTION_JSON]) {
        status = command_print_json(baseline ? runs_comparison_json(baseline, run) : run_report_json(run));
    } else {
        if (baseline)
            runs_comparison_text(baseline, run, &text);
        else
            run_report_text(run, &text);
        status = command_print(&text);
    }
    workspace_free(workspace);
    return status;
}
