#include "gpu/states.h"

#include "base/alloc.h"
#include "base/text.h"

#include <string.h>

// Names and meanings follow the Nsight Compute Profiling Guide, "Warp Stall Reasons".
const StateInfo state_table[STATE_COUNT] = {
    [STATE_UNUSED] = {"unused", "unused", "unused", "not there", FAMILY_UNUSED, CONDITION_COUNT, false},
    [STATE_ACTIVE] = {"active", "active", "not observed", "resident, in a state that was not observed",
                      FAMILY_ACTIVE, CONDITION_COUNT, false},
    [STATE_SELECTED] = {"selected", "selected", "selected", "issuing", FAMILY_SELECTED, CONDITION_COUNT,
                        false},
    [STATE_NOT_SELECTED] = {"not_selected", "not selected", "eligible", "ready, but another warp was chosen",
                            FAMILY_ELIGIBLE, CONDITION_COUNT, false},
    [STATE_STALLED] = {"stalled", "stalled", "an unstated cause", "stalled, for no stated reason",
                       FAMILY_STALLED, CONDITION_COUNT, true},
    [STATE_WAIT] = {"wait", "wait", "arithmetic", "waiting for a result of fixed latency", FAMILY_MATH,
                    CONDITION_DEPENDENCY, true},
    [STATE_LONG_SCOREBOARD] = {"long_scoreboard", "long scoreboard", "memory",
                               "waiting for a load from global, local or texture memory", FAMILY_MEMORY,
                               CONDITION_DEPENDENCY, true},
    [STATE_SHORT_SCOREBOARD] = {"short_scoreboard", "short scoreboard", "shared memory or SFU",
                                "waiting for shared memory, a shuffle or a special function", FAMILY_SHARED,
                                CONDITION_DEPENDENCY, true},
    [STATE_MATH_PIPE_THROTTLE] = {"math_pipe_throttle", "math pipe throttle", "a busy pipe",
                                  "waiting for a busy arithmetic pipe", FAMILY_MATH, CONDITION_UNIT, false},
    [STATE_MIO_THROTTLE] = {"mio_throttle", "MIO throttle", "the shared-memory queue",
                            "facing a full queue for shared memory and special functions", FAMILY_SHARED,
                            CONDITION_UNIT, false},
    [STATE_LG_THROTTLE] = {"lg_throttle", "LG throttle", "the memory queue",
                           "facing a full queue for local and global memory", FAMILY_MEMORY, CONDITION_UNIT,
                           false},
    [STATE_TEX_THROTTLE] = {"tex_throttle", "TEX throttle", "the texture queue",
                            "facing a full texture queue", FAMILY_MEMORY, CONDITION_UNIT, false},
    [STATE_BARRIER] = {"barrier", "barrier", "a barrier", "waiting for the rest of its block at a barrier",
                       FAMILY_SYNC, CONDITION_BARRIER, false},
    [STATE_MEMBAR] = {"membar", "membar", "a memory fence", "waiting at a memory fence", FAMILY_SYNC,
                      CONDITION_BARRIER, true},
    [STATE_BRANCH_RESOLVING] = {"branch_resolving", "branch resolving", "a branch",
                                "waiting for a branch's target", FAMILY_FETCH, CONDITION_FETCH, true},
    [STATE_NO_INSTRUCTION] = {"no_instruction", "no instruction", "instruction fetch",
                              "waiting for its next instruction to be fetched", FAMILY_FETCH, CONDITION_FETCH,
                              true},
    [STATE_IMC_MISS] = {"imc_miss", "IMC miss", "a constant", "waiting for a constant that missed its cache",
                        FAMILY_MEMORY, CONDITION_DEPENDENCY, false},
    [STATE_DISPATCH_STALL] = {"dispatch_stall", "dispatch stall", "dispatch",
                              "ready, but held by the dispatcher", FAMILY_MATH, CONDITION_UNIT, false},
    [STATE_DRAIN] = {"drain", "drain", "its last stores", "past its exit, with memory work outstanding",
                     FAMILY_MEMORY, CONDITION_DEPENDENCY, false},
    [STATE_SLEEPING] = {"sleeping", "sleeping", "a sleep", "asleep, blocked or yielding", FAMILY_SYNC,
                        CONDITION_BARRIER, true},
    [STATE_GMMA] = {"gmma", "GMMA", "a warpgroup product", "waiting for its warpgroup's matrix product",
                    FAMILY_MATH, CONDITION_DEPENDENCY, false},
    [STATE_MISC] = {"misc", "misc", "something else", "stalled for a reason that has no name of its own",
                    FAMILY_STALLED, CONDITION_COUNT, true},
};

static const struct {
    const char *name;
    WarpState state;
} other_spellings[] = {
    {"eligible", STATE_NOT_SELECTED},
    {"long_sb", STATE_LONG_SCOREBOARD},
    {"short_sb", STATE_SHORT_SCOREBOARD},
    {"math", STATE_MATH_PIPE_THROTTLE},
    {"mio", STATE_MIO_THROTTLE},
    {"lg", STATE_LG_THROTTLE},
    {"tex", STATE_TEX_THROTTLE},
    {"no_inst", STATE_NO_INSTRUCTION},
    {"no_instructions", STATE_NO_INSTRUCTION},
    {"imc", STATE_IMC_MISS},
    {"dispatch", STATE_DISPATCH_STALL},
    {"sleep", STATE_SLEEPING},
    {"warpgroup_arrive", STATE_GMMA},
};

static const char *const family_names[FAMILY_COUNT] = {
    [FAMILY_UNUSED] = "unused",     [FAMILY_ACTIVE] = "active",   [FAMILY_SELECTED] = "selected",
    [FAMILY_ELIGIBLE] = "eligible", [FAMILY_STALLED] = "stalled", [FAMILY_MEMORY] = "memory",
    [FAMILY_SHARED] = "shared",     [FAMILY_MATH] = "math",       [FAMILY_SYNC] = "sync",
    [FAMILY_FETCH] = "fetch",
};

const char *state_name(WarpState state)
{
    return state_table[state].name;
}

static bool find_name(const char *name, WarpState *state)
{
    for (WarpState each = 0; each < STATE_COUNT; each++) {
        if (text_same_name(name, state_table[each].name)) {
            *state = each;
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(other_spellings); i++) {
        if (text_same_name(name, other_spellings[i].name)) {
            *state = other_spellings[i].state;
            return true;
        }
    }
    return false;
}

bool state_parse(const char *text, size_t length, WarpState *state)
{
    char name[48];
    if (length >= sizeof name)
        return false;
    memcpy(name, text, length);
    name[length] = '\0';
    text_straighten(name);
    bool prefixed = text_starts(name, "stall_") || text_starts(name, "stall ");
    return find_name(prefixed ? name + strlen("stall_") : name, state);
}

const char *family_name(StateFamily family)
{
    return family_names[family];
}

const char *state_family_name(WarpState state)
{
    return state_family(state) == FAMILY_SHARED ? "on SM" : family_name(state_family(state));
}

bool family_parse(const char *text, StateFamily *family)
{
    for (StateFamily each = 0; each < FAMILY_COUNT; each++) {
        if (text_same(text, family_names[each])) {
            *family = each;
            return true;
        }
    }
    return false;
}

const char *condition_name(Condition condition)
{
    static const char *const names[CONDITION_COUNT] = {
        [CONDITION_FETCH] = "instruction fetched",
        [CONDITION_DEPENDENCY] = "operands ready",
        [CONDITION_UNIT] = "unit free",
        [CONDITION_BARRIER] = "not at a barrier",
    };
    return names[condition];
}
