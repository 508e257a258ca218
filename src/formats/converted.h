// An input that is another's content in a form that has a reader: a printed table as CSV, or xz unpacked. So
// the two forms cannot give different figures.
#pragma once

#include "base/input.h"

// The first member of each converter's own state.
typedef struct Converter {
    // Appends what the next piece of `from` becomes. A converter of text keeps each line's number where it
    // can.
    ReadStep (*step)(struct Converter *converter, Input *from, Buffer *out, Error *error);
    void (*free)(struct Converter *converter);
} Converter;

// Takes over both.
Input *converted_input(Input *from, Converter *converter);
