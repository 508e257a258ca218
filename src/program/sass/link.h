// Turns one kernel of a listing, with the functions that it calls and its module's data, into a Program.
#pragma once

#include "base/error.h"
#include "program/sass/arguments.h"
#include "program/sass/listing.h"

enum { LINK_MAX_INSTRUCTIONS = 1000000 };

// Appends the text of a source file that the line information names; false if it cannot be had.
typedef struct {
    bool (*load)(const void *context, const char *path, Buffer *text);
    const void *context;
} SourceLoader;

// `kernel` indexes the listing's functions.
Program *sass_link(Listing *listing, size_t kernel, KernelArguments arguments, const SourceLoader *sources,
                   Error *error);
