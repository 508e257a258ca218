// C strings. Case is folded for ASCII alone, so that the locale cannot change what a name means.
#pragma once

#include "base/buffer.h"

static inline char text_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c + ('a' - 'A')) : c;
}

static inline char text_upper(char c)
{
    return c >= 'a' && c <= 'z' ? (char)(c - ('a' - 'A')) : c;
}

static inline bool text_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool text_is_letter(char c)
{
    return text_lower(c) >= 'a' && text_lower(c) <= 'z';
}

// As in a name in C.
static inline bool text_is_name_character(char c)
{
    return text_is_letter(c) || text_is_digit(c) || c == '_';
}

static inline bool text_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

char *text_copy(const char *text);
char *text_copy_n(const char *text, size_t length);
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);
// Copies into a fixed array, cutting between characters if it must.
void text_assign(char *to, size_t size, const char *from);
// snprintf for when cutting is acceptable; cuts between characters. Returns `to`.
char *text_print(char *to, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);

// These four ignore case.
bool text_same(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
const char *text_find(const char *text, const char *needle);
// As text_same, and takes '-', '_' and ' ' for one another: "Long Scoreboard" is "long_scoreboard".
bool text_same_name(const char *a, const char *b);

// Bytes before the next newline, or before `end` if there is none.
size_t text_line_length(const char *at, const char *end);

void text_make_lower(char *text);
// Drops white space, no-break spaces included, at both ends, in place. Returns the new start.
char *text_trim(char *text);
// Replaces what slides and input methods put in: smart quotes, odd spaces, dashes, the times sign and
// full-width forms.
void text_straighten(char *text);
// Drops the "s" for one: text_format("%d warp%s", n, text_plural(n)).
const char *text_plural(int64_t count);

// Finds the name nearest to a misspelt one: offer each candidate, then read `best` (NULL if none is near).
typedef struct Suggestion {
    const char *typed;
    const char *best;
    int distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
// Appends "; did you mean 'best'?" where there is one. Returns false.
bool suggestion_explain(const Suggestion *suggestion, Error *error);
