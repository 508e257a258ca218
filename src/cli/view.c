#include "base/text.h"
#include "cli/screen.h"
#include "tui/tui.h"

#include <string.h>
#include <unistd.h>

static bool read_options(const Arguments *arguments, TuiOptions *options, Error *error)
{
    const char *colour = arguments->options[OPTION_COLOR];
    *options = (TuiOptions){TUI_AUTO, TUI_AUTO};
    if (arguments->options[OPTION_MONO] || (colour && text_same(colour, "never")))
        options->colour = TUI_OFF;
    else if (colour && text_same(colour, "always"))
        options->colour = TUI_ON;
    else if (colour && !text_same(colour, "auto"))
        return error_usage(error, "--color is auto, always or never, not '%s'", colour);

    if (arguments->options[OPTION_ASCII])
        options->unicode = TUI_OFF;
    else if (arguments->options[OPTION_UNICODE])
        options->unicode = TUI_ON;

    if (arguments->inputs[0] && strcmp(arguments->inputs[0], "-") == 0 && isatty(STDIN_FILENO))
        return error_usage(error, "'-' reads from a pipe or a file, but standard input is the terminal");
    return true;
}

static bool prepare(View *view, const Arguments *arguments, Error *error)
{
    return (!tui_background_is_light() || view_command(view, "theme light", error)) &&
           (!arguments->options[OPTION_NO_MOUSE] || view_command(view, "toggle-mouse", error)) &&
           screen_apply_options(view, arguments, error);
}

int command_view(const Arguments *arguments)
{
    if (!tui_is_possible())
        return command_report(arguments);
    TuiOptions options;
    Error error;
    if (!read_options(arguments, &options, &error))
        return command_fail(&error);

    Workspace *workspace = command_open(arguments, false);
    View *view = view_new(workspace, DEFAULT_COLUMNS, DEFAULT_ROWS);
    Notes remarks = {0};
    bool is_good = prepare(view, arguments, &error) && tui_run(view, &options, &remarks, &error);
    command_warn(&remarks);
    notes_free(&remarks);
    view_free(view);
    workspace_free(workspace);
    return is_good ? EXIT_DONE : command_fail(&error);
}
