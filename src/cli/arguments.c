#include "cli/arguments.h"

#include "base/text.h"
#include "tui/tui.h"

#include <string.h>

static const Command *find_command(const char *word)
{
    for (size_t i = 1; word && command_at(i); i++)
        if (strcmp(command_at(i)->name, word) == 0)
            return command_at(i);
    return NULL;
}

static OptionId find_option(const char *word, const char *name)
{
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const Option *option = option_at(id);
        if (word[1] == '-' ? strcmp(option->name, name) == 0 : option->letter == word[1])
            return id;
    }
    return strcmp(name, "colour") == 0 ? OPTION_COLOR : OPTION_COUNT;
}

static bool refuse_flag(const Command *command, const char *word, const char *name, Error *error)
{
    Suggestion suggestion = {.typed = name};
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (command_takes(command, id))
            suggestion_offer(&suggestion, option_at(id)->name);
    for (SettingId id = 0; command->takes_settings && id < SETTING_COUNT; id++)
        suggestion_offer(&suggestion, setting_info(id)->name);
    error_usage(error, "%s has no option %.*s", command_title(command), (int)strcspn(word, "="), word);
    if (suggestion.best)
        error_append(error, "; did you mean --%s?", suggestion.best);
    return false;
}

// Takes the flag at **words, and its value: after '=', after a letter, or the next word.
static bool take_flag(const Command *command, char *const **words, Arguments *arguments, Error *error)
{
    const char *word = **words;
    bool is_long = word[1] == '-';
    char name[SETTING_NAME_MAX + 1];
    text_print(name, sizeof name, "%.*s", (int)strcspn(word + 1 + is_long, "="), word + 1 + is_long);
    const char *value = is_long ? strchr(word, '=') : word[2] ? word + 1 : NULL;
    value = value ? value + 1 : NULL;

    OptionId id = find_option(word, name);
    bool is_option = id != OPTION_COUNT && command_takes(command, id);
    bool is_setting = !is_option && is_long && command->takes_settings && setting_find(name) != SETTING_COUNT;
    if (is_option && !option_at(id)->value) {
        arguments->options[id] = "";
        return !value || error_usage(error, "--%s takes no value", option_at(id)->name);
    }
    value = value ? value : (*words)[1] ? *++*words : NULL;
    if (!is_option && !is_setting) {
        // Any other name may be a `let` of the input, which is not read yet.
        bool may_be_let = is_long && command->takes_settings && command->most_inputs > 0 && value;
        return (may_be_let && settings_set(&arguments->settings, name, value, NULL)) ||
               refuse_flag(command, word, name, error);
    }
    if (!value)
        return error_usage(error, "%s needs a value", word);
    if (is_option)
        arguments->options[id] = value;
    else if (!settings_set(&arguments->settings, name, value, error))
        return error_usage(error, "%s", error->message);
    return true;
}

static bool refuse_input(const Command *command, const Arguments *arguments, const char *word, Error *error)
{
    if (*command->name || path_exists(arguments->inputs[0]))
        return error_usage(error, "'%s' is one argument too many for %s", word, command_title(command));
    Suggestion suggestion = {.typed = arguments->inputs[0]};
    for (size_t i = 1; command_at(i); i++)
        suggestion_offer(&suggestion, command_at(i)->name);
    error_usage(error, "there is no command '%s'", arguments->inputs[0]);
    return suggestion_explain(&suggestion, error);
}

static bool check_complete(const Command *command, const Arguments *arguments, int inputs, Error *error)
{
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if ((command->required & OPTION_BIT(id)) && !arguments->options[id])
            return error_usage(error, "%s needs --%s", command->name, option_at(id)->name);
    if (inputs < command->fewest_inputs || (command->takes_child && !(arguments->child && *arguments->child)))
        return error_usage(error, "%s is missing an argument", command->name);
    if (arguments->options[OPTION_JSON] && arguments->options[OPTION_CSV])
        return error_usage(error, "give --json or --csv, not both");
    if (inputs == 2 && strcmp(arguments->inputs[0], "-") == 0 && strcmp(arguments->inputs[1], "-") == 0)
        return error_usage(error, "only one input can come from standard input");
    return true;
}

static bool parse_for(const Command *command, char *const *words, Arguments *arguments, Error *error)
{
    *arguments = (Arguments){0};
    int inputs = 0;
    for (bool flags_ended = false; *words && !arguments->child; words++) {
        const char *word = *words;
        if (!flags_ended && strcmp(word, "--") == 0) {
            flags_ended = true;
        } else if (!flags_ended && word[0] == '-' && word[1]) {
            if (!take_flag(command, &words, arguments, error))
                return false;
        } else if (command->takes_child) {
            arguments->child = words;
        } else if (inputs < command->most_inputs) {
            arguments->inputs[inputs++] = word;
        } else {
            return refuse_input(command, arguments, word, error);
        }
    }
    return arguments->options[OPTION_HELP] || check_complete(command, arguments, inputs, error);
}

// `occupancy` is a lesson as well as a command. With nothing to work out, the viewer gives the lesson.
static bool asks_for_lesson(const Command *command, char *const *words, Arguments *arguments)
{
    if (command->run != command_occupancy || !parse_for(command_at(0), words, arguments, &(Error){0}))
        return false;
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        if (settings_has(&arguments->settings, id))
            return false;
    return !arguments->settings.let_count && !arguments->options[OPTION_JSON] &&
           !arguments->options[OPTION_HELP] && tui_is_possible();
}

const Command *arguments_command(const char *word)
{
    return find_command(word) ? find_command(word) : command_at(0);
}

bool arguments_parse(char *const *words, const Command **found, Arguments *arguments, Error *error)
{
    const Command *named = find_command(*words);
    bool is_command = named && !asks_for_lesson(named, words, arguments);
    *found = is_command ? named : command_at(0);
    return parse_for(*found, words + is_command, arguments, error);
}
