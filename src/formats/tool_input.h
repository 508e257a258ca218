// Hands an Input to one of the user's profilers, which want a file with their own extension.
#pragma once

#include "base/host.h"

// The input's own absolute path if that will do, else that of a copy in `scratch`, as for a pipe or a gzip
// file. The caller frees it. NULL on failure.
char *tool_input_path(const Host *host, Input *input, const char *extension, const char *scratch,
                      Error *error);
