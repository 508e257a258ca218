// The short cut for the commonest instructions: 32-bit arithmetic without predicates, straight on the
// registers.
#pragma once

#include "exec/sass/warp.h"

// For an operation that has its `lanewise` function; NULL if there is no short cut for it.
WordFunction *words_function(const SassOperation *operation);
void words_compute(SassStep *step);

// IMAD.WIDE without predicates, which computes most addresses.
bool words_suit_wide_product(const SassOperation *operation);
void words_multiply_wide(SassStep *step);
