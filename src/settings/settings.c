// Holding, layering and writing out the values of settings.
#include "settings/settings.h"

#include "base/alloc.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void drop_formula(Settings *settings, SettingId id)
{
    for (int i = 0; i < settings->formula_count; i++)
        if (settings->formulas[i].id == id)
            settings->formulas[i] = settings->formulas[--settings->formula_count];
}

static void forget(Settings *settings, SettingId id)
{
    settings->given[id] = false;
    drop_formula(settings, id);
}

// Two spellings of one thing cannot both hold.
static void mark_given(Settings *settings, SettingId id)
{
    static const SettingId rivals[][2] = {{SETTING_WARPS, SETTING_BLOCK},
                                          {SETTING_GRID, SETTING_THREADS},
                                          {SETTING_MAX_WARPS, SETTING_MAX_THREADS}};
    for (size_t i = 0; i < COUNT_OF(rivals); i++)
        for (int side = 0; side < 2; side++)
            if (rivals[i][side] == id)
                forget(settings, rivals[i][!side]);
    drop_formula(settings, id);
    settings->given[id] = true;
}

void settings_set_shape(Settings *settings, SettingId id, Dim3 shape)
{
    *(id == SETTING_GRID      ? &settings->grid
      : id == SETTING_BLOCK   ? &settings->block
      : id == SETTING_THREADS ? &settings->threads
                              : &settings->cluster) = shape;
    settings->numbers[id] = dim3_count(shape);
    mark_given(settings, id);
}

void settings_set_number(Settings *settings, SettingId id, int64_t value)
{
    if (setting_info(id)->type == VALUE_SHAPE) {
        settings_set_shape(settings, id, (Dim3){(uint32_t)value, 1, 1});
        return;
    }
    settings->numbers[id] = value;
    mark_given(settings, id);
}

Dim3 settings_shape(const Settings *settings, SettingId id)
{
    return id == SETTING_GRID      ? settings->grid
           : id == SETTING_BLOCK   ? settings->block
           : id == SETTING_THREADS ? settings->threads
                                   : settings->cluster;
}

char *settings_text(const Settings *settings, SettingId id)
{
    return (char *)(id == SETTING_KERNEL ? settings->kernel
                    : id == SETTING_ARGS ? settings->args
                                         : settings->suppose);
}

bool settings_set_formula(Settings *settings, SettingId id, const char *text, Error *error)
{
    forget(settings, id);
    if (strlen(text) >= SETTINGS_SHORT_TEXT || settings->formula_count == SETTINGS_MAX_FORMULAS)
        return error_set(error, "at most %d settings may hold braces, each in under %d characters",
                         SETTINGS_MAX_FORMULAS, SETTINGS_SHORT_TEXT);
    Formula *formula = &settings->formulas[settings->formula_count++];
    formula->id = id;
    text_assign(formula->text, sizeof formula->text, text);
    return true;
}

SettingId settings_find(const Settings *settings, const char *name)
{
    return settings_find_let(settings, name) || settings_find_macro(settings, name) ? SETTING_COUNT
                                                                                    : setting_find(name);
}

static int let_index(const Settings *settings, const char *name)
{
    for (int i = 0; i < settings->let_count; i++)
        if (text_same_name(settings->lets[i].name, name))
            return i;
    return -1;
}

const Let *settings_find_let(const Settings *settings, const char *name)
{
    int index = let_index(settings, name);
    return index < 0 ? NULL : &settings->lets[index];
}

bool settings_set_let(Settings *settings, const char *name, int64_t value, Error *error)
{
    SettingId id = setting_find(name);
    if (id != SETTING_COUNT && !setting_info(id)->yields_to_let)
        return error_set(error, "'%s' is a setting; give the let another name", name);
    if (strlen(name) >= SETTING_NAME_MAX)
        return error_set(error, "the name '%.30s...' is longer than the limit of %d characters", name,
                         SETTING_NAME_MAX - 1);
    int index = let_index(settings, name);
    if (index < 0 && settings->let_count == SETTINGS_MAX_LETS)
        return error_set(error, "more lets than the limit of %d", SETTINGS_MAX_LETS);
    Let *let = &settings->lets[index < 0 ? settings->let_count++ : index];
    *let = (Let){.value = value};
    for (size_t i = 0; name[i]; i++)
        let->name[i] = name[i] == '-' ? '_' : text_lower(name[i]);
    return true;
}

bool settings_unset(Settings *settings, const char *name)
{
    const Macro *macro = settings_find_macro(settings, name);
    if (macro) {
        settings->macros[macro - settings->macros] = settings->macros[settings->macro_count - 1];
        settings->macro_count--;
        return true;
    }
    SettingId id = settings_find(settings, name);
    if (id != SETTING_COUNT) {
        bool was_given = settings->given[id];
        forget(settings, id);
        return was_given;
    }
    int index = let_index(settings, name);
    if (index < 0)
        return false;
    Let *let = &settings->lets[index];
    memmove(let, let + 1, (size_t)(--settings->let_count - index) * sizeof *let);
    return true;
}

bool settings_refuse_name(const Settings *declared, const char *name, Error *error)
{
    const char *meant = settings_suggest(declared, name);
    error_set(error, "there is no setting '%.60s'", name);
    if (meant)
        return error_append(error, "; did you mean '%s'?", meant);
    for (int i = 0; declared && i < declared->let_count; i++)
        error_append(error, "%s%s", i ? ", " : "; this file's own are ", declared->lets[i].name);
    return false;
}

bool settings_check_lets(const Settings *given, const Settings *declared, Error *error)
{
    for (int i = 0; i < given->let_count; i++) {
        if (declared && settings_find_let(declared, given->lets[i].name))
            continue;
        char name[SETTING_NAME_MAX];
        text_assign(name, sizeof name, given->lets[i].name);
        for (char *mark = name; (mark = strchr(mark, '_'));)
            *mark = '-';
        SettingId id = setting_find(name);
        if (id != SETTING_COUNT &&
            !settings_parse(&(Settings){0}, id, units_count(given->lets[i].value).text, error))
            return false;
        return settings_refuse_name(declared, name, error);
    }
    return true;
}

void settings_merge(Settings *base, const Settings *over)
{
    if (over->given[SETTING_WARPS])
        base->given[SETTING_GRID] = false;
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (!over->given[id])
            continue;
        if (setting_info(id)->type == VALUE_TEXT)
            text_assign(settings_text(base, id), SETTING_TEXT_MAX, settings_text(over, id));
        if (setting_info(id)->type == VALUE_SHAPE)
            settings_set_shape(base, id, settings_shape(over, id));
        else
            settings_set_number(base, id, over->numbers[id]);
    }
    for (int i = 0; i < over->macro_count; i++) {
        char *definition = text_format("%s=%s", over->macros[i].name, over->macros[i].value);
        settings_define(base, definition, NULL);
        free(definition);
    }
    if (*over->includes)
        text_assign(base->includes, sizeof base->includes, over->includes);
    base->totals_only |= over->totals_only;
    for (int i = 0; i < over->let_count; i++)
        settings_set_let(base, over->lets[i].name, over->lets[i].value, NULL);
}

bool settings_format(const Settings *settings, const char *name, char *text, size_t size)
{
    SettingId id = settings_find(settings, name);
    const Macro *macro = settings_find_macro(settings, name);
    text_assign(text, size, macro ? macro->value : "");
    if (macro)
        return true;
    if (id == SETTING_COUNT) {
        const Let *let = settings_find_let(settings, name);
        if (let)
            text_print(text, size, "%" PRId64, let->value);
        return let != NULL;
    }
    if (!settings->given[id])
        return false;
    ValueType type = setting_info(id)->type;
    if (type == VALUE_TEXT)
        text_assign(text, size, settings_text(settings, id));
    else if (type == VALUE_SHAPE)
        text_assign(text, size, dim3_text(settings_shape(settings, id)).text);
    else
        text_assign(text, size, setting_number_text(id, settings->numbers[id]).text);
    return true;
}
