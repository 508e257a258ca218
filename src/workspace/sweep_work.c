// Runs a sweep's points, one to a core. Only simulating happens on other threads, each on runs of its own;
// reading the document and recording results stay on the caller's.
#include "workspace/sweep.h"

#include "base/alloc.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

// Long enough for any loop to show its period.
enum { LONE_WARP_CYCLES = 200000, THREAD_STACK_BYTES = 8 << 20 };

typedef struct Pool Pool;

typedef struct Task {
    Pool *pool;
    SweepPoint *point; // NULL while the task is free
    pthread_t thread;
    bool has_thread;
    Run *run, *lone;
    LittlesLaw law;
    Error error;
} Task;

struct Pool {
    Sweep *sweep;
    Task *tasks;
    size_t size, busy;
    int finished[2]; // a pipe, on which a task sends its own address
    atomic_bool is_cancelled;
};

static bool keep_going(void *context, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    return !atomic_load(&((Pool *)context)->is_cancelled);
}

static void *simulate(void *context)
{
    Task *task = context;
    Progress progress = {keep_going, task->pool};
    if (task->run && run_finish(task->run, &progress, &task->error) && task->lone) {
        Error ignored = {0};
        if (run_finish(task->lone, &progress, &ignored))
            task->law = littles_law_measure(task->lone->timeline);
        else if (ignored.kind == ERROR_CANCELLED)
            task->error = ignored;
    }
    while (write(task->pool->finished[1], &task, sizeof task) < 0)
        continue;
    return NULL;
}

static void start(Task *task, SweepPoint *point, Progress *progress)
{
    Pool *pool = task->pool;
    const Sweep *sweep = pool->sweep;
    *task = (Task){.pool = pool, .point = point};
    pool->busy++;
    Settings settings = sweep->overrides;
    if (settings_set(&settings, sweep->name, point->value, &task->error))
        task->run = run_new(sweep->document, &settings, progress, &task->error);
    if (task->run && task->run->kind == RUN_MODEL) {
        Settings lone = {0};
        settings_set_number(&lone, SETTING_WARPS, 1);
        settings_set_number(&lone, SETTING_CYCLES, LONE_WARP_CYCLES);
        settings_merge(&settings, &lone);
        settings_unset(&settings, "sm");
        task->lone = run_new(sweep->document, &settings, NULL, NULL);
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    task->has_thread = task->lone && pthread_create(&task->thread, &attributes, simulate, task) == 0;
    pthread_attr_destroy(&attributes);
    if (!task->has_thread)
        simulate(task);
}

static void finish_one(Pool *pool)
{
    Task *task = NULL;
    while (read(pool->finished[0], &task, sizeof task) < 0)
        continue;
    if (task->has_thread)
        pthread_join(task->thread, NULL);
    if (task->error.kind == ERROR_CANCELLED) {
        atomic_store(&pool->is_cancelled, true);
    } else {
        sweep_point_record(task->point, task->run, &task->law, &task->error);
        pool->sweep->done++;
    }
    run_release(task->run);
    run_release(task->lone);
    task->point = NULL;
    pool->busy--;
}

typedef struct Report {
    Progress *outer;
    const Sweep *sweep;
} Report;

static bool report_share_done(void *context, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    const Report *report = context;
    return progress_tick(report->outer, "sweeping",
                         (double)report->sweep->done / (double)report->sweep->count);
}

static void run_points(Pool *pool, Progress *progress)
{
    Sweep *sweep = pool->sweep;
    size_t next = 0;
    while (!sweep_is_complete(sweep) && !atomic_load(&pool->is_cancelled)) {
        while (next < sweep->count && sweep->points[next].is_done)
            next++;
        Task *task = pool->tasks;
        if (next < sweep->count && pool->busy < pool->size) {
            while (task->point)
                task++;
            task->pool = pool;
            start(task, &sweep->points[next++], progress);
        } else if (progress_tick(progress, "", 0) && progress_wait(progress, "", pool->finished[0])) {
            finish_one(pool);
        } else {
            atomic_store(&pool->is_cancelled, true);
        }
    }
    while (pool->busy > 0)
        finish_one(pool);
}

bool sweep_work(Sweep *sweep, Progress *progress, Error *error)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    Pool pool = {.sweep = sweep, .size = (size_t)CLAMP(cores, 1, 256)};
    if (pipe(pool.finished) != 0)
        return error_set(error, "cannot start the sweep: too many files are open");
    pool.tasks = alloc_new(pool.size, sizeof *pool.tasks);
    Report report = {progress, sweep};
    run_points(&pool, &(Progress){report_share_done, &report});
    close(pool.finished[0]);
    close(pool.finished[1]);
    free(pool.tasks);
    return !atomic_load(&pool.is_cancelled) || error_cancelled(error);
}
