// The manual page, made from the tables of commands, options, settings and keys.
#include "cli/help.h"
#include "view/shell/actions.h"

#include <string.h>

// Text as roff takes it: no character of it can start a request or an escape.
static void add_text(Buffer *out, const char *text)
{
    buffer_add(out, "\\&");
    for (; *text; text++) {
        const char *escape = *text == '-'    ? "\\-"
                             : *text == '\\' ? "\\e"
                             : *text == '\'' ? "\\(aq"
                             : *text == '`'  ? "\\(ga"
                                             : NULL;
        buffer_append(out, escape ? escape : text, escape ? strlen(escape) : 1);
    }
}

// Empties `term`.
static void add_entry(Buffer *out, Buffer *term, const char *meaning)
{
    buffer_add(out, ".TP\n\\fB");
    add_text(out, term->data);
    buffer_add(out, "\\fR\n");
    add_text(out, meaning);
    buffer_add_char(out, '\n');
    buffer_free(term);
}

static void add_commands(Buffer *out)
{
    Buffer term = {0};
    buffer_add(out, ".SH COMMANDS\n");
    for (size_t i = 0; command_at(i); i++) {
        help_usage(command_at(i), &term);
        add_entry(out, &term, command_at(i)->help);
    }
    buffer_add(out, ".SH OPTIONS\n");
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        Buffer meaning = {0};
        option_describe(option_at(id), &meaning);
        const char *separator = "; for ";
        for (size_t i = 0; command_at(i); i++) {
            if (command_at(i)->options & OPTION_BIT(id)) {
                buffer_printf(&meaning, "%s%s", separator, command_title(command_at(i)));
                separator = ", ";
            }
        }
        option_synopsis(option_at(id), &term);
        add_entry(out, &term, meaning.data);
        buffer_free(&meaning);
    }
}

static void add_settings(Buffer *out)
{
    buffer_add(out,
               ".SH SETTINGS\nA setting has one name in a file, as a flag (which wins), in a sweep and after "
               "\\fB:set\\fR.\n");
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const SettingInfo *info = setting_info(id);
        if (id == 0 || strcmp(info->group, setting_info(id - 1)->group) != 0)
            buffer_printf(out, ".SS %s\n", info->group);
        Buffer term = {0}, meaning = {0};
        buffer_printf(&term, "--%s %s", info->name, info->syntax);
        buffer_add(&meaning, info->help);
        for (int i = 0; setting_choice(id, i); i++)
            buffer_printf(&meaning, "%s%s", i ? ", " : ". One of: ", setting_choice(id, i));
        add_entry(out, &term, meaning.data);
        buffer_free(&meaning);
    }
}

static void add_keys(Buffer *out)
{
    buffer_add(out, ".SH KEYS\n");
    for (Action action = 0; action < ACTION_COUNT; action++) {
        const ActionInfo *info = action_info(action);
        if (action == 0 || strcmp(info->group, action_info(action - 1)->group) != 0)
            buffer_printf(out, ".SS %s\n", info->group);
        Buffer term = {0};
        buffer_printf(&term, "%s  (:%s)", info->keys, info->command);
        add_entry(out, &term, info->help);
    }
}

int command_manual(const Arguments *arguments)
{
    Buffer page = {0}, inputs = {0};
    buffer_add(
        &page,
        ".TH WARPSTEP 1 \"\" \"warpstep " WARPSTEP_VERSION "\" \"User Commands\"\n.ad l\n"
        ".SH NAME\nwarpstep \\- " PROGRAM_SUMMARY "\n"
        ".SH SYNOPSIS\n\\fBwarpstep\\fR [\\fICOMMAND\\fR] [\\fIINPUT\\fR] [\\fIOPTIONS\\fR] "
        "[\\fISETTINGS\\fR]\n"
        ".SH DESCRIPTION\nwarpstep draws one row for each warp slot and one column for each cycle, colours "
        "each cell by the warp's state, and lets you step, rewind, stop on stalls and ask what if. The cells "
        "come from its scheduler model or from a trace.\n.PP\n");
    help_inputs(&inputs);
    add_text(&page, inputs.data);
    buffer_free(&inputs);
    buffer_add_char(&page, '\n');
    add_commands(&page);
    add_settings(&page);
    add_keys(&page);
    buffer_add(
        &page,
        ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nif not empty, turns colour off\n"
        ".TP\n.B CUDA_HOME\nwhere to look for nvcc, cuobjdump and nvdisasm when they are not on PATH\n"
        ".SH EXIT STATUS\n0 when done, 1 for bad input, 2 for bad usage. Errors read FILE:LINE: cause.\n");
    return command_deliver(arguments, &page);
}
