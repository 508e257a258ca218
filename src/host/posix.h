// The Host of a POSIX system.
#pragma once

#include "base/host.h"

extern const Host posix_host;
