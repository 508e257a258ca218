#include "cli/command.h"

#include "base/unicode.h"
#include "formats/json.h"

#include <stdio.h>

static const char first_lesson[] = "states";

static void print_diagnostic(const char *prefix, const char *text)
{
    Buffer safe = {0};
    unicode_add_harmless(&safe, text);
    fprintf(stderr, "%s%s\n", prefix, buffer_text(&safe));
    buffer_free(&safe);
}

int command_fail(const Error *error)
{
    bool is_usage = error->kind == ERROR_USAGE;
    print_diagnostic(is_usage ? "warpstep: " : "", error->message);
    return is_usage ? EXIT_BAD_USAGE : EXIT_BAD_INPUT;
}

void command_warn(const Notes *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        print_diagnostic("warning: ", warnings->items[i]);
}

static int save(const char *path, Buffer *text)
{
    Error error;
    bool saved = output_save(path, text->data, text->length, &error);
    buffer_free(text);
    return saved ? EXIT_DONE : command_fail(&error);
}

int command_print(Buffer *text)
{
    Buffer safe = {0};
    unicode_add_harmless(&safe, buffer_text(text));
    buffer_free(text);
    return save("-", &safe);
}

int command_deliver(const Arguments *arguments, Buffer *text)
{
    return arguments->options[OPTION_OUTPUT] ? save(arguments->options[OPTION_OUTPUT], text)
                                             : command_print(text);
}

int command_print_json(json_t *json)
{
    Buffer text = {0};
    report_add_json(&text, json, JSON_INDENT(2));
    buffer_add_char(&text, '\n');
    return command_print(&text);
}

Workspace *command_open(const Arguments *arguments, bool totals_only)
{
    const char *const *inputs = arguments->inputs;
    Settings first = arguments->sides[0], own = inputs[1] ? arguments->sides[1] : arguments->settings;
    first.totals_only = own.totals_only = totals_only;
    Workspace *workspace = workspace_new(&posix_host,
                                         inputs[1]   ? inputs[1]
                                         : inputs[0] ? inputs[0]
                                                     : first_lesson,
                                         &own);
    if (inputs[1])
        workspace_compare_with(workspace, inputs[0], &first);
    return workspace;
}

static void warn_of(const Run *run)
{
    Notes warnings = {0};
    if (run)
        run_add_warnings(run, &warnings);
    command_warn(&warnings);
    notes_free(&warnings);
}

Workspace *command_load(const Arguments *arguments, bool totals_only, Error *error)
{
    Workspace *workspace = command_open(arguments, totals_only);
    if (!workspace_work(workspace, NULL, error)) {
        workspace_free(workspace);
        return NULL;
    }
    warn_of(workspace_baseline(workspace));
    warn_of(workspace_run(workspace));
    return workspace;
}
