// Replays a PROGRAM_TRACE: each warp issues what the instruction trace recorded for it.
#pragma once

#include "exec/executor.h"

ExecutorMaker traced_executor_new;
