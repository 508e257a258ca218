#include "base/buffer.h"

#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *room_for(Buffer *buffer, size_t more)
{
    if (buffer->length + more >= buffer->capacity)
        buffer->data = alloc_reserve(buffer->data, &buffer->capacity, buffer->length + more + 1, 1);
    return buffer->data + buffer->length;
}

void buffer_append(Buffer *buffer, const void *bytes, size_t length)
{
    char *end = room_for(buffer, length);
    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
    buffer->length += length;
}

void buffer_add(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_add_char(Buffer *buffer, char character)
{
    buffer_append(buffer, &character, 1);
}

void buffer_repeat(Buffer *buffer, const char *text, int times)
{
    for (int i = 0; i < times; i++)
        buffer_add(buffer, text);
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = room_for(buffer, 64);
    size_t room = buffer->capacity - buffer->length;
    int written = vsnprintf(end, room, format, arguments);
    size_t length = written > 0 ? (size_t)written : 0;
    if (length >= room)
        vsnprintf(room_for(buffer, length), length + 1, format, again);
    va_end(again);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_text(const Buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

void buffer_truncate(Buffer *buffer, size_t length)
{
    if (length < buffer->length) {
        buffer->length = length;
        buffer->data[length] = '\0';
    }
}

char *buffer_take(Buffer *buffer)
{
    char *text = buffer->data ? buffer->data : alloc_new(1, 1);
    *buffer = (Buffer){0};
    return text;
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}

void notes_append(Notes *notes, char *text)
{
    ARRAY_PUSH(notes->items, notes->count, notes->capacity, text);
}

void notes_add(Notes *notes, const char *format, ...)
{
    if (notes->count > NOTES_LIMIT)
        return;
    Buffer note = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&note, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < notes->count; i++) {
        if (strcmp(notes->items[i], note.data) == 0) {
            buffer_free(&note);
            return;
        }
    }
    if (notes->count == NOTES_LIMIT) {
        buffer_truncate(&note, 0);
        buffer_printf(&note, "There are more than these %d.", NOTES_LIMIT);
    }
    notes_append(notes, buffer_take(&note));
}

void notes_add_all(Notes *notes, const Notes *more)
{
    for (size_t i = 0; i < more->count; i++)
        notes_add(notes, "%s", more->items[i]);
}

void notes_free(Notes *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        free(notes->items[i]);
    free(notes->items);
    *notes = (Notes){0};
}
