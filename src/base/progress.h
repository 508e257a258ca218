// How long work stays interruptible without knowing about threads or terminals.
#pragma once

#include <stdbool.h>

typedef struct Progress {
    // `fraction` runs from 0 to 1, or is negative when unknown. Returns false to cancel. The owner may look
    // at partial results from inside this call, so tick only where they are consistent.
    bool (*tick)(void *context, const char *doing, double fraction);
    void *context;
} Progress;

// Call every millisecond or two. `progress` may be NULL. `doing` is a literal such as "reading".
static inline bool progress_tick(Progress *progress, const char *doing, double fraction)
{
    return !progress || progress->tick(progress->context, doing, fraction);
}
