// What all passes of the built-in compiler share: their memory, the tokens, and the way to give up.
//
// The compiler is the one place that does not return its errors. All that it allocates belongs to the
// Compiler, so a failure can jump straight to the nearest `compiler_attempt`.
#pragma once

#include "base/alloc.h"
#include "base/error.h"
#include "base/intern.h"

#include <setjmp.h>
#include <stdnoreturn.h>
#include <string.h>

enum {
    COMPILER_MOST_BYTES = 512 << 20,
    COMPILER_MOST_STEPS = 40000000, // tokens read, and the like
    COMPILER_MOST_DEPTH = 160,      // of nested expressions, statements, calls and macros together
};

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_CHARACTER, TOKEN_MARK } TokenKind;

// `>>` is two tokens, as it may close two templates. `#pragma unroll 4` becomes `#unroll ( 4 )`.
typedef struct {
    const char *text; // interned, so equal texts are equal pointers
    const char *file;
    uint32_t line;
    TokenKind kind;
    bool starts_line, follows_space, in_library;
    bool is_final;     // a macro's own name in its expansion
    bool stays_rolled; // a loop's keyword, once the loop has proved too long to write out
    bool in_memory;    // a variable's name, once registers have proved unable to hold it
} Token;

#define LIST(type)                                                                                           \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }
#define LIST_PUSH(compiler, list, ...)                                                                       \
    ((list).items =                                                                                          \
         compiler_reserve(compiler, (list).items, &(list).capacity, (list).count, sizeof *(list).items),     \
     (list).items[(list).count] = (__VA_ARGS__), (list).count++)
#define LIST_LAST(list) ((list).items[(list).count - 1])

typedef LIST(Token) Tokens;
typedef struct Chunk Chunk;

typedef struct {
    const char *file;    // the input, for errors that have no token
    const Token *latest; // of the user's that was read, for errors in the library
    Chunk *chunks;
    size_t bytes;
    Interner *texts;
    jmp_buf *on_failure;
    Error error;
    unsigned depth;
    uint64_t steps;
} Compiler;

Compiler compiler_new(const char *file);
void compiler_free(Compiler *compiler);

// Zeroed.
void *compiler_allocate(Compiler *compiler, size_t count, size_t size) __attribute__((returns_nonnull));
#define NEW(compiler, type, ...)                                                                             \
    ((type *)memcpy(compiler_allocate(compiler, 1, sizeof(type)), &(type){__VA_ARGS__}, sizeof(type)))
// Room for one more item than `count`.
void *compiler_reserve(Compiler *compiler, void *items, size_t *capacity, size_t count, size_t size)
    __attribute__((returns_nonnull));
const char *compiler_intern(Compiler *compiler, const char *text, size_t length);
const char *compiler_format(Compiler *compiler, const char *format, ...) PRINTF_LIKE(2, 3);

// False, with `error` set, if the work failed.
bool compiler_attempt(Compiler *compiler, void (*work)(void *context), void *context);
// For what is wrong in any compiler. `at` may be NULL.
noreturn void compiler_fail(Compiler *compiler, const Token *at, const char *format, ...) PRINTF_LIKE(3, 4);
// For what only this one lacks: "inline PTX".
noreturn void compiler_refuse(Compiler *compiler, const Token *at, const char *what);
noreturn void compiler_fail_again(Compiler *compiler, const Error *error);

// These hold the limits on time and on the stack.
void compiler_spend(Compiler *compiler, const Token *at, size_t steps);
void compiler_enter(Compiler *compiler, const Token *at);
static inline void compiler_leave(Compiler *compiler)
{
    compiler->depth--;
}

static inline bool token_is(const Token *token, const char *text)
{
    return *token->text == *text && strcmp(token->text, text) == 0;
}

// `words` has a space before and after each.
bool token_is_among(const Token *token, const char *words);
