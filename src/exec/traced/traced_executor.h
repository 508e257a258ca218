// Replays a PROGRAM_TRACE: each warp issues what the instruction trace recorded for it.
#pragma once

#include "model/model.h"

ExecutorMaker traced_executor_new;
