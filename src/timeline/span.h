// What one warp slot holds in one cycle, and runs of such cycles.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "gpu/dim3.h"
#include "gpu/states.h"

// An SM's own clock. A model's starts at 0, a trace's anywhere. Ranges exclude their end.
typedef uint64_t Cycle;

#define CYCLE_NONE UINT64_MAX
#define ID_NONE UINT32_MAX // a block, warp or instruction that is absent or not known

typedef enum Evidence { EVIDENCE_UNSTATED, EVIDENCE_MEASURED, EVIDENCE_INFERRED, EVIDENCE_COUNT } Evidence;

typedef struct WarpCell {
    uint32_t block;       // linear index in the grid
    uint32_t warp;        // within its block
    uint32_t instruction; // index of what it issues or will issue next
    uint32_t waits_for;   // index of the instruction that holds it up
    LaneMask mask;        // active lanes; counts only with has_mask
    uint8_t state;        // WarpState
    uint8_t evidence;     // Evidence
    bool has_mask;
} WarpCell;

#define WARP_CELL_UNUSED ((WarpCell){ID_NONE, ID_NONE, ID_NONE, ID_NONE, 0, STATE_UNUSED, 0, false})

// A slot of the SM; both count from 0, whatever a trace calls them (see RunFacts).
typedef struct SlotId {
    uint32_t scheduler;
    uint32_t slot;
} SlotId;

typedef struct Span {
    Cycle start;
    Cycle end;
    WarpCell cell;
} Span;

// The instruction that a cell shows: what a stalled warp waits for, else its own.
static inline uint32_t warp_cell_shown(const WarpCell *cell)
{
    bool held = state_is_stalled(cell->state) && cell->waits_for != ID_NONE;
    return held ? cell->waits_for : cell->instruction;
}

// The instruction at which a listing shows the warp: the barrier that holds it, else its own.
static inline uint32_t warp_cell_place(const WarpCell *cell)
{
    return cell->state == STATE_BARRIER ? warp_cell_shown(cell) : cell->instruction;
}

// The instruction that holds the warp up from elsewhere in the listing, or ID_NONE.
static inline uint32_t warp_cell_producer(const WarpCell *cell)
{
    return state_is_stalled(cell->state) && cell->state != STATE_BARRIER ? cell->waits_for : ID_NONE;
}

// Whether a change from `before` to `cell` starts a new span: each issue does.
static inline bool warp_cell_starts_span(const WarpCell *before, const WarpCell *cell)
{
    if (cell->state != before->state || cell->state == STATE_SELECTED)
        return true;
    return cell->state != STATE_UNUSED &&
           (cell->block != before->block || cell->warp != before->warp ||
            cell->instruction != before->instruction || cell->waits_for != before->waits_for ||
            cell->evidence != before->evidence || cell->has_mask != before->has_mask ||
            (cell->has_mask && cell->mask != before->mask));
}
