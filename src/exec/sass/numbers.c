#include "exec/sass/numbers.h"

#include "base/alloc.h"

#include <math.h>

enum { HALF_SIGN = 0x8000, HALF_MAGNITUDE = 0x7fff, QUARTER_SIGN = 0x80, QUARTER_NAN = 0x7f };

typedef struct {
    int fraction_bits, bias;
} HalfFormat;

static HalfFormat half_format(bool is_bfloat)
{
    return is_bfloat ? (HalfFormat){7, 127} : (HalfFormat){10, 15};
}

static const HalfFormat E4M3 = {3, 7}, E5M2 = {2, 15};

static double finite_value(int magnitude, HalfFormat format)
{
    int one = 1 << format.fraction_bits, exponent = magnitude / one, fraction = magnitude % one;
    return ldexp(exponent ? one + fraction : fraction, MAX(exponent, 1) - format.bias - format.fraction_bits);
}

static int infinity_of(HalfFormat format)
{
    return (2 * format.bias + 1) << format.fraction_bits;
}

double as_half(uint64_t bits, bool is_bfloat)
{
    HalfFormat format = half_format(is_bfloat);
    int magnitude = (int)(bits & HALF_MAGNITUDE), infinity = infinity_of(format);
    double value = magnitude < infinity   ? finite_value(magnitude, format)
                   : magnitude > infinity ? NAN
                                          : INFINITY;
    return bits & HALF_SIGN ? -value : value;
}

static int finite_magnitude(double value, HalfFormat format)
{
    int exponent = value == 0 ? 1 : MAX(ilogb(value) + format.bias, 1);
    int units = (int)fabs(nearbyint(ldexp(value, format.fraction_bits + format.bias - exponent)));
    return ((exponent - 1) << format.fraction_bits) + units;
}

uint16_t half_bits(double value, bool is_bfloat)
{
    HalfFormat format = half_format(is_bfloat);
    if (isnan(value))
        return HALF_MAGNITUDE;
    int infinity = infinity_of(format),
        magnitude = isfinite(value) ? finite_magnitude(value, format) : infinity;
    magnitude = MIN(magnitude, infinity);
    return (uint16_t)(magnitude | (signbit(value) ? HALF_SIGN : 0));
}

// E5M2 is the upper byte of a half. E4M3 has no infinity, and only its greatest magnitude is NaN.
double as_quarter(uint64_t bits, bool is_e4m3)
{
    if (!is_e4m3)
        return as_half(bits << 8, false);
    int magnitude = (int)(bits & QUARTER_NAN);
    double value = magnitude == QUARTER_NAN ? NAN : finite_value(magnitude, E4M3);
    return bits & QUARTER_SIGN ? -value : value;
}

uint8_t quarter_bits(double value, bool is_e4m3)
{
    if (isnan(value))
        return QUARTER_NAN;
    int magnitude = finite_magnitude(fmin(fabs(value), is_e4m3 ? 448 : 57344), is_e4m3 ? E4M3 : E5M2);
    return (uint8_t)(magnitude | (signbit(value) ? QUARTER_SIGN : 0));
}

double half_lane(uint64_t bits, Halves halves, unsigned lane, bool is_bfloat)
{
    if (halves == HALVES_FLOAT)
        return as_single(bits);
    bool high = halves == HALVES_HIGH || halves == (lane ? HALVES_BOTH : HALVES_SWAPPED);
    return as_half(high ? bits >> 16 : bits, is_bfloat);
}

uint64_t real_to_integer(double value, NumberType type)
{
    uint64_t most = UINT64_MAX >> (64 - type.bits + type.is_signed);
    double whole = nearbyint(value), limit = ldexp(1, type.bits - type.is_signed);
    if (isnan(whole) || (whole <= 0 && !type.is_signed))
        return 0;
    if (whole >= limit || whole <= -limit)
        return whole > 0 ? most : ~most;
    return whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
}
