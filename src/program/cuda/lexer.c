#include "program/cuda/lexer.h"

#include "base/text.h"

#include <stdlib.h>

static size_t splice_length(const char *at)
{
    size_t blanks = *at == '\\' ? strspn(at + 1, " \t\r") : 0;
    return *at == '\\' && at[1 + blanks] == '\n' ? blanks + 2 : 0;
}

// Passes white space and comments, and notes in `next` what they say of the token behind them.
static const char *skip_space(Compiler *compiler, const char *at, Token *next)
{
    for (const char *start = at;; next->follows_space = at > start) {
        if (splice_length(at)) {
            at += splice_length(at);
            next->line++;
        } else if (text_is_space(*at) || *at == '\f' || *at == '\v') {
            next->starts_line |= *at == '\n';
            next->line += *at++ == '\n';
        } else if (at[0] == '/' && at[1] == '/') {
            for (; *at && *at != '\n'; at += MAX(splice_length(at), (size_t)1))
                next->line += splice_length(at) > 0;
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            if (!end)
                compiler_fail(compiler, next, "this comment is never closed");
            for (; at < end + 2; at++)
                next->line += *at == '\n';
        } else {
            return at;
        }
    }
}

// A quote that is left open, as in the prose under `#if 0`, is only a mark.
static size_t quoted_length(const char *at)
{
    size_t length = 1;
    while (at[length] && at[length] != *at && at[length] != '\n')
        length += at[length] == '\\' && at[length + 1] ? 2 : 1;
    return at[length] == *at ? length + 1 : 0;
}

// R"end(...)end"
static size_t raw_length(const char *at)
{
    size_t tag = at[0] == 'R' && at[1] == '"' ? strcspn(at + 2, "( \n") : SIZE_MAX;
    char closing[20];
    const char *end = tag <= 16 && at[2 + tag] == '('
                          ? strstr(at, text_print(closing, sizeof closing, ")%.*s\"", (int)tag, at + 2))
                          : NULL;
    return end ? (size_t)(end - at) + tag + 2 : 0;
}

static bool is_name_byte(char byte)
{
    return text_is_name_character(byte) || byte == '$' || (unsigned char)byte >= 0x80;
}

static size_t token_length(const char *at, TokenKind *kind)
{
    static const char marks[][4] = {"<<<", "<<=", "...", "##", "->", "++", "--", "<<", "<=", ">=", "==", "!=",
                                    "&&",  "||",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "::"};
    size_t length = *at == '"' || *at == '\'' ? quoted_length(at) : raw_length(at);
    *kind = *at == '\'' ? TOKEN_CHARACTER : TOKEN_STRING;
    if (length)
        return length;
    *kind = text_is_digit(*at) || (*at == '.' && text_is_digit(at[1])) ? TOKEN_NUMBER : TOKEN_NAME;
    while (is_name_byte(at[length]) ||
           (*kind == TOKEN_NUMBER &&
            (at[length] == '.' || (at[length] == '\'' && is_name_byte(at[length + 1])) ||
             ((at[length] == '+' || at[length] == '-') && strchr("eEpP", at[length - 1])))))
        length++;
    if (length)
        return length;
    *kind = TOKEN_MARK;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (*at == *marks[i] && strncmp(at, marks[i], strlen(marks[i])) == 0)
            return strlen(marks[i]);
    return 1;
}

Tokens lexer_split(Compiler *compiler, const char *text, const char *file, bool in_library)
{
    Tokens tokens = {0};
    Token token = {.file = file, .line = 1, .starts_line = true, .in_library = in_library};
    for (const char *at = text; *(at = skip_space(compiler, at, &token));) {
        size_t length = token_length(at, &token.kind);
        token.text = compiler_intern(compiler, at, length);
        compiler_spend(compiler, &token, 1);
        LIST_PUSH(compiler, tokens, token);
        for (; length > 0; length--)
            token.line += *at++ == '\n';
        token.starts_line = token.follows_space = false;
    }
    LIST_PUSH(compiler, tokens,
              (Token){.text = "",
                      .file = file,
                      .line = tokens.count ? LIST_LAST(tokens).line : 1,
                      .starts_line = true});
    return tokens;
}

const char *lexer_unquote(Compiler *compiler, const Token *literal, size_t *length)
{
    static const char escapes[] = "n\nt\tr\ra\ab\bf\fv\ve\033";
    const char *at = literal->text + 1, *end = at + strlen(at) - 1;
    char *bytes = compiler_allocate(compiler, strlen(at) + 1, 1);
    if (*literal->text == 'R')
        compiler_refuse(compiler, literal, "raw strings");
    for (*length = 0; at < end;) {
        char byte = *at++, digits[4] = "", *rest;
        if (byte == '\\' && *at == 'x') {
            byte = (char)strtoul(at + 1, &rest, 16);
            at = rest;
        } else if (byte == '\\' && *at >= '0' && *at <= '7') {
            byte = (char)strtoul(text_print(digits, sizeof digits, "%.3s", at), &rest, 8);
            at += rest - digits;
        } else if (byte == '\\') {
            const char *known = text_is_letter(*at) ? strchr(escapes, *at) : NULL;
            byte = *(known ? known + 1 : at);
            if (*at++ == '\n')
                continue;
        }
        bytes[(*length)++] = byte;
    }
    return bytes;
}

Number lexer_number(Compiler *compiler, const Token *literal)
{
    size_t length = 0;
    if (literal->kind == TOKEN_CHARACTER)
        return (Number){.integer = (uint64_t)(signed char)*lexer_unquote(compiler, literal, &length)};
    char digits[128] = "", *suffix;
    for (const char *at = literal->text; *at && length + 1 < sizeof digits; at++)
        if (*at != '\'')
            digits[length++] = text_lower(*at);
    bool is_hex = text_starts(digits, "0x"), is_binary = text_starts(digits, "0b");
    Number number = {.is_real = strpbrk(digits, is_hex ? ".p" : ".e") != NULL};
    if (number.is_real) {
        number.is_long = !text_ends(digits, "f");
        number.real = number.is_long ? strtod(digits, &suffix) : (double)strtof(digits, &suffix);
    } else {
        number.integer = strtoull(digits + 2 * is_binary, &suffix, is_binary ? 2 : 0);
        number.is_unsigned = strchr(suffix, 'u') != NULL;
        number.is_long = strchr(suffix, 'l') ||
                         number.integer > (number.is_unsigned || *digits == '0' ? UINT32_MAX : INT32_MAX);
        number.is_unsigned |= number.integer > (number.is_long ? INT64_MAX : INT32_MAX);
    }
    if (suffix[strspn(suffix, number.is_real ? "fl" : "ul")] || length + 1 == sizeof digits)
        compiler_fail(compiler, literal, "'%.40s' is no number", literal->text);
    return number;
}
