#include "report/lesson.h"

#include "analysis/roofline.h"
#include "base/text.h"
#include "formats/json.h"
#include "gpu/occupancy.h"
#include "report/run.h"
#include "settings/knob.h"

#include <stdlib.h>
#include <string.h>

static json_t *setting_value(const Settings *settings, SettingId id)
{
    const SettingInfo *info = setting_info(id);
    char text[SETTING_TEXT_MAX];
    if (!settings_format(settings, info->name, text, sizeof text))
        return json_null();
    if (info->type == VALUE_SHAPE && !strchr(text, 'x'))
        return json_integer(strtoll(text, NULL, 10));
    bool is_number = info->type != VALUE_SHAPE && info->type != VALUE_CHOICE && info->type != VALUE_TEXT;
    json_t *value = is_number ? json_integer(settings_number(settings, id, 0)) : json_string(text);
    return value ? value : json_null();
}

// The report keeps its own meaning of a name that both have: `cycles`.
static void add_settings(json_t *values, const Run *run)
{
    Settings settings = run->settings;
    if (run_is_modelled(run))
        settings_in_force(&run->settings, &run->machine, run->kind == RUN_MODEL ? &run->launch : NULL,
                          &settings);
    json_t *own = json_object();
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        char name[SETTING_NAME_MAX];
        text_assign(name, sizeof name, setting_info(id)->name);
        for (char *dash = name; (dash = strchr(dash, '-'));)
            *dash = '_';
        json_object_set_new(own, name, setting_value(&settings, id));
    }
    for (int i = 0; i < settings.let_count; i++)
        json_object_set_new(own, settings.lets[i].name, json_integer(settings.lets[i].value));
    json_object_update_missing(values, own);
    json_decref(own);
}

static void add_launch(json_t *values, const Run *run)
{
    const Launch *launch = &run->launch;
    Occupancy fit = occupancy_compute(&run->machine.sm, occupancy_needs(launch));
    json_t *limited_by = json_array();
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        if (occupancy_is_limited_by(&fit, limit))
            json_array_append_new(limited_by, json_string(limit_words(limit)));
    }
    json_object_set_new(values, "fit",
                        json_pack("{s:i, s:i, s:f, s:i, s:o}", "blocks", fit.blocks, "warps", fit.warps,
                                  "occupancy", fit.fraction, "plain_blocks", fit.plain_blocks, "limited_by",
                                  limited_by));
    double blocks = (double)launch->blocks;
    json_object_set_new(
        values, "map",
        json_pack("{s:f, s:f, s:f, s:i}", "blocks", blocks, "threads",
                  blocks * launch->block_threads - launch->missing_threads, "warps",
                  blocks * launch->block_warps - launch->missing_threads / (double)launch->warp_size,
                  "warps_per_block", launch->block_warps));
}

// A report lists only the states that occur; in a sentence the others have a share too.
static void add_absent_states(json_t *states)
{
    for (WarpState state = STATE_ACTIVE; json_is_object(states) && state < STATE_COUNT; state++) {
        if (!json_object_get(states, state_name(state)))
            json_object_set_new(states, state_name(state), json_real(0));
    }
}

json_t *lesson_values(const Run *run)
{
    json_t *values = run_has_warps(run) && !run->timeline ? json_object() : run_report_json(run);
    add_settings(values, run);
    if (run->kind == RUN_MODEL) {
        add_launch(values, run);
        add_absent_states(json_object_get(values, "states"));
    }
    return values;
}

bool lesson_has_figure(const Run *run, const char *key, Error *error)
{
    json_t *report = run_report_json(run), *units = json_object();
    UnitShare shares[UNIT_SHARE_COUNT];
    units_by_share(&(Metrics){0}, shares);
    for (size_t i = 0; i < UNIT_SHARE_COUNT; i++)
        json_object_set_new(units, shares[i].key, json_null());
    json_object_set_new(report, "units", units);
    add_absent_states(json_object_get(report, "states"));
    const json_t *value = report_json_at(report, key, error);
    bool has = json_is_number(value) || json_is_null(value);
    if (value && !has)
        error_set(error, "'%s' is not a number", key);
    if (!has)
        error->kind = ERROR_USAGE;
    json_decref(report);
    return has;
}
