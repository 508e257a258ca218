// The expression behind #if.
#include "program/cuda/lexer.h"
#include "program/cuda/macros.h"
#include "program/cuda/operators.h"

typedef struct {
    Compiler *compiler;
    const Token *at;
} ConditionReader;

static int64_t read_condition(ConditionReader *reader, int least_level);

static bool take(ConditionReader *reader, const char *text)
{
    bool is_there = token_is(reader->at, text);
    reader->at += is_there;
    return is_there;
}

static int64_t read_operand(ConditionReader *reader)
{
    const Token *token = reader->at++;
    if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_CHARACTER)
        return (int64_t)lexer_number(reader->compiler, token).integer;
    if (token->kind == TOKEN_NAME)
        return token_is(token, "true");
    if (!token_is_among(token, " ( ! ~ - + "))
        compiler_fail(reader->compiler, token, "this condition lacks a value");
    uint64_t value = (uint64_t)read_condition(reader, token_is(token, "(") ? 0 : LEVEL_UNARY);
    if (token_is(token, "(") && !take(reader, ")"))
        compiler_fail(reader->compiler, token, "this condition lacks a ')'");
    return (int64_t)(*token->text == '!'   ? !value
                     : *token->text == '~' ? ~value
                     : *token->text == '-' ? 0 - value
                                           : value);
}

static int64_t apply(Operator which, int64_t a, int64_t b)
{
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    bool divides = b != 0 && b != -1;
    const int64_t results[OPERATOR_COUNT] = {
        [OPERATOR_OR_ELSE] = a || b,
        [OPERATOR_AND_THEN] = a && b,
        [OPERATOR_OR] = a | b,
        [OPERATOR_XOR] = a ^ b,
        [OPERATOR_AND] = a & b,
        [OPERATOR_EQUAL] = a == b,
        [OPERATOR_UNEQUAL] = a != b,
        [OPERATOR_LESS] = a<b, [OPERATOR_GREATER] = a> b,
        [OPERATOR_AT_MOST] = a <= b,
        [OPERATOR_AT_LEAST] = a >= b,
        [OPERATOR_LEFT] = (int64_t)(x << y % 64),
        [OPERATOR_RIGHT] = a >> y % 64,
        [OPERATOR_PLUS] = (int64_t)(x + y),
        [OPERATOR_MINUS] = (int64_t)(x - y),
        [OPERATOR_TIMES] = (int64_t)(x * y),
        [OPERATOR_DIVIDE] = divides ? a / b : (int64_t)(x * y),
        [OPERATOR_REMAINDER] = divides ? a % b : 0,
    };
    return results[which];
}

static int64_t read_condition(ConditionReader *reader, int least_level)
{
    compiler_enter(reader->compiler, reader->at);
    int64_t value = read_operand(reader);
    for (OperatorUse use; (use = operator_at(reader->at)).level >= MAX(least_level, 1) && !use.assigns;) {
        reader->at += use.tokens;
        value = apply(use.which, value, read_condition(reader, use.level + 1));
    }
    if (least_level == 0 && take(reader, "?")) {
        int64_t first = read_condition(reader, 0), second = take(reader, ":") ? read_condition(reader, 0) : 0;
        value = value ? first : second;
    }
    compiler_leave(reader->compiler);
    return value;
}

bool condition_holds(Macros *macros, const Token *directive, const Token *end)
{
    Compiler *compiler = macros->compiler;
    Tokens plain = {0}, expanded = {0};
    for (const Token *at = directive + 1; at < end; at++) {
        Token token = *at;
        if (token_is(at, "defined") && at + 1 < end) {
            bool has_brackets = token_is(at + 1, "(") && at + 3 < end;
            token.kind = TOKEN_NUMBER;
            token.text = macros_find(macros, at[1 + has_brackets].text) ? "1" : "0";
            at += has_brackets ? 3 : 1;
        }
        LIST_PUSH(compiler, plain, token);
    }
    macros_expand(macros, plain.items, plain.count, &expanded);
    LIST_PUSH(compiler, expanded, (Token){.text = "", .file = directive->file, .line = directive->line});
    ConditionReader reader = {compiler, expanded.items};
    bool holds = read_condition(&reader, 0) != 0;
    if (reader.at->kind != TOKEN_END)
        compiler_fail(compiler, directive, "cannot read this condition from '%s' on", reader.at->text);
    return holds;
}
