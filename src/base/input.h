// Text from the host or from memory. Byte-order marks, UTF-16 and CR or CRLF are undone here, so readers see
// UTF-8 lines. Binary content passes through unchanged.
#pragma once

#include "base/buffer.h"
#include "base/progress.h"

enum { INPUT_HEAD_BYTES = 256 << 10, INPUT_LINE_LIMIT = 4 << 20 };
#define INPUT_INFLATED_LIMIT (INT64_C(64) << 30)

typedef struct Input Input;

typedef struct Line {
    char *text; // without its newline, ending in a NUL; writable; valid until the next call on the Input
    size_t length;
    int64_t number; // from 1
    bool cut;       // the input ended before this line's newline
} Line;

typedef enum ReadStep { READ_ITEM, READ_END, READ_ERROR } ReadStep;

// The bytes under an Input, as a host supplies them.
typedef struct ByteSource {
    // Appends the next bytes: none only at the end. Errors name no file.
    bool (*read)(struct ByteSource *source, Buffer *out, Error *error);
    void (*close)(struct ByteSource *source);
    bool is_pipe;        // a read may have to wait
    bool is_plain_file;  // another program could open it by its name, and find these bytes
    bool locates_errors; // its errors name the file after all
    double fraction;     // as input_fraction gives it
} ByteSource;

// Takes over the source.
Input *input_new(const char *name, ByteSource *source);
// The bytes must outlive the Input.
Input *input_from_memory(const char *name, const void *bytes, size_t length);
void input_close(Input *input);
// For messages: the path, or "stdin".
const char *input_name(const Input *input);
// After the first peek, the path of a regular, uncompressed file; else NULL.
const char *input_path(const Input *input);
// How much has been read, from 0 to 1; negative for a pipe.
double input_fraction(const Input *input);

// Unread text, without consuming it: INPUT_HEAD_BYTES, all that there is, or what a pipe has given so far.
// Ends in a NUL.
bool input_peek(Input *input, const char **head, size_t *length, Error *error);
// Waits for a pipe to give more for input_peek. READ_END when the head is full or the input has ended.
ReadStep input_peek_more(Input *input, Error *error);
// Known after the first peek.
bool input_is_binary(const Input *input);

// A NUL byte, or a line over INPUT_LINE_LIMIT, is an error.
ReadStep input_next_line(Input *input, Line *line, Error *error);
// The next piece, of any length. It is valid until the next call on the Input.
ReadStep input_next_bytes(Input *input, const char **bytes, size_t *length, Error *error);
// Appends the rest; more than `limit` bytes is an error.
bool input_read_all(Input *input, size_t limit, Buffer *out, Error *error);
