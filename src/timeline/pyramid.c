#include "timeline/pyramid.h"

#include "base/alloc.h"

#include <stdlib.h>

static size_t milestone_bytes(const Pyramid *pyramid, const Milestone *milestone)
{
    return sizeof *milestone + milestone->sums->length * sizeof(uint64_t) +
           pyramid->scheduler_count * sizeof(BubbleSummary);
}

static void drop(Pyramid *pyramid, Milestone *milestone)
{
    pyramid->bytes -= milestone_bytes(pyramid, milestone);
    free(milestone->sums);
    free(milestone->bubbles);
}

void pyramid_free(Pyramid *pyramid)
{
    for (size_t index = 0; index < pyramid->count; index++)
        drop(pyramid, &pyramid->milestones[index]);
    free(pyramid->milestones);
}

void pyramid_add(Pyramid *pyramid, Cycle cycle, uint64_t changes, const Tally *tally)
{
    pyramid->scheduler_count = tally->scheduler_count;
    Milestone milestone = {.cycle = cycle,
                           .changes = changes,
                           .sums = tally_read(tally, NULL),
                           .bubbles = alloc_new(tally->scheduler_count, sizeof(BubbleSummary))};
    pyramid->bytes += milestone_bytes(pyramid, &milestone);
    ARRAY_PUSH(pyramid->milestones, pyramid->count, pyramid->capacity, milestone);
}

void pyramid_add_bubbles(Pyramid *pyramid, uint32_t scheduler, Cycle start, BubbleSummary added)
{
    Milestone *milestone = &pyramid->milestones[pyramid->count - 1];
    while (milestone->cycle > start)
        milestone--;
    BubbleSummary *bubbles = &milestone->bubbles[scheduler];
    bubbles->longest = MAX(bubbles->longest, added.longest);
    bubbles->last_end = added.last_end;
}

static void absorb(const Pyramid *pyramid, Milestone *kept, const Milestone *next)
{
    kept->changed.rows |= next->changed.rows;
    kept->changed.warps |= next->changed.warps;
    kept->changed.blocks |= next->changed.blocks;
    kept->changed.states_entered |= next->changed.states_entered;
    for (size_t word = 0; word < CHANGE_SET_INSTRUCTION_WORDS; word++)
        kept->changed.issued[word] |= next->changed.issued[word];
    for (uint32_t scheduler = 0; scheduler < pyramid->scheduler_count; scheduler++) {
        BubbleSummary *bubbles = &kept->bubbles[scheduler];
        bubbles->longest = MAX(bubbles->longest, next->bubbles[scheduler].longest);
        bubbles->last_end = MAX(bubbles->last_end, next->bubbles[scheduler].last_end);
    }
}

void pyramid_thin(Pyramid *pyramid)
{
    Milestone *milestones = pyramid->milestones;
    for (size_t index = 0; index < pyramid->count; index += 2) {
        if (index + 1 < pyramid->count) {
            absorb(pyramid, &milestones[index], &milestones[index + 1]);
            drop(pyramid, &milestones[index + 1]);
        }
        milestones[index / 2] = milestones[index];
    }
    pyramid->count = (pyramid->count + 1) / 2;
}

size_t pyramid_find(const Pyramid *pyramid, Cycle cycle)
{
    size_t low = 0;
    size_t high = pyramid->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (pyramid->milestones[middle].cycle <= cycle)
            low = middle;
        else
            high = middle;
    }
    return low;
}
