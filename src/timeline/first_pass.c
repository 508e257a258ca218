#include "timeline/first_pass.h"

#include "base/alloc.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum {
    PYRAMID_BYTES = 48 << 20,
    PYRAMID_BYTES_PER_STORED_CHANGE = 2,
    // Short runs get close milestones, so that a zoom to fit can be exact; long ones soon drop them.
    FIRST_SPACING_CYCLES = 32,
    ROOMY_SPACING_CYCLES = 512,
    CLOSE_MILESTONES = 512,
    FIRST_SPACING_CHANGES_PER_ROW = 16,
    FIRST_SPACING_CHANGES_LEAST = 256,
};

static inline void count_row(FirstPass *pass, RowTally *row, Cycle cycle, bool may_be_inferred)
{
    InstructionTally *own = first_pass_instruction(pass, row->cell.instruction);
    WarpState state = row->cell.state;
    uint64_t cycles = tally_count_row(&pass->tally, row, cycle, may_be_inferred);
    own->state_cycles[state] += cycles;
    if (state_is_stalled(state))
        first_pass_instruction(pass, row->cell.waits_for)->caused_cycles += cycles;
}

// A change only marks its row; the set takes the row when its warp goes or the first pass settles.
static void note_row_changed(FirstPass *pass, uint32_t index)
{
    RowTally *row = &pass->tally.rows[index];
    if (!row->states_entered)
        return;
    ChangeSet *changed = &pass->changed;
    changed->rows |= change_set_bit(index);
    changed->warps |= change_set_bit(row->cell.warp);
    changed->blocks |= change_set_bit(row->cell.block);
    changed->states_entered |= row->states_entered;
    row->states_entered = 0;
}

static void count_sm(FirstPass *pass, Cycle cycle)
{
    if (pass->resident > 0 && cycle > pass->resident_since) {
        pass->sm_active_cycles += cycle - pass->resident_since;
        pass->last_active_end = cycle;
        pass->peak_warps = MAX(pass->peak_warps, pass->resident);
    }
    pass->resident_since = cycle;
}

static void note_bubbles(FirstPass *pass, uint32_t scheduler, Cycle start, BubbleSummary bubbles)
{
    pass->longest_bubble = MAX(pass->longest_bubble, bubbles.longest);
    pyramid_add_bubbles(&pass->pyramid, scheduler, start, bubbles);
}

static void count_scheduler(FirstPass *pass, uint32_t index, Cycle cycle)
{
    SchedulerTally *scheduler = &pass->tally.schedulers[index];
    tally_change_counts(&pass->tally, scheduler, cycle, 0);
    if (scheduler->recent.longest > 0)
        note_bubbles(pass, index, pass->tally.recent_from, scheduler->recent);
    scheduler->recent = (BubbleSummary){0};
}

static void count_all(FirstPass *pass, Cycle cycle)
{
    for (uint32_t row = 0; row < pass->tally.rows_used; row++) {
        count_row(pass, &pass->tally.rows[row], cycle, true);
        note_row_changed(pass, row);
    }
    for (uint32_t index = 0; index < pass->tally.scheduler_count; index++)
        count_scheduler(pass, index, cycle);
    count_sm(pass, cycle);
    if (pass->pyramid.count > 0)
        pass->pyramid.milestones[pass->pyramid.count - 1].changed = pass->changed;
}

static bool pyramid_is_full(const FirstPass *pass)
{
    const Pyramid *pyramid = &pass->pyramid;
    if (pass->spaced_by_changes)
        return pyramid->bytes > MAX(PYRAMID_BYTES, pass->changes * PYRAMID_BYTES_PER_STORED_CHANGE);
    return pyramid->bytes > PYRAMID_BYTES ||
           (pass->spacing < ROOMY_SPACING_CYCLES && pyramid->count > CLOSE_MILESTONES);
}

static void add_milestone(FirstPass *pass, Cycle cycle)
{
    count_all(pass, cycle);
    pyramid_add(&pass->pyramid, cycle, pass->changes, &pass->tally);
    pass->changed = (ChangeSet){0};
    pass->tally.recent_from = cycle;
    // An odd count keeps the new milestone, whose set of changes is still being gathered.
    if (pass->pyramid.count % 2 == 1 && pyramid_is_full(pass)) {
        pyramid_thin(&pass->pyramid);
        pass->spacing *= 2;
    }
    pass->due_cycle = pass->spaced_by_changes ? CYCLE_NONE : cycle + pass->spacing;
    pass->due_changes = pass->spaced_by_changes ? pass->changes + pass->spacing : UINT64_MAX;
}

static void add_due_milestones(FirstPass *pass, Cycle cycle)
{
    while (pass->due_cycle <= cycle && pass->due_cycle != CYCLE_NONE)
        add_milestone(pass, pass->due_cycle);
}

static void note_residency(FirstPass *pass, Cycle cycle, uint32_t row, bool arrives)
{
    if (pass->pyramid.count == 0) {
        pass->start = pass->last_active_end = cycle;
        add_milestone(pass, cycle);
    }
    count_sm(pass, cycle);
    pass->resident = arrives ? pass->resident + 1 : pass->resident - 1;
    Tally *tally = &pass->tally;
    tally->rows_used = MAX(tally->rows_used, row + 1);
    uint32_t *slots_used = &pass->slots_used[row % tally->scheduler_count];
    *slots_used = MAX(*slots_used, row / tally->scheduler_count + 1);
}

static inline void take_change(FirstPass *pass, Cycle cycle, RowTally *row, const WarpCell *cell,
                               bool may_be_inferred)
{
    count_row(pass, row, cycle, may_be_inferred);
    WarpState state = cell->state;
    uint64_t counts_change = tally_counts_change(&pass->tally, row, cell);
    row->cell = *cell;
    row->states_entered |= 1U << state;
    pass->changes++;
    if (state == STATE_SELECTED) {
        pass->changed.issued[change_set_word(cell->instruction)] |= change_set_bit(cell->instruction);
        first_pass_instruction(pass, cell->instruction)->issues++;
    }
    if (counts_change)
        tally_change_counts(&pass->tally, row->scheduler, cycle, counts_change);
}

static __attribute__((noinline)) void on_any_change(ChangeSink *sink, Cycle cycle, uint32_t index,
                                                    const WarpCell *cell)
{
    FirstPass *pass = (FirstPass *)sink;
    RowTally *row = &pass->tally.rows[index];
    add_due_milestones(pass, cycle);
    if ((row->cell.state == STATE_UNUSED) != (cell->state == STATE_UNUSED))
        note_residency(pass, cycle, index, cell->state != STATE_UNUSED);
    if (row->cell.warp != cell->warp || row->cell.block != cell->block)
        note_row_changed(pass, index);
    if (pass->changes == pass->due_changes)
        pass->due_cycle = cycle + 1;
    take_change(pass, cycle, row, cell, true);
}

// The model calls this two or three times an instruction, nearly always for a warp that stays.
static void on_model_change(ChangeSink *sink, Cycle cycle, uint32_t index, const WarpCell *cell)
{
    FirstPass *pass = (FirstPass *)sink;
    RowTally *row = &pass->tally.rows[index];
    bool same_warp = memcmp(&row->cell, cell, offsetof(WarpCell, instruction)) == 0;
    bool stays = (tally_counts_change(&pass->tally, row, cell) >> RESIDENT_SHIFT & COUNT_MASK) == 0;
    if (same_warp && stays && cycle < pass->due_cycle)
        take_change(pass, cycle, row, cell, false);
    else
        on_any_change(sink, cycle, index, cell);
}

static void on_bubble(void *context, uint32_t scheduler, Cycle start, Cycle end)
{
    note_bubbles(context, scheduler, start, (BubbleSummary){end - start, end});
}

void first_pass_init(FirstPass *pass, const RunFacts *facts, bool stored)
{
    uint64_t change_spacing =
        MAX(FIRST_SPACING_CHANGES_LEAST, facts_row_count(facts) * FIRST_SPACING_CHANGES_PER_ROW);
    InstructionTally *instructions = alloc_new((size_t)facts->instruction_count + 1, sizeof *instructions);
    *pass = (FirstPass){.sink = {stored ? on_any_change : on_model_change},
                        .instructions = instructions + 1,
                        .spaced_by_changes = stored,
                        .spacing = stored ? change_spacing : FIRST_SPACING_CYCLES,
                        .due_cycle = CYCLE_NONE,
                        .due_changes = UINT64_MAX};
    tally_init(&pass->tally, facts);
    pass->tally.on_bubble = on_bubble;
    pass->tally.context = pass;
}

void first_pass_free(FirstPass *pass)
{
    tally_free(&pass->tally);
    pyramid_free(&pass->pyramid);
    free(first_pass_instruction(pass, ID_NONE));
}

void first_pass_settle(FirstPass *pass, Cycle cycle)
{
    add_due_milestones(pass, cycle);
    count_all(pass, cycle);
}

void first_pass_finish(FirstPass *pass, Cycle end)
{
    first_pass_settle(pass, end);
    for (uint32_t index = 0; index < pass->tally.scheduler_count; index++) {
        SchedulerTally *scheduler = &pass->tally.schedulers[index];
        if (scheduler->bubble_since == CYCLE_NONE)
            continue;
        on_bubble(pass, index, scheduler->bubble_since, end);
        scheduler->bubble_runs++;
        scheduler->bubble_since = CYCLE_NONE;
    }
}
