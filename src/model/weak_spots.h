// The kinds of launch on which the model was found to be a quarter off or more, though it knew all their
// data.
#pragma once

#include "model/chip/chip.h"

// For a run that has ended after so many cycles. `counts` are by instruction.
void weak_spots_add_doubts(const Plan *plan, const Sharing *sharing, const InstructionCounts *counts,
                           Cycle cycles, Doubts *doubts);
