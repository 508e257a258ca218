// ptxas does not note where one inlined copy of a function ends and the next begins, so its line table gives
// both to the first call. The PTX has it right.
#pragma once

#include "program/sass/listing.h"

// Takes each instruction's calls from the line of `ptx` that it was made from.
void listing_take_calls_from_ptx(Listing *listing, const char *ptx);
