#include "timeline/survey.h"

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

static inline void count_row(Survey *survey, RowTally *row, Cycle cycle, bool may_be_inferred)
{
    InstructionTally *own = survey_instruction(survey, row->cell.instruction);
    WarpState state = row->cell.state;
    uint64_t cycles = tally_count_row(&survey->tally, row, cycle, may_be_inferred);
    own->state_cycles[state] += cycles;
    if (state_is_stalled(state))
        survey_instruction(survey, row->cell.waits_for)->caused_cycles += cycles;
}

// A change only marks its row; the digest hears of the row when its warp goes or the survey settles.
static void digest_row(Survey *survey, uint32_t index)
{
    RowTally *row = &survey->tally.rows[index];
    if (!row->states_entered)
        return;
    Digest *digest = &survey->digest;
    digest->rows |= digest_bit(index);
    digest->warps |= digest_bit(row->cell.warp);
    digest->blocks |= digest_bit(row->cell.block);
    digest->states_entered |= row->states_entered;
    row->states_entered = 0;
}

static void count_sm(Survey *survey, Cycle cycle)
{
    if (survey->resident > 0 && cycle > survey->resident_since) {
        survey->sm_active_cycles += cycle - survey->resident_since;
        survey->last_active_end = cycle;
        survey->peak_warps = MAX(survey->peak_warps, survey->resident);
    }
    survey->resident_since = cycle;
}

static void note_bubbles(Survey *survey, uint32_t scheduler, Cycle start, BubbleDigest bubbles)
{
    survey->longest_bubble = MAX(survey->longest_bubble, bubbles.longest);
    pyramid_add_bubbles(&survey->pyramid, scheduler, start, bubbles);
}

static void count_scheduler(Survey *survey, uint32_t index, Cycle cycle)
{
    SchedulerTally *scheduler = &survey->tally.schedulers[index];
    tally_change_census(&survey->tally, scheduler, cycle, 0);
    if (scheduler->recent.longest > 0)
        note_bubbles(survey, index, survey->tally.recent_from, scheduler->recent);
    scheduler->recent = (BubbleDigest){0};
}

static void count_all(Survey *survey, Cycle cycle)
{
    for (uint32_t row = 0; row < survey->tally.rows_used; row++) {
        count_row(survey, &survey->tally.rows[row], cycle, true);
        digest_row(survey, row);
    }
    for (uint32_t index = 0; index < survey->tally.scheduler_count; index++)
        count_scheduler(survey, index, cycle);
    count_sm(survey, cycle);
    if (survey->pyramid.count > 0)
        survey->pyramid.milestones[survey->pyramid.count - 1].digest = survey->digest;
}

static bool pyramid_is_full(const Survey *survey)
{
    const Pyramid *pyramid = &survey->pyramid;
    if (survey->spaced_by_changes)
        return pyramid->bytes > MAX(PYRAMID_BYTES, survey->changes * PYRAMID_BYTES_PER_STORED_CHANGE);
    return pyramid->bytes > PYRAMID_BYTES ||
           (survey->spacing < ROOMY_SPACING_CYCLES && pyramid->count > CLOSE_MILESTONES);
}

static void add_milestone(Survey *survey, Cycle cycle)
{
    count_all(survey, cycle);
    pyramid_add(&survey->pyramid, cycle, survey->changes, &survey->tally);
    survey->digest = (Digest){0};
    survey->tally.recent_from = cycle;
    // An odd count keeps the new milestone, whose digest is still being gathered.
    if (survey->pyramid.count % 2 == 1 && pyramid_is_full(survey)) {
        pyramid_thin(&survey->pyramid);
        survey->spacing *= 2;
    }
    survey->due_cycle = survey->spaced_by_changes ? CYCLE_NONE : cycle + survey->spacing;
    survey->due_changes = survey->spaced_by_changes ? survey->changes + survey->spacing : UINT64_MAX;
}

static void add_due_milestones(Survey *survey, Cycle cycle)
{
    while (survey->due_cycle <= cycle && survey->due_cycle != CYCLE_NONE)
        add_milestone(survey, survey->due_cycle);
}

static void note_residency(Survey *survey, Cycle cycle, uint32_t row, bool arrives)
{
    if (survey->pyramid.count == 0) {
        survey->start = survey->last_active_end = cycle;
        add_milestone(survey, cycle);
    }
    count_sm(survey, cycle);
    survey->resident = arrives ? survey->resident + 1 : survey->resident - 1;
    Tally *tally = &survey->tally;
    tally->rows_used = MAX(tally->rows_used, row + 1);
    uint32_t *slots_used = &survey->slots_used[row % tally->scheduler_count];
    *slots_used = MAX(*slots_used, row / tally->scheduler_count + 1);
}

static inline void take_change(Survey *survey, Cycle cycle, RowTally *row, const WarpCell *cell,
                               bool may_be_inferred)
{
    count_row(survey, row, cycle, may_be_inferred);
    WarpState state = cell->state;
    uint64_t census_change = tally_census_change(&survey->tally, row, cell);
    row->cell = *cell;
    row->states_entered |= 1U << state;
    survey->changes++;
    if (state == STATE_SELECTED) {
        survey->digest.issued[digest_word(cell->instruction)] |= digest_bit(cell->instruction);
        survey_instruction(survey, cell->instruction)->issues++;
    }
    if (census_change)
        tally_change_census(&survey->tally, row->scheduler, cycle, census_change);
}

static __attribute__((noinline)) void on_any_change(ChangeSink *sink, Cycle cycle, uint32_t index,
                                                    const WarpCell *cell)
{
    Survey *survey = (Survey *)sink;
    RowTally *row = &survey->tally.rows[index];
    add_due_milestones(survey, cycle);
    if ((row->cell.state == STATE_UNUSED) != (cell->state == STATE_UNUSED))
        note_residency(survey, cycle, index, cell->state != STATE_UNUSED);
    if (row->cell.warp != cell->warp || row->cell.block != cell->block)
        digest_row(survey, index);
    if (survey->changes == survey->due_changes)
        survey->due_cycle = cycle + 1;
    take_change(survey, cycle, row, cell, true);
}

// The model calls this two or three times an instruction, nearly always for a warp that stays.
static void on_model_change(ChangeSink *sink, Cycle cycle, uint32_t index, const WarpCell *cell)
{
    Survey *survey = (Survey *)sink;
    RowTally *row = &survey->tally.rows[index];
    bool same_warp = memcmp(&row->cell, cell, offsetof(WarpCell, instruction)) == 0;
    bool stays = (tally_census_change(&survey->tally, row, cell) >> CENSUS_RESIDENT_SHIFT & CENSUS_MASK) == 0;
    if (same_warp && stays && cycle < survey->due_cycle)
        take_change(survey, cycle, row, cell, false);
    else
        on_any_change(sink, cycle, index, cell);
}

static bool on_issue_and_stall(ChangeSink *sink, Cycle cycle, uint32_t index, uint32_t instruction,
                               const WarpCell *stall)
{
    Survey *survey = (Survey *)sink;
    RowTally *row = &survey->tally.rows[index];
    if (cycle + 1 >= survey->due_cycle || row->cell.state == STATE_UNUSED)
        return false;
    count_row(survey, row, cycle, false);
    InstructionTally *own = survey_instruction(survey, instruction);
    own->issues++;
    own->state_cycles[STATE_SELECTED]++;
    survey->digest.issued[digest_word(instruction)] |= digest_bit(instruction);
    survey->changes += 2;
    uint64_t census_change = tally_census_change(&survey->tally, row, stall);
    row->totals[FAMILY_SELECTED]++;
    row->since = cycle + 1;
    row->cell = *stall;
    row->states_entered |= 1U << STATE_SELECTED | 1U << stall->state;
    tally_count_issue(&survey->tally, row->scheduler, cycle, census_change);
    return true;
}

static void on_bubble(void *context, uint32_t scheduler, Cycle start, Cycle end)
{
    note_bubbles(context, scheduler, start, (BubbleDigest){end - start, end});
}

void survey_init(Survey *survey, const RunFacts *facts, bool stored)
{
    uint64_t change_spacing =
        MAX(FIRST_SPACING_CHANGES_LEAST, facts_row_count(facts) * FIRST_SPACING_CHANGES_PER_ROW);
    InstructionTally *instructions = alloc_new((size_t)facts->instruction_count + 1, sizeof *instructions);
    *survey = (Survey){.sink = {stored ? on_any_change : on_model_change, on_issue_and_stall},
                       .instructions = instructions + 1,
                       .spaced_by_changes = stored,
                       .spacing = stored ? change_spacing : FIRST_SPACING_CYCLES,
                       .due_cycle = CYCLE_NONE,
                       .due_changes = UINT64_MAX};
    tally_init(&survey->tally, facts);
    survey->tally.on_bubble = on_bubble;
    survey->tally.context = survey;
}

void survey_free(Survey *survey)
{
    tally_free(&survey->tally);
    pyramid_free(&survey->pyramid);
    free(survey_instruction(survey, ID_NONE));
}

void survey_settle(Survey *survey, Cycle cycle)
{
    add_due_milestones(survey, cycle);
    count_all(survey, cycle);
}

void survey_finish(Survey *survey, Cycle end)
{
    survey_settle(survey, end);
    for (uint32_t index = 0; index < survey->tally.scheduler_count; index++) {
        SchedulerTally *scheduler = &survey->tally.schedulers[index];
        if (scheduler->bubble_since == CYCLE_NONE)
            continue;
        on_bubble(survey, index, scheduler->bubble_since, end);
        scheduler->bubble_runs++;
        scheduler->bubble_since = CYCLE_NONE;
    }
}
