// A sweep's values and its life. sweep_work.c runs it.
#include "workspace/sweep.h"

#include "analysis/streams/verdict.h"
#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/document.h"
#include "settings/knob.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { AROUND_POINTS = 16, WARPS_PER_SCHEDULER_SHOWN = 8 };

// The number behind "13", "48KiB" or a one-dimensional "256". `*number` is NaN for other valid values.
static bool read_value(const char *name, const char *value, double *number, Error *error)
{
    Settings one = {0};
    if (!settings_set(&one, name, value, error))
        return false;
    SettingId id = setting_find(name);
    ValueType type = id == SETTING_COUNT ? VALUE_INTEGER : setting_info(id)->type;
    int64_t whole;
    if (id == SETTING_COUNT)
        *number = (double)one.lets[0].value;
    else if (type == VALUE_SHAPE || type == VALUE_TEXT)
        *number = number_integer(value, NUMBER_POINT, &whole, NULL) ? (double)whole : NAN;
    else
        *number = type == VALUE_CHOICE ? NAN : (double)one.numbers[id];
    return true;
}

static bool add_point(Sweep *sweep, const char *value, Error *error)
{
    double number;
    if (sweep->count == SWEEP_MAX_POINTS)
        return error_set(error, "a sweep has at most %d points; give it a larger step", SWEEP_MAX_POINTS);
    if (!read_value(sweep->name, value, &number, error))
        return false;
    sweep->is_numeric =
        sweep->count ? sweep->is_numeric && number > sweep->points[sweep->count - 1].number : !isnan(number);
    ARRAY_PUSH(sweep->points, sweep->count, sweep->capacity,
               (SweepPoint){.sweep = sweep,
                            .value = text_copy(value),
                            .number = number,
                            .result = NAN,
                            .estimate = NAN,
                            .metrics = metrics_unknown(PROVENANCE_MODEL)});
    return true;
}

static bool add_numbers(Sweep *sweep, double first, double last, double step, Error *error)
{
    SettingId id = setting_find(sweep->name);
    ValueType type = id == SETTING_COUNT ? VALUE_INTEGER : setting_info(id)->type;
    for (int i = 0; first + i * step <= last; i++) {
        char value[64];
        text_print(value, sizeof value, "%.0f", first + i * step);
        if (type == VALUE_BANDWIDTH) {
            Settings one = {0};
            settings_set_number(&one, id, (int64_t)(first + i * step));
            settings_format(&one, sweep->name, value, sizeof value);
        }
        if (!add_point(sweep, value, error))
            return false;
    }
    return true;
}

static bool add_range(Sweep *sweep, char *range, Error *error)
{
    const char *first_text = strsep(&range, ":"), *last_text = strsep(&range, ":");
    double first, last, step = 1;
    if (!read_value(sweep->name, first_text, &first, error) ||
        !read_value(sweep->name, last_text, &last, error))
        return false;
    if (isnan(first) || isnan(last))
        return error_set(error, "a range runs between numbers; list other values with commas");
    if (range && !number_real(range, NUMBER_POINT, &step, NULL) &&
        !read_value(sweep->name, range, &step, error))
        return false;
    if (last < first || !(step >= 1) || step != floor(step))
        return error_set(error, "a range A:B:STEP needs A <= B and a whole step of at least 1");
    return add_numbers(sweep, first, last, step, error);
}

static bool add_list(Sweep *sweep, char *list, Error *error)
{
    while (list)
        if (!add_point(sweep, text_trim(strsep(&list, ",")), error))
            return false;
    return true;
}

// The stops of the what-if knob on both sides of the present value.
static bool add_knob_stops(Sweep *sweep, const Run *run, Error *error)
{
    Settings now;
    run_settings_in_force(run, &now);
    if (setting_find(sweep->name) == SETTING_WARPS) {
        int64_t wanted = MAX(AROUND_POINTS, WARPS_PER_SCHEDULER_SHOWN * run->machine.sm.schedulers);
        int64_t most = MAX(wanted, (settings_number(&now, SETTING_WARPS, 1) + 7) / 8 * 8 + 8);
        return add_numbers(sweep, 1, (double)MIN(most, run->machine.sm.max_warps), 1, error);
    }
    int direction = -1;
    for (int steps = 0; sweep->count < AROUND_POINTS; steps++) {
        char value[SETTING_TEXT_MAX];
        if (direction > 0 && settings_format(&now, sweep->name, value, sizeof value) &&
            !add_point(sweep, value, error))
            return false;
        Settings change = {0};
        if ((direction > 0 || steps < AROUND_POINTS / 2) &&
            settings_step(&change, &now, sweep->name, direction))
            settings_merge(&now, &change);
        else if (direction < 0)
            direction = 1;
        else
            break;
    }
    return sweep->count > 1 ||
           error_set(error, "give the values of %s, as in %s=a,b,c", sweep->name, sweep->name);
}

static bool read_vary(Sweep *sweep, const Run *run, char *values, Error *error)
{
    const char *name = text_trim(strsep(&values, "="));
    SettingId id = setting_find(name);
    Settings let = {0};
    if (id == SETTING_COUNT &&
        (!settings_set_let(&let, name, 0, error) || !settings_check_lets(&let, &run->settings, error)))
        return false;
    if (id != SETTING_COUNT && !(setting_info(id)->scopes & run_scopes(run)))
        return error_set(error, "%s has no effect on this kind of input", setting_info(id)->name);
    text_assign(sweep->name, sizeof sweep->name, id == SETTING_COUNT ? name : setting_info(id)->name);
    if (!values)
        return add_knob_stops(sweep, run, error);
    return strchr(values, ':') && id != SETTING_ARGS ? add_range(sweep, values, error)
                                                     : add_list(sweep, values, error);
}

Sweep *sweep_new(const Run *run, const char *vary, Error *error)
{
    if (!run_is_modelled(run)) {
        error_usage(error,
                    "%s was not modelled, so its settings cannot be varied: sweep a sketch, a kernel or a "
                    "stream program",
                    run->name);
        return NULL;
    }
    Sweep *sweep = alloc_new(1, sizeof *sweep);
    sweep->vary = text_copy(vary);
    sweep->kind = run->kind;
    sweep->document = document_keep(run->document);
    sweep->overrides = run->overrides;
    sweep->references = 1;
    char *copy = text_copy(vary);
    bool read = read_vary(sweep, run, copy, error);
    free(copy);
    sweep->reports = alloc_new(sweep->count, sizeof(json_t *));
    settings_unset(&sweep->overrides, sweep->name);
    if (read)
        return sweep;
    if (error)
        error->kind = ERROR_USAGE;
    sweep_release(sweep);
    return NULL;
}

static bool has_same_value(const Settings *a, const Settings *b, const char *name)
{
    char in_a[SETTING_TEXT_MAX], in_b[SETTING_TEXT_MAX];
    settings_format(a, name, in_a, sizeof in_a);
    settings_format(b, name, in_b, sizeof in_b);
    return strcmp(in_a, in_b) == 0;
}

static bool is_same_sweep(const Sweep *a, const Sweep *b)
{
    bool same = a->document == b->document && a->count == b->count &&
                a->overrides.let_count == b->overrides.let_count;
    for (size_t i = 0; same && i < a->count; i++)
        same = strcmp(a->points[i].value, b->points[i].value) == 0;
    for (SettingId id = 0; same && id < SETTING_COUNT; id++)
        same = has_same_value(&a->overrides, &b->overrides, setting_info(id)->name);
    for (int i = 0; same && i < a->overrides.let_count; i++)
        same = has_same_value(&a->overrides, &b->overrides, a->overrides.lets[i].name);
    return same;
}

Sweep *sweep_follow(Sweep *sweep, const Run *run)
{
    Sweep *followed = sweep_new(run, sweep->vary, NULL);
    if (!followed || !is_same_sweep(sweep, followed))
        return followed;
    sweep_release(followed);
    return sweep_keep(sweep);
}

Sweep *sweep_keep(Sweep *sweep)
{
    sweep->references++;
    return sweep;
}

void sweep_release(Sweep *sweep)
{
    if (!sweep || --sweep->references > 0)
        return;
    for (size_t i = 0; i < sweep->count; i++) {
        free(sweep->points[i].value);
        free(sweep->points[i].failure);
        json_decref(sweep->reports[i]);
    }
    document_release(sweep->document);
    free(sweep->points);
    free((void *)sweep->reports);
    free(sweep->vary);
    free(sweep);
}

bool sweep_is_complete(const Sweep *sweep)
{
    return sweep->done == sweep->count;
}

void sweep_point_record(SweepPoint *point, const Run *run, const LittlesLaw *law, const Error *error)
{
    point->is_done = true;
    if (error->kind != ERROR_NONE) {
        point->failure = text_copy(error->message);
        return;
    }
    Sweep *sweep = point->sweep;
    if (sweep->make_report)
        sweep->reports[point - sweep->points] = sweep->make_report(run);
    if (run->kind == RUN_STREAMS) {
        point->result = (double)schedule_span_ns(run->schedule);
    } else {
        point->metrics = timeline_metrics(run->timeline);
        point->result = point->metrics.issue_efficiency;
        point->law = *law;
        point->estimate = littles_law_efficiency(&point->law, &point->metrics);
        point->is_round_robin = run->machine.policy == POLICY_ROUND_ROBIN;
    }
}
