// Runs a PROGRAM_SASS lane by lane. A register is known or unknown in each lane; an unknown that reaches a
// branch or an address is settled by an assumption, which the effect names.
#pragma once

#include "exec/executor.h"

// It cannot fail.
ExecutorMaker sass_executor_new;

// Whether the contents of global memory bear on any path or address.
bool sass_depends_on_data(const Program *program);
