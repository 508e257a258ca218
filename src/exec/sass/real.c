// Floating-point arithmetic and conversions, in the host's current rounding mode. The special functions are
// the host's too: closer to the true value than MUFU is, so their last bits may differ from a GPU's.
#include "base/alloc.h"
#include "exec/sass/compute.h"
#include "exec/sass/numbers.h"

#include <math.h>

enum { SINGLE_SIGN_SHIFT = 31, SINGLE_EXPONENT = 0x7f800000, SINGLE_NAN = 0x7fffffff };

static uint64_t flush(const SassOperation *operation, uint64_t bits)
{
    return operation_has(operation, MOD_FTZ) && !(bits & SINGLE_EXPONENT)
               ? bits >> SINGLE_SIGN_SHIFT << SINGLE_SIGN_SHIFT
               : bits;
}

static float single(const SassOperation *operation, uint64_t bits)
{
    return as_single(flush(operation, bits));
}

static double clamp_result(const SassOperation *operation, double value)
{
    if (operation_has(operation, MOD_SAT))
        return value > 0 ? fmin(value, 1) : 0;
    return operation_has(operation, MOD_RELU) && value < 0 ? 0 : value;
}

static uint64_t finish(const SassOperation *operation, float value)
{
    if (operation_has(operation, MOD_SAT))
        value = (float)clamp_result(operation, value);
    return isnan(value) ? SINGLE_NAN : flush(operation, single_bits(value));
}

static float extreme(float a, float b, bool smaller)
{
    return smaller ? fminf(a, b) : fmaxf(a, b);
}

static uint64_t half_arithmetic(const SassOperation *operation, uint64_t a, uint64_t b, uint64_t c,
                                bool smaller)
{
    bool is_bfloat = operation_has(operation, MOD_BF16_V2);
    uint64_t result = 0;
    for (unsigned lane = 0; lane < 2; lane++) {
        double x = half_lane(a, operation->sources[0].halves, lane, is_bfloat);
        double y = half_lane(b, operation->sources[1].halves, lane, is_bfloat);
        double value = operation->opcode == OP_HADD2 ? x + y : x * y;
        if (operation->opcode == OP_HFMA2)
            value += half_lane(c, operation->sources[2].halves, lane, is_bfloat);
        else if (operation->opcode == OP_HMNMX2)
            value = smaller ? fmin(x, y) : fmax(x, y);
        value = clamp_result(operation, value);
        if (operation_has(operation, MOD_F32))
            return single_bits((float)value);
        result |= (uint64_t)half_bits(value, is_bfloat) << 16 * lane;
    }
    return result;
}

static double read_real(const SassOperation *operation, uint64_t bits)
{
    NumberType type = operation->from;
    if (type.bits == 16)
        return half_lane(bits, operation->sources[0].halves, 0, type.is_bfloat);
    return type.bits == 64 ? as_double(bits) : single(operation, bits);
}

static uint64_t write_real(const SassOperation *operation, double value)
{
    NumberType type = operation->to;
    if (type.bits == 16)
        return half_bits(value, type.is_bfloat);
    return type.bits == 64 ? double_bits(value) : finish(operation, (float)value);
}

// `parameter` is the bit at which a narrow source starts.
static uint64_t integer_to_real(const SassOperation *operation, uint64_t bits)
{
    bool is_signed = operation->from.is_signed;
    uint64_t value = extend(bits >> operation->parameter, operation->from.bits, is_signed);
    if (operation->to.bits == 32) // directly, as going through a double would round twice
        return single_bits(is_signed ? (float)(int64_t)value : (float)value);
    return write_real(operation, is_signed ? (double)(int64_t)value : (double)value);
}

static uint64_t narrow_integer(const SassOperation *operation, uint64_t bits)
{
    uint64_t value = extend(bits >> operation->parameter, operation->from.bits, operation->from.is_signed);
    return operation_has(operation, MOD_SAT) ? real_to_integer((double)(int64_t)value, operation->to)
                                             : extend(value, operation->to.bits, operation->to.is_signed);
}

// `parameter` is 1 for E4M3. The low half of `merged` goes above the two.
static uint64_t pack_quarters(const SassOperation *operation, double high, double low, uint64_t merged)
{
    return (merged & UINT16_MAX) << 16 |
           (uint64_t)quarter_bits(clamp_result(operation, high), operation->parameter) << 8 |
           quarter_bits(clamp_result(operation, low), operation->parameter);
}

static uint64_t unpack_quarters(const SassOperation *operation, uint64_t bits)
{
    bits >>= operation->sources[0].halves == HALVES_HIGH ? 16 : 0;
    return (uint64_t)half_bits(as_quarter(bits >> 8, operation->parameter), false) << 16 |
           half_bits(as_quarter(bits, operation->parameter), false);
}

// The unit takes a denormal for zero.
static double special_input(uint64_t bits)
{
    return bits & SINGLE_EXPONENT ? as_single(bits) : copysign(0, as_single(bits));
}

LANEWISE(add_singles, finish(operation, single(operation, a) + single(operation, b)))
LANEWISE(multiply_singles, finish(operation, single(operation, a) * operation->scale * single(operation, b)))
LANEWISE(fuse_singles,
         finish(operation, fmaf(single(operation, a), single(operation, b), single(operation, c))))
LANEWISE(extreme_of_two, finish(operation, extreme(as_single(a), as_single(b), condition)))
LANEWISE(extreme_of_three,
         finish(operation, extreme(extreme(as_single(a), as_single(b), condition), as_single(c), condition)))
LANEWISE(add_doubles, double_bits(as_double(a) + as_double(b)))
LANEWISE(multiply_doubles, double_bits(as_double(a) * as_double(b)))
LANEWISE(fuse_doubles, double_bits(fma(as_double(a), as_double(b), as_double(c))))
LANEWISE(halves, half_arithmetic(operation, a, b, c, condition))
LANEWISE(convert_real, write_real(operation, read_real(operation, a)))
LANEWISE(round_real, write_real(operation, nearbyint(read_real(operation, a))))
LANEWISE(convert_to_integer, real_to_integer(read_real(operation, a), operation->to))
LANEWISE(convert_to_real, integer_to_real(operation, a))
LANEWISE(convert_integer, narrow_integer(operation, a))
LANEWISE(pack_halves, write_real(operation, clamp_result(operation, as_single(a))) << 16 |
                          write_real(operation, clamp_result(operation, as_single(b))))
LANEWISE(singles_to_quarters, pack_quarters(operation, as_single(a), as_single(b), c))
LANEWISE(halves_to_quarters, pack_quarters(operation, as_half(a >> 16, false), as_half(a, false), b))
LANEWISE(quarters_to_halves, unpack_quarters(operation, a))
LANEWISE(reciprocal, finish(operation, (float)(1 / special_input(a))))
LANEWISE(reciprocal_root, finish(operation, (float)(1 / sqrt(special_input(a)))))
LANEWISE(square_root, finish(operation, (float)sqrt(special_input(a))))
LANEWISE(power_of_two, finish(operation, exp2f(as_single(a))))
LANEWISE(logarithm, finish(operation, log2f((float)special_input(a))))
LANEWISE(sine, finish(operation, sinf((float)(2 * M_PI) * as_single(a)))) // of revolutions
LANEWISE(cosine, finish(operation, cosf((float)(2 * M_PI) * as_single(a))))
LANEWISE(hyperbolic_tangent, finish(operation, tanhf(as_single(a))))
LANEWISE(reciprocal_high, double_bits(1 / as_double(a << 32)) >> 32)
LANEWISE(reciprocal_root_high, double_bits(1 / sqrt(as_double(a << 32))) >> 32)

static LaneFunction *special_function(const char *mnemonic)
{
    static const struct {
        const char *name;
        LaneFunction *function;
    } FUNCTIONS[] = {{"RCP", reciprocal},
                     {"RSQ", reciprocal_root},
                     {"SQRT", square_root},
                     {"EX2", power_of_two},
                     {"LG2", logarithm},
                     {"SIN", sine},
                     {"COS", cosine},
                     {"TANH", hyperbolic_tangent},
                     {"RCP64H", reciprocal_high},
                     {"RSQ64H", reciprocal_root_high}};
    for (size_t i = 0; !strstr(mnemonic, "F16") && i < COUNT_OF(FUNCTIONS); i++)
        if (mnemonic_has(mnemonic, FUNCTIONS[i].name))
            return FUNCTIONS[i].function;
    return NULL;
}

static LaneFunction *prepare_multiply(SassOperation *operation)
{
    static const struct {
        const char *name;
        float scale;
    } SCALES[] = {{"M2", 2}, {"M4", 4}, {"M8", 8}, {"D2", 0.5f}, {"D4", 0.25f}, {"D8", 0.125f}};
    for (size_t i = 0; i < COUNT_OF(SCALES); i++)
        if (mnemonic_has(operation->instruction->mnemonic, SCALES[i].name))
            operation->scale = SCALES[i].scale;
    return multiply_singles;
}

static LaneFunction *prepare_quarters(SassOperation *operation, const char *mnemonic)
{
    operation->parameter = mnemonic_has(mnemonic, "E4M3");
    if (strstr(mnemonic, ".F32.PACK_AB_MERGE_C"))
        return singles_to_quarters;
    if (strstr(mnemonic, ".F16.UNPACK_B_MERGE_C"))
        return halves_to_quarters;
    return strstr(mnemonic, ".F16.E") && mnemonic_has(mnemonic, "UNPACK_B") ? quarters_to_halves : NULL;
}

// Not TF32, or the formats of fewer than 8 bits.
static LaneFunction *prepare_pack(SassOperation *operation)
{
    const char *mnemonic = operation->instruction->mnemonic;
    if (mnemonic_has(mnemonic, "E4M3") || mnemonic_has(mnemonic, "E5M2"))
        return prepare_quarters(operation, mnemonic);
    operation->to = (NumberType){.bits = 16, .is_float = true, .is_bfloat = mnemonic_has(mnemonic, "BF16")};
    return mnemonic_has(mnemonic, "PACK_AB") && !strstr(mnemonic, ".E") ? pack_halves : NULL;
}

LaneFunction *real_function(SassOperation *operation)
{
    static LaneFunction *const PLAIN[OP_COUNT] = {
        [OP_FADD] = add_singles,     [OP_FADD32I] = add_singles,
        [OP_FMNMX] = extreme_of_two, [OP_FMNMX3] = extreme_of_three,
        [OP_DADD] = add_doubles,     [OP_DMUL] = multiply_doubles,
        [OP_DFMA] = fuse_doubles,    [OP_HADD2] = halves,
        [OP_HMUL2] = halves,         [OP_HFMA2] = halves,
        [OP_HMNMX2] = halves,        [OP_F2F] = convert_real,
        [OP_FRND] = round_real,      [OP_F2I] = convert_to_integer,
    };
    switch (operation->opcode) {
    case OP_FFMA:
    case OP_FFMA32I:
        return fuse_singles;
    case OP_FMUL:
    case OP_FMUL32I:
        return prepare_multiply(operation);
    case OP_MUFU:
        return special_function(operation->instruction->mnemonic);
    case OP_F2FP:
        return prepare_pack(operation);
    case OP_I2F:
    case OP_I2FP:
    case OP_I2I:
        if (operation->sass->operand_count > 1)
            operation->parameter =
                operation->operands[1].halves == HALVES_HIGH ? 16 : 8u * operation->operands[1].byte;
        return operation->opcode == OP_I2I ? convert_integer : convert_to_real;
    default:
        return PLAIN[operation->opcode];
    }
}
