// C expressions over named values: `tid < 40 || tid >= 104`, `ceil(200 / 16)`.
//
// All of C's operators without side effects, plus `and`, `or`, `not`, and the functions min, max, abs, ceil,
// floor, round, sqrt and log2; inside the last five, division is exact. Names ignore case and may hold dots.
// Errors hold only the cause: the caller knows the file and the line.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EXPR_MAX_NODES = 512, EXPR_MAX_DEPTH = 64, EXPR_MAX_NAME = 64, EXPR_SLOTS = 64, EXPR_LANES = 32 };

typedef struct Expr Expr;

// What a name stands for: a constant, the variable that evaluation finds at `slot`, or another expression.
typedef struct {
    bool is_variable;
    int slot;
    double constant;
    const char *definition; // if not NULL, read in the name's place
} ExprName;

// Looks up a name, given in lower case. For an unknown one it returns false, and may set a better message
// than "unknown name" in `error`.
typedef bool (*ExprResolver)(void *context, const char *name, ExprName *meaning, Error *error);

// Compiles for whole-number evaluation; a fraction is an error. `resolve` may be NULL. NULL on failure.
Expr *expr_compile(const char *text, ExprResolver resolve, void *context, Error *error);
void expr_free(Expr *expr);

// Bit i is set if the expression reads slot i.
uint64_t expr_slots_read(const Expr *expr);

// Evaluates in wrapping 64-bit arithmetic. False on a division by zero.
bool expr_evaluate(const Expr *expr, const int64_t *slots, int64_t *value);

// The same for each lane in `mask`, where the first `varying_count` slots have a value a lane. Only the slots
// that the expression reads need be filled.
typedef struct {
    const int64_t *slots;
    int64_t (*varying)[EXPR_LANES];
    int varying_count;
} ExprLanes;

bool expr_evaluate_lanes(const Expr *expr, const ExprLanes *lanes, uint32_t mask, int64_t values[EXPR_LANES]);

// Compile and evaluate at once, where every name is a constant. The real form divides exactly: 7 / 2 is 3.5.
bool expr_evaluate_integer(const char *text, ExprResolver resolve, void *context, int64_t *value,
                           Error *error);
bool expr_evaluate_real(const char *text, ExprResolver resolve, void *context, double *value, Error *error);
