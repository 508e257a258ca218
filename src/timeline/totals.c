// Exact totals of any range: the difference of those at its ends, each a milestone's plus a short replay.
#include "base/alloc.h"
#include "timeline/internal.h"

#include <stdlib.h>
#include <string.h>

enum {
    TOTALS_CACHE_BYTES = 32 << 20,
    TOTALS_CACHE_LEAST = 512,      // kept whatever their size: a wide screen needs so many for every row
    CHEAP_REPLAY_CHANGES = 100000, // a run of fewer may be replayed whole for one screen
};

typedef struct TallyReplay {
    ChangeSink sink;
    Tally *tally;
    Cycle from;
    WarpCell *before; // NULL once the tally has been restarted with it
} TallyReplay;

static void begin_replay(TallyReplay *replay)
{
    if (replay->before)
        tally_restart(replay->tally, replay->from, replay->before);
    replay->before = NULL;
}

static void on_change(ChangeSink *sink, Cycle cycle, uint32_t row, const WarpCell *cell)
{
    TallyReplay *replay = (TallyReplay *)sink;
    begin_replay(replay);
    tally_change(replay->tally, cycle, row, cell);
}

void timeline_replay_tally(Timeline *timeline, Cycle from, Cycle to, Tally *tally)
{
    WarpCell *before = alloc_new(tally->row_count, sizeof *before);
    TallyReplay replay = {{.change = on_change}, tally, from, before};
    timeline_replay(timeline, from, to, before, &replay.sink);
    begin_replay(&replay);
    tally_settle(tally, to);
    free(before);
}

void totals_cache_clear(TotalsCache *cache)
{
    for (size_t slot = 0; slot < TOTALS_CACHE_SLOTS; slot++)
        free(cache->entries[slot]);
    memset(cache, 0, sizeof *cache);
}

static size_t cache_slot(const TotalsCache *cache, Cycle cycle)
{
    size_t slot = (size_t)(cycle * UINT64_C(0x9E3779B97F4A7C15) >> 40) % TOTALS_CACHE_SLOTS;
    while (cache->entries[slot] && cache->cycles[slot] != cycle)
        slot = (slot + 1) % TOTALS_CACHE_SLOTS;
    return slot;
}

static Totals *work_out_totals(Timeline *timeline, const Milestone *milestone, Cycle cycle)
{
    if (cycle == timeline_end(timeline))
        return tally_read(&timeline->pass.tally, NULL);
    const TotalsCache *cache = &timeline->cache;
    bool goes_on = cache->count > 0 && cache->latest > milestone->cycle && cache->latest < cycle;
    const Totals *base = goes_on ? cache->entries[cache_slot(cache, cache->latest)] : milestone->sums;

    Tally tally;
    tally_init(&tally, timeline_facts(timeline));
    timeline_replay_tally(timeline, goes_on ? cache->latest : milestone->cycle, cycle, &tally);
    Totals *sums = tally_read(&tally, base);
    tally_free(&tally);
    return sums;
}

static const Totals *totals_before(Timeline *timeline, Cycle cycle)
{
    TotalsCache *cache = &timeline->cache;
    size_t slot = cache_slot(cache, cycle);
    if (cache->entries[slot])
        return cache->entries[slot];
    const Pyramid *pyramid = &timeline->pass.pyramid;
    const Milestone *milestone = &pyramid->milestones[pyramid_find(pyramid, cycle)];
    if (milestone->cycle == cycle)
        return milestone->sums;

    Totals *sums = work_out_totals(timeline, milestone, cycle);
    cache->cycles[slot] = cache->latest = cycle;
    cache->entries[slot] = sums;
    cache->count++;
    cache->bytes += sums->length * sizeof *sums->totals;
    return sums;
}

typedef struct TotalsPair {
    const Totals *first;
    const Totals *last;
} TotalsPair;

// False if the range holds none of the run.
static bool read_range(Timeline *timeline, Cycle from, Cycle to, TotalsPair *pair)
{
    from = MAX(from, timeline_start(timeline));
    to = MIN(to, timeline_end(timeline));
    if (from >= to)
        return false;
    TotalsCache *cache = &timeline->cache;
    if (cache->count >= (cache->bytes > TOTALS_CACHE_BYTES ? TOTALS_CACHE_LEAST : TOTALS_CACHE_SLOTS / 2))
        totals_cache_clear(cache);
    pair->first = totals_before(timeline, from);
    pair->last = totals_before(timeline, to);
    return true;
}

static uint64_t between(const TotalsPair *pair, size_t index)
{
    return totals_at(pair->last, index) - totals_at(pair->first, index);
}

SlotTotals timeline_slot_totals(Timeline *timeline, SlotId slot, Cycle from, Cycle to)
{
    SlotTotals totals = {.cycles[FAMILY_UNUSED] = to > from ? to - from : 0};
    TotalsPair pair;
    if (!timeline_has_slot(timeline, slot) || !read_range(timeline, from, to, &pair))
        return totals;
    const RunFacts *facts = timeline_facts(timeline);
    size_t first = totals_row_index(facts->schedulers, facts_row(facts, slot));
    for (StateFamily family = FAMILY_UNUSED + 1; family < FAMILY_COUNT; family++) {
        totals.cycles[family] = between(&pair, first + family);
        totals.cycles[FAMILY_UNUSED] -= totals.cycles[family];
    }
    totals.inferred_cycles = between(&pair, first + TALLY_INFERRED);
    return totals;
}

void slot_totals_add(SlotTotals *sum, SlotTotals more)
{
    for (StateFamily family = 0; family < FAMILY_COUNT; family++)
        sum->cycles[family] += more.cycles[family];
    sum->inferred_cycles += more.inferred_cycles;
}

SchedulerTotals timeline_scheduler_totals(Timeline *timeline, uint32_t scheduler, Cycle from, Cycle to)
{
    TotalsPair pair;
    if (!read_range(timeline, from, to, &pair))
        return (SchedulerTotals){0};
    uint32_t count = timeline_facts(timeline)->schedulers;
    SchedulerTotals first = totals_of_scheduler(pair.first, count, scheduler);
    SchedulerTotals last = totals_of_scheduler(pair.last, count, scheduler);
    return (SchedulerTotals){last.active_cycles - first.active_cycles, last.issue_cycles - first.issue_cycles,
                             last.bubble_cycles - first.bubble_cycles, last.warp_cycles - first.warp_cycles};
}

RunTotals timeline_run_totals(const Timeline *timeline)
{
    return first_pass_totals(&timeline->pass);
}

InstructionTally timeline_instruction_tally(const Timeline *timeline, uint32_t instruction)
{
    InstructionTally tally = *first_pass_instruction(&timeline->pass, instruction);
    // A trace's row may hold many issues; the model emits each, however many cycles it takes.
    if (timeline->source.store)
        tally.issues = tally.state_cycles[STATE_SELECTED];
    return tally;
}

StateFamily slot_totals_family(const SlotTotals *totals)
{
    if (totals->cycles[FAMILY_SELECTED] > 0)
        return FAMILY_SELECTED;
    StateFamily commonest = FAMILY_UNUSED;
    uint64_t most = 0;
    for (StateFamily family = FAMILY_UNUSED + 1; family < FAMILY_COUNT; family++) {
        if (totals->cycles[family] > most) {
            most = totals->cycles[family];
            commonest = family;
        }
    }
    return commonest;
}

static uint64_t divide_up(uint64_t count, uint64_t size)
{
    return count / size + (count % size != 0);
}

uint64_t timeline_fit_zoom(const Timeline *timeline, uint32_t columns)
{
    const FirstPass *pass = &timeline->pass;
    uint64_t zoom = divide_up(timeline_end(timeline) - timeline_start(timeline), MAX(columns, 1));
    if (pass->spaced_by_changes || pass->changes < CHEAP_REPLAY_CHANGES)
        return MAX(zoom, 1);
    return divide_up(zoom, pass->spacing) * pass->spacing;
}
