// A sweep's values and its life. sweep_work.c runs it.
#include "workspace/sweep.h"

#include "analysis/streams/verdict.h"
#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/document.h"
#include "formats/json.h"
#include "formats/kernel/kernel_file.h"
#include "gpu/machine_table.h"
#include "gpu/occupancy.h"
#include "settings/knob.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { AROUND_POINTS = 16, WARPS_PER_SCHEDULER_SHOWN = 8 };

// The number behind "13", "48KiB" or a one-dimensional "256". `*number` is NaN for other valid values.
static bool read_value(const Sweep *sweep, const char *value, double *number, Error *error)
{
    const char *name = sweep->name;
    int64_t whole;
    if (settings_find_macro(&sweep->overrides, name)) {
        *number = number_integer(value, NUMBER_POINT, &whole, NULL) ? (double)whole : NAN;
        return true;
    }
    Settings one = {0};
    if (sweep->is_let)
        settings_set_let(&one, name, 0, NULL);
    if (!settings_set(&one, name, value, error))
        return false;
    SettingId id = settings_find(&one, name);
    ValueType type = id == SETTING_COUNT ? VALUE_INTEGER : setting_info(id)->type;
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
    if (!read_value(sweep, value, &number, error))
        return false;
    sweep->is_numeric =
        sweep->count ? sweep->is_numeric && number > sweep->points[sweep->count - 1].number : !isnan(number);
    ARRAY_PUSH(sweep->points, sweep->count, sweep->capacity,
               (SweepPoint){.sweep = sweep,
                            .value = text_copy(value),
                            .number = number,
                            .result = NAN,
                            .estimate = NAN,
                            .threads = NAN,
                            .span_ns = NAN,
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
        if (type == VALUE_BANDWIDTH || type == VALUE_FLOP_RATE) {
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
    if (!read_value(sweep, first_text, &first, error) || !read_value(sweep, last_text, &last, error))
        return false;
    if (isnan(first) || isnan(last))
        return error_set(error, "a range runs between numbers; list other values with commas");
    if (range && !number_real(range, NUMBER_POINT, &step, NULL) && !read_value(sweep, range, &step, error))
        return false;
    if (last < first || !(step >= 1) || step != floor(step))
        return error_set(error, "a range A:B:STEP needs A <= B and a whole step of at least 1");
    return add_numbers(sweep, first, last, step, error);
}

// Up to the next comma that is outside the brackets of `scan<float, 32>`.
static char *take_value(char **list)
{
    char *value = *list, *at = value;
    for (int depth = 0; *at && (depth > 0 || *at != ','); at++)
        depth += (*at == '<') - (*at == '>');
    *list = *at ? at + 1 : NULL;
    *at = '\0';
    return value;
}

static bool add_list(Sweep *sweep, char *list, Error *error)
{
    while (list)
        if (!add_point(sweep, text_trim(take_value(&list)), error))
            return false;
    return true;
}

// The stops of the what-if knob on both sides of the present value.
static bool add_knob_stops(Sweep *sweep, const Run *run, Error *error)
{
    Settings now;
    run_settings_in_force(run, &now);
    if (settings_find(&now, sweep->name) == SETTING_WARPS) {
        int64_t wanted = MAX(AROUND_POINTS, WARPS_PER_SCHEDULER_SHOWN * run->machine.sm.schedulers);
        int64_t most = MAX(wanted, (settings_number(&now, SETTING_WARPS, 1) + 7) / 8 * 8 + 8);
        return add_numbers(sweep, 1, (double)MIN(most, run->machine.sm.max_warps), 1, error);
    }
    if (setting_find(sweep->name) == SETTING_MAX_BLOCKS && run->kind == RUN_MODEL &&
        run->machine.capability > 0) {
        SmLimits sm = run->machine.sm;
        sm.max_blocks = machine_as_built(machine_find(run->machine.name)).sm.max_blocks;
        return add_numbers(sweep, 1, MAX(occupancy_compute(&sm, occupancy_needs(&run->launch)).blocks, 2), 1,
                           error);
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
    SettingId id = settings_find(&run->settings, name);
    bool is_macro =
        id == SETTING_COUNT && run->document->kind == DOCUMENT_KERNELS &&
        (settings_find_macro(&run->settings, name) || (kernel_file_mentions(run->document->kernels, name) &&
                                                       settings_define(&sweep->overrides, name, NULL)));
    Settings let = {0};
    sweep->is_let = id == SETTING_COUNT && !is_macro;
    if (sweep->is_let &&
        (!settings_set_let(&let, name, 0, error) || !settings_check_lets(&let, &run->settings, error)))
        return false;
    if (id != SETTING_COUNT && !(setting_info(id)->scopes & run_scopes(run)))
        return error_set(error, "%s has no effect on this kind of input", setting_info(id)->name);
    text_assign(sweep->name, sizeof sweep->name, id == SETTING_COUNT ? name : setting_info(id)->name);
    if (!values)
        return add_knob_stops(sweep, run, error);
    return strchr(values, ':') &&
                   (id == SETTING_COUNT || setting_info(id)->type != VALUE_TEXT || id == SETTING_KERNEL) &&
                   !strstr(values, "::")
               ? add_range(sweep, values, error)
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
    // The varied one keeps its kind, and loses its value.
    char definition[SETTING_NAME_MAX + 1];
    if (settings_find_macro(&sweep->overrides, sweep->name))
        settings_define(&sweep->overrides, text_print(definition, sizeof definition, "%s=", sweep->name),
                        NULL);
    else if (sweep->is_let)
        settings_set_let(&sweep->overrides, sweep->name, 0, NULL);
    else
        settings_unset(&sweep->overrides, sweep->name);
    sweep->overrides.totals_only = true;
    if (run->recorded && settings_find(&run->settings, sweep->name) != SETTING_SOURCE)
        settings_set_number(&sweep->overrides, SETTING_SOURCE, FROM_MODEL);

    // Each warp adds its own work, so time cannot compare them.
    sweep->by = sweep_figure(run->kind == RUN_STREAMS ? "span_ns"
                             : settings_find(&run->settings, sweep->name) == SETTING_WARPS &&
                                     !settings_has(&run->settings, SETTING_THREADS)
                                 ? metric_table[METRIC_ISSUE_EFFICIENCY].key
                                 : metric_table[METRIC_TIME_NS].key);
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
    for (int i = 0; same && i < a->overrides.macro_count; i++)
        same = has_same_value(&a->overrides, &b->overrides, a->overrides.macros[i].name);
    for (int i = 0; same && i < a->overrides.let_count; i++)
        same = has_same_value(&a->overrides, &b->overrides, a->overrides.lets[i].name);
    return same;
}

Sweep *sweep_follow(Sweep *sweep, const Run *run)
{
    Sweep *followed = sweep_new(run, sweep->vary, NULL);
    if (followed && sweep->is_by_chosen)
        sweep_rank_by(followed, sweep->by.key);
    if (followed)
        followed->make_report = sweep->make_report;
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

void sweep_rank_by(Sweep *sweep, const char *key)
{
    sweep->by = sweep_figure(text_same(key, "time")
                                 ? sweep->kind == RUN_STREAMS ? "span_ns" : metric_table[METRIC_TIME_NS].key
                                 : key);
    sweep->is_by_chosen = !text_same(key, "time") || sweep->kind == RUN_STREAMS;
}

static double figure_of(const Sweep *sweep, const SweepPoint *point)
{
    if (point->failure || !point->is_done)
        return NAN;
    for (Metric metric = 0; sweep->kind != RUN_STREAMS && metric < METRIC_COUNT; metric++)
        if (text_same(sweep->by.key, metric_table[metric].key))
            return point->metrics.values[metric];
    const json_t *report = sweep->reports[point - sweep->points],
                 *value = report_json_at(report, sweep->by.key, NULL);
    if (!report)
        return point->span_ns;
    // A report lists only the states that occur.
    return json_is_number(value)                             ? json_number_value(value)
           : !value && text_starts(sweep->by.key, "states.") ? 0
                                                             : NAN;
}

// Time, as far as it can compare the points: a whiteboard machine has only cycles, and an endless run no end.
static void choose_figure(Sweep *sweep, const Metrics *metrics)
{
    if (sweep->is_by_chosen || sweep->by.more_is_better)
        return;
    if (metrics->hit_cycle_limit)
        sweep->by = sweep_figure(metric_table[METRIC_ISSUE_EFFICIENCY].key);
    else if (metrics->launch.clock_hz == 0)
        sweep->by = sweep_figure(metric_table[METRIC_GPU_CYCLES].key);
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
        point->span_ns = (double)schedule_span_ns(run->schedule);
    } else {
        point->metrics = timeline_metrics(run->timeline);
        point->threads = (double)run->launch.blocks * run->launch.block_threads;
        point->law = *law;
        point->estimate = littles_law_efficiency(&point->law, &point->metrics);
        point->is_round_robin = run->machine.policy == POLICY_ROUND_ROBIN;
        choose_figure(sweep, &point->metrics);
    }
    for (size_t i = 0; i < sweep->count; i++)
        sweep->points[i].result = figure_of(sweep, &sweep->points[i]);
}
