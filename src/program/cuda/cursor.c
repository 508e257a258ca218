// Reading and passing tokens.
#include "program/cuda/translator.h"

Token *advance(Translator *t)
{
    Token *token = t->cursor.at;
    compiler_spend(t->compiler, token, 1);
    t->cursor.at += token->kind != TOKEN_END;
    if (!token->in_library)
        t->graph->origin = (Origin){t->compiler->latest = token, t->cursor.call};
    return token;
}

bool accept(Translator *t, const char *text)
{
    return at(t, text) && advance(t);
}

void fail_expected(Translator *t, const char *what)
{
    static const char *const lacking[][2] = {
        {" asm __asm__ __asm ", "inline PTX"},       {" new delete ", "new and delete"},
        {" try throw catch ", "exceptions"},         {" virtual dynamic_cast ", "virtual functions"},
        {" ... ", "a variable number of arguments"},
    };
    const Token *token = t->cursor.at;
    for (size_t i = 0; i < COUNT_OF(lacking); i++)
        if (token_is_among(token, lacking[i][0]))
            compiler_refuse(t->compiler, token, lacking[i][1]);
    if (token->kind == TOKEN_END)
        compiler_fail(t->compiler, token, "expected %s, but the file ends", what);
    compiler_fail(
        t->compiler, strcmp(what, "';'") == 0 ? token - 1 : token,
        "expected %s before '%.40s' (if this is C++ beyond the built-in compiler, nvcc would take it)", what,
        token->text);
}

void expect(Translator *t, const char *text)
{
    if (!accept(t, text))
        fail_expected(t, compiler_format(t->compiler, "'%s'", text));
}

Token *expect_name(Translator *t)
{
    if (t->cursor.at->kind != TOKEN_NAME)
        fail_expected(t, "a name");
    return advance(t);
}

static int nesting_of(const Token *token)
{
    char mark = token->kind == TOKEN_MARK ? *token->text : ' ';
    return (mark == '(' || mark == '[' || mark == '{') - (mark == ')' || mark == ']' || mark == '}');
}

Token *skip_brackets(Translator *t, Token *open)
{
    Token *token = open;
    for (int depth = 0; (depth += nesting_of(token)) > 0 || token->kind == TOKEN_END; token++)
        if (token->kind == TOKEN_END)
            compiler_fail(t->compiler, open, "%s",
                          *open->text ? compiler_format(t->compiler, "this '%s' is never closed", open->text)
                                      : "the file ends too soon");
    compiler_spend(t->compiler, open, (size_t)(token - open) / 8 + 1);
    return token + 1;
}

Token *skip_to(Translator *t, Token *start, const char *stops)
{
    Token *token = start;
    while (token->kind != TOKEN_END && nesting_of(token) >= 0 && !token_is_among(token, stops))
        token = skip_brackets(t, token);
    return token;
}

Token *skip_angles(Translator *t, Token *open)
{
    Token *token = open;
    for (int depth = 0; (depth += token_is(token, "<") - token_is(token, ">")) > 0;) {
        token = skip_to(t, token + 1, " < > ; ");
        if (!token_is_among(token, " < > "))
            compiler_fail(t->compiler, open, "this '<' is never closed");
    }
    return token + 1;
}

Token *skip_statement(Translator *t, Token *start)
{
    compiler_enter(t->compiler, start);
    Token *end;
    if (token_is_among(start, " if for while switch #unroll ")) {
        end = skip_statement(t, skip_brackets(t, start + 1 + token_is(start + 1, "constexpr")));
        end = token_is(start, "if") && token_is(end, "else") ? skip_statement(t, end + 1) : end;
    } else if (token_is(start, "{")) {
        end = skip_brackets(t, start);
    } else {
        end = skip_to(t, token_is(start, "do") ? skip_statement(t, start + 1) : start, " ; ");
        if (!token_is(end, ";"))
            compiler_fail(t->compiler, end > start ? end - 1 : end, "this statement lacks its ';'");
        end++;
    }
    compiler_leave(t->compiler);
    return end;
}
