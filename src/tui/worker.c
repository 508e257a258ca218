#include "tui/worker.h"

#include "base/alloc.h"
#include "host/clock.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

// Work that ends this soon is drawn once, finished, so that a what-if does not flicker.
static const double GRACE_SECONDS = 0.03;
static const double PROGRESS_FRAME_SECONDS = 0.1, OPENING_FRAME_SECONDS = 0.015;
enum { LOOK_INTERVAL_MS = 200 };
// macOS gives a thread 512 KiB; the readers are written for a main thread's stack.
enum { STACK_BYTES = 16 << 20 };

struct Worker {
    View *view;
    Workspace *workspace;
    Mailbox *mailbox;
    pthread_t thread;
    Progress action_progress;
    Frame frame;
    bool is_ascii;
    bool is_drawing;
    double draw_at;        // when the screen is next due; INFINITY while it is up to date
    double action_draw_at; // when a long action next shows its bar
    double quiet_until;    // work that has just begun gets until then before keys are heard
    double played_at;      // the last tick of playing; 0 while paused
    double look_at;        // when the open file is next looked at for an edit
    bool has_failed;
    Error error;
};

static bool must_stop(const Worker *worker)
{
    return atomic_load(&worker->mailbox->is_closed) || view_has_quit(worker->view);
}

static void draw_within(Worker *worker, double seconds)
{
    worker->draw_at = fmin(worker->draw_at, progress_seconds() + seconds);
}

static void begin_action(Worker *worker)
{
    worker->action_draw_at = progress_seconds() + PROGRESS_FRAME_SECONDS;
}

static void show(Worker *worker)
{
    worker->is_drawing = true;
    worker->frame.canvas.is_ascii = worker->is_ascii;
    view_draw(worker->view, &worker->frame.canvas);
    worker->frame.wants_mouse = view_wants_mouse(worker->view);
    worker->is_drawing = false;
    mailbox_show(worker->mailbox, &worker->frame);
}

static void settle(Worker *worker)
{
    begin_action(worker);
    view_settle(worker->view);
}

// Inside a key's own long work, nothing may change: the bar is drawn, and only `esc` and `q` are heard.
static bool tick_action(void *context, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    Worker *worker = context;
    if (atomic_load(&worker->mailbox->is_closed))
        return false;
    if (worker->is_drawing || progress_seconds() < worker->action_draw_at)
        return true;
    if (mailbox_take_interruption(worker->mailbox))
        return false;
    show(worker);
    worker->action_draw_at = progress_seconds() + PROGRESS_FRAME_SECONDS / 2;
    draw_within(worker, 0);
    return true;
}

static void handle_event(Worker *worker, const Event *event)
{
    begin_action(worker);
    switch (event->kind) {
    case EVENT_KEY:
        view_key(worker->view, event->key);
        break;
    case EVENT_MOUSE:
        view_mouse(worker->view, event->mouse, event->x, event->y);
        break;
    case EVENT_RESIZE:
        view_resize(worker->view, event->x, event->y);
        break;
    case EVENT_RESUMED:
        worker->played_at = 0;
        break;
    }
}

// Milliseconds until playing needs its next tick, or -1.
static int play_patience_ms(const Worker *worker)
{
    int interval_ms = view_next_tick_ms(worker->view);
    if (interval_ms < 0 || worker->played_at == 0)
        return interval_ms;
    return (int)fmax(0, ceil(interval_ms - (progress_seconds() - worker->played_at) * 1000));
}

static void play(Worker *worker)
{
    double now = progress_seconds();
    int patience_ms = play_patience_ms(worker);
    if (patience_ms < 0) {
        worker->played_at = 0;
    } else if (worker->played_at == 0) {
        worker->played_at = now;
    } else if (patience_ms == 0) {
        begin_action(worker);
        view_tick(worker->view, (int)fmin(ceil((now - worker->played_at) * 1000), 1e6));
        worker->played_at = now;
        draw_within(worker, 0);
    }
}

static void reload_if_edited(Worker *worker)
{
    if (progress_seconds() < worker->look_at)
        return;
    worker->look_at = progress_seconds() + LOOK_INTERVAL_MS / 1000.0;
    begin_action(worker);
    if (workspace_check_reload(worker->workspace, &worker->action_progress))
        draw_within(worker, GRACE_SECONDS);
}

// A key that replaces the run ends the batch, so that keys typed ahead meet the run that they were meant for.
static void attend(Worker *worker)
{
    uint64_t generation = workspace_generation(worker->workspace);
    for (Event event; !must_stop(worker) && mailbox_take(worker->mailbox, &event);) {
        handle_event(worker, &event);
        if (workspace_generation(worker->workspace) != generation) {
            draw_within(worker, GRACE_SECONDS);
            wake_ring(&worker->mailbox->worker_wake, 0);
            return;
        }
        draw_within(worker, 0);
    }
    play(worker);
    reload_if_edited(worker);
}

static bool tick_work(void *context, const char *doing, double fraction)
{
    Worker *worker = context;
    view_show_work(worker->view, doing, fraction);
    if (progress_seconds() >= worker->quiet_until)
        attend(worker);
    if (must_stop(worker))
        return false;
    if (progress_seconds() >= worker->draw_at) {
        settle(worker);
        show(worker);
        worker->draw_at = progress_seconds() +
                          (view_is_opening(worker->view) ? OPENING_FRAME_SECONDS : PROGRESS_FRAME_SECONDS);
    }
    return true;
}

static void work(Worker *worker)
{
    Progress progress = {tick_work, worker};
    draw_within(worker, GRACE_SECONDS);
    worker->quiet_until = progress_seconds() + GRACE_SECONDS;
    bool is_good = workspace_work(worker->workspace, &progress, &worker->error);
    worker->has_failed = !is_good && worker->error.kind != ERROR_CANCELLED;
    view_show_work(worker->view, NULL, 0);
}

static void sleep_until_needed(Worker *worker)
{
    int play_ms = play_patience_ms(worker),
        watch_ms = workspace_watched_path(worker->workspace) ? LOOK_INTERVAL_MS : -1;
    int timeout_ms = play_ms < 0 || watch_ms < 0 ? MAX(play_ms, watch_ms) : MIN(play_ms, watch_ms);
    poll(&(struct pollfd){.fd = worker->mailbox->worker_wake.read_fd, .events = POLLIN}, 1, timeout_ms);
    wake_drain(&worker->mailbox->worker_wake);
}

static void *run_worker(void *context)
{
    Worker *worker = context;
    while (!must_stop(worker) && !worker->has_failed) {
        if (isfinite(worker->draw_at))
            settle(worker);
        if (workspace_has_work(worker->workspace)) {
            work(worker);
            continue;
        }
        if (isfinite(worker->draw_at))
            show(worker);
        worker->draw_at = INFINITY;
        if (!workspace_has_work(worker->workspace))
            sleep_until_needed(worker);
        attend(worker);
    }
    mailbox_finish(worker->mailbox);
    return NULL;
}

static void free_worker(Worker *worker)
{
    view_set_progress(worker->view, NULL);
    canvas_free(&worker->frame.canvas);
    free(worker);
}

Worker *worker_start(View *view, Mailbox *mailbox, bool is_ascii, Error *error)
{
    Worker *worker = alloc_new(1, sizeof *worker);
    *worker = (Worker){.view = view,
                       .workspace = view_workspace(view),
                       .mailbox = mailbox,
                       .action_progress = {tick_action, worker},
                       .is_ascii = is_ascii,
                       .draw_at = progress_seconds() + GRACE_SECONDS};
    view_set_progress(view, &worker->action_progress);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int failure = pthread_create(&worker->thread, &attributes, run_worker, worker);
    pthread_attr_destroy(&attributes);
    if (!failure)
        return worker;
    error_set(error, "cannot start a thread: %s", strerror(failure));
    free_worker(worker);
    return NULL;
}

bool worker_join(Worker *worker, Error *error)
{
    pthread_join(worker->thread, NULL);
    bool is_good = !worker->has_failed;
    if (!is_good)
        *error = worker->error;
    free_worker(worker);
    return is_good;
}
