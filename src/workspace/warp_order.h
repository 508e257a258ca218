// The order in which the model runs a launch's warps: that in which a kernel's printf would print.
#pragma once

#include "base/progress.h"
#include "program/thread_map.h"
#include "settings/settings.h"

enum { WARP_ORDER_MAX_WARPS = 32768 };

// Runs a kernel that works out each thread's id and stores it, on every SM that gets a block, and lists the
// warps by the issue of that store. The caller frees the list. NULL on failure.
OrderedWarp *warp_order_run(const Settings *settings, const Machine *machine, const Launch *launch,
                            size_t *count, Progress *progress, Error *error);
