// Holding, layering and writing out the values of settings.
#include "settings/settings.h"

#include "base/alloc.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

// Two spellings of one thing cannot both hold.
static void mark_given(Settings *settings, SettingId id)
{
    static const SettingId rivals[][2] = {{SETTING_WARPS, SETTING_BLOCK},
                                          {SETTING_MAX_WARPS, SETTING_MAX_THREADS}};
    for (size_t i = 0; i < COUNT_OF(rivals); i++)
        for (int side = 0; side < 2; side++)
            if (rivals[i][side] == id)
                settings->given[rivals[i][!side]] = false;
    settings->given[id] = true;
}

void settings_set_shape(Settings *settings, SettingId id, Dim3 shape)
{
    *(id == SETTING_GRID ? &settings->grid : &settings->block) = shape;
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
    if (setting_find(name) != SETTING_COUNT)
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
    SettingId id = setting_find(name);
    if (id != SETTING_COUNT) {
        bool was_given = settings->given[id];
        settings->given[id] = false;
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
        base->numbers[id] = over->numbers[id];
        mark_given(base, id);
    }
    if (over->given[SETTING_GRID])
        base->grid = over->grid;
    if (over->given[SETTING_BLOCK])
        base->block = over->block;
    if (over->given[SETTING_KERNEL])
        text_assign(base->kernel, sizeof base->kernel, over->kernel);
    if (over->given[SETTING_ARGS])
        text_assign(base->args, sizeof base->args, over->args);
    for (int i = 0; i < over->let_count; i++)
        settings_set_let(base, over->lets[i].name, over->lets[i].value, NULL);
}

bool settings_format(const Settings *settings, const char *name, char *text, size_t size)
{
    SettingId id = setting_find(name);
    text_assign(text, size, "");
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
        text_assign(text, size, id == SETTING_KERNEL ? settings->kernel : settings->args);
    else if (type == VALUE_SHAPE)
        text_assign(text, size, dim3_text(id == SETTING_GRID ? settings->grid : settings->block).text);
    else
        text_assign(text, size, setting_number_text(id, settings->numbers[id]).text);
    return true;
}
