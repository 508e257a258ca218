// A file that appears whole or not at all: written under a temporary name, then renamed.
#pragma once

#include "base/output.h"

// "-" is standard output. A pipe or device is written in place.
Output *output_open(const char *path, Error *error);
// Frees the Output. A failure leaves any earlier file as it was.
bool output_commit(Output *output, Error *error);
// Open, write and commit in one.
bool output_save(const char *path, const void *bytes, size_t length, Error *error);
