// Macros and their expansion.
#pragma once

#include "program/cuda/compiler.h"

typedef struct {
    const char *name;
    LIST(const char *) parameters; // the last is __VA_ARGS__, or what stands for it, if it `is_variadic`
    const Token *body, *end;
    bool takes_arguments, is_variadic;
    bool is_given;  // by the user, whose definition wins over the file's
    bool is_active; // it is being expanded
} MacroDefinition;

typedef struct {
    Compiler *compiler;
    LIST(MacroDefinition) definitions;
} Macros;

MacroDefinition *macros_find(const Macros *macros, const char *name);
// From the tokens behind `#define`.
void macros_define(Macros *macros, const Token *name, const Token *end, bool is_given);
void macros_undefine(Macros *macros, const char *name);
void macros_expand(Macros *macros, const Token *tokens, size_t count, Tokens *out);

// Whether the expression behind `#if` holds.
bool condition_holds(Macros *macros, const Token *directive, const Token *end);
