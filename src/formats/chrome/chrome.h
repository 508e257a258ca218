// Chrome's trace-event JSON: the traces of PyTorch's profiler, and warpstep's own exports for Perfetto.
#pragma once

#include "base/host.h"
#include "base/input.h"
#include "streams/schedule.h"

bool chrome_detect(const char *head, size_t length);
Schedule *pytorch_read(Input *input, const Host *host, Progress *progress, Error *error);

// An export becomes the CSV that `export` would have written: see formats/converted.h. Takes over the input.
bool perfetto_export_detect(const char *head, size_t length);
Input *perfetto_export_convert(Input *input);
