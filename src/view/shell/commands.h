// The `:` commands that take an argument or have no key. Each action is a command too (see actions.h).
#pragma once

#include "view/shell/view.h"

typedef struct {
    const char *name;
    const char *syntax; // of its argument; in brackets or empty if none is needed
    const char *help;
    bool (*run)(View *view, const char *argument, Error *error);
} ViewCommand;

size_t view_command_count(void);
const ViewCommand *view_command_at(size_t index);
// NULL if there is none of that name.
const ViewCommand *view_command_find(const char *name);

// Copies the first word, which ends at a space or '=', and returns what follows it.
const char *command_split_word(const char *text, char *word, size_t size);
// Reads a whole number from 1 to `most`.
bool command_read_count(const char *text, uint64_t most, uint64_t *count, Error *error);
// Whether the open input has a setting or a `let` of this name.
bool command_names_setting(const View *view, const char *name);
