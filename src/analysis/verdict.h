// What limits a run of warps or a profiled launch, and whether more warps would help. verdict.c decides it
// from the metrics alone, verdict_words.c says it, and advice.c says what to change. docs/reports.md has the
// rules.
#pragma once

#include "analysis/metrics.h"

// Where a verdict changes. These are judgements, not facts of the hardware. An unknown metric passes none.
#define FEW_BUBBLES 0.1        // of the active cycles
#define MOSTLY_BUBBLES 0.5     // of the same
#define SATURATED_UNIT 0.8     // of its peak
#define SATURATED_DRAM 0.7     // of its peak; lower, since DRAM never sustains that
#define WELL_USED_UNIT 0.5     // of its peak
#define LONG_QUEUE 0.2         // of the warps' time
#define SECOND_STALL 0.5       // of the main stall's share
#define SMALL_GRID 0.7         // waves
#define FULL_OCCUPANCY 0.9     // at its peak
#define UNEVEN_OCCUPANCY 0.6   // the mean over the peak
#define NOTABLE_WASTE 1.125    // sectors or passes, over the least
#define NOTABLE_LANES 0.9      // lane utilisation
#define NOTABLE_BLAME 0.15     // of the time, from which a line's own remedy comes first
#define GOOD_HIT_RATE 0.9      // in L1
#define REREAD_MISSES 0.6      // in L2: with fewer, much of the data has been read before
#define IDLE_GPU 0.5           // of the SMs
#define LONG_TAIL 1.15         // the busiest SM's cycles, over this one's
#define NOTABLE_GAIN 1.03      // a smaller speed-up is within the model's noise
#define FAR_FROM_MEASURED 0.25 // of the measured time

typedef enum Bound {
    BOUND_NO_WARPS,
    BOUND_DEADLOCK,
    BOUND_GRID,  // it leaves most SMs without a block
    BOUND_ISSUE, // hardly a bubble
    BOUND_UNIT,  // Metrics.busiest_unit
    BOUND_STALL,
    BOUND_UNEXPLAINED, // there are bubbles, but no stall is known
    BOUND_UNKNOWN,
} Bound;

// Whether more warps would help, and why or how.
typedef enum MoreWarps {
    WARPS_UNKNOWN,
    WARPS_USELESS_FOR_ISSUE,
    WARPS_USELESS_FOR_UNIT,
    WARPS_USELESS_IN_QUEUE,
    WARPS_USELESS_WITHOUT_ROOM,
    WARPS_USELESS_FOR_STALL, // one that other warps do not hide
    WARPS_USELESS_IF_UNEVEN,
    WARPS_HELP_IDLE_SCHEDULERS,
    WARPS_HELP_AS_LARGER_GRID,
    WARPS_HELP_AS_BLOCKS, // since those of one block wait together
    WARPS_MAY_HELP,
    WARPS_HELP,
} MoreWarps;

typedef struct Verdict {
    Bound bound;
    MoreWarps more_warps;
    // The evidence. Each is STATE_UNUSED or NaN where there is none.
    WarpState stall;        // the commonest
    WarpState second_stall; // if it comes near that
    WarpState queue;        // a full unit or queue at which warps stand for long
    double bubbles;         // counted, or else sampled
    double warps_needed;    // by a scheduler, at least; only with WARPS_HELP
    double headroom;        // the share of the cycles that the busiest unit leaves to be saved
} Verdict;

Verdict verdict_decide(const Metrics *metrics);

// These append plain sentences without line breaks.

// One short sentence: "This run is limited by waiting for memory."
void verdict_headline(const Metrics *metrics, Buffer *out);
// A paragraph to follow it: the evidence, whether more warps would help, and the advice. `deadlock` is the
// run's account of one, or NULL. At low confidence it opens with the doubts, and has only the evidence.
void verdict_explanation(const Metrics *metrics, const char *deadlock, Buffer *out);
// The advice alone; nothing if there is none.
void verdict_advice(const Metrics *metrics, const Verdict *verdict, Buffer *out);

// Appends a sentence, after a space unless `out` is empty or ends in one.
void sentence_add(Buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);
