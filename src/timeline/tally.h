// Adds up a stream of changes: each slot's cycles by family, and each scheduler's active, issuing and
// bubble cycles. The first pass and every replay count with this, so their totals agree.
#pragma once

#include "base/alloc.h"
#include "timeline/timeline.h"

// Totals is a flat array: TALLY_SCHEDULER_FIELDS for each scheduler, then FAMILY_COUNT for
// each row. A row's unused cycles follow from the rest, so their place holds its inferred cycles.
enum {
    TALLY_ISSUE,
    TALLY_BUBBLE,
    TALLY_UNSEEN, // active cycles of a measured run that may or may not have issued
    TALLY_SCHEDULER_FIELDS
};
enum { TALLY_INFERRED = FAMILY_UNUSED };

// A scheduler's warps are counted in one word, so that one addition keeps three counts.
enum { RESIDENT_SHIFT = 0, SELECTED_SHIFT = 16, BUSY_SHIFT = 32, COUNT_MASK = 0xFFFF };

// Of some runs of bubbles that have ended.
typedef struct BubbleSummary {
    uint64_t longest;
    Cycle last_end;
} BubbleSummary;

typedef struct SchedulerTally {
    Cycle since;
    uint64_t warp_counts;
    Cycle bubble_since; // the start of a run of bubbles that lasted up to `since`, or CYCLE_NONE
    uint64_t totals[TALLY_SCHEDULER_FIELDS];
    uint64_t bubble_runs;  // that have ended
    uint64_t bubble_parts; // each warp's share of the bubbles so far, in CYCLE_PARTS
    BubbleSummary recent;
} SchedulerTally;

typedef struct RowTally {
    Cycle since;
    WarpCell cell;
    SchedulerTally *scheduler;
    uint64_t totals[FAMILY_COUNT]; // those of FAMILY_UNUSED mean nothing
    uint32_t states_entered;       // for the first pass, which clears it
    uint64_t inferred_cycles;
} RowTally;

typedef void BubbleHandler(void *context, uint32_t scheduler, Cycle start, Cycle end);

typedef struct Tally {
    uint32_t scheduler_count;
    uint32_t row_count;
    uint32_t rows_used; // no later row has held a warp
    SchedulerTally *schedulers;
    RowTally *rows;
    uint64_t counts_of[STATE_COUNT];
    uint8_t family_of[STATE_COUNT]; // FAMILY_COUNT where the cell decides
    const RunFacts *facts;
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
    StateFamily family = tally->family_of[row->cell.state];
    row->totals[family == FAMILY_COUNT ? facts_family(tally->facts, &row->cell) : family] += cycles;
    if (may_be_inferred && row->cell.evidence == EVIDENCE_INFERRED)
        row->inferred_cycles += cycles;
    return cycles;
}

// What a row's change of state adds to its scheduler's counts.
static inline uint64_t tally_counts_change(const Tally *tally, const RowTally *row, const WarpCell *cell)
{
    return tally->counts_of[cell->state] - tally->counts_of[row->cell.state];
}

static inline void tally_end_bubbles(Tally *tally, SchedulerTally *scheduler, Cycle end)
{
    Cycle start = scheduler->bubble_since;
    scheduler->bubble_since = CYCLE_NONE;
    scheduler->bubble_runs++;
    if (start >= tally->recent_from)
        scheduler->recent = (BubbleSummary){MAX(scheduler->recent.longest, end - start), end};
    else if (tally->on_bubble)
        tally->on_bubble(tally->context, (uint32_t)(scheduler - tally->schedulers), start, end);
}

// Counts a scheduler's cycles up to `cycle`, then changes its counts of warps.
static inline void tally_change_counts(Tally *tally, SchedulerTally *scheduler, Cycle cycle, uint64_t change)
{
    Cycle from = scheduler->since;
    uint64_t warp_counts = scheduler->warp_counts;
    scheduler->warp_counts = warp_counts + change;
    if (cycle == from)
        return;
    uint64_t cycles = cycle - from;
    scheduler->since = cycle;
    if (warp_counts >> SELECTED_SHIFT & COUNT_MASK) {
        scheduler->totals[TALLY_ISSUE] += cycles;
    } else if (warp_counts >> BUSY_SHIFT) {
        scheduler->totals[TALLY_UNSEEN] += cycles;
    } else if (warp_counts) {
        scheduler->totals[TALLY_BUBBLE] += cycles;
        scheduler->bubble_parts +=
            cycles * (CYCLE_PARTS / (uint32_t)(warp_counts >> RESIDENT_SHIFT & COUNT_MASK));
        scheduler->bubble_since = MIN(scheduler->bubble_since, from);
        return;
    }
    if (scheduler->bubble_since != CYCLE_NONE)
        tally_end_bubbles(tally, scheduler, from);
}

void tally_change(Tally *tally, Cycle cycle, uint32_t index, const WarpCell *cell);

// Counts every row and scheduler up to `cycle`.
void tally_settle(Tally *tally, Cycle cycle);

typedef struct Totals {
    uint32_t length; // totals past it are 0
    uint64_t totals[];
} Totals;

// What has been counted, added to `base` unless that is NULL. The caller frees it.
Totals *tally_read(const Tally *tally, const Totals *base);

static inline uint64_t totals_at(const Totals *sums, size_t index)
{
    return index < sums->length ? sums->totals[index] : 0;
}

static inline size_t totals_row_index(uint32_t scheduler_count, uint32_t row)
{
    return (size_t)scheduler_count * TALLY_SCHEDULER_FIELDS + (size_t)row * FAMILY_COUNT;
}

// Of one scheduler, or summed over ALL_SCHEDULERS.
SchedulerTotals totals_of_scheduler(const Totals *sums, uint32_t scheduler_count, uint32_t scheduler);

// Whether a scheduler with so many warps has a bubble. Where not every issue is seen, it has one only
// if all its warps are stalled.
bool tally_is_bubble(Provenance provenance, uint32_t resident, uint32_t stalled, bool issued);
