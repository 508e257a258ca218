// Recorded argument bytes, as the `args` setting spells them.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/recording/rows.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PREFIX_CHARS = sizeof RECORDING_VALUE - 1 };

typedef struct Word {
    const char *start, *digits;
    size_t bytes;
} Word;

static bool take_word(const char **text, Word *word, Error *error)
{
    const char *start = *text;
    size_t length = strcspn(start, " ");
    *text += length + strspn(start + length, " ");
    bool known = text_starts(start, RECORDING_POINTER) || text_starts(start, RECORDING_VALUE) ||
                 text_starts(start, RECORDING_PADDING);
    size_t digits = known ? strspn(start + PREFIX_CHARS, "0123456789abcdef") : 0;
    *word = (Word){start, start + (known ? PREFIX_CHARS : 0), digits / 2};
    return (digits > 0 && digits % 2 == 0 && PREFIX_CHARS + digits == length) ||
           error_set(error, "arguments: '%.*s' is not %s, %s or %s and pairs of hex digits",
                     (int)MIN(length, 40), start, RECORDING_POINTER, RECORDING_VALUE, RECORDING_PADDING);
}

// GPUs are little-endian.
static int64_t signed_value(Word word)
{
    uint64_t value = 0, sign = UINT64_C(1) << (8 * word.bytes - 1);
    for (size_t i = word.bytes; i-- > 0;)
        value = value << 8 | strtoul((char[]){word.digits[2 * i], word.digits[2 * i + 1], '\0'}, NULL, 16);
    return (int64_t)((value ^ sign) - sign);
}

// False for a structure. The driver knows sizes, not types, so a float shows as the integer of its bits.
static bool add_typed(Buffer *args, Word word)
{
    if (text_starts(word.start, RECORDING_PADDING))
        return true;
    if (word.bytes != 1 && word.bytes != 2 && word.bytes != 4 && word.bytes != 8)
        return false;
    buffer_add(args, args->length ? " " : "");
    if (text_starts(word.start, RECORDING_POINTER))
        buffer_add(args, "ptr");
    else
        buffer_printf(args, "i%zu:%" PRId64, 8 * word.bytes, signed_value(word));
    return true;
}

bool recorded_arguments_convert(const char *recorded, Buffer *hex, Buffer *args, Error *error)
{
    bool valid = true, typed = true;
    for (Word word; *recorded && (valid = take_word(&recorded, &word, error));) {
        buffer_append(hex, word.digits, 2 * word.bytes);
        typed = typed && add_typed(args, word);
    }
    if (!typed || args->length >= SETTING_TEXT_MAX)
        buffer_free(args);
    return valid;
}
