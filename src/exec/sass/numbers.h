// The bit patterns of the GPU's number formats.
#pragma once

#include "program/sass/roles.h"

#include <string.h>

static inline float as_single(uint64_t bits)
{
    uint32_t word = (uint32_t)bits;
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static inline uint32_t single_bits(float value)
{
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

static inline double as_double(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// The low `bits` (1 to 64) of a value, widened with their sign or with zeros.
static inline uint64_t extend(uint64_t value, unsigned bits, bool is_signed)
{
    uint64_t sign = UINT64_C(1) << (bits - 1), low = value & (sign | (sign - 1));
    return is_signed ? (low ^ sign) - sign : low;
}

// The low 16 bits, as IEEE half precision or as bfloat16.
double as_half(uint64_t bits, bool is_bfloat);
// Rounds in the current mode.
uint16_t half_bits(double value, bool is_bfloat);

// The same for the low 8 bits, as E4M3 or E5M2. A value that is too large becomes the largest.
double as_quarter(uint64_t bits, bool is_e4m3);
uint8_t quarter_bits(double value, bool is_e4m3);

// The low (0) or high (1) lane of a source of a 16-bit operation.
double half_lane(uint64_t bits, Halves halves, unsigned lane, bool is_bfloat);

// Rounds in the current mode and saturates. NaN gives 0.
uint64_t real_to_integer(double value, NumberType type);
