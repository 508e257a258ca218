// The one table of input formats, and how they are told apart: by content, never by extension.
#pragma once

#include "formats/document.h"

typedef struct InputFormat {
    const char *name;
    const char *description; // for help; NULL for one that another description covers
    DocumentKind kind;
    bool (*detect)(const char *head, size_t length);
    bool (*read)(Input *input, Document *document, Progress *progress, Error *error);
    Input *(*convert)(Input *input); // in place of `kind` and `read`: see formats/converted.h
    bool is_binary;                  // it may be asked about content that is not text
} InputFormat;

// In the order in which they are asked; NULL past the last.
const InputFormat *format_at(size_t index);
// Looks at the start of the input without consuming it. NULL if it is empty or of no known format.
// An input that must be converted is replaced, so the format is one that has a reader.
const InputFormat *format_detect(Input **input, Error *error);
