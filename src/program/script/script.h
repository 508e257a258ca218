// The line syntax of sketches and stream programs: a statement a line, `#` and `//` comments, blocks that
// close with `end`, quoted words, and `{expressions}` inside text. What slides put in is straightened out.
#pragma once

#include "base/buffer.h"
#include "program/script/expr.h"

enum {
    SCRIPT_MAX_BYTES = 16 << 20,
    SCRIPT_MAX_LINE_BYTES = 8192,
    SCRIPT_MAX_DEPTH = 32,
    SCRIPT_MAX_WORDS = 64
};

typedef struct {
    char *text;       // trimmed, without its comment or a last `;`; never empty
    char *word;       // its first word, in lower case
    const char *rest; // what follows that word and any `=` or `:`
    int number;       // in the file, from 1
    size_t closer;    // for `repeat`, `thread`, `if` and `else`: the index of the next `else` or the `end`
} ScriptLine;

typedef struct {
    const char *name; // the caller's
    ScriptLine *lines;
    size_t count, capacity;
} Script;

// Splits the text and matches its blocks. Free the script whether or not this succeeds.
bool script_parse(Script *script, const char *name, const char *text, size_t length, Error *error);
void script_free(Script *script);

// The index of the `end` of the block that the line at `index` opens or continues.
size_t script_block_end(const Script *script, size_t index);

// The condition of an `if` or an `else if`, which the caller frees; NULL for a bare `else`.
char *script_condition(const ScriptLine *line);

// Counts the statements of any text, and those of them that `matches` accepts, to tell what a file is.
typedef struct {
    size_t lines, matching;
} ScriptTally;

ScriptTally script_tally(const char *text, size_t length, bool (*matches)(const ScriptLine *line));

// Appends `text` with each `{expression}` outside quotes, or inside them, replaced by its value. Before a
// unit (`{64 / 3}MB`) division is exact; elsewhere it is C's.
bool script_expand(const char *text, ExprResolver resolve, void *context, Buffer *out, Error *error);

// Whether `name` stands as a whole word in `text`, in any case.
bool script_mentions(const char *text, size_t length, const char *name);

// Letters, digits and `_`, not starting with a digit, and shorter than EXPR_MAX_NAME.
bool script_is_name(const char *text);

typedef struct {
    char *items[SCRIPT_MAX_WORDS];
    int count;
} ScriptWords;

// Splits `text` in place at spaces, dropping quotes and the spaces around `=`: `args = 'a b'` is `args=a b`.
bool script_split(char *text, ScriptWords *words, Error *error);
