#include "capture/allocations.h"

#include "base/alloc.h"

#include <string.h>

void allocations_start(Allocations *allocations)
{
    *allocations = (Allocations){.count = 0};
    pthread_mutex_init(&allocations->lock, NULL);
    allocations->items = alloc_reserve(NULL, &allocations->capacity, 1, sizeof(Allocation));
}

static void replace(Allocations *allocations, Allocation range, size_t places)
{
    pthread_mutex_lock(&allocations->lock);
    Allocation *items = allocations->items =
        alloc_reserve(allocations->items, &allocations->capacity, allocations->count + 1, sizeof *items);
    size_t first = 0, end;
    while (first < allocations->count && items[first].address + items[first].size <= range.address)
        first++;
    for (end = first; end < allocations->count && items[end].address < range.address + range.size;)
        end++;
    memmove(items + first + places, items + end, (allocations->count - end) * sizeof *items);
    allocations->count = allocations->count - (end - first) + places;
    if (places)
        items[first] = range;
    pthread_mutex_unlock(&allocations->lock);
}

void allocations_add(Allocations *allocations, Allocation added)
{
    if (added.size)
        replace(allocations, added, 1);
}

void allocations_remove(Allocations *allocations, CUdeviceptr address, size_t size)
{
    replace(allocations, (Allocation){.address = address, .size = size}, 0);
}

Allocation *allocations_copy(Allocations *allocations, size_t *count)
{
    pthread_mutex_lock(&allocations->lock);
    *count = allocations->count;
    Allocation *copy = alloc_copy(allocations->items, allocations->capacity * sizeof *copy);
    pthread_mutex_unlock(&allocations->lock);
    return copy;
}
