#include "tui/signals.h"

#include "base/alloc.h"
#include "base/text.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

static const int noted_signals[] = {SIGWINCH, SIGTSTP, SIGCONT, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static const int crash_signals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};

// A handler has no other way to reach its state.
static struct {
    Wake wake;
    struct sigaction before[NSIG];
    bool is_caught[NSIG];
    int terminal_fd;
    struct termios modes;
    char reset[256];
} handling;

static void note_signal(int number)
{
    wake_ring(&handling.wake, (unsigned char)number);
}

static void restore_and_crash(int number)
{
    int saved_errno = errno;
    ssize_t written = write(handling.terminal_fd, handling.reset, strlen(handling.reset));
    (void)written;
    tcsetattr(handling.terminal_fd, TCSANOW, &handling.modes);
    const struct sigaction *before = &handling.before[number];
    sigaction(number, before, NULL);
    errno = saved_errno;
    // A plain handler has its say now; it need not end the program, as the signal must.
    if (!(before->sa_flags & SA_SIGINFO) && before->sa_handler != SIG_DFL) {
        before->sa_handler(number);
        signal(number, SIG_DFL);
    }
    raise(number);
}

static void catch_signal(int number, void (*handler)(int))
{
    // What the parent has us ignore, as nohup does, stays ignored.
    sigaction(number, NULL, &handling.before[number]);
    if (handling.before[number].sa_handler == SIG_IGN && number != SIGWINCH)
        return;
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    handling.is_caught[number] = sigaction(number, &action, NULL) == 0;
}

void signals_catch(const Wake *wake)
{
    handling.wake = *wake;
    for (size_t i = 0; i < COUNT_OF(noted_signals); i++)
        catch_signal(noted_signals[i], note_signal);
}

void signals_release(void)
{
    for (int number = 1; number < NSIG; number++) {
        if (handling.is_caught[number])
            sigaction(number, &handling.before[number], NULL);
        handling.is_caught[number] = false;
    }
}

void signals_guard_terminal(int fd, const char *reset)
{
    if (tcgetattr(fd, &handling.modes) != 0)
        return;
    handling.terminal_fd = fd;
    text_assign(handling.reset, sizeof handling.reset, reset);
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        catch_signal(crash_signals[i], restore_and_crash);
}

void signals_suspend(void)
{
    struct sigaction stop = {.sa_handler = SIG_DFL}, ours;
    sigemptyset(&stop.sa_mask);
    sigaction(SIGTSTP, &stop, &ours);
    raise(SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}
