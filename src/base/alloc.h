// Allocation. There is one policy: these never return NULL. When memory runs out they abort with errno at
// ENOMEM, and the front end's handler restores the terminal and says so. Release with free().
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif
#define CLAMP(value, low, high) MAX(low, MIN(value, high))

// Zeroed.
void *alloc_new(size_t count, size_t size) __attribute__((returns_nonnull));
void *alloc_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
void *alloc_copy(const void *bytes, size_t size) __attribute__((returns_nonnull));
// Returns `items` with room for `needed` of them, growing `*capacity` geometrically. New room is not zeroed.
void *alloc_reserve(void *items, size_t *capacity, size_t needed, size_t size)
    __attribute__((returns_nonnull));

// Appends to a growing array held as three lvalues; `count` and `capacity` are size_t.
#define ARRAY_PUSH(items, count, capacity, ...)                                                              \
    ((items) = alloc_reserve((items), &(capacity), (count) + 1, sizeof *(items)),                            \
     (items)[(count)] = (__VA_ARGS__), (count)++)
