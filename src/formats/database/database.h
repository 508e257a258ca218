// The SQLite files of NVIDIA's timeline profilers: what `nsys export` writes, and nvprof's .nvvp.
#pragma once

#include "base/host.h"
#include "base/input.h"
#include "streams/schedule.h"

bool database_detect(const char *head, size_t length);
Schedule *database_read(Input *input, const Host *host, Progress *progress, Error *error);
