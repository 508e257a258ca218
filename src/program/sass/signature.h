// What a kernel's parameters seem to be, for when `args` is missing or wrong.
#pragma once

#include "program/sass/listing.h"

typedef struct {
    Parameter place;    // from the start of the parameters
    const char *kind;   // as `args` spells it: "ptr", "i32", "f64"; NULL for a structure
    bool may_be_padded; // a structure whose last word the code never reads
} GuessedParameter;

typedef struct {
    GuessedParameter *parameters;
    size_t count, capacity;
    uint32_t *pointers; // offsets of the words that the code uses as addresses, in structures too
    size_t pointer_count, pointer_capacity;
    uint32_t bytes_read; // the end of the last parameter that the code reads
} Signature;

// From the cubin's layout, the demangled name and the use that the code makes of each parameter.
Signature signature_guess(const Program *program, const ListedFunction *kernel);

// "ptr ptr f32:X i32:N". The caller frees it.
char *signature_text(const Signature *signature);
void signature_free(Signature *signature);
