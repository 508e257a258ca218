// The shape of a grid or a block, and positions within one.
#pragma once

#include "base/units.h"

#include <stdbool.h>
#include <stdint.h>

// Every NVIDIA GPU has warps of 32. An invented machine may have up to 64.
enum { WARP_LANES = 32, MOST_WARP_LANES = 64 };

// Bit 0 is lane 0.
typedef uint64_t LaneMask;

static inline LaneMask lanes_below(int count)
{
    return count >= MOST_WARP_LANES ? UINT64_MAX : count > 0 ? (UINT64_C(1) << count) - 1 : 0;
}

static inline int lanes_count(LaneMask lanes)
{
    return __builtin_popcountll(lanes);
}

typedef struct {
    uint32_t x, y, z;
} Dim3;

// x, y or z for an axis of 0, 1 or 2.
static inline uint32_t dim3_side(Dim3 shape, int axis)
{
    return axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z;
}

// x * y * z, or INT64_MAX where that is less.
int64_t dim3_count(Dim3 shape);

// The position of the `index`th element, x running fastest, and its inverse.
Dim3 dim3_position(Dim3 shape, int64_t index);
int64_t dim3_index(Dim3 shape, Dim3 position);

// Reads `256`, `16x16`, `8x8x4`, `16,16` or `(32, 8, 1)`. Every side is at least 1.
bool dim3_parse(const char *text, Dim3 *shape);

// A shape, as `16x16`: trailing sides of 1 are left out.
ShortText dim3_text(Dim3 shape);

// A position, as `3` or `(3, 1)`, with as many coordinates as `shape` has dimensions.
ShortText dim3_position_text(Dim3 shape, Dim3 position);

// The position after this one.
static inline Dim3 dim3_next(Dim3 shape, Dim3 position)
{
    if (position.x + 1 < shape.x)
        return (Dim3){position.x + 1, position.y, position.z};
    return position.y + 1 < shape.y ? (Dim3){0, position.y + 1, position.z} : (Dim3){0, 0, position.z + 1};
}

// How many tiles it takes to cover `whole`, each way.
Dim3 dim3_cover(Dim3 whole, Dim3 tile);
