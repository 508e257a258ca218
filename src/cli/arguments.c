#include "cli/arguments.h"

#include "base/alloc.h"
#include "base/text.h"
#include "program/script/formulas.h"
#include "tui/tui.h"

#include <stdlib.h>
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

static bool take_option(OptionId id, const char *value, Arguments *arguments, Error *error)
{
    if (id == OPTION_DEFINE || id == OPTION_INCLUDE)
        return (id == OPTION_DEFINE ? settings_define : settings_add_include)(&arguments->settings, value,
                                                                              error) ||
               error_usage(error, "%s", error->message);
    if (id == OPTION_EXPECT && arguments->expectation_count == MOST_EXPECTATIONS)
        return error_usage(error, "--expect may be given at most %d times", MOST_EXPECTATIONS);
    if (id == OPTION_EXPECT)
        arguments->expectations[arguments->expectation_count++] = value;
    if (arguments->options[id] && (id == OPTION_VARY || id == OPTION_FIRST || id == OPTION_SECOND))
        return error_usage(error, "--%s is given twice%s", option_at(id)->name,
                           id == OPTION_VARY
                               ? "; a sweep varies one setting, so run one for each value of the other"
                               : "; put all of its flags in one pair of quotes");
    arguments->options[id] = value;
    return true;
}

// Elsewhere the later of two values holds. In a comparison they were surely meant for one side each.
static bool take_setting(const Command *command, const char *name, const char *value, Arguments *arguments,
                         Error *error)
{
    char before[SETTING_TEXT_MAX], after[SETTING_TEXT_MAX];
    bool was_given = settings_format(&arguments->settings, name, before, sizeof before);
    if (!settings_set(&arguments->settings, name, value, error))
        return error_usage(error, "%s", error->message);
    settings_format(&arguments->settings, name, after, sizeof after);
    if (was_given && command_takes(command, OPTION_FIRST) && strcmp(before, after) != 0)
        return error_usage(error,
                           "--%s is given twice, and would hold for both sides. Try: --first '--%s %.60s' "
                           "--second '--%s %.60s'",
                           name, name, before, name, after);
    return true;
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
        Settings trial = arguments->settings;
        return may_be_let && settings_set(&trial, name, value, NULL)
                   ? take_setting(command, name, value, arguments, error)
                   : refuse_flag(command, word, name, error);
    }
    if (!value)
        return error_usage(error, "%s needs a value", word);
    return is_option ? take_option(id, value, arguments, error)
                     : take_setting(command, name, value, arguments, error);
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

// Splits at spaces outside quotes, in place. The list ends in NULL.
static char **split_words(char *text)
{
    char **words = (char **)alloc_new(strlen(text) + 1, sizeof *words), *to = text, quote = 0;
    size_t count = 0;
    bool is_in_word = false;
    for (char *at = text; *at; at++) {
        bool parts = !quote && text_is_space(*at);
        if (!parts && !is_in_word)
            words[count++] = to;
        if (parts && is_in_word)
            *to++ = '\0';
        else if (*at == quote || (!quote && (*at == '\'' || *at == '"')))
            quote = quote ? 0 : *at;
        else if (!parts)
            *to++ = *at;
        is_in_word = !parts;
    }
    *to = '\0';
    return words;
}

// The settings of one side of a comparison.
static bool read_side(const Arguments *arguments, OptionId id, Settings *side, Error *error)
{
    const Command settings_alone = {
        .name = id == OPTION_FIRST ? "--first" : "--second", .most_inputs = 1, .takes_settings = true};
    Arguments *own = alloc_new(1, sizeof *own);
    own->settings = arguments->settings;
    char *text = text_copy(arguments->options[id] ? arguments->options[id] : ""), **list = split_words(text);
    bool is_good = true;
    for (char *const *words = list; is_good && *words; words++)
        is_good = (*words)[0] == '-' && (*words)[1]
                      ? take_flag(&settings_alone, &words, own, error)
                      : error_usage(error, "%s takes flags, such as '--kernel NAME', not '%.60s'",
                                    settings_alone.name, *words);
    *side = own->settings;
    free((void *)list);
    free(text);
    free(own);
    return is_good;
}

static bool read_sides(Arguments *arguments, Error *error)
{
    if (!arguments->inputs[1] && !arguments->options[OPTION_FIRST] && !arguments->options[OPTION_SECOND])
        return error_usage(error, "compare needs a second input, or --first and --second");
    if (!arguments->inputs[1] && strcmp(arguments->inputs[0], "-") == 0)
        return error_usage(error, "standard input can be read only once; save it to a file");
    arguments->inputs[1] = arguments->inputs[1] ? arguments->inputs[1] : arguments->inputs[0];
    return read_side(arguments, OPTION_FIRST, &arguments->sides[0], error) &&
           read_side(arguments, OPTION_SECOND, &arguments->sides[1], error);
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
    if (arguments->options[OPTION_HELP])
        return true;
    if (!check_complete(command, arguments, inputs, error))
        return false;
    // The macros that a formula names may come from --vary, --first or --second.
    if (command_takes(command, OPTION_FIRST))
        return read_sides(arguments, error);
    return arguments->options[OPTION_VARY] || formulas_apply(&arguments->settings, error);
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
