// The states of a warp slot: Nsight Compute's names, plain words for them, and the families that
// share a colour.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Every state from STATE_STALLED on is a stall.
typedef enum WarpState {
    STATE_UNUSED, // no warp in the slot
    STATE_ACTIVE, // resident, state not observed
    STATE_SELECTED,
    STATE_NOT_SELECTED, // eligible, but another warp issued
    STATE_STALLED,      // no reason given
    STATE_WAIT,
    STATE_LONG_SCOREBOARD,
    STATE_SHORT_SCOREBOARD,
    STATE_MATH_PIPE_THROTTLE,
    STATE_MIO_THROTTLE,
    STATE_LG_THROTTLE,
    STATE_TEX_THROTTLE,
    STATE_BARRIER,
    STATE_MEMBAR,
    STATE_BRANCH_RESOLVING,
    STATE_NO_INSTRUCTION,
    STATE_IMC_MISS,
    STATE_DISPATCH_STALL,
    STATE_DRAIN,
    STATE_SLEEPING,
    STATE_GMMA,
    STATE_MISC,
    STATE_COUNT
} WarpState;

// Every family from FAMILY_STALLED on is a stall.
typedef enum StateFamily {
    FAMILY_UNUSED,
    FAMILY_ACTIVE,
    FAMILY_SELECTED,
    FAMILY_ELIGIBLE,
    FAMILY_STALLED, // no reason given, or one that fits no other family
    FAMILY_MEMORY,
    FAMILY_SHARED,
    FAMILY_MATH,
    FAMILY_SYNC,
    FAMILY_FETCH,
    FAMILY_COUNT
} StateFamily;

// The four things that can keep a warp from being eligible.
typedef enum Condition {
    CONDITION_FETCH,
    CONDITION_DEPENDENCY,
    CONDITION_UNIT,
    CONDITION_BARRIER,
    CONDITION_COUNT // as a state's condition: none of them, or not known
} Condition;

typedef struct StateInfo {
    const char *name;    // "long_scoreboard": in files and JSON
    const char *label;   // "long scoreboard"
    const char *plain;   // "memory": reads after "stalled on"
    const char *meaning; // reads after "the warp is"
    StateFamily family;
    Condition condition;
    bool hidden_by_warps; // a latency that other warps can fill, not a full unit
} StateInfo;

extern const StateInfo state_table[STATE_COUNT];

static inline bool state_is_stalled(WarpState state)
{
    return state >= STATE_STALLED;
}

static inline StateFamily state_family(WarpState state)
{
    return state_table[state].family;
}

// Its name also stands for waits on units of another family: the SFU, constants, or FP64 where that is
// scarce.
static inline bool state_is_ambiguous(WarpState state)
{
    return state == STATE_SHORT_SCOREBOARD || state == STATE_MIO_THROTTLE || state == STATE_TEX_THROTTLE;
}

const char *state_name(WarpState state);

// Reads a name in any case, with spaces or hyphens for underscores, with or without a leading
// "stall", and in the profiler's other spellings ("long_sb", "no_instructions", "eligible").
bool state_parse(const char *text, size_t length, WarpState *state);

// The legend's word: "memory".
const char *family_name(StateFamily family);
// The same where only the state is known, which may not tell shared memory from the SFU.
const char *state_family_name(WarpState state);
bool family_parse(const char *text, StateFamily *family);

// The checklist's words for a condition that is met: "operands ready".
const char *condition_name(Condition condition);
