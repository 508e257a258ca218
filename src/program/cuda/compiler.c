#include "program/cuda/compiler.h"

#include "base/buffer.h"
#include "base/text.h"

#include <stddef.h>
#include <stdlib.h>

enum { CHUNK_BYTES = 256 << 10 };

struct Chunk {
    Chunk *next;
    size_t used, size;
    max_align_t bytes[];
};

Compiler compiler_new(const char *file)
{
    return (Compiler){.file = file, .texts = interner_new()};
}

void compiler_free(Compiler *compiler)
{
    for (Chunk *chunk = compiler->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    interner_free(compiler->texts);
}

static void count_bytes(Compiler *compiler, size_t bytes)
{
    if (bytes > COMPILER_MOST_BYTES - compiler->bytes)
        compiler_refuse(compiler, NULL, "code that needs more than its limit of 512 MiB of memory");
    compiler->bytes += bytes;
}

void *compiler_allocate(Compiler *compiler, size_t count, size_t size)
{
    size_t bytes = (MIN(count, (size_t)COMPILER_MOST_BYTES) * size + sizeof(uint64_t) - 1) /
                   sizeof(uint64_t) * sizeof(uint64_t);
    Chunk *chunk = compiler->chunks;
    if (!chunk || chunk->size - chunk->used < bytes) {
        size_t room = MAX(bytes, (size_t)CHUNK_BYTES);
        count_bytes(compiler, room);
        chunk = alloc_new(1, sizeof *chunk + room);
        *chunk = (Chunk){compiler->chunks, 0, room};
        compiler->chunks = chunk;
    }
    chunk->used += bytes;
    return (char *)chunk->bytes + chunk->used - bytes;
}

void *compiler_reserve(Compiler *compiler, void *items, size_t *capacity, size_t count, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = MAX(2 * count, (size_t)2);
    void *grown = compiler_allocate(compiler, *capacity, size);
    return count ? memcpy(grown, items, count * size) : grown;
}

const char *compiler_intern(Compiler *compiler, const char *text, size_t length)
{
    uint32_t known = interner_count(compiler->texts), id = interner_add(compiler->texts, text, length);
    count_bytes(compiler, id == known ? length : 0);
    return interner_text(compiler->texts, id);
}

const char *compiler_format(Compiler *compiler, const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *kept = interner_text(compiler->texts, interner_add_text(compiler->texts, buffer_text(&text)));
    buffer_free(&text);
    compiler_spend(compiler, NULL, strlen(kept) / 8);
    return kept;
}

bool compiler_attempt(Compiler *compiler, void (*work)(void *context), void *context)
{
    jmp_buf here, *outer = compiler->on_failure;
    unsigned depth = compiler->depth;
    compiler->on_failure = &here;
    if (setjmp(here)) {
        compiler->on_failure = outer;
        compiler->depth = depth;
        return false;
    }
    work(context);
    compiler->on_failure = outer;
    return true;
}

void compiler_fail_again(Compiler *compiler, const Error *error)
{
    compiler->error = *error;
    longjmp(*compiler->on_failure, 1);
}

void compiler_fail(Compiler *compiler, const Token *at, const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    at = at && at->in_library ? compiler->latest : at;
    error_at(&compiler->error, at ? at->file : compiler->file, at ? at->line : 0, "%s", buffer_text(&text));
    buffer_free(&text);
    longjmp(*compiler->on_failure, 1);
}

void compiler_refuse(Compiler *compiler, const Token *at, const char *what)
{
    compiler_fail(compiler, at, "the built-in compiler does not take %s; nvcc would", what);
}

void compiler_spend(Compiler *compiler, const Token *at, size_t steps)
{
    compiler->steps += steps;
    if (compiler->steps > COMPILER_MOST_STEPS)
        compiler_refuse(compiler, at, "code that, written out, is past its limit of 40 million steps");
}

void compiler_enter(Compiler *compiler, const Token *at)
{
    if (++compiler->depth > COMPILER_MOST_DEPTH)
        compiler_refuse(compiler, at, "code that is nested deeper than its limit of 160 levels");
}

bool token_is_among(const Token *token, const char *words)
{
    size_t length = strlen(token->text);
    for (const char *at = words + 1; length && (at = strchr(at, *token->text)); at++)
        if (at[-1] == ' ' && strncmp(at, token->text, length) == 0 && at[length] == ' ')
            return true;
    return false;
}
