// Profilers' lists of kernels and copies: `nsys stats --report cuda_gpu_trace` and
// `nvprof --print-gpu-trace`.
#pragma once

#include "base/host.h"
#include "streams/schedule.h"

// Also true for those tools' outputs that cannot be used, and for a .nsys-rep, so that reading gives advice.
bool gpu_trace_detect(const char *head, size_t length);

// A finished, measured schedule, or NULL. A .nsys-rep goes through the user's nsys.
Schedule *gpu_trace_read(Input *input, const Host *host, Progress *progress, Error *error);

// The same traces as tables for people, which formats/converted.h turns into CSV. Takes over the input.
bool gpu_trace_printed_detect(const char *head, size_t length);
Input *gpu_trace_printed_convert(Input *input);
