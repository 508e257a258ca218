// Reads the JSON as a stream, an event at a time, since a trace may be larger than memory.
#pragma once

#include "base/input.h"

enum { CHROME_DEPTH_LIMIT = 64, CHROME_EVENT_LIMIT = 16 << 20 };

typedef struct ChromeReader ChromeReader;

// Called for each object in a list at the top, such as "traceEvents"; `list` is "" where the file is only a
// list. Errors name no place.
typedef bool ChromeHandler(void *context, const char *list, const ChromeReader *event, Error *error);

ChromeReader *chrome_reader_new(ChromeHandler *handler, void *context);
void chrome_reader_free(ChromeReader *reader);
// Reads one piece of the input.
ReadStep chrome_reader_step(ChromeReader *reader, Input *input, Error *error);
// After READ_END: the file ends within its JSON, as that of a program that was killed does.
bool chrome_reader_was_cut(const ChromeReader *reader);

// A member as text, or "" if there is none: "name", "args.stream". A list's items are joined by x, as in
// "8x1x1".
const char *chrome_text(const ChromeReader *event, const char *key);
// -1 if it is absent or no whole number.
int64_t chrome_integer(const ChromeReader *event, const char *key);
// Microseconds as nanoseconds, with no digit lost; -1 if it is absent or no time.
int64_t chrome_ns(const ChromeReader *event, const char *key);
int chrome_line(const ChromeReader *event);
