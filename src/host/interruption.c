#include "host/interruption.h"

#include "base/alloc.h"

#include <pthread.h>

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP};

sigset_t interruption_hold(void)
{
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(interruptions); i++) {
        // What is ignored, as under nohup, would count as pending if it were held.
        struct sigaction action;
        if (sigaction(interruptions[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, interruptions[i]);
    }
    pthread_sigmask(SIG_BLOCK, &held, &before);
    return before;
}

bool interruption_is_pending(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(interruptions); i++)
        if (sigismember(&pending, interruptions[i]))
            return true;
    return false;
}

void interruption_release(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}
