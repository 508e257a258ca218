#include "streams/heap.h"

#include "base/alloc.h"

#include <stdlib.h>

static int compare(const void *left, const void *right)
{
    const HeapEntry *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->tie != b->tie)
        return a->tie < b->tie ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

void heap_push(Heap *heap, HeapEntry entry)
{
    size_t at = ARRAY_PUSH(heap->entries, heap->count, heap->capacity, entry);
    for (; at > 0 && compare(&entry, &heap->entries[(at - 1) / 2]) < 0; at = (at - 1) / 2)
        heap->entries[at] = heap->entries[(at - 1) / 2];
    heap->entries[at] = entry;
}

HeapEntry heap_pop(Heap *heap)
{
    HeapEntry *entries = heap->entries;
    HeapEntry least = entries[0], last = entries[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * child + 1) {
        child += child + 1 < heap->count && compare(&entries[child + 1], &entries[child]) < 0;
        if (compare(&entries[child], &last) >= 0)
            break;
        entries[at] = entries[child];
    }
    entries[at] = last;
    return least;
}

void heap_free(Heap *heap)
{
    free(heap->entries);
    *heap = (Heap){0};
}

void heap_sort_entries(HeapEntry *entries, size_t count)
{
    if (count > 1)
        qsort(entries, count, sizeof *entries, compare);
}
