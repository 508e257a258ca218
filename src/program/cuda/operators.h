// C's binary operators and their precedence.
#pragma once

#include "program/cuda/compiler.h"

typedef enum {
    OPERATOR_OR_ELSE,
    OPERATOR_AND_THEN,
    OPERATOR_OR,
    OPERATOR_XOR,
    OPERATOR_AND,
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_LESS,
    OPERATOR_GREATER,
    OPERATOR_AT_MOST,
    OPERATOR_AT_LEAST,
    OPERATOR_LEFT,
    OPERATOR_RIGHT,
    OPERATOR_PLUS,
    OPERATOR_MINUS,
    OPERATOR_TIMES,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_COUNT
} Operator;

enum { LEVEL_UNARY = 11 };

typedef struct {
    Operator which;
    int level;    // the higher binds first; 0 if there is no operator
    int tokens;   // that spell it
    bool assigns; // as `+=` does
} OperatorUse;

OperatorUse operator_at(const Token *token);
const char *operator_text(Operator which);
