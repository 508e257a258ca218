#include "cli/command.h"

#include "report/advice.h"

static bool work_out_advice(Workspace *workspace, Advice **advice, Error *error)
{
    if (!workspace_read(workspace, NULL, error))
        return false;
    const Run *run = workspace_run(workspace);
    if (run->kind != RUN_MODEL)
        return error_at(error, run->name, 0,
                        "advice comes from trying changes on the model, so it needs a kernel: source, a "
                        "listing or a sketch.\n"
                        "`warpstep report` says what limits this one.");
    command_warn(&run->warnings);
    *advice = advice_new(run);
    if (!advice_work(*advice, NULL, error))
        return false;
    const Run *baseline = (*advice)->baseline;
    return (baseline && !run_fault(baseline)) || error_set(error, "%s", (*advice)->refusal);
}

int command_advise(const Arguments *arguments)
{
    Workspace *workspace = command_open(arguments, true);
    Advice *advice = NULL;
    Buffer text = {0};
    Error error;
    int status;
    if (!work_out_advice(workspace, &advice, &error)) {
        status = command_fail(&error);
    } else if (arguments->options[OPTION_JSON]) {
        status = command_print_json(report_advice_json(advice));
    } else {
        report_advice_text(advice, &text);
        status = command_print(&text);
    }
    advice_release(advice);
    workspace_free(workspace);
    return status;
}
