// Replays an instruction trace (a PROGRAM_TRACE, from Accel-Sim), which says what each warp issued but not
// when. It is not the state trace of formats/trace/, which holds cycles and needs no model.
#pragma once

#include "exec/executor.h"

// Fails if the launch's block is not the size that was traced.
ExecutorMaker traced_executor_new;
