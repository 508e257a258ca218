// Files packed with xz, as Accel-Sim's tracer writes them.
#pragma once

#include "base/input.h"

bool xz_detect(const char *head, size_t length);
// Takes over the input.
Input *xz_unpack(Input *packed);
