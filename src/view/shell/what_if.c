// Changing a setting while the user watches.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/trace/trace.h"
#include "gpu/machine_table.h"
#include "gpu/occupancy.h"
#include "settings/knob.h"
#include "view/shell/state.h"

// So much of a rerun is simulated before the next frame, so that the diagram does not blink.
enum { CYCLES_AT_ONCE = 4096 };

ShortText what_if_value(const Run *run, const char *name)
{
    Settings settings;
    char text[SETTING_TEXT_MAX];
    run_settings_in_force(run, &settings);
    settings_format(&settings, name, text, sizeof text);
    ShortText value;
    text_assign(value.text, sizeof value.text, text);
    return value;
}

// Its code may count on the size of its block, so more warps must come as more blocks.
static bool has_fixed_block(const Run *run)
{
    return run_is(run, RUN_MODEL) && run->program->kind != PROGRAM_SKETCH &&
           settings_has(&run->settings, SETTING_BLOCK);
}

const char *view_knob(const View *view)
{
    const Run *run = view_run(view);
    if (view->place.knob[0])
        return view->place.knob;
    if (run_is(run, RUN_STREAMS))
        return run->settings.let_count ? run->settings.lets[0].name
                                       : setting_info(SETTING_COPY_ENGINES)->name;
    if (run_is(run, RUN_TRACE))
        return setting_info(SETTING_SM)->name;
    if (run && run->settings.macro_count > 0)
        return run->settings.macros[0].name;
    return setting_info(has_fixed_block(run) ? SETTING_MAX_BLOCKS : SETTING_WARPS)->name;
}

static void show_rerun(View *view)
{
    Timeline *timeline = view_timeline(view);
    view->place.return_count = 0;
    if (timeline && run_is_modelled(view_run(view)))
        view_reach(view, timeline_start(timeline) + CYCLES_AT_ONCE);
}

// Arguments belong to the kernel for which they were given.
static bool set_kernel(View *view, const char *kernel, Error *error)
{
    Settings changes = view_run(view)->overrides;
    settings_unset(&changes, setting_info(SETTING_ARGS)->name);
    return settings_set(&changes, setting_info(SETTING_KERNEL)->name, kernel, error) &&
           workspace_set_all(view->workspace, &changes, view_progress(view), error);
}

static bool names_another_kernel(const Run *run, const char *kernel)
{
    Settings wanted = {0};
    size_t shown = 0, named = 0;
    const char *const *names = (const char *const *)run->kernels.items;
    return settings_set(&wanted, setting_info(SETTING_KERNEL)->name, kernel, NULL) &&
           settings_pick_kernel(&wanted, names, run->kernels.count, &named, NULL) &&
           settings_pick_kernel(&run->settings, names, run->kernels.count, &shown, NULL) && named != shown;
}

bool what_if_set(View *view, const char *name, const char *value, Error *error)
{
    SettingId id = setting_find(name);
    const Run *run = view_run(view);
    bool drops_args = id == SETTING_KERNEL && value && run && settings_has(&run->overrides, SETTING_ARGS) &&
                      names_another_kernel(run, value);
    if (drops_args ? !set_kernel(view, value, error)
                   : !workspace_set(view->workspace, name, value, view_progress(view), error))
        return false;
    // Another SM or launch has a clock of its own.
    if (id == SETTING_KERNEL || (id == SETTING_SM && view_run(view)->kind == RUN_TRACE))
        view->place.is_placed = false;
    show_rerun(view);
    return true;
}

bool what_if_shown_part(const Run *run, size_t *index)
{
    return run->kind == RUN_TRACE && run->timeline && run_is_complete(run) &&
           trace_find_part(run->trace, run_wanted_kernel(run), timeline_facts(run->timeline)->sm, index,
                           NULL);
}

// Moves to the launch's next SM among those that the trace holds.
static void turn_trace_sm(View *view, const Run *run, int direction)
{
    size_t index;
    if (!what_if_shown_part(run, &index)) {
        view_say(view, "no SM to choose yet");
        return;
    }
    size_t next = direction > 0 ? index + 1 : index - 1;
    if (next >= trace_part_count(run->trace) ||
        trace_part(run->trace, next).launch != trace_part(run->trace, index).launch) {
        view_say(view, "no %s SM in this trace", direction > 0 ? "higher" : "lower");
        return;
    }
    char number[16];
    Error error = {0};
    if (!what_if_set(view, "sm", text_print(number, sizeof number, "%u", trace_part(run->trace, next).sm),
                     &error))
        view_fail(view, &error);
}

static int resident_blocks(const Run *run)
{
    return (int)MIN(run->launch.blocks_per_sm, launch_blocks_on_sm(&run->launch, 0));
}

// One block more or fewer on each SM: by the grid while that is small, and else by the SM's limit.
static bool step_resident_blocks(const Run *run, int direction, Settings *changes)
{
    const Launch *launch = &run->launch;
    SmLimits own = run->machine.sm;
    own.max_blocks = machine_as_built(machine_find(run->machine.name)).sm.max_blocks;
    int room = occupancy_compute(&own, occupancy_needs(launch)).blocks,
        wanted = resident_blocks(run) + direction;
    Dim3 grid = launch->grid;
    uint32_t layer = (uint32_t)((launch->sms - 1) / ((int64_t)grid.y * grid.z) + 1);
    if (wanted < 1 || wanted > room)
        return false;
    if (wanted <= launch->blocks_per_sm &&
        (direction > 0 ||
         (grid.x > layer && launch->blocks <= (int64_t)(launch->blocks_per_sm - 1) * launch->sms))) {
        grid.x = direction > 0 ? grid.x + layer : grid.x - layer;
        settings_set_shape(changes, SETTING_GRID, grid);
    } else if (wanted == room) {
        settings_unset(changes, setting_info(SETTING_MAX_BLOCKS)->name);
    } else {
        settings_set_number(changes, SETTING_MAX_BLOCKS, wanted);
    }
    return true;
}

static void turn_resident_blocks(View *view, const Run *run, int direction)
{
    Settings changes = run->overrides;
    Error error = {0};
    if (!step_resident_blocks(run, direction, &changes)) {
        Occupancy occupancy = occupancy_compute(&run->machine.sm, occupancy_needs(&run->launch));
        view_say(view, direction > 0 ? "no room for a block: %s" : "one block is the least",
                 limit_words(occupancy_first_limiter(&occupancy)));
    } else if (!workspace_set_all(view->workspace, &changes, view_progress(view), &error)) {
        view_fail(view, &error);
    } else {
        view_say(view, "%d block%s an SM", resident_blocks(view_run(view)),
                 text_plural(resident_blocks(view_run(view))));
        show_rerun(view);
    }
}

void what_if_turn(View *view, const char *knob, int direction)
{
    const Run *run = view_run(view);
    char name[SETTING_NAME_MAX]; // a let's name goes with its run
    text_assign(name, sizeof name, knob);
    if (run->kind == RUN_TRACE && run->timeline && setting_find(name) == SETTING_SM) {
        turn_trace_sm(view, run, direction);
        return;
    }
    if (!run_is_modelled(run)) {
        view_say(view, "what-ifs need the model");
        return;
    }
    if (has_fixed_block(run) && setting_find(name) == SETTING_MAX_BLOCKS) {
        turn_resident_blocks(view, run, direction);
        return;
    }
    Settings values, changes = run->overrides;
    Error error = {0};
    run_settings_in_force(run, &values);
    if (!settings_step(&changes, &values, name, direction)) {
        view_say(view, "%s goes no %s", name, direction > 0 ? "higher" : "lower");
    } else if (!workspace_set_all(view->workspace, &changes, view_progress(view), &error)) {
        view_fail(view, &error);
    } else {
        view_say(view, "%s %s", name, what_if_value(view_run(view), name).text);
        show_rerun(view);
    }
}
