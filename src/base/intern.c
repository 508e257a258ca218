#include "base/intern.h"

#include "base/alloc.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { ARENA_BYTES = 64 << 10, FIRST_BUCKETS = 64 };

typedef struct Interned {
    const char *bytes;
    uint32_t length;
    uint32_t hash;
} Interned;

struct Interner {
    Interned *entries;
    size_t count, capacity;
    uint32_t *buckets; // open addressing; 0 is free, as the empty text is never looked up
    size_t bucket_count;
    char **arenas;
    size_t arena_count, arena_capacity;
    char *free_at;
    size_t free_bytes;
};

static uint32_t hash_bytes(const unsigned char *bytes, size_t length)
{
    uint64_t hash = length;
    bool has_word = length >= sizeof hash;
    while (length > 0) {
        uint64_t word = 0;
        size_t taken = MIN(length, sizeof word);
        if (has_word) // the last one overlaps the one before
            memcpy(&word, bytes + taken - sizeof word, sizeof word);
        else
            for (size_t i = 0; i < taken; i++)
                word = word << 8 | bytes[i];
        hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
        hash ^= hash >> 32;
        bytes += taken;
        length -= taken;
    }
    return (uint32_t)((hash * UINT64_C(0x9E3779B97F4A7C15)) >> 32);
}

static const char *store(Interner *interner, const void *bytes, size_t length)
{
    size_t size = (length + 8) & ~(size_t)7;
    if (size > interner->free_bytes) {
        interner->free_bytes = MAX(size, (size_t)ARENA_BYTES);
        interner->free_at = alloc_new(interner->free_bytes, 1);
        ARRAY_PUSH(interner->arenas, interner->arena_count, interner->arena_capacity, interner->free_at);
    }
    char *stored = memcpy(interner->free_at, bytes, length);
    interner->free_at += size;
    interner->free_bytes -= size;
    return stored;
}

static void rehash(Interner *interner, size_t bucket_count)
{
    free(interner->buckets);
    interner->buckets = alloc_new(bucket_count, sizeof *interner->buckets);
    interner->bucket_count = bucket_count;
    for (uint32_t id = 1; id < interner->count; id++) {
        size_t at = interner->entries[id].hash & (bucket_count - 1);
        while (interner->buckets[at])
            at = (at + 1) & (bucket_count - 1);
        interner->buckets[at] = id;
    }
}

Interner *interner_new(void)
{
    Interner *interner = alloc_new(1, sizeof *interner);
    ARRAY_PUSH(interner->entries, interner->count, interner->capacity,
               (Interned){store(interner, "", 0), 0, 0});
    rehash(interner, FIRST_BUCKETS);
    return interner;
}

void interner_free(Interner *interner)
{
    if (!interner)
        return;
    for (size_t i = 0; i < interner->arena_count; i++)
        free(interner->arenas[i]);
    free(interner->arenas);
    free(interner->buckets);
    free(interner->entries);
    free(interner);
}

uint32_t interner_add(Interner *interner, const void *bytes, size_t length)
{
    if (length == 0)
        return 0;
    uint32_t hash = hash_bytes(bytes, length);
    size_t mask = interner->bucket_count - 1, at = hash & mask;
    for (; interner->buckets[at]; at = (at + 1) & mask) {
        const Interned *entry = &interner->entries[interner->buckets[at]];
        if (entry->hash == hash && entry->length == length && memcmp(entry->bytes, bytes, length) == 0)
            return interner->buckets[at];
    }
    uint32_t id = interner->buckets[at] = (uint32_t)interner->count;
    ARRAY_PUSH(interner->entries, interner->count, interner->capacity,
               (Interned){store(interner, bytes, length), (uint32_t)length, hash});
    if (interner->count * 2 > interner->bucket_count)
        rehash(interner, interner->bucket_count * 2);
    return id;
}

uint32_t interner_add_text(Interner *interner, const char *text)
{
    return interner_add(interner, text, strlen(text));
}

const char *interner_text(const Interner *interner, uint32_t id)
{
    return interner->entries[id].bytes;
}

uint32_t interner_count(const Interner *interner)
{
    return (uint32_t)interner->count;
}
