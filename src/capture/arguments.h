// A launch's arguments, as the recording spells them.
#pragma once

#include "base/buffer.h"

#include <cuda.h>

// `values` and `extra` are cuLaunchKernel's last two parameters. Adds nothing if the layout is not known.
void arguments_describe(CUfunction function, void **values, void **extra, Buffer *out);

// The same as the kernel gets them. False if one is a pointer into the host's ordinary memory.
bool arguments_pack(CUfunction function, void **values, void **extra, Buffer *out);
