// The names and types of a kernel's parameters, which only its source has.
#pragma once

#include "program/program.h"

enum { PARAMETER_NAME_SIZE = 48, NAMED_PARAMETERS_MAX = 64 };

typedef struct {
    char name[PARAMETER_NAME_SIZE]; // empty if it has none
    const char *kind;               // "ptr", "f32" or "f64" where the type says so; else NULL
    const char *value;              // as `args` spells it, where the host's code gives one; else NULL
} NamedParameter;

typedef struct {
    NamedParameter items[NAMED_PARAMETERS_MAX];
    size_t count;
} ParameterNames;

// Looks through the program's source for its declaration with so many parameters. False if there is none.
bool parameter_names_find(const Program *program, size_t count, ParameterNames *names);
