#include "formats/chrome/events.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "streams/schedule.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_YAJL
#include <yajl/yajl_parse.h>
#endif

enum { KEY_SIZE = 64 };

struct ChromeReader {
    ChromeHandler *handler;
    void *context;
    struct yajl_handle_t *parser;
    int depth, event_depth; // of the lists and objects that are open; that within an event
    bool is_list[CHROME_DEPTH_LIMIT + 1];
    char keys[CHROME_DEPTH_LIMIT + 1][KEY_SIZE]; // the latest at each depth
    bool has_items;                              // the innermost list has had one
    Buffer members;                              // of the event so far: key, NUL, text, NUL
    const char *piece;                           // that is being parsed
    size_t counted, pending; // its bytes that `line` covers; bytes since the last event or value
    int64_t line;
    bool was_cut;
    Error *error;
};

const char *chrome_text(const ChromeReader *event, const char *key)
{
    const char *at = buffer_text(&event->members), *end = at + event->members.length;
    while (at < end) {
        const char *text = at + strlen(at) + 1;
        if (*at == *key && strcmp(at, key) == 0)
            return text;
        at = text + strlen(text) + 1;
    }
    return "";
}

int64_t chrome_integer(const ChromeReader *event, const char *key)
{
    int64_t value;
    return number_integer(chrome_text(event, key), NUMBER_POINT, &value, NULL) ? value : -1;
}

// A double has too few digits for nanoseconds since 1970.
int64_t chrome_ns(const ChromeReader *event, const char *key)
{
    const char *text = chrome_text(event, key);
    char *end;
    double whole = strtod(text, &end);
    if (!text_is_digit(*text) || *end || whole * 1000 >= (double)SCHEDULE_MAX_NS)
        return -1;
    if (strpbrk(text, "eExX"))
        return llround(whole * 1000);
    int64_t ns = strtoll(text, &end, 10) * 1000;
    return ns + llround(strtod(end, NULL) * 1000);
}

int chrome_line(const ChromeReader *event)
{
    return (int)MIN(event->line, INT_MAX);
}

bool chrome_reader_was_cut(const ChromeReader *reader)
{
    return reader->was_cut;
}

ChromeReader *chrome_reader_new(ChromeHandler *handler, void *context)
{
    ChromeReader *reader = alloc_new(1, sizeof *reader);
    reader->handler = handler;
    reader->context = context;
    reader->line = 1;
    return reader;
}

#ifdef HAVE_YAJL
static void count_lines(ChromeReader *reader, size_t end)
{
    for (const char *at = reader->piece + reader->counted;
         (at = memchr(at, '\n', (size_t)(reader->piece + end - at))); at++)
        reader->line++;
    reader->counted = end;
}

static bool is_in_event(const ChromeReader *reader)
{
    return reader->event_depth > 0 && reader->depth >= reader->event_depth;
}

static int take_value(void *context, const char *text, size_t length)
{
    ChromeReader *reader = context;
    Buffer *members = &reader->members;
    if (!is_in_event(reader)) {
        reader->pending = 0;
        return true;
    }
    if (reader->is_list[reader->depth] && reader->has_items) {
        members->data[members->length - 1] = 'x';
    } else {
        for (int depth = reader->event_depth; depth <= reader->depth; depth++) {
            buffer_add(members, depth > reader->event_depth && *reader->keys[depth] ? "." : "");
            buffer_add(members, reader->keys[depth]);
        }
        buffer_add_char(members, '\0');
    }
    buffer_append(members, text, strnlen(text, length));
    buffer_add_char(members, '\0');
    reader->has_items = true;
    return members->length < CHROME_EVENT_LIMIT ||
           error_set(reader->error, "an event is larger than the limit of 16 MiB");
}

static int take_string(void *context, const unsigned char *text, size_t length)
{
    return take_value(context, (const char *)text, length);
}

static int take_boolean(void *context, int value)
{
    return take_value(context, value ? "true" : "false", value ? strlen("true") : strlen("false"));
}

static int take_key(void *context, const unsigned char *text, size_t length)
{
    ChromeReader *reader = context;
    length = MIN(length, (size_t)KEY_SIZE - 1);
    memcpy(reader->keys[reader->depth], text, length);
    reader->keys[reader->depth][length] = '\0';
    return true;
}

static int open_level(ChromeReader *reader, bool is_list)
{
    if (reader->depth == CHROME_DEPTH_LIMIT)
        return error_set(reader->error, "the JSON is nested deeper than the limit of %d", CHROME_DEPTH_LIMIT);
    if (!is_list && !is_in_event(reader) && reader->is_list[reader->depth] && reader->depth <= 2)
        reader->event_depth = reader->depth + 1;
    reader->is_list[++reader->depth] = is_list;
    reader->keys[reader->depth][0] = '\0';
    reader->has_items = false;
    return true;
}

static int open_object(void *context)
{
    return open_level(context, false);
}

static int open_list(void *context)
{
    return open_level(context, true);
}

static int close_level(void *context)
{
    ChromeReader *reader = context;
    reader->has_items = false;
    if (reader->depth-- != reader->event_depth)
        return true;
    count_lines(reader, yajl_get_bytes_consumed(reader->parser));
    bool is_taken = reader->handler(reader->context, reader->keys[1], reader, reader->error);
    buffer_truncate(&reader->members, 0);
    reader->event_depth = 0;
    reader->pending = 0;
    return is_taken;
}

static void explain_fault(ChromeReader *reader)
{
    unsigned char *cause = yajl_get_error(reader->parser, false, NULL, 0);
    error_set(reader->error, "this is not valid JSON: %s", text_trim((char *)cause));
    yajl_free_error(reader->parser, cause);
}

ReadStep chrome_reader_step(ChromeReader *reader, Input *input, Error *error)
{
    static const yajl_callbacks callbacks = {.yajl_boolean = take_boolean,
                                             .yajl_number = take_value,
                                             .yajl_string = take_string,
                                             .yajl_start_map = open_object,
                                             .yajl_map_key = take_key,
                                             .yajl_end_map = close_level,
                                             .yajl_start_array = open_list,
                                             .yajl_end_array = close_level};
    if (!reader->parser) {
        reader->parser = yajl_alloc(&callbacks, NULL, reader);
        yajl_config(reader->parser, yajl_dont_validate_strings,
                    true); // kernels' names are copied in as they come
    }
    size_t length = 0;
    ReadStep step = input_next_bytes(input, &reader->piece, &length, error);
    reader->was_cut = reader->depth > 0;
    if (step != READ_ITEM)
        return step;
    reader->error = error;
    reader->counted = 0;
    reader->pending += length;
    yajl_status status = yajl_parse(reader->parser, (const unsigned char *)reader->piece, length);
    count_lines(reader, status == yajl_status_ok
                            ? length
                            : CLAMP(yajl_get_bytes_consumed(reader->parser), reader->counted, length));
    if (status == yajl_status_ok && reader->pending <= CHROME_EVENT_LIMIT)
        return READ_ITEM;
    if (status == yajl_status_ok)
        error_set(error, "an event is larger than the limit of 16 MiB");
    else if (status == yajl_status_error)
        explain_fault(reader);
    error_locate(error, input_name(input), reader->line);
    return READ_ERROR;
}
#else
ReadStep chrome_reader_step(ChromeReader *reader, Input *input, Error *error)
{
    (void)reader;
    error_at(error, input_name(input), 0,
             "this is a Chrome trace, and this warpstep was built without yajl, which reads those.\n"
             "Install yajl's development files, and build again.");
    return READ_ERROR;
}
#endif

void chrome_reader_free(ChromeReader *reader)
{
#ifdef HAVE_YAJL
    if (reader->parser)
        yajl_free(reader->parser);
#endif
    buffer_free(&reader->members);
    free(reader);
}
