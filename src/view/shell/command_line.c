// Runs a typed line: a pane's command, one of the table's, an action, a setting or a cycle.
#include "base/text.h"
#include "view/shell/commands.h"
#include "view/shell/state.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_REPEATS = 10000, MOST_NESTING = 4 };

static bool repeat_action(View *view, Action action, const char *argument, Error *error)
{
    uint64_t count = 1;
    if (*argument && !command_read_count(argument, MOST_REPEATS, &count, error))
        return false;
    while (count--)
        view_act(view, action);
    return true;
}

static CommandResult offer_to_pane(View *view, const Pane *pane, const char *name, const char *argument,
                                   Error *error)
{
    return pane->command && pane->applies(view) ? pane->command(view, name, argument, error)
                                                : COMMAND_UNKNOWN;
}

static bool refuse_unknown(const char *name, Error *error)
{
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < view_command_count(); i++)
        suggestion_offer(&suggestion, view_command_at(i)->name);
    for (Action action = 0; action < ACTION_COUNT; action++)
        suggestion_offer(&suggestion, action_info(action)->command);
    error_set(error, "there is no command called '%s'", name);
    return suggestion_explain(&suggestion, error);
}

static bool run_named(View *view, const char *line, const char *name, const char *argument, Error *error)
{
    CommandResult result = offer_to_pane(view, view_pane(view), name, argument, error);
    if (result != COMMAND_UNKNOWN)
        return result == COMMAND_DONE;
    const ViewCommand *command = view_command_find(name);
    if (command && !*argument && *command->syntax && *command->syntax != '[')
        return error_set(error, "%s %s: %s", command->name, command->syntax, command->help);
    if (command)
        return command->run(view, argument, error);
    Action action;
    if (action_for_command(name, &action))
        return repeat_action(view, action, argument, error);
    if (command_names_setting(view, name))
        return view_command_find("set")->run(view, line, error);
    for (size_t i = 0; i < pane_count(); i++)
        if ((result = offer_to_pane(view, pane_at(i), name, argument, error)) != COMMAND_UNKNOWN)
            return result == COMMAND_DONE;
    return refuse_unknown(name, error);
}

// What flags ask for comes before the input is open.
static bool run_early(View *view, const char *name, const char *argument, Error *error)
{
    Action action;
    if (text_same(name, "theme") || text_same(name, "speed"))
        return view_command_find(name)->run(view, argument, error);
    if (action_for_command(name, &action))
        return repeat_action(view, action, argument, error);
    if (!text_same(name, "stops"))
        return error_set(error, "the input is still being opened");
    text_assign(view->first_stops, sizeof view->first_stops, argument);
    return true;
}

static bool run_line(View *view, const char *line, Error *error)
{
    char name[2 * SETTING_NAME_MAX];
    const char *argument = command_split_word(line, name, sizeof name);
    if (text_same(name, "q") || text_same(name, "q!"))
        return repeat_action(view, ACTION_QUIT, "", error);
    if (!view_run(view))
        return run_early(view, name, argument, error);
    if (text_is_digit(*line) || *line == '+' || *line == '-')
        return run_named(view, line, "goto", line, error);
    return run_named(view, line, name, argument, error);
}

bool view_command(View *view, const char *line, Error *error)
{
    if (view->depth >= MOST_NESTING)
        return error_set(error, "commands run one another more than %d deep", MOST_NESTING);
    char *copy = text_copy(line + strspn(line, ": \t"));
    const char *trimmed = text_trim(copy);
    view->depth++;
    bool is_done = !*trimmed || run_line(view, trimmed, error);
    view->depth--;
    free(copy);
    view_settle(view);
    return is_done;
}

void view_obey(View *view, const char *format, ...)
{
    Buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    Error error = {0};
    if (!view_command(view, buffer_text(&line), &error))
        view_fail(view, &error);
    buffer_free(&line);
}
