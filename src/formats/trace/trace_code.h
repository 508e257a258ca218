// The instructions of one launch and SM of a state trace, as a listing.
#pragma once

#include "timeline/store.h"

// Takes all the trace's instructions in `facts` and leaves there a new array, which the caller frees:
// those that marks in use name, by address or source line where they have one. Renumbers those marks to
// match. A `waits_for`, which is only an opcode, becomes the instruction itself where just one fits.
void trace_code_arrange(RunFacts *facts, Mark *marks, const bool *in_use, size_t mark_count);
