// The SM's load/store unit, with shared memory, the constant caches and L1.
//
// Each stage takes requests in the order of their issue and remembers only when it is next free, so an
// access's whole timing is known as it issues.
#pragma once

#include "model/chip/traffic.h"

// When an instruction is served.
typedef struct {
    Cycle turn;       // when its unit starts on it
    Cycle busy_until; // and is done with it
    Cycle sources_read;
    Cycle done; // the earliest issue that reads its result, or when a store has landed
    uint32_t passes;
    Cycle queued; // beyond L1
    Served source;
} Service;

typedef struct {
    const Access *access;
    const Access *target; // of a copy, if that is known
    uint32_t instruction, row;
    Cycle issued;
    Cycle arrival; // from its scheduler's queue
    bool is_first_wave;
    const Access *store_before; // of a store: the warp's last, if that was only just now
} LsuRequest;

// Both fields are in cycles.
typedef struct {
    Cycle free, busy;
} LsuStage;

typedef struct {
    LsuStage array;          // shared memory and L1
    Cycle array_shared_free; // when that has also served the wgmmas so far
    LsuStage adu;            // the unit that serves constants
    LsuStage texture;
    Cycle tags_free; // L1 takes no global access before this
    SmPort port;
} LsuState;

typedef struct {
    PageId state, l1, constants;
    uint32_t l1_sets, l1_lines;
} LsuLayout;

// A handle on one fork of the state.
typedef struct {
    const Plan *plan;
    const LsuLayout *layout;
    Pages *pages;
    LsuState *state;
    Chip *chip;
    InstructionCounts *counts;
} Lsu;

LsuLayout lsu_add_pages(const Plan *plan, Pages *pages);
// Points into the chip's fork of the pages.
Lsu lsu_attach(const LsuLayout *layout, Chip *chip, InstructionCounts *counts);

// Takes an access through every stage that it needs, the chip's too, and books them. Sets `cost` to its
// passes or sectors. Requests must come in the order of their issue.
Service lsu_access(Lsu *lsu, const LsuRequest *request, AccessCost *cost);

// For an instruction that takes a pass through the same units but has no addresses: a shuffle, say.
Service lsu_pass(Lsu *lsu, const LsuRequest *request);

// When a barrier's arrival gets its turn.
Cycle lsu_carry_barrier(Lsu *lsu, uint32_t instruction, Cycle issued, Cycle arrival);
// Its opening goes the way of shared accesses, behind those that came before it.
void lsu_open_barrier(Lsu *lsu, Cycle cycle);

// When the unit that serves constants starts on the target of an indirect branch issued at `cycle`.
Cycle lsu_look_up_target(Lsu *lsu, Cycle cycle);

// A GPU has answered sooner than these stages would: each drops so many cycles of its backlog.
void lsu_catch_up(Lsu *lsu, Cycle cycles);
// It has answered later. A stage that is mostly busy is the likely cause, and gains so many cycles of
// backlog.
void lsu_fall_back(Lsu *lsu, Cycle now, Cycle cycles);
