#include "formats/csv/splitter.h"

#include "base/alloc.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

// libcsv otherwise grows its field 128 bytes at a time, which is quadratic for a long one.
enum { FIELD_GROWTH_BYTES = 64 << 10 };

// libcsv trims only spaces and tabs, and only outside quotes.
static bool may_be_padding(char c)
{
    return (unsigned char)c <= ' ' || (unsigned char)c >= 0x80;
}

// begin_line has made room for the text of every field that the line can hold.
static void take_field(void *bytes, size_t length, void *context)
{
    Splitter *splitter = context;
    char *text = memcpy(splitter->bytes + splitter->used, bytes, length);
    splitter->used += length + 1;
    text[length] = '\0';
    if (length > 0 && (may_be_padding(text[0]) || may_be_padding(text[length - 1]))) {
        text = text_trim(text);
        length = strlen(text);
    }
    ARRAY_PUSH(splitter->fields, splitter->count, splitter->capacity, (Field){text, length});
}

static void take_row(int terminator, void *context)
{
    (void)terminator;
    ((Splitter *)context)->complete = true;
}

static void start_parser(Splitter *splitter, char delimiter)
{
    csv_init(&splitter->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&splitter->parser, (unsigned char)delimiter);
    csv_set_blk_size(&splitter->parser, FIELD_GROWTH_BYTES);
    splitter->complete = true;
}

void splitter_start(Splitter *splitter, char delimiter)
{
    *splitter = (Splitter){0};
    start_parser(splitter, delimiter);
}

void splitter_reset(Splitter *splitter, char delimiter)
{
    if (splitter->complete) {
        csv_set_delim(&splitter->parser, (unsigned char)delimiter);
        return;
    }
    csv_free(&splitter->parser);
    start_parser(splitter, delimiter);
}

void splitter_free(Splitter *splitter)
{
    csv_free(&splitter->parser);
    free(splitter->fields);
    free(splitter->bytes);
}

static void grow(Splitter *splitter, size_t room)
{
    char *bytes = alloc_resize(NULL, room, 1);
    if (splitter->used)
        memcpy(bytes, splitter->bytes, splitter->used);
    for (size_t i = 0; i < splitter->count; i++)
        splitter->fields[i].text = bytes + (splitter->fields[i].text - splitter->bytes);
    free(splitter->bytes);
    splitter->bytes = bytes;
    splitter->room = room;
}

static bool begin_line(Splitter *splitter, size_t length)
{
    if (splitter->complete)
        splitter->count = splitter->used = splitter->fed = 0;
    splitter->complete = false;
    splitter->fed += length + 1;
    if (splitter->fed > TABLE_ROW_BYTES_LIMIT)
        return false;
    if (splitter->fed > splitter->room)
        grow(splitter, 2 * splitter->fed);
    return true;
}

static bool parse(Splitter *splitter, const char *bytes, size_t length)
{
    return csv_parse(&splitter->parser, bytes, length, take_field, take_row, splitter) == length;
}

static SplitStep end_line(const Splitter *splitter, Row *row)
{
    if (splitter->count > TABLE_COLUMN_LIMIT)
        return SPLIT_TOO_LARGE;
    row->fields = splitter->fields;
    row->count = splitter->count;
    return splitter->complete ? SPLIT_ROW : SPLIT_INSIDE_QUOTES;
}

SplitStep splitter_feed(Splitter *splitter, const char *line, size_t length, Row *row)
{
    if (!begin_line(splitter, length))
        return SPLIT_TOO_LARGE;
    return parse(splitter, line, length) && parse(splitter, "\n", 1) ? end_line(splitter, row)
                                                                     : SPLIT_BAD_QUOTE;
}

bool splitter_salvage(Splitter *splitter, Row *row)
{
    splitter_reset(splitter, (char)csv_get_delim(&splitter->parser));
    return end_line(splitter, row) == SPLIT_ROW && row->count > 0;
}

bool splitter_split(Splitter *splitter, char delimiter, const char *line, size_t length, Row *row)
{
    splitter_reset(splitter, delimiter);
    return splitter_feed(splitter, line, length, row) == SPLIT_ROW;
}
