#include "host/clock.h"
#include "host/interruption.h"

#include <errno.h>
#include <poll.h>
#include <time.h>

enum { WAIT_TICK_MS = 20 };

bool progress_wait(Progress *progress, const char *doing, int fd)
{
    struct pollfd watch = {.fd = fd, .events = POLLIN};
    for (;;) {
        int ready = poll(&watch, 1, WAIT_TICK_MS);
        // A fault is left for the read that follows to name.
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true;
        if (interruption_is_pending() || !progress_tick(progress, doing, -1))
            return false;
    }
}

double progress_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
