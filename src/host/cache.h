// What the CUDA tools made, in $XDG_CACHE_HOME/warpstep. See `recall` and `remember` in base/host.h.
#pragma once

#include "base/buffer.h"

bool cache_recall(const char *key, Buffer *value);
void cache_remember(const char *key, const Buffer *value);
