// The long work of a workspace: reading its first inputs, simulating and sweeping.
#include "workspace/state.h"

#include "base/alloc.h"
#include "workspace/advice.h"
#include "workspace/sweep.h"

enum { FIRST_STRETCH_CYCLES = 4096 };

// Passes ticks on, and abandons the job once a tick has changed the workspace.
typedef struct WorkspaceJob {
    Progress progress;
    Progress *outer;
    Workspace *workspace;
    bool is_cancelled; // by the caller
} WorkspaceJob;

static bool pass_tick(WorkspaceJob *job, const char *doing, double fraction)
{
    job->is_cancelled |= !progress_tick(job->outer, doing, fraction);
    return !job->is_cancelled;
}

static bool tick_until_changed(void *context, const char *doing, double fraction)
{
    WorkspaceJob *job = context;
    uint64_t generation = job->workspace->generation;
    const Sweep *sweep = job->workspace->sweep;
    const Advice *advice = job->workspace->advice;
    return pass_tick(job, doing, fraction) && generation == job->workspace->generation &&
           sweep == job->workspace->sweep && advice == job->workspace->advice;
}

static bool is_shown(const Workspace *workspace, const Document *document)
{
    return !workspace->run || workspace->run->document == document;
}

// A trace that is still loading is shown as far as it goes.
static bool tick_with_preview(void *context, const char *doing, double fraction)
{
    WorkspaceJob *job = context;
    Workspace *workspace = job->workspace;
    Document *document = workspace->unread;
    if (job->outer && document->kind == DOCUMENT_TRACE && document->trace && !document->is_whole &&
        is_shown(workspace, document)) {
        Run *preview = run_new(document, &workspace->flags, NULL, NULL);
        if (preview && preview->timeline)
            workspace_show(workspace, preview);
        else
            run_release(preview);
    }
    return pass_tick(job, doing, fraction) && is_shown(workspace, document);
}

static bool tick_regardless(void *context, const char *doing, double fraction)
{
    return pass_tick(context, doing, fraction);
}

// The preview stays until the whole trace can take its place, so that the cursor has somewhere to stand.
static bool replace_preview(WorkspaceJob *job, Error *error)
{
    Workspace *workspace = job->workspace;
    job->progress.tick = tick_until_changed;
    Run *run = run_new(workspace->unread, &workspace->flags, NULL, error);
    if (run && run_finish(run, &job->progress, error)) {
        workspace_show(workspace, run);
        return true;
    }
    run_release(run);
    return false;
}

static bool read_first_input(WorkspaceJob *job, Error *error)
{
    Workspace *workspace = job->workspace;
    Document *document = workspace->unread;
    job->progress.tick = tick_with_preview;
    bool is_own = is_shown(workspace, document);
    if (is_own) {
        if (!document->is_whole && !document_read(document, &job->progress, error))
            return false;
        job->progress.tick = tick_regardless;
        if (!(workspace->run
                  ? replace_preview(job, error)
                  : workspace_adopt(workspace, document, &workspace->flags, &job->progress, error)))
            return false;
    }
    workspace->unread = NULL;
    workspace->is_changed = !is_own;
    document_release(document);
    return true;
}

static bool read_baseline(WorkspaceJob *job, Error *error)
{
    Workspace *workspace = job->workspace;
    job->progress.tick = tick_regardless;
    // A lesson gives up its first scenario here, and is not shown.
    Workspace other = {.host = workspace->host};
    Document *document = workspace->unread_baseline;
    if (!document_read(document, &job->progress, error) ||
        !workspace_adopt(&other, document, &workspace->baseline_flags, &job->progress, error))
        return false;
    workspace_drop_lesson(&other);
    // The user may have entered a kernel meanwhile.
    Run **baseline = workspace->parent ? &workspace->parent_baseline : &workspace->baseline;
    run_release(*baseline);
    *baseline = other.run;
    workspace->generation++;
    workspace->unread_baseline = NULL;
    document_release(document);
    return true;
}

// A flag must mean something to the input, or to one of two that are compared, unless the user has moved on.
static bool check_flags(Workspace *workspace, Error *error)
{
    if (workspace->unread_baseline || workspace->is_changed)
        return true;
    Run *run = workspace->run;
    const Run *other = workspace->baseline ? workspace->baseline : run;
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const SettingInfo *info = setting_info(id);
        if (settings_has(&workspace->flags, id) && !(info->scopes & (run_scopes(run) | run_scopes(other))))
            notes_add(&run->warnings, "--%s has no effect on this kind of input.", info->name);
    }
    Settings declared = other->settings;
    settings_merge(&declared, &run->settings);
    if (settings_check_lets(&workspace->flags, &declared, error) &&
        settings_check_lets(&workspace->baseline_flags, &declared, error))
        return true;
    error->kind = ERROR_USAGE;
    return false;
}

static uint64_t cycles_known(const Run *run)
{
    return timeline_end(run->timeline) - timeline_start(run->timeline);
}

static bool is_unfinished(const Run *run)
{
    return run && !run_is_complete(run);
}

// A run and its baseline share a time axis, so they advance in turns.
static bool simulate(WorkspaceJob *job, Error *error)
{
    Workspace *workspace = job->workspace;
    Run *run = workspace->run, *baseline = workspace->baseline;
    if (!is_unfinished(run) || (is_unfinished(baseline) && cycles_known(baseline) < cycles_known(run)))
        run = baseline;
    uint64_t target = timeline_end(run->timeline) + MAX(cycles_known(run), (uint64_t)FIRST_STRETCH_CYCLES);
    job->progress.tick = tick_until_changed;
    run_keep(run);
    bool reached =
        run_reach(run, target < timeline_end(run->timeline) ? CYCLE_NONE : target, &job->progress, error);
    reached |= run_fault(run) && workspace->is_changed;
    run_release(run);
    return reached;
}

static bool sweep(WorkspaceJob *job, Error *error)
{
    job->progress.tick = tick_until_changed;
    Sweep *kept = sweep_keep(job->workspace->sweep);
    bool done = sweep_work(kept, &job->progress, error);
    sweep_release(kept);
    return done;
}

static bool is_advising(const Workspace *workspace)
{
    return workspace->advice && workspace->advice->stage != ADVICE_COMPLETE;
}

static bool advise(WorkspaceJob *job, Error *error)
{
    job->progress.tick = tick_until_changed;
    Advice *kept = advice_keep(job->workspace->advice);
    bool done = advice_work(kept, &job->progress, error);
    advice_release(kept);
    return done;
}

static bool do_next(WorkspaceJob *job, Error *error)
{
    Workspace *workspace = job->workspace;
    if (workspace->unread)
        return read_first_input(job, error) && check_flags(workspace, error);
    if (workspace->unread_baseline)
        return read_baseline(job, error) && check_flags(workspace, error);
    if (is_advising(workspace))
        return advise(job, error);
    if (is_unfinished(workspace->run) || is_unfinished(workspace->baseline))
        return simulate(job, error);
    return sweep(job, error);
}

static bool has_unread_input(const Workspace *workspace)
{
    return workspace->unread || workspace->unread_baseline;
}

bool workspace_has_work(const Workspace *workspace)
{
    return has_unread_input(workspace) || is_advising(workspace) || is_unfinished(workspace->run) ||
           is_unfinished(workspace->baseline) || (workspace->sweep && !sweep_is_complete(workspace->sweep));
}

static bool work_while(bool (*is_wanted)(const Workspace *), Workspace *workspace, Progress *progress,
                       Error *error)
{
    WorkspaceJob job = {.progress.context = &job, .outer = progress, .workspace = workspace};
    Error fault = {0};
    while (is_wanted(workspace)) {
        if (!do_next(&job, &fault) && (job.is_cancelled || fault.kind != ERROR_CANCELLED)) {
            if (error)
                *error = fault;
            return false;
        }
    }
    return true;
}

bool workspace_read(Workspace *workspace, Progress *progress, Error *error)
{
    return work_while(has_unread_input, workspace, progress, error);
}

bool workspace_work(Workspace *workspace, Progress *progress, Error *error)
{
    return work_while(workspace_has_work, workspace, progress, error);
}
