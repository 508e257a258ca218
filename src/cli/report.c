#include "cli/command.h"
#include "report/lesson.h"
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

static int check_expectation(Run *run, const char *condition)
{
    Buffer figures = {0};
    Error error;
    bool holds, is_valid = lesson_check(run, condition, &holds, &figures, &error);
    if (!is_valid) {
        Error cause = error;
        error_usage(&error, "--expect '%.200s': %s", condition, cause.message);
    } else if (!holds) {
        error_at(&error, run->name, 0, "expected %.200s%s%s", condition, figures.length ? ", but " : "",
                 buffer_text(&figures));
    }
    buffer_free(&figures);
    if (is_valid && holds)
        return EXIT_DONE;
    int status = command_fail(&error);
    return is_valid ? EXIT_UNEXPECTED : status;
}

int command_report(const Arguments *arguments)
{
    Error error;
    Workspace *workspace = command_load(arguments, true, &error);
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
    for (int i = 0; status != EXIT_BAD_INPUT && status != EXIT_BAD_USAGE && i < arguments->expectation_count;
         i++) {
        int outcome = check_expectation(workspace_run(workspace), arguments->expectations[i]);
        status = outcome == EXIT_DONE ? status : outcome;
    }
    workspace_free(workspace);
    return status;
}
