// Finding the cycles worth stopping at.
#pragma once

#include "base/buffer.h"
#include "timeline/timeline.h"

typedef enum StopKind {
    STOP_BUBBLE,      // the start of a run of at least min_cycles bubbles
    STOP_STALL,       // a warp that was not stalled starts to
    STOP_REASON,      // a warp enters one of `states`
    STOP_WARP,        // the warp `block`, `warp` changes state or issues
    STOP_INSTRUCTION, // an instruction that matches `text` issues
    STOP_CHANGE,      // a span of `slot` starts or ends
    STOP_DEADLOCK, // this and the next are found under every rule but STOP_CHANGE; as a rule, nothing else is
    STOP_MISTAKE
} StopKind;

enum { STOP_TEXT_SIZE = 96 };

// A plain value. Start from stop_rule().
typedef struct StopRule {
    StopKind kind;
    uint32_t scheduler; // look at this one only, or at ALL_SCHEDULERS
    uint64_t min_cycles;
    uint32_t states; // bit N for WarpState N
    uint32_t block;  // ID_NONE: of any block
    uint32_t warp;
    SlotId slot;
    // Part of an instruction or of its "file:line" in any case, or its pc as "0x1a0". Where a trace
    // never shows it issuing, the stop is at each span that names it.
    char text[STOP_TEXT_SIZE];
    uint32_t instruction; // if not ID_NONE, exactly this one in place of `text`
} StopRule;

// Over all schedulers, with min_cycles 1 and nothing else chosen.
StopRule stop_rule(StopKind kind);

// Reads what a user types to choose stops or to search: "bubble", "bubble 20", "stall", "deadlock",
// a state or family ("long scoreboard", "memory"), "W3", "warp 3", "B2 W3"; anything else is an
// instruction's text. False only for blank or overlong text.
bool stop_rule_parse(const char *text, StopRule *rule);

// Appends a noun phrase: "bubbles of 20 cycles or more".
void stop_rule_describe(const StopRule *rule, Buffer *out);

typedef struct Stop {
    StopKind kind;
    Cycle cycle;
    SlotId slot;            // the warp concerned; for a bubble, only the scheduler counts
    WarpCell cell;          // not for bubbles
    uint64_t cycles;        // a bubble run's length
    const Mistake *mistake; // of a STOP_MISTAKE
} Stop;

typedef enum Direction { DIRECTION_FORWARD, DIRECTION_BACKWARD } Direction;
typedef enum FindResult { FIND_FOUND, FIND_NONE, FIND_CANCELLED } FindResult;

// The first (forward) or last (backward) stop in [from, to). So the next stop after the cursor is
// in [cursor + 1, CYCLE_NONE), and the previous one in [0, cursor).
FindResult timeline_find(Timeline *timeline, const StopRule *rule, Cycle from, Cycle to, Direction direction,
                         Stop *stop, Progress *progress);

// Appends why it is a stop, in a few words: "bubble of 4 cycles", "W3 stalls on memory".
void stop_describe(const Stop *stop, const RunFacts *facts, Buffer *out);
