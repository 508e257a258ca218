// Completion scripts for bash and zsh, made from the tables of commands, options and settings.
#include "cli/tables.h"

#include <string.h>

#define LESSON_NAMES "$(warpstep lessons 2>/dev/null | cut -d' ' -f1)"

// A flag as either shell needs it.
typedef struct CompletedFlag {
    const char *name;
    const char *value; // NULL for a switch
    Buffer help;
    Buffer choices; // parted by spaces
} CompletedFlag;

enum { FLAG_COUNT = OPTION_COUNT + SETTING_COUNT };

// Options come first, then settings.
static CompletedFlag flag_at(int index)
{
    if (index < OPTION_COUNT) {
        const Option *option = option_at((OptionId)index);
        CompletedFlag flag = {.name = option->name, .value = option->value};
        option_describe(option, &flag.help);
        for (int i = 0; option->choice && option->choice(i); i++)
            buffer_printf(&flag.choices, "%s%s", i ? " " : "", option->choice(i));
        return flag;
    }
    SettingId id = (SettingId)(index - OPTION_COUNT);
    CompletedFlag flag = {.name = setting_info(id)->name, .value = setting_info(id)->syntax};
    buffer_add(&flag.help, setting_info(id)->help);
    for (int i = 0; setting_choice(id, i); i++)
        buffer_printf(&flag.choices, "%s%s", i ? " " : "", setting_choice(id, i));
    return flag;
}

static void flag_free(CompletedFlag *flag)
{
    buffer_free(&flag->help);
    buffer_free(&flag->choices);
}

static bool takes_flag(const Command *command, int index)
{
    return index < OPTION_COUNT ? command_takes(command, (OptionId)index) : command->takes_settings;
}

// Visits the commands with the viewer last, as a shell's `case` needs its catch-all there.
static void add_cases(Buffer *out, void (*add_flag)(const CompletedFlag *flag, Buffer *out))
{
    size_t count = 0;
    while (command_at(count))
        count++;
    for (size_t i = 1; i <= count; i++) {
        const Command *command = command_at(i % count);
        buffer_printf(out, "    %s) flags=(", *command->name ? command->name : "*");
        for (int index = 0; index < FLAG_COUNT; index++) {
            CompletedFlag flag = flag_at(index);
            if (takes_flag(command, index))
                add_flag(&flag, out);
            flag_free(&flag);
        }
        buffer_add(out, " ) ;;\n");
    }
    buffer_add(out, "    esac\n");
}

static void add_command_names(Buffer *out)
{
    for (size_t i = 1; command_at(i); i++)
        buffer_printf(out, "%s ", command_at(i)->name);
}

static void add_bash_flag(const CompletedFlag *flag, Buffer *out)
{
    buffer_printf(out, " --%s", flag->name);
}

static void write_bash(Buffer *out)
{
    buffer_add(out, "_warpstep() {\n    local current=${COMP_WORDS[COMP_CWORD]} flags words=\n    case "
                    "${COMP_WORDS[1]} in\n");
    add_cases(out, add_bash_flag);
    buffer_add(out, "    case ${COMP_WORDS[COMP_CWORD - 1]} in\n");
    for (int index = 0; index < FLAG_COUNT; index++) {
        CompletedFlag flag = flag_at(index);
        if (flag.choices.length)
            buffer_printf(out, "    --%s) words='%s' ;;\n", flag.name, flag.choices.data);
        flag_free(&flag);
    }
    buffer_add(out, "    esac\n"
                    "    [[ -z $words && $current == -* ]] && words=${flags[*]}\n"
                    "    if [[ -n $words ]]; then\n"
                    "        COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n"
                    "        return\n"
                    "    fi\n"
                    "    ((COMP_CWORD == 1)) && words='");
    add_command_names(out);
    buffer_add(
        out, "'\n"
             "    ((COMP_CWORD <= 2)) && words+=" LESSON_NAMES "\n"
             "    COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n"
             "    local file\n"
             "    while IFS= read -r file; do COMPREPLY+=(\"$file\"); done < <(compgen -f -- \"$current\")\n"
             "}\n"
             "complete -o filenames -F _warpstep warpstep\n");
}

static void add_zsh_text(const char *text, Buffer *out)
{
    for (; *text; text++) {
        if (strchr("[]:", *text))
            buffer_add_char(out, '\\');
        buffer_append(out, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
    }
}

static void add_zsh_flag(const CompletedFlag *flag, Buffer *out)
{
    buffer_printf(out, "\n        '--%s%s[", flag->name, flag->value ? "=" : "");
    add_zsh_text(flag->help.data, out);
    buffer_add_char(out, ']');
    if (flag->choices.length)
        buffer_printf(out, ":%s:(%s)", flag->name, flag->choices.data);
    else if (flag->value)
        buffer_printf(out, ":%s:%s", flag->name, strcmp(flag->value, "FILE") == 0 ? "_files" : " ");
    buffer_add_char(out, '\'');
}

static void write_zsh(Buffer *out)
{
    buffer_add(out, "#compdef warpstep\n_warpstep_input() {\n    ((CURRENT == 2)) && compadd ");
    add_command_names(out);
    buffer_add(out, "\n    compadd " LESSON_NAMES "\n    _files\n}\n"
                    "_warpstep() {\n    local -a flags\n    case $words[2] in\n");
    add_cases(out, add_zsh_flag);
    buffer_add(out, "    _arguments $flags '*:input:_warpstep_input'\n}\n_warpstep \"$@\"\n");
}

int command_completions(const Arguments *arguments)
{
    const char *shell = arguments->inputs[0];
    Buffer script = {0};
    if (strcmp(shell, "bash") == 0) {
        write_bash(&script);
    } else if (strcmp(shell, "zsh") == 0) {
        write_zsh(&script);
    } else {
        Error error;
        error_usage(&error, "there are completions for bash and zsh, not '%s'", shell);
        return command_fail(&error);
    }
    return command_deliver(arguments, &script);
}
