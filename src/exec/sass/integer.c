// Integer arithmetic and logic. A negated 32-bit source arrives as ~x + 1 in 64 bits, so that it carries.
#include "base/alloc.h"
#include "exec/sass/compute.h"
#include "exec/sass/numbers.h"

static uint64_t widen(const SassOperation *operation, uint64_t value)
{
    return extend(value, 32, operation_is_signed(operation));
}

static bool has_predicate_result(const SassOperation *operation)
{
    return operation->predicate_results[0] != PREDICATE_TRUE ||
           operation->predicate_results[1] != PREDICATE_TRUE;
}

static void add_with_carries(const SassOperation *operation, LaneBatch *batch)
{
    (void)operation;
    for (unsigned i = 0; i < batch->count; i++) {
        uint64_t sum = batch->a[i] + batch->b[i] + batch->c[i] + (batch->conditions[0] >> i & 1) +
                       (batch->conditions[1] >> i & 1);
        batch->results[i] = sum;
        batch->carries[0] |= (uint32_t)(sum >> 32 >= 1) << i;
        batch->carries[1] |= (uint32_t)(sum >> 32 >= 2) << i;
    }
}

static void multiply_wide(const SassOperation *operation, LaneBatch *batch)
{
    unsigned shift = operation_has(operation, MOD_HI) ? 32 : 0;
    bool has_carries = operation->condition_count || has_predicate_result(operation);
    for (unsigned i = 0; !has_carries && i < batch->count; i++)
        batch->results[i] =
            (widen(operation, batch->a[i]) * widen(operation, batch->b[i]) + batch->c[i]) >> shift;
    for (unsigned i = 0; has_carries && i < batch->count; i++) {
        uint64_t product = widen(operation, batch->a[i]) * widen(operation, batch->b[i]);
        uint64_t partial = product + batch->c[i], sum = partial + (batch->conditions[0] >> i & 1);
        batch->results[i] = sum >> shift;
        batch->carries[0] |= (uint32_t)(partial < product || sum < partial) << i;
    }
}

// The sign of the first source applies after the shift: `scale` is -1 for it.
static void shift_and_add(const SassOperation *operation, LaneBatch *batch)
{
    bool is_high = operation_has(operation, MOD_HI), extends = operation_has(operation, MOD_SX32);
    uint32_t flip = operation->scale < 0 ? UINT32_MAX : 0;
    bool completes_negation = flip && !operation_has(operation, MOD_X);
    for (unsigned i = 0; i < batch->count; i++) {
        uint64_t pair = extends ? extend(batch->a[i], 32, true) : batch->c[i] << 32 | batch->a[i];
        uint32_t shifted = (uint32_t)(pair << (operation->parameter & 31) >> (is_high ? 32 : 0));
        uint64_t sum = (shifted ^ flip) + batch->b[i] + completes_negation + (batch->conditions[0] >> i & 1);
        batch->results[i] = sum;
        batch->carries[0] |= (uint32_t)(sum >> 32 != 0) << i;
    }
}

static void look_up_bits(const SassOperation *operation, LaneBatch *batch)
{
    uint64_t rows[8];
    for (unsigned row = 0; row < 8; row++)
        rows[row] = operation->parameter >> row & 1 ? UINT32_MAX : 0;
    for (unsigned i = 0; i < batch->count; i++) {
        uint64_t a = batch->a[i], b = batch->b[i], c = batch->c[i];
        uint64_t without_a = (b & ((c & rows[3]) | (~c & rows[2]))) | (~b & ((c & rows[1]) | (~c & rows[0])));
        uint64_t with_a = (b & ((c & rows[7]) | (~c & rows[6]))) | (~b & ((c & rows[5]) | (~c & rows[4])));
        batch->results[i] = (a & with_a) | (~a & without_a);
    }
    uint32_t nonzero = 0;
    for (unsigned i = 0; has_predicate_result(operation) && i < batch->count; i++)
        nonzero |= (uint32_t)(batch->results[i] != 0) << i;
    batch->carries[0] =
        operation_has(operation, MOD_PAND) ? nonzero & batch->conditions[0] : nonzero | batch->conditions[0];
}

static uint64_t funnel_shift(const SassOperation *operation, uint64_t low, uint64_t amount, uint64_t high)
{
    uint64_t limit = operation_has(operation, MOD_U64) || operation_has(operation, MOD_S64) ? 64 : 32;
    uint64_t shift = operation_has(operation, MOD_W) ? amount & (limit - 1) : MIN(amount, limit);
    uint64_t pair = high << 32 | low, fill = operation_is_signed(operation) && pair >> 63 ? UINT64_MAX : 0;
    if (operation_has(operation, MOD_L))
        pair = shift == 64 ? 0 : pair << shift;
    else
        pair = (shift == 64 ? 0 : (pair ^ fill) >> shift) ^ fill;
    return operation_has(operation, MOD_HI) ? pair >> 32 : pair;
}

static uint64_t permute_bytes(uint64_t low, uint64_t selector, uint64_t high)
{
    uint64_t bytes = high << 32 | low, result = 0;
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint64_t byte = bytes >> 8 * (selector & 7) & 0xff;
        result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static uint64_t extreme(const SassOperation *operation, uint64_t a, uint64_t b, bool smaller)
{
    unsigned bits = operation->result_words == 2 ? 64 : 32;
    a = extend(a, bits, operation_is_signed(operation));
    b = extend(b, bits, operation_is_signed(operation));
    uint64_t picked = (operation_is_signed(operation) ? (int64_t)a < (int64_t)b : a < b) == smaller ? a : b;
    return operation_has(operation, MOD_RELU) && (int64_t)picked < 0 ? 0 : picked;
}

// VIADD, VIMNMX and their kin on two 16-bit halves. A negated source was negated as one word.
static uint64_t on_halves(const SassOperation *operation, const uint64_t words[3], bool smaller)
{
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 16) {
        int64_t halves[3];
        for (unsigned i = 0; i < 3; i++) {
            uint64_t increment = operation->sources[i].is_altered ? operation->sources[i].add : 0;
            halves[i] =
                (int64_t)extend(((words[i] - increment) >> shift) + increment, 16, operation->from.is_signed);
        }
        bool adds = operation->opcode == OP_VIADD || operation->opcode == OP_VIADDMNMX;
        int64_t value =
            adds ? (int64_t)extend((uint64_t)(halves[0] + halves[1]), 16, operation->from.is_signed)
                 : halves[0];
        for (unsigned i = adds ? 2 : 1; i < operation->source_count; i++)
            value = (halves[i] < value) == smaller ? halves[i] : value;
        result |= (uint64_t)(uint16_t)(operation_has(operation, MOD_RELU) ? MAX(value, 0) : value) << shift;
    }
    return result;
}

static uint64_t leading_one(const SassOperation *operation, uint64_t value)
{
    uint32_t word = (uint32_t)(operation_is_signed(operation) && value >> 31 & 1 ? ~value : value);
    if (!word)
        return UINT32_MAX;
    return (uint64_t)(operation_has(operation, MOD_SH) ? __builtin_clz(word) : 31 - __builtin_clz(word));
}

static uint64_t reverse_bits(uint64_t value)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < 32; i++)
        reversed = reversed << 1 | (value >> i & 1);
    return reversed;
}

static unsigned bit_count(const SassOperation *operation, uint64_t count)
{
    return (unsigned)(operation_has(operation, MOD_W) ? count & 31 : MIN(count, 32));
}

// IDP.4A.S8.U8: `to` is the first source's type, and `from` the second's.
static uint64_t dot_bytes(const SassOperation *operation, uint64_t a, uint64_t b, uint64_t sum)
{
    for (unsigned shift = 0; shift < 32; shift += 8)
        sum +=
            extend(a >> shift, 8, operation->to.is_signed) * extend(b >> shift, 8, operation->from.is_signed);
    return sum;
}

// With ACC, their sum is added to `sum`.
static uint64_t byte_differences(const SassOperation *operation, uint64_t a, uint64_t b, uint64_t sum)
{
    uint64_t packed = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint64_t x = a >> shift & UINT8_MAX, y = b >> shift & UINT8_MAX, difference = x > y ? x - y : y - x;
        packed |= difference << shift;
        sum += difference;
    }
    return operation->parameter ? sum : packed;
}

static uint64_t magnitude(uint64_t value)
{
    return value >> 63 ? 0 - value : value;
}

LANEWISE(add, a + b + c)
LANEWISE(pairwise, on_halves(operation, (const uint64_t[]){a, b, c}, condition))
LANEWISE(multiply, (uint32_t)a *(uint32_t)b + c + condition)
LANEWISE(shift_pair, funnel_shift(operation, a, b, c))
LANEWISE(shift_left, a << bit_count(operation, b))
LANEWISE(shift_right, widen(operation, a) >> bit_count(operation, b))
LANEWISE(permute, permute_bytes(a, b, c))
LANEWISE(extreme_of_two, extreme(operation, a, b, condition))
LANEWISE(extreme_of_three, extreme(operation, extreme(operation, a, b, condition), c, condition))
LANEWISE(extreme_of_sum, extreme(operation, a + b, c, condition))
LANEWISE(absolute, magnitude(extend(a, 32, true)))
LANEWISE(absolute_difference, magnitude(widen(operation, a) - widen(operation, b)) + c)
LANEWISE(differences_of_bytes, byte_differences(operation, a, b, c))
LANEWISE(count_ones, (uint64_t)__builtin_popcount((uint32_t)a))
LANEWISE(find_leading_one, leading_one(operation, a))
LANEWISE(reverse, reverse_bits(a))
LANEWISE(make_mask, ((UINT64_C(1) << bit_count(operation, b)) - 1) << bit_count(operation, a))
LANEWISE(extend_sign,
         bit_count(operation, b) ? extend(a, bit_count(operation, b), operation_is_signed(operation)) : 0)
LANEWISE(dot_product, dot_bytes(operation, a, b, c))

// Without a high word, the shift is the third source.
static LaneFunction *prepare_shift_and_add(SassOperation *operation)
{
    Source *first = &operation->sources[0];
    if (!operation_has(operation, MOD_HI) || operation_has(operation, MOD_SX32)) {
        operation->parameter = (uint32_t)operation->sources[2].value;
        operation->source_count = 2;
    }
    if (first->is_altered) {
        operation->scale = -1;
        first->value = ((first->value - first->add) ^ first->flip) & UINT32_MAX;
        first->is_altered = false;
    }
    return shift_and_add;
}

// The half of the pair that is shifted out of sight need not be known.
static LaneFunction *prepare_funnel_shift(SassOperation *operation)
{
    bool left = operation_has(operation, MOD_L);
    if (left != operation_has(operation, MOD_HI))
        operation->sources[left ? 2 : 0] = SOURCE_ZERO;
    return shift_pair;
}

// Nor need a word from which a fixed selector takes no byte. `nibbles` marks the selector's that matter.
static void drop_unpicked_word(SassOperation *operation, uint64_t nibbles)
{
    uint64_t from_high = operation->sources[1].value & nibbles & 0x4444;
    if (source_is_fixed(&operation->sources[1]) && (from_high == 0 || from_high == (nibbles & 0x4444)))
        operation->sources[from_high ? 0 : 2] = SOURCE_ZERO;
}

static LaneFunction *prepare_permute(SassOperation *operation)
{
    drop_unpicked_word(operation, 0xffff);
    return strchr(operation->instruction->mnemonic, '.') ? NULL : permute;
}

void integer_drop_upper_half(SassOperation *operation)
{
    if (operation->lanewise == permute)
        drop_unpicked_word(operation, 0xff);
}

static LaneFunction *carrying_function(SassOperation *operation)
{
    switch (operation->opcode) {
    case OP_IADD:
    case OP_IADD3:
    case OP_IADD32I:
        return operation->condition_count || has_predicate_result(operation) ? add_with_carries : add;
    case OP_IMAD:
    case OP_IMUL:
    case OP_IMUL32I:
        return operation_has(operation, MOD_WIDE) || operation_has(operation, MOD_HI) ? multiply_wide
                                                                                      : multiply;
    case OP_LEA:
        return prepare_shift_and_add(operation);
    case OP_LOP3:
        return look_up_bits;
    default:
        return NULL;
    }
}

LaneFunction *integer_function(SassOperation *operation)
{
    static LaneFunction *const PLAIN[OP_COUNT] = {
        [OP_VIADD] = add,
        [OP_SHL] = shift_left,
        [OP_SHR] = shift_right,
        [OP_IMNMX] = extreme_of_two,
        [OP_VIMNMX] = extreme_of_two,
        [OP_VIMNMX3] = extreme_of_three,
        [OP_VIADDMNMX] = extreme_of_sum,
        [OP_IABS] = absolute,
        [OP_VABSDIFF] = absolute_difference,
        [OP_POPC] = count_ones,
        [OP_FLO] = find_leading_one,
        [OP_BREV] = reverse,
        [OP_BMSK] = make_mask,
        [OP_SGXT] = extend_sign,
    };
    const char *mnemonic = operation->instruction->mnemonic;
    LaneFunction *carrying = carrying_function(operation);
    operation->sets_carries = carrying && carrying != multiply;
    if (carrying)
        return carrying;
    if (strstr(mnemonic, "16x2") && *opcode_info(operation->opcode)->name == 'V') {
        operation->from.is_signed = !strstr(mnemonic, "U16x2");
        return pairwise;
    }
    if (operation->opcode == OP_VABSDIFF4 && mnemonic_has(mnemonic, "U8")) {
        operation->parameter = mnemonic_has(mnemonic, "ACC");
        return differences_of_bytes;
    }
    if (strstr(mnemonic, "8x4"))
        return NULL;
    if (operation->opcode == OP_SHF)
        return prepare_funnel_shift(operation);
    if (operation->opcode == OP_PRMT)
        return prepare_permute(operation);
    if (operation->opcode == OP_IDP && mnemonic_has(mnemonic, "4A")) {
        roles_conversion_types(OP_I2I, mnemonic, &operation->to, &operation->from);
        return dot_product;
    }
    return PLAIN[operation->opcode];
}
