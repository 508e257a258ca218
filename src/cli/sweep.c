#include "report/sweep.h"
#include "base/text.h"
#include "cli/command.h"
#include "host/posix.h"
#include "report/lesson.h"
#include "report/run.h"

#include <stdlib.h>
#include <string.h>

// The input must open once before it can be varied, and either its own value or the first may not fit.
static Settings with_first_value(const Settings *flags, const char *path, const char *vary)
{
    Settings settings = *flags;
    char *copy = text_copy(vary), *rest = copy;
    const char *name = text_trim(strsep(&rest, "="));
    bool may_be_macro = setting_find(name) == SETTING_COUNT && text_ends(path, ".cu") &&
                        settings_define(&settings, name, NULL);
    if (rest && (may_be_macro || setting_find(name) != SETTING_COUNT))
        settings_set(&settings, name, strsep(&rest, ":,"), NULL);
    free(copy);
    return settings;
}

static bool check_some_point_ran(const Sweep *sweep, Error *error)
{
    for (size_t i = 0; i < sweep->count; i++)
        if (!sweep->points[i].failure)
            return true;
    return error_set(error, "%s", sweep->points[0].failure);
}

static int print_sweep(const Sweep *sweep, const Arguments *arguments)
{
    if (arguments->options[OPTION_JSON])
        return command_print_json(sweep_report_json(sweep));
    Buffer text = {0};
    if (arguments->options[OPTION_CSV])
        sweep_report_csv(sweep, &text);
    else
        sweep_report_text(sweep, &text);
    return command_print(&text);
}

static Workspace *open_once(const char *path, const Settings *settings, Error *error)
{
    Workspace *workspace = workspace_new(&posix_host, path, settings);
    if (workspace_read(workspace, NULL, error))
        return workspace;
    workspace_free(workspace);
    return NULL;
}

int command_sweep(const Arguments *arguments)
{
    const char *vary = arguments->options[OPTION_VARY];
    Settings settings = with_first_value(&arguments->settings, arguments->inputs[0], vary);
    Error error;
    Workspace *workspace = open_once(arguments->inputs[0], &settings, &error);
    if (!workspace && strcmp(arguments->inputs[0], "-") != 0)
        workspace = open_once(arguments->inputs[0], &arguments->settings, &error);
    Sweep *sweep = workspace ? sweep_new(workspace_run(workspace), vary, &error) : NULL;
    const char *by = arguments->options[OPTION_BY];
    if (sweep && (by || arguments->options[OPTION_JSON]))
        sweep->make_report = run_report_json;
    if (sweep && by)
        sweep_rank_by(sweep, by);
    bool swept = sweep && (!by || lesson_has_figure(workspace_run(workspace), sweep->by.key, &error)) &&
                 sweep_work(sweep, NULL, &error) && check_some_point_ran(sweep, &error);
    if (swept)
        command_warn(&workspace_run(workspace)->warnings);
    int status = swept ? print_sweep(sweep, arguments) : command_fail(&error);
    sweep_release(sweep);
    workspace_free(workspace);
    return status;
}
