// Which code the time of a run goes to. Each of a scheduler's cycles is charged once: an issue to its
// instruction, and a bubble to what causes it. That is the load that is waited for, the accesses that fill a
// queue, or the work of the warps that are late for a barrier. The verdict, the reports, the advice and the
// viewer all read this table.
#pragma once

#include "timeline/timeline.h"

// What kinds of instruction a row has issued.
typedef enum Trait {
    TRAIT_GLOBAL_LOAD,
    TRAIT_MEMORY, // any access, or anything else that `math` does not mean in a supposition
    TRAIT_ATOMIC,
    TRAIT_BARRIER,
    TRAIT_FENCE,
    TRAIT_INTEGER_DIVISION,
    TRAIT_DIVISION, // of reals, or a root
    TRAIT_FUNCTION, // a sine, an exponential and the like
    TRAIT_WIDENING, // from float to double, or back
    TRAIT_MATH,
} Trait;

// An instruction, a source line, or the whole kernel.
typedef struct BlameRow {
    const char *file;     // or NULL
    uint32_t line;        // or 0
    uint32_t instruction; // the one with most blame
    double blame;         // a share of the time; a line's includes the code that is inlined at it
    // The part that is best named by this line. A function that is inlined at several calls is named by each
    // call.
    double own_blame;
    uint64_t issues, masked_issues, active_lanes;
    InstructionCounts counts; // all 0 for a trace
    unsigned traits;          // a bit for each Trait
    int warp_size;
} BlameRow;

typedef struct Blame {
    const Timeline *timeline;
    double *shares;  // by instruction; they sum to 1, or are all 0
    BlameRow *lines; // those that ran, the most to blame first
    size_t line_count;
    BlameRow whole;
} Blame;

// Of the cycles that are known so far.
Blame blame_new(const Timeline *timeline);
void blame_free(Blame *blame);

BlameRow blame_of_instruction(const Blame *blame, uint32_t instruction);
// NULL if that line has not run.
const BlameRow *blame_of_line(const Blame *blame, const char *file, uint32_t line);

// The lines that have blame of their own, or without lines the instructions; the most to blame first.
size_t blame_culprits(const Blame *blame, BlameRow *worst, size_t capacity);

// Each is NaN where the row has no such instruction.
double blame_lane_utilisation(const BlameRow *row);
double blame_sectors_per_request(const BlameRow *row);
double blame_bank_conflict_ways(const BlameRow *row);

static inline bool blame_has(const BlameRow *row, Trait trait)
{
    return row->traits >> trait & 1;
}

// "line 12", "line 12 of tile.cuh" outside the kernel's own file, or "LDG at 0x01d0".
void blame_say_place(const Blame *blame, const BlameRow *row, Buffer *out);
