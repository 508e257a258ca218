// Why something failed. The caller owns the Error; only cli/ and tui/ show it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(format_index, first_argument)                                                            \
    __attribute__((format(printf, format_index, first_argument)))

typedef enum ErrorKind { ERROR_NONE, ERROR_INPUT, ERROR_USAGE, ERROR_CANCELLED, ERROR_NO_TOOL } ErrorKind;

typedef struct Error {
    ErrorKind kind;
    int64_t line;       // 0 where no line is to blame
    char message[1536]; // "FILE:LINE: cause"; advice may follow on further lines. Not yet sanitised.
} Error;

// All of these return false, so that a failure reads `return error_set(...)`. `error` may be NULL.
bool error_set(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
// Line 0 gives "FILE: cause".
bool error_at(Error *error, const char *file, int64_t line, const char *format, ...) PRINTF_LIKE(4, 5);
// Puts "FILE:LINE: " before a message that a lower layer made without knowing the place.
bool error_locate(Error *error, const char *file, int64_t line);
bool error_append(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
// A fault of the command line: exit status 2.
bool error_usage(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool error_cancelled(Error *error);
