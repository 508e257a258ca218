// The `suppose` setting: what to take as mended, and where.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef enum {
    SUPPOSE_COALESCED,     // neighbouring lanes touch neighbouring global memory
    SUPPOSE_CONFLICT_FREE, // no two lanes meet in a bank, or at an atomic's address
    SUPPOSE_CACHED,        // loads hit in L1
    SUPPOSE_INSTANT,       // it takes no issue and no time, but its values are still computed
    SUPPOSE_COUNT
} SuppositionKind;

enum { SUPPOSITIONS_MAX = 32 };

#define SUPPOSE_MATH "math" // in place of an opcode: all that neither touches memory nor synchronises

// An instruction must match every part that is given.
typedef struct {
    SuppositionKind kind;
    char file[128]; // the end of its path
    uint32_t line;  // or 0
    bool has_pc;
    uint32_t pc;
    char opcode[32];
} Supposition;

typedef struct {
    Supposition items[SUPPOSITIONS_MAX];
    size_t count;
} Suppositions;

const char *supposition_name(SuppositionKind kind);

// Reads "coalesced at 12, instant at a.cu:7 MUFU". "none" is the empty list.
bool suppositions_parse(const char *text, Suppositions *list, Error *error);
