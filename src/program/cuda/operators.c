#include "program/cuda/operators.h"

static const struct {
    char text[3];
    int level;
} operators[OPERATOR_COUNT] = {{"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
                               {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
                               {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};

OperatorUse operator_at(const Token *token)
{
    if (token_is(token, ">") && *token[1].text == '>')
        return (OperatorUse){OPERATOR_RIGHT, operators[OPERATOR_RIGHT].level, 2, token[1].text[1] == '='};
    OperatorUse use = {0};
    for (Operator which = 0; token->kind == TOKEN_MARK && which < OPERATOR_COUNT; which++) {
        const char *text = operators[which].text;
        size_t length = text[1] ? 2 : 1;
        if (*token->text != *text || strncmp(token->text, text, length) != 0)
            continue;
        if (!token->text[length])
            return (OperatorUse){which, operators[which].level, 1, false};
        if (token->text[length] == '=')
            use = (OperatorUse){which, operators[which].level, 1, true};
    }
    return use;
}

const char *operator_text(Operator which)
{
    return operators[which].text;
}
