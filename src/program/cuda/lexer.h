// Source text as tokens, without its comments.
#pragma once

#include "program/cuda/compiler.h"

// The last token is a TOKEN_END.
Tokens lexer_split(Compiler *compiler, const char *text, const char *file, bool in_library);

// The bytes that a string or character literal stands for, in the compiler's memory.
const char *lexer_unquote(Compiler *compiler, const Token *literal, size_t *length);

typedef struct {
    bool is_real, is_unsigned, is_long; // a real that is long is a double
    uint64_t integer;
    double real;
} Number;

// Of a number or a character.
Number lexer_number(Compiler *compiler, const Token *literal);
