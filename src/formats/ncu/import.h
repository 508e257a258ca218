// A .ncu-rep or .ncu-repz file, whose format is NVIDIA's own: the user's ncu prints its pages, and those are
// read.
#pragma once

#include "base/host.h"
#include "formats/ncu/ncu.h"

Profile *ncu_import(Input *input, const Host *host, Notes *warnings, Progress *progress, Error *error);
