// What `warpstep record` saved: a folder with one table, RECORDING_FILE, and the kernels' code beside it.
#pragma once

#include "base/host.h"
#include "formats/recording/layout.h"
#include "streams/schedule.h"

bool recording_detect(const char *head, size_t length);

// A finished, measured schedule, or NULL. Code is looked for beside input_name(input), which may be a
// built-in path. At most SCHEDULE_MAX_OPERATIONS operations and as many host calls.
Schedule *recording_read(Input *input, const Host *host, Progress *progress, Error *error);
