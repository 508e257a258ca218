#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "program/script/expr_tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FAILED = -1, NO_OPERAND = -1 };

typedef struct {
    Expr *expr;
    const char *at;
    ExprResolver resolve;
    void *context;
    Error *error;
    int depth;
    bool allows_fractions;
} ExprParser;

typedef struct {
    const char *text;
    ExprOperator operation;
    int precedence;
} Infix;

// Longer spellings come before those that start them.
static const Infix INFIXES[] = {
    {"||", EXPR_OR, 1},           {"or", EXPR_OR, 1},         {"&&", EXPR_AND, 2},
    {"and", EXPR_AND, 2},         {"|", EXPR_BIT_OR, 3},      {"^", EXPR_BIT_XOR, 4},
    {"&", EXPR_BIT_AND, 5},       {"==", EXPR_EQUAL, 6},      {"!=", EXPR_NOT_EQUAL, 6},
    {"≠", EXPR_NOT_EQUAL, 6},     {"<<", EXPR_SHIFT_LEFT, 8}, {">>", EXPR_SHIFT_RIGHT, 8},
    {"<=", EXPR_LESS_EQUAL, 7},   {"≤", EXPR_LESS_EQUAL, 7},  {">=", EXPR_GREATER_EQUAL, 7},
    {"≥", EXPR_GREATER_EQUAL, 7}, {"<", EXPR_LESS, 7},        {">", EXPR_GREATER, 7},
    {"+", EXPR_ADD, 9},           {"-", EXPR_SUBTRACT, 9},    {"*", EXPR_MULTIPLY, 10},
    {"x", EXPR_MULTIPLY, 10}, // what a pasted times sign becomes
    {"/", EXPR_DIVIDE, 10},       {"%", EXPR_REMAINDER, 10},
};
enum { PRECEDENCE_OF_NOT = 3 };

static const struct {
    const char *name;
    ExprOperator operation;
} FUNCTIONS[] = {{"min", EXPR_MIN},     {"max", EXPR_MAX},     {"abs", EXPR_ABS},   {"ceil", EXPR_CEIL},
                 {"floor", EXPR_FLOOR}, {"round", EXPR_ROUND}, {"sqrt", EXPR_SQRT}, {"log2", EXPR_LOG2}};

static int parse_expression(ExprParser *parser);
static int parse_binary(ExprParser *parser, int lowest);

static bool continues_word(char c)
{
    return text_is_name_character(c) || c == '.';
}

static bool sees(ExprParser *parser, const char *token)
{
    while (text_is_space(*parser->at))
        parser->at++;
    if (!text_starts(parser->at, token))
        return false;
    return !text_is_letter(token[0]) || !continues_word(parser->at[strlen(token)]);
}

static bool takes(ExprParser *parser, const char *token)
{
    if (!sees(parser, token))
        return false;
    parser->at += strlen(token);
    return true;
}

static int expected(ExprParser *parser, const char *what)
{
    if (sees(parser, "="))
        error_set(parser->error, "'=' does not compare; write '=='");
    else if (*parser->at)
        error_set(parser->error, "expected %s before '%.40s'", what, parser->at);
    else
        error_set(parser->error, "expected %s at the end of the expression", what);
    return FAILED;
}

static int add_node(ExprParser *parser, ExprNode node)
{
    Expr *expr = parser->expr;
    if (expr->count == EXPR_MAX_NODES) {
        error_set(parser->error, "the expression has more than %d parts", EXPR_MAX_NODES);
        return FAILED;
    }
    ARRAY_PUSH(expr->nodes, expr->count, expr->capacity, node);
    return (int)expr->count - 1;
}

// `count` operands are used; if one has failed, so does this.
static int add_operation(ExprParser *parser, ExprOperator operation, int count, const int *operands)
{
    ExprNode node = {.operation = operation, .operands = {NO_OPERAND, NO_OPERAND, NO_OPERAND}};
    for (int i = 0; i < count; i++) {
        if (operands[i] == FAILED)
            return FAILED;
        node.operands[i] = operands[i];
        node.slots_read |= parser->expr->nodes[operands[i]].slots_read;
    }
    return add_node(parser, node);
}

static int add_real(ExprParser *parser, double value)
{
    if (!parser->allows_fractions && value != floor(value)) {
        error_set(parser->error, "%g is not a whole number", value);
        return FAILED;
    }
    return add_node(parser,
                    (ExprNode){.operation = EXPR_NUMBER, .integer = expr_whole(value), .real = value});
}

static int parse_number(ExprParser *parser)
{
    const char *start = parser->at;
    bool hex = text_starts(start, "0x");
    size_t length = 0;
    while (continues_word(start[length]) || (!hex && length && text_lower(start[length - 1]) == 'e' &&
                                             start[length] && strchr("+-", start[length])))
        length++;
    parser->at += length;
    while (length > 1 && strchr(hex ? "uUlL" : "uUlLfF", start[length - 1]))
        length--;
    char digits[EXPR_MAX_NAME];
    uint64_t whole;
    double real;
    text_print(digits, sizeof digits, "%.*s", (int)length, start);
    int64_t typed;
    if (!parser->allows_fractions && number_integer(digits, NUMBER_POINT, &typed, NULL) &&
        !number_typed_integer(digits, &typed, parser->error))
        return FAILED;
    if (length < sizeof digits && number_unsigned(digits, NUMBER_POINT, &whole, NULL) &&
        (hex || whole <= INT64_MAX))
        return add_node(
            parser, (ExprNode){.operation = EXPR_NUMBER, .integer = (int64_t)whole, .real = (double)whole});
    if (length >= sizeof digits || !number_real(digits, NUMBER_POINT, &real, NULL))
        error_set(parser->error, "'%s' is not a number", digits);
    else if (!parser->allows_fractions && real >= 0x1p63)
        error_set(parser->error, "%s is too large for 64 bits", digits);
    else
        return add_real(parser, real);
    return FAILED;
}

static int parse_arguments(ExprParser *parser, ExprOperator operation)
{
    bool allowed_fractions = parser->allows_fractions;
    parser->allows_fractions |= expr_takes_reals(operation);
    int result = parse_expression(parser);
    if (operation != EXPR_MIN && operation != EXPR_MAX)
        result = add_operation(parser, operation, 1, &result);
    else
        while (result != FAILED && takes(parser, ","))
            result = add_operation(parser, operation, 2, (int[]){result, parse_expression(parser)});
    parser->allows_fractions = allowed_fractions;
    return result == FAILED || takes(parser, ")") ? result : expected(parser, "')'");
}

static int parse_call(ExprParser *parser, const char *name)
{
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        if (text_same(name, FUNCTIONS[i].name))
            return parse_arguments(parser, FUNCTIONS[i].operation);
        suggestion_offer(&suggestion, FUNCTIONS[i].name);
    }
    error_set(parser->error, "unknown function '%s'", name);
    suggestion_explain(&suggestion, parser->error);
    return FAILED;
}

static int parse_whole_text(ExprParser *parser, const char *text)
{
    const char *resume = parser->at;
    parser->at = text;
    int result = parse_expression(parser);
    if (result != FAILED && sees(parser, "") && *parser->at)
        return expected(parser, "an operator");
    parser->at = resume;
    return result;
}

static int parse_name(ExprParser *parser)
{
    char name[EXPR_MAX_NAME];
    size_t length = 0;
    for (; continues_word(*parser->at); parser->at++) {
        if (length + 1 == sizeof name) {
            error_set(parser->error, "a name has more than %d characters", EXPR_MAX_NAME - 1);
            return FAILED;
        }
        name[length++] = text_lower(*parser->at);
    }
    name[length] = '\0';
    if (takes(parser, "("))
        return parse_call(parser, name);
    if (text_same(name, "true") || text_same(name, "false"))
        return add_real(parser, name[0] == 't');

    ExprName meaning = {0};
    Error cause = {0};
    if (!parser->resolve || !parser->resolve(parser->context, name, &meaning, &cause)) {
        if (cause.message[0])
            error_set(parser->error, "%s", cause.message);
        else
            error_set(parser->error, "unknown name '%s'", name);
        return FAILED;
    }
    if (meaning.definition)
        return parse_whole_text(parser, meaning.definition);
    if (!meaning.is_variable)
        return add_real(parser, meaning.constant);
    return add_node(parser, (ExprNode){.operation = EXPR_VARIABLE,
                                       .integer = meaning.slot,
                                       .slots_read = UINT64_C(1) << meaning.slot});
}

static int parse_operand(ExprParser *parser);

static int parse_prefixed(ExprParser *parser)
{
    if (takes(parser, "-"))
        return add_operation(parser, EXPR_NEGATE, 1, (int[]){parse_operand(parser)});
    if (takes(parser, "!"))
        return add_operation(parser, EXPR_NOT, 1, (int[]){parse_operand(parser)});
    if (takes(parser, "not"))
        return add_operation(parser, EXPR_NOT, 1, (int[]){parse_binary(parser, PRECEDENCE_OF_NOT)});
    if (takes(parser, "~"))
        return add_operation(parser, EXPR_COMPLEMENT, 1, (int[]){parse_operand(parser)});
    if (takes(parser, "+"))
        return parse_operand(parser);
    if (takes(parser, "(")) {
        int inner = parse_expression(parser);
        return inner == FAILED || takes(parser, ")") ? inner : expected(parser, "')'");
    }
    if (text_is_digit(*parser->at) || (*parser->at == '.' && text_is_digit(parser->at[1])))
        return parse_number(parser);
    if (text_is_letter(*parser->at) || *parser->at == '_')
        return parse_name(parser);
    return expected(parser, "a number or a name");
}

static int parse_nested(ExprParser *parser, int (*parse)(ExprParser *))
{
    if (parser->depth == EXPR_MAX_DEPTH) {
        error_set(parser->error, "the expression nests more than %d deep", EXPR_MAX_DEPTH);
        return FAILED;
    }
    parser->depth++;
    int result = parse(parser);
    parser->depth--;
    return result;
}

static int parse_operand(ExprParser *parser)
{
    return parse_nested(parser, parse_prefixed);
}

static const Infix *next_infix(ExprParser *parser)
{
    for (size_t i = 0; i < COUNT_OF(INFIXES); i++)
        if (sees(parser, INFIXES[i].text))
            return &INFIXES[i];
    return NULL;
}

static int parse_binary(ExprParser *parser, int lowest)
{
    int left = parse_operand(parser);
    while (left != FAILED) {
        const Infix *infix = next_infix(parser);
        if (!infix || infix->precedence < lowest)
            break;
        parser->at += strlen(infix->text);
        int right = parse_binary(parser, infix->precedence + 1);
        left = add_operation(parser, infix->operation, 2, (int[]){left, right});
    }
    return left;
}

static int parse_expression(ExprParser *parser)
{
    int condition = parse_binary(parser, 1);
    if (condition == FAILED || !takes(parser, "?"))
        return condition;
    int yes = parse_nested(parser, parse_expression);
    if (yes == FAILED)
        return FAILED;
    if (!takes(parser, ":"))
        return expected(parser, "':'");
    int no = parse_nested(parser, parse_expression);
    return add_operation(parser, EXPR_CHOOSE, 3, (int[]){condition, yes, no});
}

static Expr *compile(ExprParser parser, const char *text)
{
    parser.expr = alloc_new(1, sizeof *parser.expr);
    if (parse_whole_text(&parser, text) != FAILED)
        return parser.expr;
    expr_free(parser.expr);
    return NULL;
}

Expr *expr_compile(const char *text, ExprResolver resolve, void *context, Error *error)
{
    return compile((ExprParser){.resolve = resolve, .context = context, .error = error}, text);
}

Expr *expr_compile_real(const char *text, ExprResolver resolve, void *context, Error *error)
{
    return compile(
        (ExprParser){.resolve = resolve, .context = context, .error = error, .allows_fractions = true}, text);
}

void expr_free(Expr *expr)
{
    if (expr)
        free(expr->nodes);
    free(expr);
}
