// Gives each distinct text, or run of bytes, a small number. Id 0 is always the empty text.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Interner Interner;

Interner *interner_new(void);
void interner_free(Interner *interner);
// Equal bytes get the same id, and new ones the next: 1, 2, 3 and so on. The bytes are copied.
uint32_t interner_add(Interner *interner, const void *bytes, size_t length);
uint32_t interner_add_text(Interner *interner, const char *text);
// Ends in a NUL, is aligned to 8 bytes, and stays where it is for the interner's life.
const char *interner_text(const Interner *interner, uint32_t id);
uint32_t interner_count(const Interner *interner);
