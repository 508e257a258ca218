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

// The row's scheduler must have been counted up to `cycle`.
static inline void count_row(FirstPass *pass, uint32_t index, Cycle cycle, bool may_be_inferred)
{
    RowTally *row = &pass->tally.rows[index];
    RowCharges *charges = &pass->charges[index];
    WarpState state = row->cell.state;
    uint64_t cycles = tally_count_row(&pass->tally, row, cycle, may_be_inferred);
    InstructionTally *cause = first_pass_instruction(pass, row->cell.instruction);
    cause->state_cycles[state] += cycles;
    if (state_is_stalled(state)) {
        first_pass_instruction(pass, row->cell.waits_for)->caused_cycles += cycles;
        cause = first_pass_instruction(pass, warp_cell_shown(&row->cell));
        cause->bubbles[pass->charge_of[state]] += row->scheduler->bubble_parts - charges->bubble_parts;
    }
    charges->bubble_parts = row->scheduler->bubble_parts;
    if (state == STATE_UNUSED)
        return;
    block_wait_advance(charges->block, cycle);
    uint64_t lateness = block_wait_sum(charges->block, state);
    cause->lateness[pass->charge_of[state]] += lateness - charges->lateness;
    charges->lateness = lateness;
}

// For a row that has been counted, and whose warp comes, goes, or enters or leaves a barrier.
static void regroup_row(FirstPass *pass, uint32_t index, Cycle cycle, const WarpCell *cell)
{
    const WarpCell *before = &pass->tally.rows[index].cell;
    RowCharges *charges = &pass->charges[index];
    if (before->state != STATE_UNUSED)
        block_wait_count(charges->block, before->state, -1);
    if (cell->state == STATE_UNUSED)
        return;
    if (before->state == STATE_UNUSED || before->block != cell->block)
        charges->block = block_wait_find(pass->blocks, pass->tally.row_count, cell->block);
    block_wait_advance(charges->block, cycle);
    block_wait_count(charges->block, cell->state, 1);
    charges->lateness = block_wait_sum(charges->block, cell->state);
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
    for (uint32_t index = 0; index < pass->tally.scheduler_count; index++)
        count_scheduler(pass, index, cycle);
    for (uint32_t row = 0; row < pass->tally.rows_used; row++) {
        count_row(pass, row, cycle, true);
        note_row_changed(pass, row);
    }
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

// `is_usual`: the warp stays, and nothing is inferred.
static inline void take_change(FirstPass *pass, Cycle cycle, uint32_t index, const WarpCell *cell,
                               bool is_usual)
{
    RowTally *row = &pass->tally.rows[index];
    WarpState state = cell->state;
    tally_change_counts(&pass->tally, row->scheduler, cycle, tally_counts_change(&pass->tally, row, cell));
    count_row(pass, index, cycle, !is_usual);
    if (!is_usual || (state == STATE_BARRIER) != (row->cell.state == STATE_BARRIER))
        regroup_row(pass, index, cycle, cell);
    row->cell = *cell;
    row->states_entered |= 1U << state;
    pass->changes++;
    if (state != STATE_SELECTED)
        return;
    InstructionTally *own = first_pass_instruction(pass, cell->instruction);
    pass->changed.issued[change_set_word(cell->instruction)] |= change_set_bit(cell->instruction);
    own->issues++;
    own->masked_issues += cell->has_mask;
    own->active_lanes += !cell->has_mask            ? 0
                         : cell->mask == UINT32_MAX ? WARP_LANES
                                                    : (unsigned)lanes_count(cell->mask);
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
    take_change(pass, cycle, index, cell, false);
}

// The model calls this two or three times an instruction, nearly always for a warp that stays.
static void on_model_change(ChangeSink *sink, Cycle cycle, uint32_t index, const WarpCell *cell)
{
    FirstPass *pass = (FirstPass *)sink;
    RowTally *row = &pass->tally.rows[index];
    bool same_warp = memcmp(&row->cell, cell, offsetof(WarpCell, instruction)) == 0;
    bool stays = (tally_counts_change(&pass->tally, row, cell) >> RESIDENT_SHIFT & COUNT_MASK) == 0;
    if (same_warp && stays && cycle < pass->due_cycle)
        take_change(pass, cycle, index, cell, true);
    else
        on_any_change(sink, cycle, index, cell);
}

static void on_bubble(void *context, uint32_t scheduler, Cycle start, Cycle end)
{
    note_bubbles(context, scheduler, start, (BubbleSummary){end - start, end});
}

RunTotals first_pass_totals(const FirstPass *pass)
{
    const Tally *tally = &pass->tally;
    Totals *sums = tally_read(tally, NULL);
    RunTotals run = {.schedulers = totals_of_scheduler(sums, tally->scheduler_count, ALL_SCHEDULERS),
                     .sm_active_cycles = pass->sm_active_cycles,
                     .longest_bubble = pass->longest_bubble,
                     .peak_warps = pass->peak_warps};
    free(sums);
    for (uint32_t scheduler = 0; scheduler < tally->scheduler_count; scheduler++) {
        run.schedulers_used += pass->slots_used[scheduler] > 0;
        run.bubble_runs += tally->schedulers[scheduler].bubble_runs;
    }
    for (uint32_t row = 0; row < tally->rows_used; row++)
        run.inferred_cycles += tally->rows[row].inferred_cycles;
    for (uint32_t entry = 0; entry <= pass->instruction_count; entry++)
        for (WarpState state = STATE_UNUSED + 1; state < STATE_COUNT; state++)
            run.state_cycles[state] += first_pass_instruction(pass, entry - 1)->state_cycles[state];
    sums_repeat(&run, &pass->repeated, &(RunTotals){0}, offsetof(RunTotals, state_cycles), 1);
    return run;
}

static size_t tally_bytes(const FirstPass *pass)
{
    return ((size_t)pass->instruction_count + 1) * sizeof(InstructionTally);
}

static void on_mark(ChangeSink *sink, Cycle cycle, unsigned level)
{
    FirstPass *pass = (FirstPass *)sink;
    first_pass_settle(pass, cycle);
    free(pass->marks[level].instructions);
    pass->marks[level] = (PassMark){first_pass_totals(pass),
                                    alloc_copy(first_pass_instruction(pass, ID_NONE), tally_bytes(pass))};
}

static void on_repeat(ChangeSink *sink, Cycle cycle, unsigned level, double times)
{
    FirstPass *pass = (FirstPass *)sink;
    first_pass_settle(pass, cycle);
    RunTotals now = first_pass_totals(pass);
    InstructionTally *all = first_pass_instruction(pass, ID_NONE);
    sums_repeat(&pass->repeated, &now, &pass->marks[level].run, offsetof(RunTotals, state_cycles), times);
    sums_repeat(all, all, pass->marks[level].instructions, tally_bytes(pass), times);
}

static Charge charge_of(WarpState state)
{
    if (state == STATE_MIO_THROTTLE || state == STATE_LG_THROTTLE || state == STATE_TEX_THROTTLE)
        return CHARGE_QUEUE;
    return state == STATE_BARRIER ? CHARGE_BARRIER : state_is_stalled(state) ? CHARGE_RESULT : CHARGE_ISSUE;
}

void first_pass_init(FirstPass *pass, const RunFacts *facts, bool stored)
{
    uint64_t change_spacing =
        MAX(FIRST_SPACING_CHANGES_LEAST, facts_row_count(facts) * FIRST_SPACING_CHANGES_PER_ROW);
    InstructionTally *instructions = alloc_new((size_t)facts->instruction_count + 1, sizeof *instructions);
    *pass = (FirstPass){
        .sink = {stored || facts->provenance != PROVENANCE_MODEL ? on_any_change : on_model_change, on_mark,
                 on_repeat},
        .instruction_count = facts->instruction_count,
        .charges = alloc_new(facts_row_count(facts), sizeof(RowCharges)),
        .blocks = alloc_new(facts_row_count(facts), sizeof(BlockWait)),
        .instructions = instructions + 1,
        .spaced_by_changes = stored,
        .spacing = stored ? change_spacing : FIRST_SPACING_CYCLES,
        .due_cycle = CYCLE_NONE,
        .due_changes = UINT64_MAX};
    tally_init(&pass->tally, facts);
    pass->tally.on_bubble = on_bubble;
    pass->tally.context = pass;
    for (WarpState state = 0; state < STATE_COUNT; state++)
        pass->charge_of[state] = (uint8_t)charge_of(state);
}

void first_pass_free(FirstPass *pass)
{
    tally_free(&pass->tally);
    pyramid_free(&pass->pyramid);
    free(pass->charges);
    free(pass->blocks);
    for (unsigned level = 0; level < MARK_LEVELS; level++)
        free(pass->marks[level].instructions);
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
