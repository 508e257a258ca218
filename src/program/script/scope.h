// The names and settings in force while a sketch or a stream program is read: its `let`s, its loop
// counters, and its settings under the user's. Errors hold only the cause.
#pragma once

#include "base/text.h"
#include "program/script/script.h"
#include "settings/settings.h"

enum { SCOPE_MAX_NAMES = 256 };

typedef struct {
    char name[EXPR_MAX_NAME];
    ExprName meaning; // owns its `definition`
} Binding;

// Starts zeroed, but for the first three fields.
typedef struct {
    const Settings *overrides; // may be NULL
    const Binding *builtins;
    size_t builtin_count;

    Settings declared; // by the file, with the user's values for its lets
    Binding *bindings;
    size_t count, capacity;
    int64_t warp_size_read; // by the first use of warpSize; 0 until then
} Scope;

void scope_free(Scope *scope);

// An ExprResolver, whose context is the Scope.
bool scope_resolve(void *scope, const char *name, ExprName *meaning, Error *error);

// A constant expression, or a number with thousands separators.
bool scope_evaluate(Scope *scope, const char *text, int64_t *value, Error *error);

bool scope_bind(Scope *scope, const char *name, ExprName meaning, Error *error);

// Forgets all but the first `count` names, as a block ends.
void scope_leave(Scope *scope, size_t count);

// Whether the line is a `let` or a setting.
bool scope_declares(const ScriptLine *line);

// Takes such a line. Outside all blocks, a constant `let` is a setting that the user may override.
bool scope_declare(Scope *scope, const ScriptLine *line, bool in_block, Error *error);

// For the end of the file: whether warpSize meant all along what the setting now says.
bool scope_check_warp_size(const Scope *scope, Error *error);

// The file's settings and lets with the user's laid over them.
void scope_effective(const Scope *scope, Settings *effective);

// Offers every setting's name and the words that both languages share.
void scope_offer_words(Suggestion *suggestion);

// `repeat COUNT [times] [as NAME]`
typedef struct {
    char count[SCRIPT_MAX_LINE_BYTES + 1]; // an expression
    char counter[EXPR_MAX_NAME];           // "" if it has none
    bool forever;
} RepeatHeader;

bool repeat_header_read(const char *text, RepeatHeader *header, Error *error);
