#include "host/jobs.h"

#include "base/alloc.h"
#include "host/clock.h"
#include "host/interruption.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { THREAD_STACK_BYTES = 8 << 20 };

typedef struct {
    const JobList *jobs;
    long busy;
    int finished[2]; // a pipe, on which each JobThread sends its own address
    atomic_bool is_cancelled;
} JobPool;

typedef struct {
    JobPool *pool;
    void *job;
    pthread_t id;
    bool has_id; // else the system gave no thread, and the job ran on the caller's
} JobThread;

static bool keep_going(void *pool, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    return !atomic_load(&((JobPool *)pool)->is_cancelled);
}

static void *work(void *context)
{
    JobThread *thread = context;
    JobPool *pool = thread->pool;
    pool->jobs->work(thread->job, &(Progress){keep_going, pool});
    while (write(pool->finished[1], &context, sizeof context) < 0)
        continue;
    return NULL;
}

static void start(JobPool *pool, size_t index)
{
    void *job = pool->jobs->start(pool->jobs->context, index);
    if (!job)
        return;
    JobThread *thread = alloc_copy(&(JobThread){.pool = pool, .job = job}, sizeof *thread);
    pool->busy++;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    sigset_t before = interruption_hold();
    thread->has_id = pthread_create(&thread->id, &attributes, work, thread) == 0;
    interruption_release(&before);
    pthread_attr_destroy(&attributes);
    if (!thread->has_id)
        work(thread);
}

static void finish_one(JobPool *pool)
{
    void *address = NULL;
    while (read(pool->finished[0], &address, sizeof address) < 0)
        continue;
    JobThread *thread = address;
    if (thread->has_id)
        pthread_join(thread->id, NULL);
    pool->jobs->finish(pool->jobs->context, thread->job);
    pool->busy--;
    free(thread);
}

bool jobs_run(const JobList *jobs, Progress *progress, Error *error)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    JobPool pool = {.jobs = jobs};
    if (pipe(pool.finished) != 0)
        return error_set(error, "cannot start the runs: too many files are open");
    bool goes_on = true;
    for (size_t next = 0; goes_on && (next < jobs->count || pool.busy > 0);) {
        goes_on = progress_tick(progress, "working", -1);
        if (goes_on && next < jobs->count && pool.busy < CLAMP(cores, 1, 256))
            start(&pool, next++);
        else if (goes_on && (goes_on = progress_wait(progress, "working", pool.finished[0])))
            finish_one(&pool);
    }
    atomic_store(&pool.is_cancelled, true);
    while (pool.busy > 0)
        finish_one(&pool);
    close(pool.finished[0]);
    close(pool.finished[1]);
    return goes_on || error_cancelled(error);
}
