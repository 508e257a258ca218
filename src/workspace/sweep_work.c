// Runs a sweep's points as the host's jobs. Only simulating happens on other threads, each on runs of its
// own; reading the document and recording results stay on the caller's.
#include "workspace/sweep.h"

#include "base/alloc.h"
#include "formats/document.h"

#include <stdlib.h>

// Long enough for any loop to show its period.
enum { LONE_WARP_CYCLES = 200000 };

typedef struct {
    Sweep *sweep;
    Progress *outer;
    bool is_cancelled;
} Sweeper;

typedef struct {
    SweepPoint *point;
    Run *run, *lone;
    LittlesLaw law;
    Error error;
} PointJob;

static bool report_share_done(void *context, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    Sweeper *sweeper = context;
    double share = (double)sweeper->sweep->done / (double)sweeper->sweep->count;
    sweeper->is_cancelled = sweeper->is_cancelled || !progress_tick(sweeper->outer, "sweeping", share);
    return !sweeper->is_cancelled;
}

static void simulate(void *context, Progress *progress)
{
    PointJob *job = context;
    if (job->run && run_finish(job->run, progress, &job->error) && job->lone) {
        Error ignored = {0};
        if (run_finish(job->lone, progress, &ignored))
            job->law = littles_law_measure(job->lone->timeline);
        else if (ignored.kind == ERROR_CANCELLED)
            job->error = ignored;
    }
}

static void finish(void *context, void *done)
{
    PointJob *job = done;
    if (job->error.kind != ERROR_CANCELLED) {
        sweep_point_record(job->point, job->run, &job->law, &job->error);
        ((Sweeper *)context)->sweep->done++;
    }
    run_release(job->run);
    run_release(job->lone);
    free(job);
}

static void *start(void *context, size_t index)
{
    Sweep *sweep = ((Sweeper *)context)->sweep;
    if (sweep->points[index].is_done)
        return NULL;
    PointJob *job = alloc_new(1, sizeof *job);
    job->point = &sweep->points[index];
    Progress progress = {report_share_done, context};
    Settings settings = sweep->overrides;
    if (settings_set(&settings, sweep->name, job->point->value, &job->error))
        job->run = run_new(sweep->document, &settings, &progress, &job->error);
    if (run_is(job->run, RUN_MODEL)) {
        Settings lone = {0};
        settings_set_number(&lone, SETTING_WARPS, 1);
        settings_set_number(&lone, SETTING_CYCLES, LONE_WARP_CYCLES);
        settings_merge(&settings, &lone);
        settings_unset(&settings, "sm");
        settings.given[SETTING_THREADS] =
            settings.given[SETTING_THREADS] && settings_find_let(&job->run->settings, "threads");
        settings.totals_only = false;
        job->lone = run_new(sweep->document, &settings, NULL, NULL);
        return job;
    }
    // Only runs on the model share nothing with one another.
    simulate(job, &progress);
    finish(context, job);
    return NULL;
}

bool sweep_work(Sweep *sweep, Progress *progress, Error *error)
{
    Sweeper sweeper = {.sweep = sweep, .outer = progress};
    JobList jobs = {sweep->count, &sweeper, start, simulate, finish};
    return sweep->document->host->run_jobs(&jobs, &(Progress){report_share_done, &sweeper}, error) &&
           (!sweeper.is_cancelled || error_cancelled(error));
}
