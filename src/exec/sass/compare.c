// Comparisons. Where a source is unknown, the predicate is unknown too, but carries a guess: the answer for
// an ordinary number. That keeps unknown data off the paths for infinities, denormals and huge arguments.
#include "base/alloc.h"
#include "exec/sass/handlers.h"
#include "exec/sass/numbers.h"
#include "exec/sass/unknown/unknown.h"

#include <math.h>

uint32_t compare_orders(const char *mnemonic)
{
    // Each name's place is its set of orders.
    static const char *const NAMES[] = {"F",   "LT",  "EQ",  "LE",  "GT",  "NE",  "GE",  "NUM",
                                        "NAN", "LTU", "EQU", "LEU", "GTU", "NEU", "GEU", "T"};
    for (uint32_t orders = 0; orders < COUNT_OF(NAMES); orders++)
        if (mnemonic_has(mnemonic, NAMES[orders]))
            return orders;
    return mnemonic_has(mnemonic, "MIN") ? ORDER_LESS : ORDER_GREATER;
}

static Predicate negation(Predicate predicate)
{
    predicate.value = ~predicate.value;
    return predicate;
}

static Predicate join_condition(const SassStep *step, Predicate outcome)
{
    const SassOperation *operation = step->operation;
    PredicateSource condition = operation->conditions[0];
    unsigned table = operation_has(operation, MOD_OR)    ? TABLE_OR
                     : operation_has(operation, MOD_XOR) ? TABLE_XOR
                                                         : TABLE_AND;
    if (!operation->condition_count ||
        (table == TABLE_AND && condition.predicate == PREDICATE_TRUE && !condition.invert))
        return outcome;
    return predicates_combine(table, outcome, condition_read(step->warp, condition), (Predicate){0});
}

static void write_outcomes(const SassStep *step, Predicate first, Predicate second)
{
    const uint8_t *results = step->operation->predicate_results;
    first = join_condition(step, first);
    if (results[1] != PREDICATE_TRUE)
        step_write_predicate(step, results[1], join_condition(step, second));
    step_write_predicate(step, results[0], first);
}

// Gives the lanes in which a is less, and those in which the two are equal.
static void order_integers(const SassOperation *operation, LaneValues *a, LaneValues *b, uint32_t *less,
                           uint32_t *equal)
{
    bool is_wide = operation->sources[0].words == 2;
    uint64_t bias = operation_is_signed(operation) ? UINT64_C(1) << (is_wide ? 63 : 31) : 0;
    if (a->is_uniform && b->is_uniform) {
        *less = (a->lanes[0] ^ bias) < (b->lanes[0] ^ bias) ? ALL_LANES : 0;
        *equal = a->lanes[0] == b->lanes[0] ? ALL_LANES : 0;
        return;
    }
    values_spread(a);
    values_spread(b);
    uint32_t below = 0, same = 0;
    for (unsigned lane = WARP_LANES; lane-- > 0;) {
        below = below * 2 + ((a->lanes[lane] ^ bias) < (b->lanes[lane] ^ bias));
        same = same * 2 + (a->lanes[lane] == b->lanes[lane]);
    }
    *less = below;
    *equal = same;
}

void compare_integers(SassStep *step)
{
    const SassOperation *operation = step->operation;
    LaneValues a, b;
    source_read(step->warp, &operation->sources[0], &a);
    source_read(step->warp, &operation->sources[1], &b);
    uint32_t orders = operation->parameter, known = a.known & b.known, less, equal;
    order_integers(operation, &a, &b, &less, &equal);
    // An unknown integer equals nothing in particular; which is the larger cannot be guessed.
    uint32_t guessed = tests_equality(operation) ? ~known : 0;
    less &= known;
    equal &= known;
    uint32_t holds = (orders & ORDER_LESS ? less : 0) | (orders & ORDER_EQUAL ? equal : 0) |
                     (orders & ORDER_GREATER ? ~(less | equal) : 0);
    Predicate outcome = {holds, known, guessed};
    if (operation_has(operation, MOD_EX)) // the low words decide where the high ones are equal
        outcome = predicates_combine(TABLE_SELECT, (Predicate){equal, known, guessed},
                                     condition_read(step->warp, operation->conditions[1]), outcome);
    write_outcomes(step, outcome, negation(outcome));
}

static double real_in_lane(const SassOperation *operation, unsigned source, const LaneValues *values,
                           uint32_t lane, unsigned half)
{
    const Source *described = &operation->sources[source];
    if (!(values->known >> lane & 1))
        return described->is_altered && described->flip ? -ORDINARY_REAL : ORDINARY_REAL;
    uint64_t bits = values_lane(values, lane);
    if (operation->opcode == OP_HSETP2 || operation->opcode == OP_HSET2)
        return half_lane(bits, described->halves, half, operation_has(operation, MOD_BF16_V2));
    if (operation->opcode == OP_DSETP)
        return as_double(bits);
    return operation_has(operation, MOD_FTZ) && fpclassify(as_single(bits)) == FP_SUBNORMAL ? 0
                                                                                            : as_single(bits);
}

static Predicate order_reals(const SassStep *step, uint32_t orders, unsigned half)
{
    const SassOperation *operation = step->operation;
    LaneValues a, b;
    source_read(step->warp, &operation->sources[0], &a);
    source_read(step->warp, &operation->sources[1], &b);
    // Of two unknowns, one can only say that they are numbers, and differ unless they are one register.
    bool is_self = operation->sources[0].index == operation->sources[1].index;
    bool asks_which = !(orders & ORDER_LESS) != !(orders & ORDER_GREATER);
    uint32_t neither = is_self ? 0 : ~(a.known | b.known);
    Predicate outcome = {.known = a.known & b.known, .guessed = asks_which ? ~neither : ALL_LANES};
    uint32_t lanes = step->enabled, a_known = a.known & lanes, b_known = b.known & lanes;
    bool alike =
        a.is_uniform && b.is_uniform && (!a_known || a_known == lanes) && (!b_known || b_known == lanes);
    FOR_EACH_LANE(lane, alike ? 1u << first_lane(lanes) : lanes) {
        double x = real_in_lane(operation, 0, &a, lane, half), y = real_in_lane(operation, 1, &b, lane, half);
        uint32_t order = x < y || neither >> lane & 1 ? ORDER_LESS
                         : x == y                     ? ORDER_EQUAL
                         : x > y                      ? ORDER_GREATER
                                                      : ORDER_NONE;
        outcome.value |= orders & order ? (alike ? ALL_LANES : 1u << lane) : 0;
    }
    return outcome;
}

void compare_reals(SassStep *step)
{
    const SassOperation *operation = step->operation;
    Predicate first = order_reals(step, operation->parameter, 0), second = negation(first);
    if (operation->opcode == OP_HSETP2)
        second = order_reals(step, operation->parameter, 1);
    else if (operation_has(operation, MOD_MIN) ||
             operation_has(operation, MOD_MAX)) // asks for a NaN's repair
        second = order_reals(step, ORDER_NONE, 0);
    if (operation_has(operation, MOD_H_AND))
        first = predicates_combine(TABLE_AND, first, second, (Predicate){0});
    write_outcomes(step, first, second);
}

// FSET and HSET2 give all ones for true, or with BF the number 1.
void compare_to_register(SassStep *step)
{
    const SassOperation *operation = step->operation;
    bool has_halves = operation->opcode == OP_HSET2;
    uint32_t one = has_halves ? half_bits(1, operation_has(operation, MOD_BF16_V2)) : single_bits(1);
    uint32_t truth = operation_has(operation, MOD_BF) ? one : has_halves ? UINT16_MAX : UINT32_MAX;
    LaneValues result = {.known = ALL_LANES};
    for (unsigned half = 0; half <= has_halves; half++) {
        Predicate outcome = join_condition(step, order_reals(step, operation->parameter, half));
        result.known &= outcome.known;
        FOR_EACH_LANE(lane, outcome.value)
            result.lanes[lane] |= truth << 16 * half;
    }
    step_write(step, &result);
}

static int exponent_in_lane(const LaneValues *values, uint32_t lane)
{
    uint64_t bits = values->known >> lane & 1 ? values_lane(values, lane) : single_bits(ORDINARY_REAL);
    return (int)(bits >> 23 & 0xff) - 127;
}

// FCHK: whether a / b needs the slow path. The bounds are those within which the fast path's residual and
// quotient stay normal; the hardware's own are unverified.
void check_division(SassStep *step)
{
    LaneValues a, b;
    source_read(step->warp, &step->operation->sources[0], &a);
    source_read(step->warp, &step->operation->sources[1], &b);
    Predicate slow = {.known = a.known & b.known, .guessed = ALL_LANES};
    FOR_EACH_LANE(lane, (a.known | b.known) & step->enabled) {
        int top = exponent_in_lane(&a, lane), bottom = exponent_in_lane(&b, lane);
        bool is_safe = top > -103 && top < 128 && bottom > -126 && bottom < 125 && top - bottom > -125 &&
                       top - bottom < 127;
        slow.value |= (uint32_t)!is_safe << lane;
    }
    step_write_predicate(step, step->operation->predicate_results[0], slow);
}
