#include "program/script/script.h"

#include "base/alloc.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// An apostrophe inside a word opens nothing.
static bool opens_quote(const char *text, const char *at)
{
    return (*at == '\'' || *at == '"') && (at == text || text_is_space(at[-1]) || at[-1] == '=');
}

static void drop_comments(char *text)
{
    for (char *at = text; *at; at++) {
        char *close;
        if (opens_quote(text, at) && (close = strchr(at + 1, *at))) {
            at = close;
        } else if (text_starts(at, "/*") && (close = strstr(at + 2, "*/"))) {
            memset(at, ' ', (size_t)(close + 2 - at));
        } else if (*at == '#' || text_starts(at, "//")) {
            *at = '\0';
            return;
        }
    }
}

static void line_free(ScriptLine *line)
{
    free(line->text);
    free(line->word);
}

// False for a line with no statement.
static bool line_read(ScriptLine *line, const char *start, size_t length)
{
    char *copy = text_copy_n(start, length);
    text_straighten(copy);
    drop_comments(copy);
    char *text = text_trim(copy);
    size_t end = strlen(text);
    while (end && (text[end - 1] == ';' || text_is_space(text[end - 1])))
        end--;
    if (end) {
        *line = (ScriptLine){.text = text_copy_n(text, end)};
        size_t word = MAX(1, strcspn(line->text, " \t=:(["));
        line->word = text_copy_n(line->text, word);
        text_make_lower(line->word);
        line->rest = line->text + word + strspn(line->text + word, " \t");
        if (*line->rest == '=' || *line->rest == ':')
            line->rest += 1 + strspn(line->rest + 1, " \t");
    }
    free(copy);
    return end > 0;
}

static bool is_word(const ScriptLine *line, const char *word)
{
    return strcmp(line->word, word) == 0;
}

typedef struct {
    size_t open[SCRIPT_MAX_DEPTH]; // each block's first line, or its latest `else`
    int chain[SCRIPT_MAX_DEPTH];   // how deep each takes the nesting: an `else if` is one more
    int count, depth;
} OpenBlocks;

static bool match_else(Script *script, OpenBlocks *blocks, size_t index, Error *error)
{
    ScriptLine *line = &script->lines[index];
    ScriptLine *opener = blocks->count ? &script->lines[blocks->open[blocks->count - 1]] : NULL;
    if (!opener || !(is_word(opener, "if") || (is_word(opener, "else") && *opener->rest)))
        return error_set(error, "this 'else' follows no 'if'");
    if (*line->rest && !(text_starts(line->rest, "if") && !text_is_name_character(line->rest[2])))
        return error_set(error, "only 'if' and a condition may follow 'else'");
    opener->closer = index;
    blocks->open[blocks->count - 1] = index;
    if (*line->rest) {
        blocks->chain[blocks->count - 1]++;
        blocks->depth++;
    }
    return true;
}

static bool match_block(Script *script, OpenBlocks *blocks, size_t index, Error *error)
{
    ScriptLine *line = &script->lines[index];
    if (is_word(line, "for") || is_word(line, "while") || is_word(line, "loop"))
        return error_set(error, "there is no '%s'; a loop is written 'repeat 4 as i' ... 'end'", line->word);
    if (text_ends(line->text, "{") || line->text[0] == '}')
        return error_set(error, "a block takes no braces: it runs from its first line to 'end'");
    if (is_word(line, "repeat") || is_word(line, "if") || is_word(line, "thread")) {
        if (++blocks->depth <= SCRIPT_MAX_DEPTH) {
            blocks->open[blocks->count] = index;
            blocks->chain[blocks->count++] = 1;
        }
    } else if (is_word(line, "else") && !match_else(script, blocks, index, error)) {
        return false;
    } else if (is_word(line, "end") || is_word(line, "endif")) {
        if (!blocks->count)
            return error_set(error, "this 'end' closes no block");
        if (*line->rest && !text_same(line->rest, "if") && !text_same(line->rest, "repeat") &&
            !text_same(line->rest, "thread"))
            return error_set(error, "nothing may follow 'end'");
        script->lines[blocks->open[--blocks->count]].closer = index;
        blocks->depth -= blocks->chain[blocks->count];
    }
    return blocks->depth <= SCRIPT_MAX_DEPTH ||
           error_set(error, "blocks nest more than %d deep", SCRIPT_MAX_DEPTH);
}

bool script_parse(Script *script, const char *name, const char *text, size_t length, Error *error)
{
    *script = (Script){.name = name};
    if (length > SCRIPT_MAX_BYTES)
        return error_at(error, name, 0, "the file is over the limit of %d MiB", SCRIPT_MAX_BYTES >> 20);
    OpenBlocks blocks = {0};
    int number = 0;
    for (size_t at = 0, bytes; at < length; at += bytes + 1) {
        bytes = text_line_length(text + at, text + length);
        number++;
        if (bytes > SCRIPT_MAX_LINE_BYTES)
            return error_at(error, name, number, "the line is over the limit of %d bytes",
                            SCRIPT_MAX_LINE_BYTES);
        if (memchr(text + at, '\0', bytes))
            return error_at(error, name, number, "a NUL byte: this is not text");
        ScriptLine line;
        if (!line_read(&line, text + at, bytes))
            continue;
        line.number = number;
        ARRAY_PUSH(script->lines, script->count, script->capacity, line);
        if (!match_block(script, &blocks, script->count - 1, error))
            return error_locate(error, name, number);
    }
    if (!blocks.count)
        return true;
    const ScriptLine *open = &script->lines[blocks.open[blocks.count - 1]];
    return error_at(error, name, open->number, "this '%s' has no 'end'", open->word);
}

void script_free(Script *script)
{
    for (size_t i = 0; i < script->count; i++)
        line_free(&script->lines[i]);
    free(script->lines);
    *script = (Script){0};
}

size_t script_block_end(const Script *script, size_t index)
{
    while (script->lines[index].closer)
        index = script->lines[index].closer;
    return index;
}

char *script_condition(const ScriptLine *line)
{
    bool is_else = is_word(line, "else");
    if (is_else && !*line->rest)
        return NULL;
    const char *text = line->rest + (is_else ? strlen("if") : 0);
    size_t ending = text_ends(text, ":") ? 1 : text_ends(text, " then") ? strlen("then") : 0;
    return text_copy_n(text, strlen(text) - ending);
}

ScriptTally script_tally(const char *text, size_t length, bool (*matches)(const ScriptLine *line))
{
    ScriptTally tally = {0};
    for (size_t at = 0, bytes; at < length; at += bytes + 1) {
        bytes = text_line_length(text + at, text + length);
        ScriptLine line;
        if (!line_read(&line, text + at, MIN(bytes, SCRIPT_MAX_LINE_BYTES)))
            continue;
        tally.lines++;
        tally.matching += matches(&line);
        line_free(&line);
    }
    return tally;
}

static bool starts_with_unit(const char *text)
{
    static const char *const units[] = {"ns", "us", "µs",  "μs",  "ms",  "s", "b",   "kb",
                                        "mb", "gb", "kib", "mib", "gib", "%", "mhz", "ghz"};
    text += strspn(text, " \t");
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (text_starts(text, units[i]) && !text_is_name_character(text[strlen(units[i])]) &&
            text[strlen(units[i])] != '{')
            return true;
    return false;
}

static bool add_value(const char *source, bool exact, ExprResolver resolve, void *context, Buffer *out,
                      Error *error)
{
    int64_t integer;
    double real;
    if (!exact) {
        if (!expr_evaluate_integer(source, resolve, context, &integer, error))
            return false;
        buffer_printf(out, "%" PRId64, integer);
        return true;
    }
    if (!expr_evaluate_real(source, resolve, context, &real, error))
        return false;
    buffer_printf(out, "%.9f", real);
    while (out->data[out->length - 1] == '0')
        buffer_truncate(out, out->length - 1);
    if (!text_is_digit(out->data[out->length - 1]))
        buffer_truncate(out, out->length - 1);
    return true;
}

bool script_expand(const char *text, ExprResolver resolve, void *context, Buffer *out, Error *error)
{
    for (const char *at = text;;) {
        const char *open = at + strcspn(at, "{}");
        buffer_append(out, at, (size_t)(open - at));
        if (!*open)
            return true;
        const char *close = strchr(open, '}');
        if (close == open || !close)
            return error_set(
                error, "a '%c' without its partner; braces hold an expression, and 'end' closes a block",
                *open);
        char *source = text_copy_n(open + 1, (size_t)(close - open - 1));
        bool exact = (open == text || !text_is_name_character(open[-1])) && starts_with_unit(close + 1);
        bool added = add_value(source, exact, resolve, context, out, error);
        free(source);
        if (!added)
            return false;
        at = close + 1;
    }
}

bool script_mentions(const char *text, size_t length, const char *name)
{
    size_t size = strlen(name);
    for (size_t at = 0; at + size <= length; at++)
        if (text_starts(text + at, name) && (at == 0 || !text_is_name_character(text[at - 1])) &&
            !text_is_name_character(text[at + size]))
            return true;
    return false;
}

bool script_is_name(const char *text)
{
    size_t length = 0;
    while (text_is_name_character(text[length]))
        length++;
    return length > 0 && length < EXPR_MAX_NAME && !text[length] && !text_is_digit(text[0]);
}

// Copies one word down to `*to`, and moves both cursors past it.
static bool take_word(char **from, char **to, Error *error)
{
    char *at = *from, *out = *to;
    bool may_quote = true;
    while (*at) {
        size_t spaces = strspn(at, " \t");
        if (spaces && at[spaces] != '=' && out[-1] != '=')
            break;
        at += spaces;
        if (may_quote && (*at == '\'' || *at == '"')) {
            char *close = strchr(at + 1, *at);
            if (!close)
                return error_set(error, "a quote is not closed");
            memmove(out, at + 1, (size_t)(close - at - 1));
            out += close - at - 1;
            at = close + 1;
            break;
        }
        may_quote = *at == '=';
        if (*at)
            *out++ = *at++;
    }
    if (*at && !text_is_space(*at))
        return error_set(error, "a space must follow a closing quote");
    *from = at + (*at != '\0');
    *out = '\0';
    *to = out + 1;
    return true;
}

bool script_split(char *text, ScriptWords *words, Error *error)
{
    words->count = 0;
    for (char *from = text, *to = text; *(from += strspn(from, " \t"));) {
        if (words->count == SCRIPT_MAX_WORDS)
            return error_set(error, "the line has more than %d words", SCRIPT_MAX_WORDS);
        words->items[words->count++] = to;
        if (!take_word(&from, &to, error))
            return false;
    }
    return true;
}
