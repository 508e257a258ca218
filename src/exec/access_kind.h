// The kind of access that a memory instruction makes.
#pragma once

#include "exec/executor.h"

static inline AccessKind access_kind_of(const Instruction *instruction)
{
    switch (instruction->class) {
    case CLASS_STORE:
        return ACCESS_STORE;
    case CLASS_ATOMIC:
        return ACCESS_ATOMIC;
    case CLASS_ASYNC_COPY:
        return ACCESS_COPY;
    default:
        return ACCESS_LOAD;
    }
}
