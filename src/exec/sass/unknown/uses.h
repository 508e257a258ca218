// What later instructions do with each result, found by one backward analysis of the whole program.
#pragma once

#include "exec/sass/operation.h"

enum {
    USE_STEERS = 1,     // through integer arithmetic, it reaches a branch, a guard or a global address
    USE_UPPER_HALF = 2, // bits 16 to 31 matter
    USE_SINGLE = 4,     // it, or a copy, is read as that kind of real
    USE_DOUBLE = 8,
    USE_DECIDES =
        16, // through anything, shared and local memory too, it reaches a branch, a guard or an address

};

// Whether the results follow from the sources by integer arithmetic, logic or an exchange between lanes.
bool uses_pass_through(const SassOperation *operation);

// A set of USE_ bits for each of `count` operations. The caller frees them.
uint8_t *uses_find(const SassOperation *operations, size_t count);
