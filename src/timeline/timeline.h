// One SM's run, and all that a view may ask of it.
//
// Every question may be asked while timeline_run is still going, from inside its progress ticks;
// the answer covers the cycles before timeline_end. Questions fill caches, so most take a mutable
// timeline. Slots and cycles out of range read as unused.
#pragma once

#include "base/progress.h"
#include "timeline/source.h"

#define ALL_SCHEDULERS UINT32_MAX

typedef struct Timeline Timeline;

// Takes over the source. Nothing is known until timeline_run.
Timeline *timeline_new(SpanSource source);
void timeline_free(Timeline *timeline);

// Goes through the source to its end. False if the source failed, or with ERROR_CANCELLED,
// after which a further call goes on.
bool timeline_run(Timeline *timeline, Progress *progress, Error *error);
// The same, but only until `cycle` is known. May be called from inside any progress tick.
bool timeline_reach(Timeline *timeline, Cycle cycle, Progress *progress, Error *error);
bool timeline_is_complete(const Timeline *timeline);

const RunFacts *timeline_facts(const Timeline *timeline);
// For adding to those of a complete run.
Doubts *timeline_doubts(Timeline *timeline);

// The cycles known so far: from the first active one to just past the last. May be empty.
Cycle timeline_start(const Timeline *timeline);
Cycle timeline_end(const Timeline *timeline);

// How many of a scheduler's slots to draw: up to the last that ever held a warp; 0 if none did.
uint32_t timeline_slots_used(const Timeline *timeline, uint32_t scheduler);

// Cheap enough to call for every cell of a screen.
WarpCell timeline_cell(Timeline *timeline, SlotId slot, Cycle cycle);

// The same for cycles that lie far apart, one in each column of a screen.
WarpCell timeline_sample(Timeline *timeline, SlotId slot, Cycle cycle);

// The same with the whole stretch over which it holds; each issue is a span of its own.
Span timeline_span(Timeline *timeline, SlotId slot, Cycle cycle);

void timeline_detail(Timeline *timeline, SlotId slot, Cycle cycle, WarpDetail *detail);

// Where the cause of a stall lies: the issue of its producer, or for a barrier the warp that is
// last to arrive. False if the cell is no stall or its cause is not in the run.
bool timeline_cause(Timeline *timeline, SlotId slot, Cycle cycle, SlotId *cause_slot, Cycle *cause_cycle);

// One scheduler in one cycle: a column of the issue row.
typedef struct IssueCell {
    uint32_t resident;
    uint32_t eligible; // includes the selected
    uint32_t stalled;
    bool bubble;
    bool issued;
    uint32_t slot; // of the selected warp, if one issued
    WarpCell cell;
} IssueCell;

IssueCell timeline_issue(Timeline *timeline, uint32_t scheduler, Cycle cycle);

// Exact totals over [from, to), for zoomed-out columns, the strip and occupancy over time.
// Cheap for every cell of a screen if columns start at timeline_start plus multiples of a zoom
// that is a power of two or comes from timeline_fit_zoom.
typedef struct SlotTotals {
    uint64_t cycles[FAMILY_COUNT];
    uint64_t inferred_cycles;
} SlotTotals;

typedef struct SchedulerTotals {
    uint64_t active_cycles;
    uint64_t issue_cycles;
    uint64_t bubble_cycles; // not 0 if there is a single bubble
    uint64_t warp_cycles;   // resident warps, summed over the cycles
} SchedulerTotals;

SlotTotals timeline_slot_totals(Timeline *timeline, SlotId slot, Cycle from, Cycle to);
void slot_totals_add(SlotTotals *sum, SlotTotals more);

// Of one scheduler, or summed over ALL_SCHEDULERS.
SchedulerTotals timeline_scheduler_totals(Timeline *timeline, uint32_t scheduler, Cycle from, Cycle to);

// Of the whole run so far.
typedef struct RunTotals {
    SchedulerTotals schedulers;
    uint64_t inferred_cycles, sm_active_cycles, bubble_runs;
    // An extrapolation repeats the sums above this line; the instructions' tallies take care of the next.
    uint64_t state_cycles[STATE_COUNT];
    uint64_t longest_bubble;
    uint32_t peak_warps, schedulers_used;
} RunTotals;

// How an instruction holds a warp up.
typedef enum Charge {
    CHARGE_ISSUE,   // the warp issues it, or waits for its turn to
    CHARGE_RESULT,  // the warp waits for it
    CHARGE_QUEUE,   // it was the last into a queue that is full
    CHARGE_BARRIER, // the warp waits at it
    CHARGE_COUNT
} Charge;

enum { CYCLE_PARTS = 720720 }; // a cycle divides evenly among up to 16 warps

// Every field is a uint64_t sum.
typedef struct InstructionTally {
    uint64_t state_cycles[STATE_COUNT];           // of warps at it; those of STATE_UNUSED mean nothing
    uint64_t issues, masked_issues, active_lanes; // the last is summed over those that have a mask
    uint64_t caused_cycles;                       // of warps that wait for it
    // In CYCLE_PARTS. Each bubble is shared among the warps of its scheduler, and each cycle of a warp at a
    // barrier among the warps that it waits for.
    uint64_t bubbles[CHARGE_COUNT], lateness[CHARGE_COUNT];
} InstructionTally;

RunTotals timeline_run_totals(const Timeline *timeline);
InstructionTally timeline_instruction_tally(const Timeline *timeline, uint32_t instruction);

// The family to draw for a column: selected if the warp issued in it at all, else the commonest.
StateFamily slot_totals_family(const SlotTotals *totals);

// The fewest cycles a column, at least 1, that are cheap and fit the run into so many columns.
uint64_t timeline_fit_zoom(const Timeline *timeline, uint32_t columns);

// Calls `visit` for every span of a warp in [from, to), clipped to it, in the order in which they
// end. False if `visit` or the progress said to stop. `visit` must not ask the timeline for cells.
typedef bool SpanVisitor(void *context, SlotId slot, const Span *span);
bool timeline_visit(Timeline *timeline, Cycle from, Cycle to, SpanVisitor *visit, void *context,
                    Progress *progress);
