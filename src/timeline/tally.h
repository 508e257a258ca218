// Adds up a stream of changes: each slot's cycles by family, and each scheduler's active, issuing and
// bubble cycles. The first pass and every replay count with this, so their totals agree.
#pragma once

#include "base/alloc.h"
#include "timeline/timeline.h"

// A reading is a flat array of totals: TALLY_SCHEDULER_FIELDS for each scheduler, then FAMILY_COUNT for
// each row. A row's unused cycles follow from the rest, so their place holds its inferred cycles.
enum {
    TALLY_ISSUE,
    TALLY_BUBBLE,
    TALLY_UNSEEN, // active cycles of a measured run that may or may not have issued
    TALLY_SCHEDULER_FIELDS
};
enum { TALLY_INFERRED = FAMILY_UNUSED };

// A scheduler's warps are counted in one word, so that one addition keeps three counts.
enum { CENSUS_RESIDENT_SHIFT = 0, CENSUS_SELECTED_SHIFT = 16, CENSUS_BUSY_SHIFT = 32, CENSUS_MASK = 0xFFFF };

// Of some runs of bubbles that have ended.
typedef struct BubbleDigest {
    uint64_t longest;
    Cycle last_end;
} BubbleDigest;

typedef struct SchedulerTally {
    Cycle since;
    uint64_t census;
    Cycle bubble_since; // the start of a run of bubbles that lasted up to `since`, or CYCLE_NONE
    uint64_t totals[TALLY_SCHEDULER_FIELDS];
    uint64_t bubble_runs; // that have ended
    BubbleDigest recent;
} SchedulerTally;

typedef struct RowTally {
    Cycle since;
    WarpCell cell;
    SchedulerTally *scheduler;
    uint64_t totals[FAMILY_COUNT]; // those of FAMILY_UNUSED mean nothing
    uint32_t states_entered;       // for the survey, which clears it
    uint64_t inferred_cycles;
} RowTally;

typedef void BubbleHandler(void *context, uint32_t scheduler, Cycle start, Cycle end);

typedef struct Tally {
    uint32_t scheduler_count;
    uint32_t row_count;
    uint32_t rows_used; // no later row has held a warp
    SchedulerTally *schedulers;
    RowTally *rows;
    uint64_t census_of[STATE_COUNT];
    uint8_t family_of[STATE_COUNT];
    // A run that ends goes into its scheduler's `recent` if it started at `recent_from` or later, which is
    // cheap, and otherwise to `on_bubble`, which may be NULL.
    Cycle recent_from;
    BubbleHandler *on_bubble;
    void *context;
} Tally;

void tally_init(Tally *tally, const RunFacts *facts);
void tally_free(Tally *tally);

// Starts again from zero at `cycle`, with `cells` (one a row) in the slots.
void tally_restart(Tally *tally, Cycle cycle, const WarpCell *cells);

// Counts a row's cycles up to `cycle`, and returns how many there were.
static inline uint64_t tally_count_row(const Tally *tally, RowTally *row, Cycle cycle, bool may_be_inferred)
{
    uint64_t cycles = cycle - row->since;
    row->since = cycle;
    row->totals[tally->family_of[row->cell.state]] += cycles;
    if (may_be_inferred && row->cell.evidence == EVIDENCE_INFERRED)
        row->inferred_cycles += cycles;
    return cycles;
}

// What a row's change of state adds to its scheduler's census.
static inline uint64_t tally_census_change(const Tally *tally, const RowTally *row, const WarpCell *cell)
{
    return tally->census_of[cell->state] - tally->census_of[row->cell.state];
}

static inline void tally_end_bubbles(Tally *tally, SchedulerTally *scheduler, Cycle end)
{
    Cycle start = scheduler->bubble_since;
    scheduler->bubble_since = CYCLE_NONE;
    scheduler->bubble_runs++;
    if (start >= tally->recent_from)
        scheduler->recent = (BubbleDigest){MAX(scheduler->recent.longest, end - start), end};
    else if (tally->on_bubble)
        tally->on_bubble(tally->context, (uint32_t)(scheduler - tally->schedulers), start, end);
}

// Counts a scheduler's cycles up to `cycle`, then changes its census.
static inline void tally_change_census(Tally *tally, SchedulerTally *scheduler, Cycle cycle, uint64_t change)
{
    Cycle from = scheduler->since;
    uint64_t census = scheduler->census;
    scheduler->census = census + change;
    if (cycle == from)
        return;
    uint64_t cycles = cycle - from;
    scheduler->since = cycle;
    if (census >> CENSUS_SELECTED_SHIFT & CENSUS_MASK) {
        scheduler->totals[TALLY_ISSUE] += cycles;
    } else if (census >> CENSUS_BUSY_SHIFT) {
        scheduler->totals[TALLY_UNSEEN] += cycles;
    } else if (census) {
        scheduler->totals[TALLY_BUBBLE] += cycles;
        scheduler->bubble_since = MIN(scheduler->bubble_since, from);
        return;
    }
    if (scheduler->bubble_since != CYCLE_NONE)
        tally_end_bubbles(tally, scheduler, from);
}

// The same, and then counts `cycle` itself as one with an issue.
static inline void tally_count_issue(Tally *tally, SchedulerTally *scheduler, Cycle cycle, uint64_t change)
{
    tally_change_census(tally, scheduler, cycle, change);
    scheduler->totals[TALLY_ISSUE]++;
    scheduler->since = cycle + 1;
    if (scheduler->bubble_since != CYCLE_NONE)
        tally_end_bubbles(tally, scheduler, cycle);
}

void tally_change(Tally *tally, Cycle cycle, uint32_t index, const WarpCell *cell);

// Counts every row and scheduler up to `cycle`.
void tally_settle(Tally *tally, Cycle cycle);

typedef struct Reading {
    uint32_t length; // totals past it are 0
    uint64_t totals[];
} Reading;

// What has been counted, added to `base` unless that is NULL. The caller frees it.
Reading *tally_read(const Tally *tally, const Reading *base);

static inline uint64_t reading_at(const Reading *reading, size_t index)
{
    return index < reading->length ? reading->totals[index] : 0;
}

static inline size_t reading_row_index(uint32_t scheduler_count, uint32_t row)
{
    return (size_t)scheduler_count * TALLY_SCHEDULER_FIELDS + (size_t)row * FAMILY_COUNT;
}

// Of one scheduler, or summed over ALL_SCHEDULERS.
SchedulerTotals reading_scheduler_totals(const Reading *reading, uint32_t scheduler_count,
                                         uint32_t scheduler);

// Whether a scheduler with so many warps has a bubble. Where not every issue is seen, it has one only
// if all its warps are stalled.
bool tally_is_bubble(Provenance provenance, uint32_t resident, uint32_t stalled, bool issued);
