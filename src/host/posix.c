#include "host/posix.h"

#include "base/progress.h"

const Host posix_host = {.seconds = progress_seconds};
