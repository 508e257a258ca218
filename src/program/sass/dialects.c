#include "program/sass/dialects.h"

#include "base/buffer.h"
#include "base/text.h"
#include "program/sass/listing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NO_SCOREBOARD = 7, LONGEST_FUNCTION = 1 << 28 };

// Whether the text starts with the pattern, in which ? stands for any one character.
static bool matches(const char *text, const char *pattern)
{
    for (; *pattern; text++, pattern++)
        if (!*text || (*pattern != '?' && *pattern != *text))
            return false;
    return true;
}

static uint32_t scoreboard_of(char digit)
{
    return digit >= '0' && digit <= '5' ? (uint32_t)(digit - '0') : NO_SCOREBOARD;
}

static LinePrefix with_control(size_t length, unsigned long waits, char read, char write, char yield,
                               unsigned long stall)
{
    uint32_t control = listed_control((unsigned)stall, yield == 'Y', scoreboard_of(write),
                                      scoreboard_of(read), (unsigned)waits);
    return (LinePrefix){.length = (unsigned)length, .offset = -1, .has_control = true, .control = control};
}

// "=> 0x00007fff00a00010 <+16>:", or with the function's name before the plus.
static LinePrefix read_debugger_prefix(const char *line)
{
    const char *number = line + strspn(line, "=> ");
    char *end;
    uint64_t address = strtoull(number, &end, 16);
    const char *close = text_starts(number, "0x") && matches(end, " <") ? strstr(end, ">:") : NULL,
               *digits = close;
    if (!close)
        return (LinePrefix){.offset = -1};
    while (text_is_digit(digits[-1]))
        digits--;
    uint64_t offset = digits[-1] == '+' ? strtoull(digits, NULL, 10) : 0;
    return (LinePrefix){.length = (unsigned)(close + 2 - line),
                        .offset = (int64_t)(offset % LONGEST_FUNCTION),
                        .base = address - offset};
}

LinePrefix dialect_read_prefix(const char *line)
{
    static const char triton[] = "??:?:?:?:?", assembler[] = "[B??????:R?:W?:?:S??]";
    // Triton prints its mask of waits in decimal.
    if (matches(line, triton) && text_is_space(line[strlen(triton)]))
        return with_control(strlen(triton), text_is_digit(*line) ? strtoul(line, NULL, 10) : 0, line[3],
                            line[5], line[7], strtoul(line + 9, NULL, 16));
    if (!matches(line, assembler))
        return read_debugger_prefix(line);
    unsigned long waits = 0;
    for (unsigned i = 0; i < 6; i++)
        waits |= (unsigned long)(line[2 + i] != '-') << i;
    return with_control(strlen(assembler), waits, line[10], line[13], line[15], strtoul(line + 18, NULL, 10));
}

char *dialect_plain_statement(const char *text, LinePrefix prefix)
{
    size_t length = strcspn(text, ";"), start;
    while (length > 0 && text_is_space(text[length - 1]))
        length--;
    for (start = length; start > 0 && text_is_name_character(text[start - 1]);)
        start--;
    uint64_t target = text_starts(text + start, "0x") ? strtoull(text + start, NULL, 16) : 0;
    if (prefix.base > UINT32_MAX && target - prefix.base < LONGEST_FUNCTION)
        return text_format("%.*s0x%" PRIx64, (int)start, text, target - prefix.base);
    if (start > 0 && text[start - 1] == ' ' && strncmp(text + start, "LBB", 3) == 0)
        return text_format("%.*s`(%.*s)", (int)start, text, (int)(length - start), text + start);
    return text_copy_n(text, length);
}
