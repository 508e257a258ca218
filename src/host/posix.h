// The Host of a POSIX system.
#pragma once

#include "base/host.h"

extern const Host posix_host;

static inline bool path_exists(const char *path)
{
    return host_has(&posix_host, path);
}
