// What a timeline needs of whatever makes spans: the model, or a stored trace.
//
// A source emits its run as changes: "from this cycle on, this slot holds this cell".
#pragma once

#include "base/error.h"
#include "timeline/detail.h"
#include "timeline/facts.h"

enum { MARK_LEVELS = 2 };

// Takes changes; `row` is facts_row() of the slot. The rules:
// - Cycles never decrease from one call to the next, over the whole SM.
// - A cell lasts until its row's next change. A warp leaves by a change to STATE_UNUSED.
// - Each issue is a change to STATE_SELECTED, even straight after another. One that takes no
//   cycle is followed by the row's next change in the same cycle.
// - Otherwise a change that changes nothing only costs time.
typedef struct ChangeSink ChangeSink;
struct ChangeSink {
    void (*change)(ChangeSink *sink, Cycle cycle, uint32_t row, const WarpCell *cell);

    // For a source that extrapolates, and so cannot be replayed. All changes before `cycle` have been
    // emitted. `repeat` says that all since the last `mark` of that level is to count so many times more.
    void (*mark)(ChangeSink *sink, Cycle cycle, unsigned level);
    void (*repeat)(ChangeSink *sink, Cycle cycle, unsigned level, double times);
};

typedef enum SourceStatus { SOURCE_RUNNING, SOURCE_FINISHED, SOURCE_FAILED } SourceStatus;

typedef struct SpanStore SpanStore;

typedef struct SpanSource {
    void *self;
    const RunFacts *facts; // lives as long as `self`

    // Goes on from where the last call stopped, for about a millisecond (a few thousand changes),
    // and sets *reached: all changes before it have been emitted, and none after it. On
    // SOURCE_FINISHED it is the end of the run, and slots still occupied are emptied there.
    SourceStatus (*advance)(void *self, ChangeSink *sink, Cycle *reached, Error *error);

    // Emits [from, to) again, where to <= reached. First sets before[row], for every row, to its cell
    // just before any change at `from`; then emits the changes exactly as advance did. Called between
    // advances, and must not disturb them or the facts. A call that starts where the last ended
    // should need no checkpoint.
    void (*replay)(void *self, Cycle from, Cycle to, WarpCell *before, ChangeSink *sink);

    // Adds to a cleared detail whose `cell` is set, for an occupied slot and cycle < reached.
    // May be NULL. The viewer asks on every key, mostly for the same cycle or a neighbour.
    void (*detail)(void *self, uint32_t row, Cycle cycle, WarpDetail *detail);

    void (*destroy)(void *self);

    const SpanStore *store; // all of the run, if the source keeps it; NULL for the model

    // How much has been emitted, from 0 to 1, for a progress bar. May be NULL.
    double (*fraction)(void *self);
} SpanSource;
