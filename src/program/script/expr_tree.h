// The compiled form of an expression, shared by its parser and its evaluators.
#pragma once

#include "program/script/expr.h"

typedef enum {
    EXPR_NUMBER,
    EXPR_VARIABLE,
    EXPR_CHOOSE, // a ? b : c
    EXPR_AND,
    EXPR_OR,
    // Of one operand.
    EXPR_NEGATE,
    EXPR_NOT,
    EXPR_COMPLEMENT,
    EXPR_ABS,
    // Of one operand, which is evaluated in real numbers.
    EXPR_CEIL,
    EXPR_FLOOR,
    EXPR_ROUND,
    EXPR_SQRT,
    EXPR_LOG2,
    // Of two.
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_REMAINDER,
    EXPR_SHIFT_LEFT,
    EXPR_SHIFT_RIGHT,
    EXPR_BIT_AND,
    EXPR_BIT_OR,
    EXPR_BIT_XOR,
    EXPR_LESS,
    EXPR_LESS_EQUAL,
    EXPR_GREATER,
    EXPR_GREATER_EQUAL,
    EXPR_EQUAL,
    EXPR_NOT_EQUAL,
    EXPR_MIN,
    EXPR_MAX,
} ExprOperator;

typedef struct {
    ExprOperator operation;
    int operands[3];     // earlier nodes; -1 past the last
    int64_t integer;     // of a number, or a variable's slot
    double real;         // of a number
    uint64_t slots_read; // by this node and those below it
} ExprNode;

struct Expr {
    ExprNode *nodes; // the root is the last
    size_t count, capacity;
};

static inline bool expr_takes_reals(ExprOperator operation)
{
    return operation >= EXPR_CEIL && operation <= EXPR_LOG2;
}

// As expr_compile, but with fractions allowed anywhere.
Expr *expr_compile_real(const char *text, ExprResolver resolve, void *context, Error *error);

// Truncates, and keeps within the range of the type.
int64_t expr_whole(double value);
