// The workspace's state, and the changes that keep its input.
#include "workspace/state.h"

#include "base/alloc.h"
#include "base/text.h"
#include "formats/launch.h"
#include "streams/schedule.h"
#include "workspace/advice.h"
#include "workspace/sweep.h"

#include <stdlib.h>
#include <string.h>

Workspace *workspace_new(const Host *host, const char *path, const Settings *flags)
{
    Workspace *workspace = alloc_new(1, sizeof *workspace);
    workspace->host = host;
    workspace->folder = host->real_path(".");
    workspace->unread = document_new(host, path);
    if (flags)
        workspace->flags = *flags;
    return workspace;
}

const Host *workspace_host(const Workspace *workspace)
{
    return workspace->host;
}

void workspace_compare_with(Workspace *workspace, const char *path, const Settings *flags)
{
    workspace->baseline_flags = flags ? *flags : workspace->flags;
    workspace->unread_baseline = document_new(workspace->host, path);
}

void workspace_drop_parent(Workspace *workspace)
{
    run_release(workspace->parent);
    run_release(workspace->parent_baseline);
    workspace->parent = workspace->parent_baseline = NULL;
}

void workspace_free(Workspace *workspace)
{
    if (!workspace)
        return;
    sweep_release(workspace->sweep);
    advice_release(workspace->advice);
    workspace_drop_parent(workspace);
    workspace_drop_lesson(workspace);
    run_release(workspace->run);
    run_release(workspace->baseline);
    document_release(workspace->unread);
    document_release(workspace->unread_baseline);
    free(workspace->folder);
    free(workspace);
}

Run *workspace_run(const Workspace *workspace)
{
    return workspace->run;
}

Run *workspace_baseline(const Workspace *workspace)
{
    return workspace->baseline;
}

Run *workspace_parent(const Workspace *workspace)
{
    return workspace->parent;
}

const Sweep *workspace_sweep(const Workspace *workspace)
{
    return workspace->sweep;
}

const Lesson *workspace_lesson(const Workspace *workspace)
{
    return workspace->lesson ? workspace->lesson->lesson : NULL;
}

uint64_t workspace_generation(const Workspace *workspace)
{
    return workspace->generation;
}

const Error *workspace_problem(const Workspace *workspace)
{
    if (workspace->watched.problem.kind != ERROR_NONE)
        return &workspace->watched.problem;
    const Error *fault = workspace->run ? run_fault(workspace->run) : NULL;
    return fault || !workspace->baseline ? fault : run_fault(workspace->baseline);
}

static bool is_open(const Workspace *workspace)
{
    return workspace->run && !workspace->run->is_preview;
}

void workspace_show(Workspace *workspace, Run *run)
{
    workspace->is_changed = is_open(workspace);
    workspace_want_advice(workspace, false);
    run_release(workspace->run);
    workspace->run = run;
    workspace->generation++;
    if (workspace->sweep) {
        Sweep *followed = sweep_follow(workspace->sweep, run);
        sweep_release(workspace->sweep);
        workspace->sweep = followed;
    }
}

Run *workspace_start_run(Document *document, const Settings *overrides, Progress *progress, Error *error)
{
    Run *run = run_new(document, overrides, progress, error);
    if (!run || run_reach(run, 0, progress, error))
        return run;
    run_release(run);
    return NULL;
}

static bool require_open(const Workspace *workspace, Error *error)
{
    return is_open(workspace) || error_set(error, "the input is still being opened");
}

bool workspace_set_all(Workspace *workspace, const Settings *overrides, Progress *progress, Error *error)
{
    if (!require_open(workspace, error))
        return false;
    Run *run = workspace_start_run(workspace->run->document, overrides, progress, error);
    if (!run)
        return false;

    workspace_show(workspace, run);
    return true;
}

// Undoing a what-if brings back the flag that it replaced, and those that it displaced: `warps` does `block`.
static void restore_flags(const Workspace *workspace, const char *name, Settings *overrides)
{
    Settings flags = workspace->opening_flags;
    char given[SETTING_TEXT_MAX], now[SETTING_TEXT_MAX];
    // Unsetting a flag that has not been changed gives the setting back to the input.
    if (settings_format(&flags, name, given, sizeof given) &&
        settings_format(&workspace->run->overrides, name, now, sizeof now) && strcmp(given, now) == 0)
        return;
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        flags.given[id] &= id == setting_find(name) ||
                           (id <= SETTING_THREADS && setting_find(name) <= SETTING_THREADS) ||
                           (id >= SETTING_MAX_WARPS && id <= SETTING_MAX_THREADS);
    for (int i = flags.let_count; i-- > 0;)
        if (!text_same_name(flags.lets[i].name, name))
            settings_unset(&flags, workspace->opening_flags.lets[i].name);
    settings_merge(&flags, overrides);
    *overrides = flags;
}

bool workspace_set(Workspace *workspace, const char *name, const char *value, Progress *progress,
                   Error *error)
{
    if (!require_open(workspace, error))
        return false;
    const Run *run = workspace->run;
    Settings overrides = run->overrides, one = {0};
    if (!value) {
        settings_unset(&overrides, name);
        restore_flags(workspace, name, &overrides);
    } else if (settings_find_let(&run->settings, name)) {
        if (!settings_set_let(&overrides, name, 0, error) || !settings_set(&overrides, name, value, error))
            return false;
    } else if ((!settings_find_macro(&overrides, name) &&
                (!settings_set(&one, name, value, error) ||
                 !settings_check_lets(&one, &run->settings, error))) ||
               !settings_set(&overrides, name, value, error)) {
        return false;
    }
    return workspace_set_all(workspace, &overrides, progress, error);
}

bool workspace_pin(Workspace *workspace, Error *error)
{
    if (!require_open(workspace, error))
        return false;
    workspace_unpin(workspace);
    workspace->baseline = run_keep(workspace->run);
    return true;
}

void workspace_unpin(Workspace *workspace)
{
    run_release(workspace->baseline);
    workspace->baseline = NULL;
    workspace->generation++;
}

bool workspace_enter(Workspace *workspace, size_t operation, Progress *progress, Error *error)
{
    const Schedule *schedule = run_is(workspace->run, RUN_STREAMS) ? workspace->run->schedule : NULL;
    if (!schedule || operation >= (size_t)schedule->operation_count)
        return error_set(error, "there is no such operation");
    const Operation *kernel = &schedule->operations[operation];
    if (!kernel->code_path)
        return error_set(error, "%s has no code to run on the warp model", kernel->name);
    Settings settings = {0};
    Document *document = workspace->run->document;
    Run *run = NULL;
    if (schedule->measured) {
        settings_parse(
            &settings, SETTING_KERNEL,
            setting_number_text(SETTING_KERNEL, document_launch_number(document, (int)operation)).text, NULL);
        run = run_new(document, &settings, progress, error);
    } else if (operation_launch_settings(kernel, &settings, error)) {
        run = run_open_kernel(workspace->host, kernel->code_path, &settings, progress, error);
    }
    if (!run)
        return false;
    workspace_drop_parent(workspace);
    workspace->parent = run_keep(workspace->run);
    workspace->parent_baseline = workspace->baseline;
    workspace->baseline = NULL;
    workspace_show(workspace, run);
    if (!workspace->lesson) {
        workspace->parent_watched = workspace->watched;
        workspace_stamp_watched(workspace);
    }
    return true;
}

bool workspace_leave(Workspace *workspace)
{
    if (!workspace->parent)
        return false;
    workspace_unpin(workspace);
    workspace->baseline = workspace->parent_baseline;
    workspace_show(workspace, workspace->parent);
    workspace->parent = workspace->parent_baseline = NULL;
    if (!workspace->lesson)
        workspace->watched = workspace->parent_watched;
    return true;
}

bool workspace_start_sweep(Workspace *workspace, const char *vary, Error *error)
{
    Sweep *sweep = NULL;
    if (vary && (!require_open(workspace, error) || !(sweep = sweep_new(workspace->run, vary, error))))
        return false;
    sweep_release(workspace->sweep);
    workspace->sweep = sweep;
    return true;
}

void workspace_want_advice(Workspace *workspace, bool is_wanted)
{
    if (!is_wanted) {
        advice_release(workspace->advice);
        workspace->advice = NULL;
    } else if (!workspace->advice && run_is(workspace->run, RUN_MODEL)) {
        workspace->advice = advice_new(workspace->run);
    }
}

const Advice *workspace_advice(const Workspace *workspace)
{
    return workspace->advice;
}

void workspace_rank_sweep(Workspace *workspace, const char *key, json_t *(*make_report)(const Run *run))
{
    if (!workspace->sweep || !workspace_start_sweep(workspace, workspace->sweep->vary, NULL))
        return;
    workspace->sweep->make_report = make_report;
    sweep_rank_by(workspace->sweep, key);
}
