// Milestones along a run, each with the exact totals so far and a summary of what happens before the
// next. The totals of any range are a difference of two, so one list serves every zoom; the summaries let
// a search skip whole stretches. Every other milestone goes when they outgrow their memory.
#pragma once

#include "timeline/tally.h"

enum { CHANGE_SET_INSTRUCTION_WORDS = 4 };

// Sets of what changed, by number modulo their size: they may hold too much, never too little.
typedef struct ChangeSet {
    uint64_t rows;
    uint64_t warps;
    uint64_t blocks;
    uint64_t issued[CHANGE_SET_INSTRUCTION_WORDS];
    uint32_t states_entered;
} ChangeSet;

static inline uint64_t change_set_bit(uint32_t number)
{
    return UINT64_C(1) << (number & 63);
}

static inline size_t change_set_word(uint32_t instruction)
{
    return instruction / 64 % CHANGE_SET_INSTRUCTION_WORDS;
}

typedef struct Milestone {
    Cycle cycle;
    uint64_t changes; // before it
    Totals *sums;
    ChangeSet changed;
    BubbleSummary *bubbles; // for each scheduler, of the runs that start before the next milestone
} Milestone;

typedef struct Pyramid {
    Milestone *milestones;
    size_t count;
    size_t capacity;
    size_t bytes;
    uint32_t scheduler_count;
} Pyramid;

void pyramid_free(Pyramid *pyramid);

// The tally must be settled at `cycle`.
void pyramid_add(Pyramid *pyramid, Cycle cycle, uint64_t changes, const Tally *tally);

// Of runs that start in the same stretch as `start`, and after those added before.
void pyramid_add_bubbles(Pyramid *pyramid, uint32_t scheduler, Cycle start, BubbleSummary added);

// Keeps the first, third, fifth and so on.
void pyramid_thin(Pyramid *pyramid);

// The last milestone at or before `cycle`, else the first. There must be one.
size_t pyramid_find(const Pyramid *pyramid, Cycle cycle);
