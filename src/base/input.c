#include "base/input.h"

#include "base/alloc.h"
#include "base/decoder.h"
#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

struct Input {
    char *name;
    ByteSource *source;
    TextDecoder decoder;
    Buffer raw;
    Buffer text;
    size_t position; // of the first unread byte of `text`
    int64_t line;
    bool ended;
    bool has_nul; // somewhere in `text`; looked for once, not in each line
};

Input *input_new(const char *name, ByteSource *source)
{
    Input *input = alloc_new(1, sizeof *input);
    input->name = text_copy(name);
    input->source = source;
    buffer_add(&input->text, "");
    return input;
}

typedef struct {
    ByteSource source;
    const char *bytes;
    size_t length, position;
} MemorySource;

static bool read_memory(ByteSource *source, Buffer *out, Error *error)
{
    (void)error;
    MemorySource *memory = (MemorySource *)source;
    size_t length = MIN(memory->length - memory->position, (size_t)INPUT_HEAD_BYTES / 4);
    if (length > 0)
        buffer_append(out, memory->bytes + memory->position, length);
    memory->position += length;
    source->fraction = (double)memory->position / (double)MAX(memory->length, 1);
    return true;
}

static void close_memory(ByteSource *source)
{
    free(source);
}

Input *input_from_memory(const char *name, const void *bytes, size_t length)
{
    MemorySource memory = {{.read = read_memory, .close = close_memory}, bytes, length, 0};
    return input_new(name, alloc_copy(&memory, sizeof memory));
}

void input_close(Input *input)
{
    if (!input)
        return;
    input->source->close(input->source);
    decoder_close(&input->decoder);
    buffer_free(&input->raw);
    buffer_free(&input->text);
    free(input->name);
    free(input);
}

const char *input_name(const Input *input)
{
    return input->name;
}

const char *input_path(const Input *input)
{
    return input->source->is_plain_file ? input->name : NULL;
}

double input_fraction(const Input *input)
{
    return input->source->fraction;
}

bool input_is_binary(const Input *input)
{
    return input->decoder.binary;
}

static size_t unread(const Input *input)
{
    return input->text.length - input->position;
}

// Adds to the unread text, unless the input ends first.
static bool refill(Input *input, Error *error)
{
    size_t kept = unread(input);
    if (input->position > 0) {
        memmove(input->text.data, input->text.data + input->position, kept);
        buffer_truncate(&input->text, kept);
        input->position = 0;
    }
    while (input->text.length == kept && !input->ended) {
        size_t before = input->raw.length;
        if (!input->source->read(input->source, &input->raw, error))
            return !input->source->locates_errors && error_locate(error, input->name, input->line + 1);
        input->ended = input->raw.length == before;
        if (!decoder_feed(&input->decoder, &input->raw, input->ended, &input->text, error))
            return error_locate(error, input->name, input->line + 1);
    }
    input->has_nul |= memchr(input->text.data + kept, '\0', input->text.length - kept) != NULL;
    return true;
}

ReadStep input_peek_more(Input *input, Error *error)
{
    if (input->ended || unread(input) >= INPUT_HEAD_BYTES)
        return READ_END;
    return refill(input, error) ? READ_ITEM : READ_ERROR;
}

bool input_peek(Input *input, const char **head, size_t *length, Error *error)
{
    ReadStep step = READ_ITEM;
    while (step == READ_ITEM && (unread(input) == 0 || !input->source->is_pipe))
        step = input_peek_more(input, error);
    *head = input->text.data + input->position;
    *length = unread(input);
    return step != READ_ERROR;
}

static ReadStep line_fault(const Input *input, const char *cause, Error *error)
{
    error_at(error, input->name, input->line + 1, "%s", cause);
    return READ_ERROR;
}

ReadStep input_next_line(Input *input, Line *line, Error *error)
{
    size_t length = 0;
    char *start;
    for (;;) {
        start = input->text.data + input->position;
        const char *newline = memchr(start + length, '\n', unread(input) - length);
        length = input->has_nul ? strcspn(start, "\n") : newline ? (size_t)(newline - start) : unread(input);
        if (length > INPUT_LINE_LIMIT)
            return line_fault(input, "the line is longer than the limit of 4 MiB", error);
        if (length < unread(input) || input->ended)
            break;
        if (!refill(input, error))
            return READ_ERROR;
    }
    if (unread(input) == 0)
        return READ_END;
    bool cut = length == unread(input);
    if (!cut && start[length] == '\0')
        return line_fault(input, "a NUL byte: this is not text, or is damaged, or is UTF-16 without its mark",
                          error);
    start[length] = '\0';
    input->position += length + !cut;
    *line = (Line){start, length, ++input->line, cut};
    return READ_ITEM;
}

bool input_read_all(Input *input, size_t limit, Buffer *out, Error *error)
{
    for (size_t total = 0;;) {
        total += unread(input);
        if (total > limit)
            return error_at(error, input->name, 0, "it is larger than the limit of %s for its kind",
                            units_bytes((int64_t)limit).text);
        buffer_append(out, input->text.data + input->position, unread(input));
        input->position = input->text.length;
        if (input->ended)
            return true;
        if (!refill(input, error))
            return false;
    }
}

ReadStep input_next_bytes(Input *input, const char **bytes, size_t *length, Error *error)
{
    if (unread(input) == 0 && !refill(input, error))
        return READ_ERROR;
    *bytes = input->text.data + input->position;
    *length = unread(input);
    input->position = input->text.length;
    return *length ? READ_ITEM : READ_END;
}
