// The short cut for the commonest instructions: 32-bit arithmetic without flags, straight on the registers.
#pragma once

#include "exec/sass/warp.h"

// For an operation that has its `lanewise` function; NULL if there is no short cut for it.
WordFunction *words_function(const Operation *operation);
void words_compute(Step *step);

// IMAD.WIDE without flags, which computes most addresses.
bool words_suit_wide_product(const Operation *operation);
void words_multiply_wide(Step *step);
