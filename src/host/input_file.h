// Files and pipes as Inputs, through zlib's reader, which passes plain bytes as they are.
#pragma once

#include "base/input.h"

// Gzip may give this much, and beyond it this many bytes for each that it has read. Traces shrink 5 to 50
// times; only a few bytes over and over come near deflate's best, which is 1,032.
enum { INPUT_INFLATED_FREELY = 16 << 20, INPUT_INFLATION_LIMIT = 200 };

// The Host's `open`.
Input *input_open(const char *path, Progress *progress, Error *error);
