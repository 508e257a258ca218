// What is wrong with a line, what to do about it, and the supposition that stands for doing so.
#pragma once

#include "analysis/blame.h"

// In the order in which a line's faults are named.
typedef enum Fault {
    FAULT_SCATTERED,
    FAULT_CONFLICTS,
    FAULT_ATOMICS,
    FAULT_FENCE,
    FAULT_LOCAL_MEMORY,
    FAULT_INTEGER_DIVISION,
    FAULT_WIDENING,
    FAULT_DIVISION,
    FAULT_FUNCTION,
    FAULT_REREADING,
    // The rest may be just what the kernel has to do, so their gain is a ceiling.
    FAULT_BARRIER,
    FAULT_STREAMING,
    FAULT_ARITHMETIC,
    FAULT_COUNT
} Fault;

typedef struct FaultInfo {
    SuppositionKind supposition;
    bool is_in_math;    // the supposition is to spare the line's accesses
    const char *remedy; // a sentence on what to do in the source
} FaultInfo;

extern const FaultInfo fault_table[FAULT_COUNT];

static inline bool fault_is_ceiling(Fault fault)
{
    return fault >= FAULT_BARRIER;
}

bool fault_applies(Fault fault, const BlameRow *row);
// The first that applies and is no ceiling, or FAULT_COUNT.
Fault fault_of(const BlameRow *row);

// Appends what reads after "it": "touches 32 sectors an access, where 4 would do".
void fault_say(Fault fault, const BlameRow *row, Buffer *out);
