#include "program/sass/snapshot.h"

#include "base/alloc.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static int by_variable(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) : !other - !one;
}

void snapshot_add(Snapshot *snapshot, const char *variable, uint64_t address, const void *bytes, size_t size)
{
    const Extent *last = snapshot->count ? &snapshot->extents[snapshot->count - 1] : NULL;
    if (!last || by_variable(last->variable, variable) != 0 || last->address + last->bytes.length != address)
        ARRAY_PUSH(snapshot->extents, snapshot->count, snapshot->capacity,
                   (Extent){.address = address, .variable = variable ? text_copy(variable) : NULL});
    buffer_append(&snapshot->extents[snapshot->count - 1].bytes, bytes, size);
}

static int by_place(const void *one, const void *other)
{
    const Extent *a = one, *b = other;
    int order = by_variable(a->variable, b->variable);
    return order ? order : (a->address > b->address) - (a->address < b->address);
}

bool snapshot_finish(Snapshot *snapshot)
{

    if (snapshot->count)
        qsort(snapshot->extents, snapshot->count, sizeof(Extent), by_place);
    for (size_t i = 0; i < snapshot->count; i++) {
        const Extent *extent = &snapshot->extents[i];
        snapshot->global_count += !extent->variable;
        if (i > 0 && by_variable(extent[-1].variable, extent->variable) == 0 &&
            extent->address - extent[-1].address < extent[-1].bytes.length)
            return false;
    }
    return true;
}

const Extent *snapshot_find(const Snapshot *snapshot, uint64_t address)
{
    for (size_t low = 0, high = snapshot->global_count; low < high;) {
        const Extent *middle = &snapshot->extents[(low + high) / 2];
        if (address < middle->address)
            high = (low + high) / 2;
        else if (address - middle->address >= middle->bytes.length)
            low = (low + high) / 2 + 1;
        else
            return middle;
    }
    return NULL;
}

bool extent_read(const Extent *extent, uint64_t address, unsigned size, uint64_t *value)
{
    uint64_t offset = address - extent->address;
    if (size > extent->bytes.length - offset)
        return false;
    *value = 0;
    memcpy(value, extent->bytes.data + offset, size);
    if (extent->is_read)
        extent->is_read[offset / SNAPSHOT_PAGE_BYTES] = true;
    return true;
}

void snapshot_free(Snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->count; i++) {
        free(snapshot->extents[i].variable);
        free(snapshot->extents[i].is_read);
        buffer_free(&snapshot->extents[i].bytes);
    }
    free(snapshot->extents);
    buffer_free(&snapshot->parameters);
    *snapshot = (Snapshot){0};
}
