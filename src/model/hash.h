// Numbers that look random and are the same in every run, so that a replay sees what the run saw.
#pragma once

#include <stdint.h>

// Fibonacci hashing: the top `bits` bits, from 1 to 32.
static inline uint32_t hash_bits(uint64_t value, unsigned bits)
{
    return (uint32_t)(value * 0x9e3779b97f4a7c15U >> (64 - bits));
}

enum { HASH_DRAWS = 256 };

// Below HASH_DRAWS, and without a pattern over neighbouring values.
static inline uint32_t hash_draw(uint64_t value)
{
    value *= 0x9e3779b97f4a7c15U;
    return (uint32_t)((value ^ value >> 29) * 0xbf58476d1ce4e5b9U >> 56);
}
