#include "base/unicode.h"

#include <string.h>
#include <unictype.h>
#include <unilbrk.h>
#include <unistr.h>
#include <uniwidth.h>

uint32_t unicode_next(const char **text)
{
    ucs4_t character;
    int length = u8_strmbtouc(&character, (const uint8_t *)*text);
    *text += length < 0 ? 1 : length;
    return length < 0 ? UNICODE_REPLACEMENT : character;
}

size_t unicode_encode(uint32_t character, char out[5])
{
    int length = u8_uctomb((uint8_t *)out, character, 4);
    if (length < 0)
        length = u8_uctomb((uint8_t *)out, UNICODE_REPLACEMENT, 4);
    out[length] = '\0';
    return (size_t)length;
}

static bool within(uint32_t character, uint32_t first, uint32_t last)
{
    return character >= first && character <= last;
}

uint32_t unicode_harmless(uint32_t character)
{
    if (character == '\t' || character == '\n' || character == '\r' || within(character, 0x2028, 0x2029))
        return ' ';
    bool is_barred_from_xml = within(character, 0xFFFE, 0xFFFF);
    return uc_is_property_iso_control(character) || uc_is_property_bidi_control(character) ||
                   is_barred_from_xml
               ? UNICODE_REPLACEMENT
               : character;
}

int unicode_width(uint32_t character)
{
    int width = uc_width(character, "UTF-8");
    return width < 0 ? 1 : width;
}

static int next_width(const char **text)
{
    return unicode_width(unicode_harmless(unicode_next(text)));
}

int unicode_columns(const char *text)
{
    int columns = 0;
    while (*text)
        columns += next_width(&text);
    return columns;
}

size_t unicode_fit(const char *text, int columns)
{
    const char *end = text;
    for (const char *at = text; *at && (columns -= next_width(&at)) >= 0;)
        end = at;
    return (size_t)(end - text);
}

// Unicode would also break after a hyphen or a slash, which would split flags and paths. So it is asked only
// about Chinese and Japanese, which have no spaces. Korean has them.
static bool may_break_between(uint32_t before, uint32_t character)
{
    bool is_hangul = within(character, 0xAC00, 0xD7A3);
    if (character == ' ' || unicode_width(character) < 2 || is_hangul)
        return character == ' ';
    char breaks[2];
    u32_possible_linebreaks((const uint32_t[]){before, character}, 2, "UTF-8", breaks);
    return breaks[1] == UC_BREAK_POSSIBLE;
}

size_t unicode_wrap(const char *text, int columns, const char **rest)
{
    const char *at = text, *last_break = NULL;
    uint32_t character = 0;
    for (int used = 0; *at && *at != '\n';) {
        const char *here = at;
        uint32_t before = character;
        character = unicode_next(&at);
        if (here > text && may_break_between(before, character))
            last_break = here;
        used += unicode_width(unicode_harmless(character));
        if (used > columns && here > text) {
            const char *end = last_break ? last_break : here;
            *rest = end + strspn(end, " ");
            while (end > text + 1 && end[-1] == ' ')
                end--;
            return (size_t)(end - text);
        }
    }
    *rest = at + (*at == '\n');
    return (size_t)(at - text);
}

void unicode_add_harmless(Buffer *out, const char *text)
{
    while (*text) {
        uint32_t character = unicode_next(&text);
        char bytes[5];
        buffer_append(out, bytes,
                      unicode_encode(character == '\n' ? '\n' : unicode_harmless(character), bytes));
    }
}

void unicode_add_padded(Buffer *out, const char *text, int columns)
{
    buffer_add(out, text);
    buffer_repeat(out, " ", columns - unicode_columns(text));
}

void unicode_add_wrapped(Buffer *out, const char *text, int indent, int columns)
{
    while (*text) {
        const char *line = text;
        size_t length = unicode_wrap(line, columns - indent, &text);
        buffer_repeat(out, " ", length ? indent : 0);
        buffer_append(out, line, length);
        buffer_add_char(out, '\n');
    }
}
