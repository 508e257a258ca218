// The time, and waiting that can be cancelled.
#pragma once

#include "base/progress.h"

// Waits until `fd` can be read, ticking about every 20 ms meanwhile. False when cancelled.
bool progress_wait(Progress *progress, const char *doing, int fd);
// The Host's `seconds`.
double progress_seconds(void);
