#include "base/text.h"

#include "base/alloc.h"
#include "base/unicode.h"

#include <stdio.h>
#include <string.h>

char *text_copy(const char *text)
{
    return text_copy_n(text, strlen(text));
}

char *text_copy_n(const char *text, size_t length)
{
    char *copy = alloc_new(length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *text_format(const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return buffer_take(&text);
}

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

void text_assign(char *to, size_t size, const char *from)
{
    size_t length = strnlen(from, size - 1);
    while (length > 0 && is_continuation(from[length]))
        length--;
    memmove(to, from, length);
    to[length] = '\0';
}

char *text_print(char *to, size_t size, const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    text_assign(to, size, buffer_text(&text));
    buffer_free(&text);
    return to;
}

bool text_same(const char *a, const char *b)
{
    for (; *a && text_lower(*a) == text_lower(*b); a++)
        b++;
    return *a == *b;
}

bool text_starts(const char *text, const char *prefix)
{
    for (; *prefix && text_lower(*prefix) == text_lower(*text); prefix++)
        text++;
    return !*prefix;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && text_same(text + length - wanted, suffix);
}

const char *text_find(const char *text, const char *needle)
{
    for (;; text++) {
        if (text_starts(text, needle))
            return text;
        if (!*text)
            return NULL;
    }
}

static char name_letter(char c)
{
    return c == '_' || c == ' ' ? '-' : text_lower(c);
}

bool text_same_name(const char *a, const char *b)
{
    for (; *a && name_letter(*a) == name_letter(*b); a++)
        b++;
    return *a == *b;
}

size_t text_line_length(const char *at, const char *end)
{
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    return (size_t)((newline ? newline : end) - at);
}

void text_make_lower(char *text)
{
    for (; *text; text++)
        *text = text_lower(*text);
}

static bool is_invisible(uint32_t character)
{
    return character == 0x200B || character == 0xFEFF || character == 0x2060 || character == 0xAD;
}

// The ASCII character that typography replaced, or 0.
static char plain_form(uint32_t character)
{
    if (character == 0xA0 || character == 0x202F || character == 0x3000 ||
        (character >= 0x2000 && character <= 0x200A))
        return ' ';
    if (character >= 0x2018 && character <= 0x201B)
        return '\'';
    if (character >= 0x201C && character <= 0x201F)
        return '"';
    if ((character >= 0x2010 && character <= 0x2014) || character == 0x2212)
        return '-';
    if (character >= 0xFF01 && character <= 0xFF5E)
        return (char)(character - 0xFF01 + '!');
    return character == 0xD7 ? 'x' : '\0';
}

char *text_trim(char *text)
{
    char *start = NULL, *end = text;
    for (const char *at = text; *at;) {
        char *here = text + (at - text);
        uint32_t character = unicode_next(&at);
        if (character < 0x80 ? text_is_space((char)character)
                             : plain_form(character) == ' ' || is_invisible(character))
            continue;
        start = start ? start : here;
        end = text + (at - text);
    }
    *end = '\0';
    return start ? start : text;
}

void text_straighten(char *text)
{
    char *out = text;
    for (const char *at = text; *at;) {
        const char *here = at;
        uint32_t character = unicode_next(&at);
        if (plain_form(character)) {
            *out++ = plain_form(character);
        } else if (!is_invisible(character)) {
            memmove(out, here, (size_t)(at - here));
            out += at - here;
        }
    }
    *out = '\0';
}

const char *text_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

enum { SUGGESTION_LENGTH = 48 };

// Edits between two names, a swap of neighbours counting as one.
static int edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    int cost[SUGGESTION_LENGTH + 1][SUGGESTION_LENGTH + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (int)(i + j);
                continue;
            }
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + (name_letter(a[i - 1]) != name_letter(b[j - 1])));
            bool swapped = i > 1 && j > 1 && name_letter(a[i - 1]) == name_letter(b[j - 2]) &&
                           name_letter(a[i - 2]) == name_letter(b[j - 1]);
            cost[i][j] = swapped ? MIN(best, cost[i - 2][j - 2] + 1) : best;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate)
{
    size_t typed_length = strlen(suggestion->typed), length = strlen(candidate);
    if (typed_length > SUGGESTION_LENGTH || length > SUGGESTION_LENGTH)
        return;
    int allowed = typed_length == 1 ? 0 : 1 + (int)typed_length / 5;
    int distance = edit_distance(suggestion->typed, typed_length, candidate, length);
    if (typed_length >= 3 && text_find(candidate, suggestion->typed))
        distance = MIN(distance, allowed);
    if (distance <= allowed && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

bool suggestion_explain(const Suggestion *suggestion, Error *error)
{
    if (suggestion->best)
        error_append(error, "; did you mean '%s'?", suggestion->best);
    return false;
}
