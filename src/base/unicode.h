// UTF-8 as a terminal shows it, through libunistring, so that no width depends on the locale. This is also
// the one place that makes users' text harmless.
#pragma once

#include "base/buffer.h"

enum { UNICODE_REPLACEMENT = 0xFFFD };

// Decodes one character and moves past it. An invalid byte gives UNICODE_REPLACEMENT; the end gives 0 and
// stays.
uint32_t unicode_next(const char **text);
// Writes up to 4 bytes and a NUL; returns their number.
size_t unicode_encode(uint32_t character, char out[5]);
// C0, C1, DEL and bidi controls become UNICODE_REPLACEMENT; a tab or a line break becomes a space.
uint32_t unicode_harmless(uint32_t character);
// 0, 1 or 2 columns, of a harmless character.
int unicode_width(uint32_t character);
int unicode_columns(const char *text);
// Bytes of the longest start of `text` that fits in `columns`.
size_t unicode_fit(const char *text, int columns);
// Bytes of `text` for a line of `columns`, broken at a space, a newline or between wide characters.
// `*rest` is where the next line starts. At least one character is always taken.
size_t unicode_wrap(const char *text, int columns, const char **rest);

// Appends `text` as valid, harmless UTF-8. Newlines are kept.
void unicode_add_harmless(Buffer *out, const char *text);
// Appends `text`, then spaces up to `columns`.
void unicode_add_padded(Buffer *out, const char *text, int columns);
// Appends `text` as lines of at most `columns`, each behind `indent` spaces and ending in a newline.
void unicode_add_wrapped(Buffer *out, const char *text, int indent, int columns);
