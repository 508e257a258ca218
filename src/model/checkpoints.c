#include "model/checkpoints.h"

#include "base/alloc.h"

#include <stdlib.h>

enum {
    FIRST_SPACING = 32768, // about five milliseconds of replay
    MIN_KEPT = 4,
};

uint64_t checkpoints_next_due(const Checkpoints *checkpoints)
{
    return checkpoints->items[checkpoints->count - 1].instructions + checkpoints->spacing;
}

// Drops the one whose loss leaves the shortest stretch to replay, so that the spacing stays even.
static void drop_one(Checkpoints *checkpoints)
{
    Checkpoint *items = checkpoints->items;
    size_t drop = 1;
    for (size_t at = 2; at + 1 < checkpoints->count; at++)
        if (items[at + 1].instructions - items[at - 1].instructions <
            items[drop + 1].instructions - items[drop - 1].instructions)
            drop = at;
    checkpoints->spacing =
        MAX(checkpoints->spacing, (items[drop + 1].instructions - items[drop - 1].instructions) / 2);
    pages_free(items[drop].pages);
    checkpoints->count--;
    for (; drop < checkpoints->count; drop++)
        items[drop] = items[drop + 1];
}

void checkpoints_add(Checkpoints *checkpoints, const Pages *pages, Cycle cycle, uint64_t instructions)
{
    checkpoints->spacing = MAX(checkpoints->spacing, FIRST_SPACING);
    ARRAY_PUSH(checkpoints->items, checkpoints->count, checkpoints->capacity,
               (Checkpoint){cycle, instructions, pages_fork(pages)});
    while (checkpoints->count > MIN_KEPT && pages_total_bytes(pages) > CHECKPOINTS_BUDGET_BYTES)
        drop_one(checkpoints);
}

const Checkpoint *checkpoints_find(const Checkpoints *checkpoints, Cycle cycle)
{
    size_t low = 0, high = checkpoints->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (checkpoints->items[middle].cycle <= cycle)
            low = middle;
        else
            high = middle;
    }
    return &checkpoints->items[low];
}

void checkpoints_free(Checkpoints *checkpoints)
{
    for (size_t at = 0; at < checkpoints->count; at++)
        pages_free(checkpoints->items[at].pages);
    free(checkpoints->items);
}
