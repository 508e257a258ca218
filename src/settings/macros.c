// What a compiler is told about source code: -D and -I.
#include "settings/settings.h"

#include "base/text.h"

#include <string.h>

const Macro *settings_find_macro(const Settings *settings, const char *name)
{
    for (int i = 0; i < settings->macro_count; i++)
        if (strcmp(settings->macros[i].name, name) == 0)
            return &settings->macros[i];
    return NULL;
}

bool settings_define(Settings *settings, const char *definition, Error *error)
{
    size_t length = 0;
    while (text_is_name_character(definition[length]))
        length++;
    const char *value = definition[length] ? definition + length + 1 : "1";
    if (length == 0 || text_is_digit(*definition) || (definition[length] && definition[length] != '='))
        return error_set(error, "a macro is NAME or NAME=VALUE, not '%.60s'", definition);
    if (length >= SETTING_NAME_MAX || strlen(value) >= SETTINGS_SHORT_TEXT || strpbrk(value, "\r\n") ||
        text_ends(value, "\\"))
        return error_set(error,
                         "a macro's name has under %d characters, and its value is one line of under %d",
                         SETTING_NAME_MAX, SETTINGS_SHORT_TEXT);
    Macro macro = {0};
    memcpy(macro.name, definition, length);
    text_assign(macro.value, sizeof macro.value, value);
    const Macro *known = settings_find_macro(settings, macro.name);
    if (!known && settings->macro_count == SETTINGS_MAX_MACROS)
        return error_set(error, "more macros than the limit of %d", SETTINGS_MAX_MACROS);
    settings->macros[known ? known - settings->macros : settings->macro_count++] = macro;
    return true;
}

bool settings_add_include(Settings *settings, const char *folder, Error *error)
{
    size_t used = strlen(settings->includes);
    if (!*folder || strchr(folder, '\n') || used + strlen(folder) + 1 >= sizeof settings->includes)
        return error_set(error,
                         "folders of headers need names of one line, and of under %zu characters in all",
                         sizeof settings->includes);
    text_print(settings->includes + used, sizeof settings->includes - used, "%s\n", folder);
    return true;
}
