// The UI thread: it polls the terminal and two pipes, and never waits for anything else.
#include "tui/tui.h"

#include "base/alloc.h"
#include "host/clock.h"
#include "tui/keyboard.h"
#include "tui/signals.h"
#include "tui/terminal.h"
#include "tui/worker.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

// How long a worker that is told to stop gets to remove what it was writing.
static const double PARTING_SECONDS = 2.0;

typedef struct {
    Terminal terminal;
    Keyboard keyboard;
    Mailbox mailbox;
    Wake signal_wake;
    Frame frame;
    int ending_signal;
    bool is_lost;
    bool is_away; // suspended, or going on in the background
} Ui;

static void follow_size(Ui *ui)
{
    Event event = {.kind = EVENT_RESIZE};
    terminal_read_size(&event.x, &event.y);
    mailbox_post(&ui->mailbox, event);
}

// Touching the terminal from the background would stop the program again, deaf to `kill`.
static void resume_if_in_front(Ui *ui)
{
    if (!ui->is_away || ui->ending_signal || !terminal_is_in_front())
        return;
    ui->is_away = false;
    terminal_return(&ui->terminal);
    follow_size(ui);
    mailbox_post(&ui->mailbox, (Event){.kind = EVENT_RESUMED});
    terminal_show(&ui->terminal, &ui->frame);
}

static void handle_signals(Ui *ui)
{
    for (int number; (number = wake_take(&ui->signal_wake)) >= 0;) {
        if (number == SIGWINCH) {
            if (!ui->is_away)
                follow_size(ui);
        } else if (number == SIGTSTP) {
            terminal_leave(&ui->terminal);
            signals_suspend();
            ui->is_away = true;
        } else if (number == SIGCONT) {
            ui->is_away = true;
        } else {
            ui->ending_signal = number;
        }
    }
}

// A terminal that has gone is readable for ever, with nothing to read.
static void handle_keyboard(Ui *ui, const struct pollfd *source)
{
    int waiting = 0;
    ui->is_lost =
        source->revents & (POLLHUP | POLLERR | POLLNVAL) || ioctl(source->fd, FIONREAD, &waiting) != 0;
    if (ui->is_lost || keyboard_read(&ui->keyboard, &ui->mailbox) || waiting > 0)
        return;
    // Ctrl-C and Ctrl-Z empty the queue too, but then it is no longer readable.
    struct pollfd again = *source;
    ui->is_lost = poll(&again, 1, 0) > 0 && ioctl(source->fd, FIONREAD, &waiting) == 0 && waiting == 0;
}

static void serve(Ui *ui)
{
    enum { SIGNALS, KEYBOARD, WORKER, AWAY_LOOK_MS = 100 };
    while (!ui->is_lost && !ui->ending_signal && !atomic_load(&ui->mailbox.is_done)) {
        struct pollfd sources[] = {[SIGNALS] = {.fd = ui->signal_wake.read_fd, .events = POLLIN},
                                   [KEYBOARD] = {.fd = fileno(ui->terminal.keyboard), .events = POLLIN},
                                   [WORKER] = {.fd = ui->mailbox.ui_wake.read_fd, .events = POLLIN}};
        // A shell sends no signal when it brings a running job to the front.
        if (poll(sources, ui->is_away ? SIGNALS + 1 : COUNT_OF(sources), ui->is_away ? AWAY_LOOK_MS : -1) <
            0) {
            ui->is_lost = errno != EINTR && errno != EAGAIN;
        } else if (sources[SIGNALS].revents || ui->is_away) {
            handle_signals(ui);
            resume_if_in_front(ui);
        } else {
            if (sources[KEYBOARD].revents)
                handle_keyboard(ui, &sources[KEYBOARD]);
            wake_drain(&ui->mailbox.ui_wake);
            if (!ui->is_lost && mailbox_take_frame(&ui->mailbox, &ui->frame))
                terminal_show(&ui->terminal, &ui->frame);
        }
    }
}

static bool stops_in_time(Mailbox *mailbox)
{
    double deadline = progress_seconds() + PARTING_SECONDS;
    while (!atomic_load(&mailbox->is_done) && progress_seconds() < deadline) {
        poll(&(struct pollfd){.fd = mailbox->ui_wake.read_fd, .events = POLLIN}, 1, 100);
        wake_drain(&mailbox->ui_wake);
    }
    return atomic_load(&mailbox->is_done);
}

static bool run_on_terminal(Ui *ui, View *view, Notes *remarks, Error *error)
{
    int width, height;
    terminal_read_size(&width, &height);
    view_resize(view, width, height);
    if (ui->terminal.unknown_type) {
        notes_add(remarks, "TERM=%s is not known here, so " TERMINAL_STAND_IN " stood in for it",
                  ui->terminal.unknown_type);
        view_say(view, "unknown TERM: using " TERMINAL_STAND_IN);
    }
    Worker *worker = worker_start(view, &ui->mailbox, ui->terminal.is_ascii, error);
    if (worker)
        serve(ui);
    mailbox_close(&ui->mailbox);
    terminal_close(&ui->terminal);
    if (!worker)
        return false;
    // A worker that is stuck in the system, opening a pipe say, must not keep the program alive.
    if (!stops_in_time(&ui->mailbox)) {
        signals_release();
        raise(ui->ending_signal ? ui->ending_signal : SIGTERM);
    }
    return worker_join(worker, error);
}

bool tui_run(View *view, const TuiOptions *options, Notes *remarks, Error *error)
{
    Ui ui = {0};
    tcdrain(STDOUT_FILENO); // started in the background, it stops here, while signals still end it
    if (!wake_open(&ui.signal_wake, error))
        return false;
    bool is_good = mailbox_open(&ui.mailbox, error);
    if (is_good) {
        // Before curses starts, which leaves alone the signals that have a handler.
        signals_catch(&ui.signal_wake);
        is_good = terminal_open(&ui.terminal, options, error) && run_on_terminal(&ui, view, remarks, error);
        signals_release();
        mailbox_free(&ui.mailbox);
    }
    canvas_free(&ui.frame.canvas);
    wake_close(&ui.signal_wake);
    if (ui.ending_signal)
        raise(ui.ending_signal);
    return is_good;
}
