#include "base/alloc.h"
#include "program/script/expr_tree.h"

#include <math.h>
#include <string.h>

int64_t expr_whole(double value)
{
    if (value >= 0x1p63)
        return INT64_MAX;
    return value > -0x1p63 ? (int64_t)value : INT64_MIN;
}

static const ExprNode *root(const Expr *expr)
{
    return &expr->nodes[expr->count - 1];
}

static const ExprNode *operand(const Expr *expr, const ExprNode *node, int which)
{
    return &expr->nodes[node->operands[which]];
}

uint64_t expr_slots_read(const Expr *expr)
{
    return root(expr)->slots_read;
}

static bool divides(ExprOperator operation)
{
    return operation == EXPR_DIVIDE || operation == EXPR_REMAINDER;
}

// Defined for all values: it wraps where C's arithmetic is undefined. Callers report a zero divisor.
static inline __attribute__((always_inline)) int64_t apply(ExprOperator operation, int64_t a, int64_t b)
{
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    switch (operation) { // clang-format off
    case EXPR_NEGATE: return (int64_t)(0 - x);
    case EXPR_NOT: return !a;
    case EXPR_COMPLEMENT: return ~a;
    case EXPR_ABS: return a < 0 ? (int64_t)(0 - x) : a;
    case EXPR_ADD: return (int64_t)(x + y);
    case EXPR_SUBTRACT: return (int64_t)(x - y);
    case EXPR_MULTIPLY: return (int64_t)(x * y);
    case EXPR_DIVIDE: return b == 0 || b == -1 ? (int64_t)(x * y) : a / b;
    case EXPR_REMAINDER: return b == 0 || b == -1 ? 0 : a % b;
    case EXPR_SHIFT_LEFT: return y < 64 ? (int64_t)(x << y) : 0;
    case EXPR_SHIFT_RIGHT: return a >> MIN(y, 63);
    case EXPR_BIT_AND: return a & b;
    case EXPR_BIT_OR: return a | b;
    case EXPR_BIT_XOR: return a ^ b;
    case EXPR_LESS: return a < b;
    case EXPR_LESS_EQUAL: return a <= b;
    case EXPR_GREATER: return a > b;
    case EXPR_GREATER_EQUAL: return a >= b;
    case EXPR_EQUAL: return a == b;
    case EXPR_NOT_EQUAL: return a != b;
    case EXPR_AND: return a && b;
    case EXPR_OR: return a || b;
    case EXPR_MIN: return MIN(a, b);
    case EXPR_MAX: return MAX(a, b);
    default: return 0;
    } // clang-format on
}

static double apply_real(ExprOperator operation, double a, double b)
{
    switch (operation) { // clang-format off
    case EXPR_NEGATE: return -a;
    case EXPR_NOT: return a == 0;
    case EXPR_ABS: return fabs(a);
    case EXPR_CEIL: return ceil(a);
    case EXPR_FLOOR: return floor(a);
    case EXPR_ROUND: return round(a);
    case EXPR_SQRT: return sqrt(a);
    case EXPR_LOG2: return log2(a);
    case EXPR_ADD: return a + b;
    case EXPR_SUBTRACT: return a - b;
    case EXPR_MULTIPLY: return a * b;
    case EXPR_DIVIDE: return b == 0 ? NAN : a / b;
    case EXPR_REMAINDER: return fmod(a, b);
    case EXPR_LESS: return a < b;
    case EXPR_LESS_EQUAL: return a <= b;
    case EXPR_GREATER: return a > b;
    case EXPR_GREATER_EQUAL: return a >= b;
    case EXPR_EQUAL: return a == b;
    case EXPR_NOT_EQUAL: return a != b;
    case EXPR_AND: return a != 0 && b != 0;
    case EXPR_OR: return a != 0 || b != 0;
    case EXPR_MIN: return fmin(a, b);
    case EXPR_MAX: return fmax(a, b);
    default: return (double)apply(operation, expr_whole(a), expr_whole(b));
    } // clang-format on
}

// Whether a first operand of this truth decides the result, so that C leaves the second alone.
static bool short_circuits(ExprOperator operation, bool truth)
{
    return operation == (truth ? EXPR_OR : EXPR_AND);
}

static bool real_of(const Expr *expr, const ExprNode *node, const int64_t *slots, double *value)
{
    if (node->operation == EXPR_NUMBER || node->operation == EXPR_VARIABLE) {
        *value = node->operation == EXPR_NUMBER ? node->real : (double)slots[node->integer];
        return true;
    }
    double a, b = 0;
    if (!real_of(expr, operand(expr, node, 0), slots, &a))
        return false;
    if (node->operation == EXPR_CHOOSE)
        return real_of(expr, operand(expr, node, a != 0 ? 1 : 2), slots, value);
    if (node->operands[1] >= 0 && !short_circuits(node->operation, a != 0) &&
        !real_of(expr, operand(expr, node, 1), slots, &b))
        return false;
    *value = apply_real(node->operation, a, b);
    return isfinite(*value);
}

static bool integer_of(const Expr *expr, const ExprNode *node, const int64_t *slots, int64_t *value)
{
    if (node->operation == EXPR_NUMBER || node->operation == EXPR_VARIABLE) {
        *value = node->operation == EXPR_NUMBER ? node->integer : slots[node->integer];
        return true;
    }
    if (expr_takes_reals(node->operation)) {
        double real = 0;
        bool defined = real_of(expr, node, slots, &real);
        *value = expr_whole(real);
        return defined;
    }
    int64_t a, b = 0;
    if (!integer_of(expr, operand(expr, node, 0), slots, &a))
        return false;
    if (node->operation == EXPR_CHOOSE)
        return integer_of(expr, operand(expr, node, a ? 1 : 2), slots, value);
    if (node->operands[1] >= 0 && !short_circuits(node->operation, a != 0) &&
        !integer_of(expr, operand(expr, node, 1), slots, &b))
        return false;
    *value = apply(node->operation, a, b);
    return b != 0 || !divides(node->operation);
}

bool expr_evaluate(const Expr *expr, const int64_t *slots, int64_t *value)
{
    return integer_of(expr, root(expr), slots, value);
}

static bool lane_by_lane(const Expr *expr, const ExprNode *node, const ExprLanes *lanes, uint32_t mask,
                         int64_t values[EXPR_LANES])
{
    int64_t slots[EXPR_SLOTS];
    for (int lane = 0; lane < EXPR_LANES; lane++) {
        for (uint64_t left = node->slots_read; left; left &= left - 1) {
            int slot = __builtin_ctzll(left);
            slots[slot] = slot < lanes->varying_count ? lanes->varying[slot][lane] : lanes->slots[slot];
        }
        values[lane] = 0;
        if (mask >> lane & 1 && !integer_of(expr, node, slots, &values[lane]))
            return false;
    }
    return true;
}

static inline __attribute__((always_inline)) void apply_all(ExprOperator operation, int64_t *a,
                                                            const int64_t *b)
{
    for (int lane = 0; lane < EXPR_LANES; lane++)
        a[lane] = apply(operation, a[lane], b[lane]);
}

// Gives every lane a value, but only those in `mask` can fail.
static bool lanes_of(const Expr *expr, const ExprNode *node, const ExprLanes *lanes, uint32_t mask,
                     int64_t values[EXPR_LANES])
{
    if (!(node->slots_read & ((UINT64_C(1) << lanes->varying_count) - 1))) {
        int64_t value = 0;
        bool defined = integer_of(expr, node, lanes->slots, &value);
        for (int lane = 0; lane < EXPR_LANES; lane++)
            values[lane] = value;
        return defined;
    }
    if (node->operation == EXPR_VARIABLE) {
        memcpy(values, lanes->varying[node->integer], EXPR_LANES * sizeof *values);
        return true;
    }
    if (node->operation < EXPR_ADD)
        return lane_by_lane(expr, node, lanes, mask, values);

    int64_t right[EXPR_LANES];
    if (!lanes_of(expr, operand(expr, node, 0), lanes, mask, values) ||
        !lanes_of(expr, operand(expr, node, 1), lanes, mask, right))
        return false;
    for (int lane = 0; divides(node->operation) && lane < EXPR_LANES; lane++)
        if (mask >> lane & 1 && right[lane] == 0)
            return false;
    // The two that make up most addresses get loops of their own.
    if (node->operation == EXPR_ADD)
        apply_all(EXPR_ADD, values, right);
    else if (node->operation == EXPR_MULTIPLY)
        apply_all(EXPR_MULTIPLY, values, right);
    else
        apply_all(node->operation, values, right);
    return true;
}

bool expr_evaluate_lanes(const Expr *expr, const ExprLanes *lanes, uint32_t mask, int64_t values[EXPR_LANES])
{
    return lanes_of(expr, root(expr), lanes, mask, values);
}

// Frees `expr`. One of `integer` and `real` is NULL.
static bool evaluate_constant(Expr *expr, const char *text, int64_t *integer, double *real, Error *error)
{
    if (!expr)
        return false;
    static const int64_t no_slots[EXPR_SLOTS];
    bool constant = expr_slots_read(expr) == 0;
    bool defined = constant && (integer ? integer_of(expr, root(expr), no_slots, integer)
                                        : real_of(expr, root(expr), no_slots, real));
    expr_free(expr);
    if (!constant)
        return error_set(error, "'%.80s' must be the same for every thread and known before the run", text);
    return defined || error_set(error, "'%.80s' divides by zero or has no value", text);
}

bool expr_evaluate_integer(const char *text, ExprResolver resolve, void *context, int64_t *value,
                           Error *error)
{
    return evaluate_constant(expr_compile(text, resolve, context, error), text, value, NULL, error);
}

bool expr_evaluate_real(const char *text, ExprResolver resolve, void *context, double *value, Error *error)
{
    return evaluate_constant(expr_compile_real(text, resolve, context, error), text, NULL, value, error);
}
