#include "exec/sass/words.h"

#include "exec/sass/compute.h"
#include "exec/sass/numbers.h"

#include <fenv.h>
#include <math.h>

// Defines a WordFunction from an expression over `a`, `b`, `c` and `parameter`, in a form that vectorises.
#define WORDWISE(name, expression)                                                                           \
    static void name(uint32_t parameter, const uint32_t *const sources[], uint32_t *restrict results)        \
    {                                                                                                        \
        const uint32_t *first = sources[0], *second = sources[1], *third = sources[2];                       \
        for (unsigned i = 0; i < WARP_LANES; i++) {                                                          \
            uint32_t a = first[i], b = second[i], c = third[i];                                              \
            (void)parameter, (void)a, (void)b, (void)c;                                                      \
            results[i] = (expression);                                                                       \
        }                                                                                                    \
    }

// The bits of `one` where `chooser` is set, else those of `zero`.
#define CHOOSE(chooser, one, zero) ((zero) ^ ((chooser) & ((one) ^ (zero))))
#define ROW(row) (0 - (1 & parameter >> (row)))
#define HALF_TABLE(row)                                                                                      \
    CHOOSE(b, CHOOSE(c, ROW((row) + 3), ROW((row) + 2)), CHOOSE(c, ROW((row) + 1), ROW(row)))
#define FUSED single_bits(fmaf(as_single(a), as_single(b), as_single(c)))

WORDWISE(add, a + b + c)
WORDWISE(multiply, c + a * b)
WORDWISE(look_up_bits, CHOOSE(a, HALF_TABLE(4), HALF_TABLE(0)))
WORDWISE(shift_left, a << (*second & 31))
WORDWISE(shift_right, c >> (*second & 31))
WORDWISE(shift_right_signed, (uint32_t)((int32_t)c >> (*second & 31)))
WORDWISE(shift_and_add, (a << (parameter & 31)) + b)
WORDWISE(add_singles, single_bits(as_single(a) + as_single(b)))
WORDWISE(multiply_singles, single_bits(as_single(a) * as_single(b)))
WORDWISE(fuse_singles, FUSED)
#ifdef __x86_64__ // where, for a plain build, fmaf is a call
__attribute__((target("fma"))) WORDWISE(fuse_singles_in_hardware, FUSED)
#endif

    static WordFunction *shift_function(const SassOperation *operation)
{
    const Source *amount = &operation->sources[1];
    if (amount->index != NO_REGISTER || amount->value > 31)
        return NULL;
    if (operation_has(operation, MOD_L))
        return operation_has(operation, MOD_HI) ? NULL : shift_left;
    return !operation_has(operation, MOD_HI) ? NULL
           : operation_is_signed(operation)  ? shift_right_signed
                                             : shift_right;
}

static WordFunction *singles_function(const SassOperation *operation)
{
    if (operation->modifiers || operation->rounding != FE_TONEAREST)
        return NULL;
    if (operation->opcode != OP_FFMA)
        return operation->opcode == OP_FADD ? add_singles : multiply_singles;
#ifdef __x86_64__
    if (__builtin_cpu_supports("fma"))
        return fuse_singles_in_hardware;
#endif
    return fuse_singles;
}

// Whether it reads no predicate, and writes just one range of R registers.
static bool is_plain(const SassOperation *operation, unsigned result_words)
{
    const Instruction *instruction = operation->instruction;
    const PredicateSource *predicate = operation->conditions;
    bool reads_predicates = predicate[0].predicate != PREDICATE_TRUE || !predicate[0].invert ||
                            predicate[1].predicate != PREDICATE_TRUE || !predicate[1].invert;
    return !reads_predicates && operation->result != NO_REGISTER && instruction->write_count == 1 &&
           instruction->writes[0].count == result_words && instruction->writes[0].first < REGISTER_UR0 &&
           operation->scale == 1;
}

bool words_suit_wide_product(const SassOperation *operation)
{
    const Source *addend = &operation->sources[2];
    return operation->opcode == OP_IMAD && is_plain(operation, 2) && !operation_has(operation, MOD_HI) &&
           !addend->is_altered && addend->words == 2;
}

WordFunction *words_function(const SassOperation *operation)
{
    const Instruction *instruction = operation->instruction;
    if (!is_plain(operation, 1))
        return NULL;
    bool is_high = operation_has(operation, MOD_HI);
    switch (operation->opcode) {
    case OP_IADD:
    case OP_IADD3:
        return add;
    case OP_VIADD:
        return strchr(instruction->mnemonic, 'x') ? NULL : add;
    case OP_IMAD:
        return is_high ? NULL : multiply;
    case OP_LOP3:
        return look_up_bits;
    case OP_LEA:
        return is_high ? NULL : shift_and_add;
    case OP_SHF:
        return shift_function(operation);
    case OP_FADD:
    case OP_FMUL:
    case OP_FFMA:
        return singles_function(operation);
    default:
        return NULL;
    }
}

static const uint32_t *source_lanes(const SassWarp *warp, const Source *source, uint32_t *spare,
                                    bool *is_uniform)
{
    if (source->index == NO_REGISTER) {
        lanes_fill(spare, (uint32_t)source->value);
        return spare;
    }
    const LaneRegister *reg = &warp->registers[source->index];
    *is_uniform &= reg->is_uniform;
    if (!source->is_altered)
        return reg->lanes;
    uint32_t keep = (uint32_t)source->keep, flip = (uint32_t)source->flip, increment = (uint32_t)source->add;
    for (unsigned i = 0; i < WARP_LANES; i++)
        spare[i] = ((reg->lanes[i] & keep) ^ flip) + increment;
    return spare;
}

static void compute_known(const SassStep *step, LaneRegister *target, uint32_t known)
{
    const SassOperation *operation = step->operation;
    uint32_t spare[OPERATION_SOURCES][WARP_LANES], results[WARP_LANES];
    const uint32_t *sources[OPERATION_SOURCES];
    bool is_uniform = true, keeps_others = target->known & ~step->enabled & step->warp->live;
    for (unsigned i = 0; i < OPERATION_SOURCES; i++)
        sources[i] = source_lanes(step->warp, &operation->sources[i], spare[i], &is_uniform);
    operation->wordwise(operation->parameter, sources, results);
    target->is_uniform = is_uniform && !keeps_others;
    target->known = (target->known & ~step->enabled & step->warp->live) | known;
    if (!keeps_others) {
        memcpy(target->lanes, results, sizeof results);
        return;
    }
    FOR_EACH_LANE(lane, known)
        target->lanes[lane] = results[lane];
}

void words_compute(SassStep *step)
{
    const Source *sources = step->operation->sources;
    LaneRegister *target = &step->warp->registers[step->operation->result];
    uint32_t known = step->enabled & ~step->doubtful;
    for (unsigned i = 0; known && i < OPERATION_SOURCES; i++)
        known &= source_known(step->warp, &sources[i]);
    if (known)
        compute_known(step, target, known);
    else
        target->known &= ~step->enabled;
}

static uint32_t first_word(const SassWarp *warp, const Source *source)
{
    return source->index == NO_REGISTER ? (uint32_t)source->value : warp->registers[source->index].lanes[0];
}

static bool is_one_word(const SassWarp *warp, const Source *source)
{
    return source->index == NO_REGISTER || (warp->registers[source->index].is_uniform && !source->is_altered);
}

// A pointer that moves on by a stride: all lanes add the same product.
static void add_one_product(const SassStep *step, uint32_t *restrict low, uint32_t *restrict high)
{
    const Source *sources = step->operation->sources;
    const LaneRegister *addend = &step->warp->registers[sources[2].index];
    uint32_t a = first_word(step->warp, &sources[0]), b = first_word(step->warp, &sources[1]);
    uint64_t product =
        operation_is_signed(step->operation) ? (uint64_t)((int64_t)(int32_t)a * (int32_t)b) : (uint64_t)a * b;
    for (unsigned i = 0; i < WARP_LANES; i++) {
        low[i] = addend[0].lanes[i] + (uint32_t)product;
        high[i] = addend[1].lanes[i] + (uint32_t)(product >> 32) + (low[i] < (uint32_t)product);
    }
}

static void add_products(const SassStep *step, uint32_t *restrict low, uint32_t *restrict high,
                         bool *is_uniform)
{
    const Source *sources = step->operation->sources;
    const LaneRegister *addend = &step->warp->registers[sources[2].index];
    uint32_t spare[2][WARP_LANES];
    const uint32_t *a = source_lanes(step->warp, &sources[0], spare[0], is_uniform);
    const uint32_t *b = source_lanes(step->warp, &sources[1], spare[1], is_uniform);
    for (unsigned i = 0; i < WARP_LANES; i++) {
        low[i] = a[i] * b[i] + addend[0].lanes[i];
        high[i] =
            (uint32_t)((uint64_t)a[i] * b[i] >> 32) + addend[1].lanes[i] + (low[i] < addend[0].lanes[i]);
    }
    if (operation_is_signed(step->operation)) // a negative factor counted 2^32 too much
        for (unsigned i = 0; i < WARP_LANES; i++)
            high[i] -= (b[i] & (0 - (a[i] >> 31))) + (a[i] & (0 - (b[i] >> 31)));
}

void words_multiply_wide(SassStep *step)
{
    const SassOperation *operation = step->operation;
    const Source *sources = operation->sources;
    SassWarp *warp = step->warp;
    uint32_t known =
        source_known(warp, &sources[0]) & source_known(warp, &sources[1]) & source_known(warp, &sources[2]);
    if ((warp->live & ~(known & step->enabled)) || step->doubtful || sources[2].index == NO_REGISTER) {
        compute_lanewise(step);
        return;
    }
    uint32_t low[WARP_LANES], high[WARP_LANES];
    const LaneRegister *addend = &warp->registers[sources[2].index];
    bool is_uniform = addend[0].is_uniform && addend[1].is_uniform;
    if (is_one_word(warp, &sources[0]) && is_one_word(warp, &sources[1]))
        add_one_product(step, low, high);
    else
        add_products(step, low, high, &is_uniform);
    LaneRegister *result = &warp->registers[operation->result];
    memcpy(result[0].lanes, low, sizeof low);
    memcpy(result[1].lanes, high, sizeof high);
    result[0].known = result[1].known = warp->live;
    result[0].is_uniform = result[1].is_uniform = is_uniform;
}
