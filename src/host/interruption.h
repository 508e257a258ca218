// Ctrl-C, a hang-up and SIGTERM wait while this thread has temporary files, so that it can remove them first.
#pragma once

#include <signal.h>
#include <stdbool.h>

// Returns the mask to release with. Threads that start meanwhile hold the signals for good.
sigset_t interruption_hold(void);
bool interruption_is_pending(void);
// One that is pending takes effect now.
void interruption_release(const sigset_t *before);
