#include "program/cuda/preprocessor.h"

#include "base/text.h"
#include "program/cuda/lexer.h"
#include "program/cuda/macros.h"

#include <stdlib.h>

typedef struct {
    Compiler *compiler;
    const CudaSource *source;
    Notes *headers, *warnings;
    Macros macros;
    Tokens waiting, out; // text waits until the macros are about to change
    LIST(const char *) read_once;
} Preprocessor;

typedef struct {
    const Token *opening;
    bool is_on, was_on;
} Conditional;
typedef LIST(Conditional) Conditionals;

static void read_text(Preprocessor *preprocessor, const char *text, const char *file, bool in_library);

static void flush(Preprocessor *preprocessor)
{
    macros_expand(&preprocessor->macros, preprocessor->waiting.items, preprocessor->waiting.count,
                  &preprocessor->out);
    preprocessor->waiting.count = 0;
}

static const char *joined(Compiler *compiler, const Token *at, const Token *end)
{
    const char *text = "";
    for (; at < end && strlen(text) < 1000; at++)
        text = compiler_format(compiler, "%s%s%s", text, *text && at->follows_space ? " " : "", at->text);
    return text;
}

// System headers are passed over: the library has what device code needs of them.
static void include(Preprocessor *preprocessor, const Token *directive, const Token *end)
{
    Compiler *compiler = preprocessor->compiler;
    Tokens named = {0};
    macros_expand(&preprocessor->macros, directive + 1, (size_t)(end - directive - 1), &named);
    const char *spelt = named.count ? joined(compiler, named.items, named.items + named.count) : "";
    if (strlen(spelt) < 3 || !strchr("\"<", *spelt))
        compiler_fail(compiler, directive, "#include needs a name in quotes or angle brackets");
    const char *name = compiler_intern(compiler, spelt + 1, strlen(spelt) - 2);
    Buffer text = {0};
    compiler_spend(compiler, directive, 1000);
    char *found = preprocessor->source->include(preprocessor->source->context, name,
                                                *spelt == '"' ? directive->file : NULL, &text);
    uint32_t path_id = interner_add_text(compiler->texts, found ? found : ""),
             text_id = interner_add_text(compiler->texts, buffer_text(&text));
    const char *path = interner_text(compiler->texts, path_id),
               *content = interner_text(compiler->texts, text_id);
    free(found);
    buffer_free(&text);
    if (!*path && *spelt == '"' && !text_find(name, "cuda") && !text_starts(name, "device_") &&
        !text_starts(name, "std"))
        notes_add(preprocessor->warnings, "%s:%u: there is no header %s, so it is passed over.",
                  directive->file, directive->line, spelt);
    for (size_t i = 0; i < preprocessor->read_once.count; i++)
        path = preprocessor->read_once.items[i] == path ? "" : path;
    if (!*path)
        return;
    notes_add(preprocessor->headers, "%s", path);
    compiler_spend(compiler, directive, strlen(content) / 8);
    compiler_enter(compiler, directive);
    read_text(preprocessor, content, path, false);
    compiler_leave(compiler);
}

static void add_token(Preprocessor *preprocessor, Token place, TokenKind kind, const char *text)
{
    place.kind = kind;
    place.text = text;
    LIST_PUSH(preprocessor->compiler, preprocessor->waiting, place);
}

static void take_pragma(Preprocessor *preprocessor, const Token *word, const Token *end)
{
    if (word < end && token_is(word, "once"))
        LIST_PUSH(preprocessor->compiler, preprocessor->read_once, word->file);
    if (word < end && token_is(word, "pack"))
        compiler_refuse(preprocessor->compiler, word, "#pragma pack");
    if (word == end || !token_is(word, "unroll"))
        return;
    add_token(preprocessor, *word, TOKEN_MARK, "#unroll");
    add_token(preprocessor, *word, TOKEN_MARK, "(");
    for (const Token *at = word + 1; at < end; at++)
        LIST_PUSH(preprocessor->compiler, preprocessor->waiting, *at);
    add_token(preprocessor, *word, TOKEN_MARK, ")");
}

static void obey(Preprocessor *preprocessor, const Token *directive, const Token *end)
{
    if (token_is_among(directive, " define undef include "))
        flush(preprocessor);
    if (token_is(directive, "define"))
        macros_define(&preprocessor->macros, directive + 1, end, false);
    else if (token_is(directive, "undef"))
        macros_undefine(&preprocessor->macros, directive[1].text);
    else if (token_is(directive, "include"))
        include(preprocessor, directive, end);
    else if (token_is(directive, "pragma"))
        take_pragma(preprocessor, directive + 1, end);
    else if (token_is(directive, "error"))
        compiler_fail(preprocessor->compiler, directive, "#%s",
                      joined(preprocessor->compiler, directive, end));
    else if (!token_is_among(directive, " line warning ") && directive->kind != TOKEN_NUMBER)
        compiler_fail(preprocessor->compiler, directive, "there is no directive #%s", directive->text);
}

static bool is_on(const Conditionals *open)
{
    return open->count == 0 || LIST_LAST(*open).is_on;
}

static bool take_conditional(Preprocessor *preprocessor, Conditionals *open, const Token *directive,
                             const Token *end)
{
    if (token_is_among(directive, " if ifdef ifndef "))
        LIST_PUSH(preprocessor->compiler, *open, (Conditional){directive, false, !is_on(open)});
    else if (!token_is_among(directive, " elif else endif "))
        return false;
    if (open->count == 0)
        compiler_fail(preprocessor->compiler, directive, "this #%s has no #if", directive->text);
    Conditional *last = &LIST_LAST(*open);
    if (token_is(directive, "endif"))
        open->count--;
    else if (last->was_on || token_is(directive, "else"))
        last->is_on = !last->was_on;
    else if (token_is_among(directive, " if elif "))
        last->is_on = condition_holds(&preprocessor->macros, directive, end);
    else
        last->is_on =
            (macros_find(&preprocessor->macros, directive[1].text) != NULL) == token_is(directive, "ifdef");
    last->was_on |= last->is_on;
    return true;
}

static void read_text(Preprocessor *preprocessor, const char *text, const char *file, bool in_library)
{
    Compiler *compiler = preprocessor->compiler;
    Conditionals open = {0};
    for (const Token *at = lexer_split(compiler, text, file, in_library).items, *end; at->kind != TOKEN_END;
         at = end) {
        for (end = at + 1; !end->starts_line;)
            end++;
        if (!token_is(at, "#")) {
            for (; is_on(&open) && at < end; at++)
                LIST_PUSH(compiler, preprocessor->waiting, *at);
        } else if (at + 1 < end && !take_conditional(preprocessor, &open, at + 1, end) && is_on(&open)) {
            obey(preprocessor, at + 1, end);
        }
    }
    if (open.count)
        compiler_fail(compiler, LIST_LAST(open).opening, "this #%s has no #endif",
                      LIST_LAST(open).opening->text);
    flush(preprocessor);
}

static void define(Preprocessor *preprocessor, const char *name, const char *value)
{
    Tokens tokens =
        lexer_split(preprocessor->compiler,
                    compiler_format(preprocessor->compiler, "define %s %s", name, value), "-D", false);
    macros_define(&preprocessor->macros, tokens.items + 1, &LIST_LAST(tokens), true);
}

Tokens preprocess(Compiler *compiler, const CudaSource *source, Notes *headers, Notes *warnings)
{
    Preprocessor preprocessor = {compiler, source, headers, warnings, .macros.compiler = compiler};
    define(&preprocessor, "__CUDA_ARCH__", compiler_format(compiler, "%u0", source->architecture));
    read_text(&preprocessor, source->library, "library", true);
    for (int i = 0; i < source->settings->macro_count; i++)
        define(&preprocessor, source->settings->macros[i].name, source->settings->macros[i].value);
    read_text(&preprocessor, source->text, source->path, false);
    if (source->instance)
        read_text(&preprocessor,
                  compiler_format(compiler, "; template __global__ void %s();", source->instance), "--kernel",
                  false);
    // The parser may look a few tokens ahead.
    Token end = {.text = "",
                 .file = source->path,
                 .line = LIST_LAST(preprocessor.out).in_library ? 1 : LIST_LAST(preprocessor.out).line};
    for (int i = 0; i < 4; i++)
        LIST_PUSH(compiler, preprocessor.out, end);
    return preprocessor.out;
}
