// Exact totals of any range: the difference of two readings, each a milestone's plus a short replay.
#include "base/alloc.h"
#include "timeline/internal.h"

#include <stdlib.h>
#include <string.h>

enum {
    READING_CACHE_BYTES = 32 << 20,
    READING_CACHE_LEAST = 512,     // kept whatever their size: a wide screen needs so many for every row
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

void reading_cache_clear(ReadingCache *cache)
{
    for (size_t slot = 0; slot < READING_CACHE_SLOTS; slot++)
        free(cache->readings[slot]);
    memset(cache, 0, sizeof *cache);
}

static size_t cache_slot(const ReadingCache *cache, Cycle cycle)
{
    size_t slot = (size_t)(cycle * UINT64_C(0x9E3779B97F4A7C15) >> 40) % READING_CACHE_SLOTS;
    while (cache->readings[slot] && cache->cycles[slot] != cycle)
        slot = (slot + 1) % READING_CACHE_SLOTS;
    return slot;
}

static Reading *work_out_reading(Timeline *timeline, const Milestone *milestone, Cycle cycle)
{
    if (cycle == timeline_end(timeline))
        return tally_read(&timeline->survey.tally, NULL);
    const ReadingCache *cache = &timeline->cache;
    bool goes_on = cache->count > 0 && cache->latest > milestone->cycle && cache->latest < cycle;
    const Reading *base = goes_on ? cache->readings[cache_slot(cache, cache->latest)] : milestone->reading;

    Tally tally;
    tally_init(&tally, timeline_facts(timeline));
    timeline_replay_tally(timeline, goes_on ? cache->latest : milestone->cycle, cycle, &tally);
    Reading *reading = tally_read(&tally, base);
    tally_free(&tally);
    return reading;
}

static const Reading *reading_before(Timeline *timeline, Cycle cycle)
{
    ReadingCache *cache = &timeline->cache;
    size_t slot = cache_slot(cache, cycle);
    if (cache->readings[slot])
        return cache->readings[slot];
    const Pyramid *pyramid = &timeline->survey.pyramid;
    const Milestone *milestone = &pyramid->milestones[pyramid_find(pyramid, cycle)];
    if (milestone->cycle == cycle)
        return milestone->reading;

    Reading *reading = work_out_reading(timeline, milestone, cycle);
    cache->cycles[slot] = cache->latest = cycle;
    cache->readings[slot] = reading;
    cache->count++;
    cache->bytes += reading->length * sizeof *reading->totals;
    return reading;
}

typedef struct ReadingPair {
    const Reading *first;
    const Reading *last;
} ReadingPair;

// False if the range holds none of the run.
static bool read_range(Timeline *timeline, Cycle from, Cycle to, ReadingPair *pair)
{
    from = MAX(from, timeline_start(timeline));
    to = MIN(to, timeline_end(timeline));
    if (from >= to)
        return false;
    ReadingCache *cache = &timeline->cache;
    if (cache->count >= (cache->bytes > READING_CACHE_BYTES ? READING_CACHE_LEAST : READING_CACHE_SLOTS / 2))
        reading_cache_clear(cache);
    pair->first = reading_before(timeline, from);
    pair->last = reading_before(timeline, to);
    return true;
}

static uint64_t between(const ReadingPair *pair, size_t index)
{
    return reading_at(pair->last, index) - reading_at(pair->first, index);
}

SlotTotals timeline_slot_totals(Timeline *timeline, SlotId slot, Cycle from, Cycle to)
{
    SlotTotals totals = {.cycles[FAMILY_UNUSED] = to > from ? to - from : 0};
    ReadingPair pair;
    if (!timeline_has_slot(timeline, slot) || !read_range(timeline, from, to, &pair))
        return totals;
    const RunFacts *facts = timeline_facts(timeline);
    size_t first = reading_row_index(facts->schedulers, facts_row(facts, slot));
    for (StateFamily family = FAMILY_UNUSED + 1; family < FAMILY_COUNT; family++) {
        totals.cycles[family] = between(&pair, first + family);
        totals.cycles[FAMILY_UNUSED] -= totals.cycles[family];
    }
    totals.inferred_cycles = between(&pair, first + TALLY_INFERRED);
    return totals;
}

SchedulerTotals timeline_scheduler_totals(Timeline *timeline, uint32_t scheduler, Cycle from, Cycle to)
{
    ReadingPair pair;
    if (!read_range(timeline, from, to, &pair))
        return (SchedulerTotals){0};
    uint32_t count = timeline_facts(timeline)->schedulers;
    SchedulerTotals first = reading_scheduler_totals(pair.first, count, scheduler);
    SchedulerTotals last = reading_scheduler_totals(pair.last, count, scheduler);
    return (SchedulerTotals){last.active_cycles - first.active_cycles, last.issue_cycles - first.issue_cycles,
                             last.bubble_cycles - first.bubble_cycles, last.warp_cycles - first.warp_cycles};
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
    const Survey *survey = &timeline->survey;
    uint64_t zoom = divide_up(timeline_end(timeline) - timeline_start(timeline), MAX(columns, 1));
    if (survey->spaced_by_changes || survey->changes < CHEAP_REPLAY_CHANGES)
        return MAX(zoom, 1);
    return divide_up(zoom, survey->spacing) * survey->spacing;
}
