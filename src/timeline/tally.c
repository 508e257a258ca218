#include "timeline/tally.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

bool tally_is_bubble(Provenance provenance, uint32_t resident, uint32_t stalled, bool issued)
{
    return resident > 0 && (provenance_sees_every_issue(provenance) ? !issued : stalled == resident);
}

static uint64_t counts_of(Provenance provenance, WarpState state)
{
    if (state == STATE_UNUSED)
        return 0;
    uint64_t selected = state == STATE_SELECTED;
    uint32_t stalled = state_is_stalled(state);
    uint64_t busy = !tally_is_bubble(provenance, 1, stalled, state == STATE_SELECTED);
    return UINT64_C(1) << RESIDENT_SHIFT | selected << SELECTED_SHIFT | busy << BUSY_SHIFT;
}

void tally_init(Tally *tally, const RunFacts *facts)
{
    *tally = (Tally){.scheduler_count = facts->schedulers,
                     .row_count = facts_row_count(facts),
                     .facts = facts,
                     .recent_from = CYCLE_NONE};
    tally->schedulers = alloc_new(tally->scheduler_count, sizeof *tally->schedulers);
    tally->rows = alloc_new(tally->row_count, sizeof *tally->rows);
    for (WarpState state = 0; state < STATE_COUNT; state++) {
        tally->counts_of[state] = counts_of(facts->provenance, state);
        tally->family_of[state] = (uint8_t)(state_is_ambiguous(state) ? FAMILY_COUNT : state_family(state));
    }
    for (uint32_t scheduler = 0; scheduler < tally->scheduler_count; scheduler++)
        tally->schedulers[scheduler].bubble_since = CYCLE_NONE;
    for (uint32_t row = 0; row < tally->row_count; row++) {
        tally->rows[row].cell = WARP_CELL_UNUSED;
        tally->rows[row].scheduler = &tally->schedulers[facts_slot_of_row(facts, row).scheduler];
    }
}

void tally_free(Tally *tally)
{
    free(tally->schedulers);
    free(tally->rows);
}

void tally_restart(Tally *tally, Cycle cycle, const WarpCell *cells)
{
    for (uint32_t scheduler = 0; scheduler < tally->scheduler_count; scheduler++)
        tally->schedulers[scheduler] = (SchedulerTally){.since = cycle, .bubble_since = CYCLE_NONE};
    tally->rows_used = 0;
    for (uint32_t index = 0; index < tally->row_count; index++) {
        RowTally *row = &tally->rows[index];
        *row = (RowTally){.since = cycle, .cell = cells[index], .scheduler = row->scheduler};
        row->scheduler->warp_counts += tally->counts_of[row->cell.state];
        if (row->cell.state != STATE_UNUSED)
            tally->rows_used = index + 1;
    }
}

void tally_change(Tally *tally, Cycle cycle, uint32_t index, const WarpCell *cell)
{
    RowTally *row = &tally->rows[index];
    uint64_t change = tally_counts_change(tally, row, cell);
    tally->rows_used = MAX(tally->rows_used, index + 1);
    tally_count_row(tally, row, cycle, true);
    row->cell = *cell;
    if (change)
        tally_change_counts(tally, row->scheduler, cycle, change);
}

void tally_settle(Tally *tally, Cycle cycle)
{
    for (uint32_t row = 0; row < tally->rows_used; row++)
        tally_count_row(tally, &tally->rows[row], cycle, true);
    for (uint32_t index = 0; index < tally->scheduler_count; index++)
        tally_change_counts(tally, &tally->schedulers[index], cycle, 0);
}

Totals *tally_read(const Tally *tally, const Totals *base)
{
    size_t base_length = base ? base->length : 0;
    size_t own_length = totals_row_index(tally->scheduler_count, tally->rows_used);
    size_t length = MAX(own_length, base_length);
    Totals *sums = alloc_resize(NULL, 1, sizeof *sums + length * sizeof *sums->totals);
    sums->length = (uint32_t)length;
    for (size_t index = 0; index < tally->scheduler_count; index++) {
        const SchedulerTally *scheduler = &tally->schedulers[index];
        memcpy(&sums->totals[index * TALLY_SCHEDULER_FIELDS], scheduler->totals, sizeof scheduler->totals);
    }
    for (uint32_t row = 0; row < tally->rows_used; row++) {
        uint64_t *totals = &sums->totals[totals_row_index(tally->scheduler_count, row)];
        memcpy(totals, tally->rows[row].totals, sizeof tally->rows[row].totals);
        totals[TALLY_INFERRED] = tally->rows[row].inferred_cycles;
    }
    for (size_t index = 0; index < base_length; index++)
        sums->totals[index] = (index < own_length ? sums->totals[index] : 0) + base->totals[index];
    return sums;
}

SchedulerTotals totals_of_scheduler(const Totals *sums, uint32_t scheduler_count, uint32_t scheduler)
{
    SchedulerTotals sum = {0};
    uint32_t step = scheduler == ALL_SCHEDULERS ? 1 : scheduler_count;
    uint32_t first = scheduler == ALL_SCHEDULERS ? 0 : scheduler;
    if (first >= scheduler_count)
        return sum;
    for (size_t each = first; each < scheduler_count; each += step) {
        const uint64_t *totals = &sums->totals[each * TALLY_SCHEDULER_FIELDS];
        sum.issue_cycles += totals[TALLY_ISSUE];
        sum.bubble_cycles += totals[TALLY_BUBBLE];
        sum.active_cycles += totals[TALLY_ISSUE] + totals[TALLY_BUBBLE] + totals[TALLY_UNSEEN];
    }
    for (uint32_t row = first; totals_row_index(scheduler_count, row) < sums->length; row += step) {
        for (StateFamily family = FAMILY_UNUSED + 1; family < FAMILY_COUNT; family++)
            sum.warp_cycles += sums->totals[totals_row_index(scheduler_count, row) + family];
    }
    return sum;
}
