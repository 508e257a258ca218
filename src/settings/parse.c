// A setting's value as text: reading it, with a message for each way in which it can be wrong.
#include "settings/settings.h"

#include "base/number.h"
#include "base/text.h"
#include "gpu/machine.h"
#include "settings/suppose.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// Exactly, so that it reads back: in the largest of `units` that divides it.
static ShortText in_units(int64_t value, int base, const char *const units[4])
{
    ShortText out;
    int unit = 0;
    for (; unit < 3 && value != 0 && value % base == 0; unit++)
        value /= base;
    text_print(out.text, sizeof out.text, "%" PRId64 "%s", value, units[unit]);
    return out;
}

ShortText setting_number_text(SettingId id, int64_t value)
{
    ShortText out;
    ValueType type = setting_info(id)->type;
    if (type == VALUE_BYTES)
        return in_units(value, 1024, (const char *const[]){"", "KiB", "MiB", "GiB"});
    if (type == VALUE_BANDWIDTH)
        return in_units(value, 1000, (const char *const[]){"B/s", "kB/s", "MB/s", "GB/s"});
    if (type == VALUE_FLOP_RATE)
        return in_units(value, 1000, (const char *const[]){"FLOP/s", "kFLOP/s", "MFLOP/s", "GFLOP/s"});
    const char *choice = setting_choice(id, (int)value);
    if (choice)
        text_assign(out.text, sizeof out.text, choice);
    else
        text_print(out.text, sizeof out.text, "%" PRId64, value);
    return out;
}

static bool parse_choice(SettingId id, const char *text, int64_t *value, Error *error)
{
    Suggestion suggestion = {.typed = text};
    *value = id == SETTING_GPU ? machine_find(text) : -1;
    for (int i = 0; *value < 0 && setting_choice(id, i); i++) {
        if (text_same_name(setting_choice(id, i), text))
            *value = i;
        suggestion_offer(&suggestion, setting_choice(id, i));
    }
    if (*value >= 0)
        return true;
    error_set(error, "there is no %s '%.60s'", setting_info(id)->name, text);
    suggestion_explain(&suggestion, error);
    for (int i = 0; setting_choice(id, i); i++)
        error_append(error, "%s%s", i ? ", " : "\nChoose from ", setting_choice(id, i));
    return false;
}

static bool check_range(SettingId id, const char *text, int64_t value, Error *error)
{
    const SettingInfo *info = setting_info(id);
    if (value >= info->min && value <= info->max)
        return true;
    return error_set(error, "%s %.60s is out of range: it goes from %s to %s", info->name, text,
                     setting_number_text(id, info->min).text, setting_number_text(id, info->max).text);
}

static bool read_number(ValueType type, const char *text, int64_t *value, Error *error)
{
    if (type == VALUE_INTEGER)
        return number_typed_integer(text, value, error);
    if (type == VALUE_BYTES)
        return units_parse_bytes(text, value, error);
    double rate = 0;
    if (!(type == VALUE_FLOP_RATE ? units_parse_flop_rate : units_parse_bandwidth)(text, &rate, error))
        return false;
    *value = llround(fmin(rate, 9e18));
    return true;
}

static bool parse_number(SettingId id, const char *text, int64_t *value, Error *error)
{
    Error cause = {0};
    if (!read_number(setting_info(id)->type, text, value, &cause))
        return error_set(error, "%s: %s", setting_info(id)->name, cause.message);
    return check_range(id, text, *value, error);
}

static bool parse_shape(Settings *settings, SettingId id, const char *text, Error *error)
{
    Dim3 shape;
    int64_t count = 0;
    bool is_number = !strpbrk(text, "xX") && number_typed_integer(text, &count, NULL);
    bool is_shape = dim3_parse(text, &shape);
    if (is_number && is_shape && count != dim3_count(shape))
        return error_set(error, "%s '%s' reads two ways: write %" PRId64 " or %s", setting_info(id)->name,
                         text, count, dim3_text(shape).text);
    if (is_number && count >= 1 && count <= INT32_MAX)
        shape = (Dim3){(uint32_t)count, 1, 1};
    else if (!is_shape)
        return error_set(error,
                         "%s: '%.60s' is not a shape such as 256, 16x16 or 8x8x4, with sides from 1 to %d",
                         setting_info(id)->name, text, INT32_MAX);
    if (!check_range(id, text, dim3_count(shape), error))
        return false;
    settings_set_shape(settings, id, shape);
    return true;
}

static char *unquote(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || !strchr("'\"", text[0]) || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text_trim(text + 1);
}

bool settings_parse(Settings *settings, SettingId id, const char *value, Error *error)
{
    const SettingInfo *info = setting_info(id);
    char copy[SETTING_TEXT_MAX];
    if (strlen(value) >= sizeof copy)
        return error_set(error, "%s is longer than the limit of %zu characters", info->name, sizeof copy - 1);
    text_assign(copy, sizeof copy, value);
    text_straighten(copy);
    const char *text = unquote(text_trim(copy));
    if (!*text && id != SETTING_ARGS)
        return error_set(error, "%s needs a value: %s %s", info->name, info->name, info->syntax);
    if (info->type == VALUE_SHAPE)
        return parse_shape(settings, id, text, error);
    int64_t number = 0;
    if (id == SETTING_SUPPOSE && !suppositions_parse(text, &(Suppositions){0}, error))
        return false;
    if (info->type == VALUE_TEXT)
        text_assign(settings_text(settings, id), SETTING_TEXT_MAX, text);
    else if (!(info->type == VALUE_CHOICE ? parse_choice : parse_number)(id, text, &number, error))
        return false;
    settings_set_number(settings, id, number);
    return true;
}

bool settings_set(Settings *settings, const char *name, const char *value, Error *error)
{
    if (settings_find_macro(settings, name)) {
        char definition[SETTING_TEXT_MAX];
        return settings_define(settings, text_print(definition, sizeof definition, "%s=%s", name, value),
                               error);
    }
    SettingId id = settings_find(settings, name);
    if (id != SETTING_COUNT && id != SETTING_KERNEL && strchr(value, '{'))
        return settings_set_formula(settings, id, value, error);
    if (id != SETTING_COUNT && settings_parse(settings, id, value, error))
        return true;
    int64_t number = 0;
    bool may_be_let = id == SETTING_COUNT || setting_info(id)->yields_to_let;
    if (may_be_let && *name && number_typed_integer(value, &number, NULL))
        return settings_set_let(settings, name, number, error);
    if (id != SETTING_COUNT)
        return false;
    if (settings_find_let(settings, name))
        return error_set(error, "%s: '%.60s' is not a whole number", name, value);
    settings_refuse_name(settings, name, error);
    if (!settings_suggest(settings, name))
        error_append(error, " (a file's own let takes a whole number)");
    return false;
}
