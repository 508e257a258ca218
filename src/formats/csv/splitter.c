#include "formats/csv/splitter.h"

#include "base/alloc.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

// libcsv otherwise grows its field 128 bytes at a time, which is quadratic for a long one.
enum { FIELD_GROWTH_BYTES = 64 << 10 };

// begin_line has made room for every field that the line can hold, and for their text. Most fields are too
// short to be worth a call to memcpy.
static void take_field(void *bytes, size_t length, void *context)
{
    Splitter *splitter = context;
    char *text = splitter->bytes + splitter->used;
    splitter->used += length + 1;
    splitter->fields[splitter->count++] = (Field){text, length};
    for (size_t i = 0; i < length; i++)
        text[i] = ((const char *)bytes)[i];
    text[length] = '\0';
}

static bool may_be_padding(char c)
{
    return (unsigned char)c <= ' ' || (unsigned char)c >= 0x80;
}

// libcsv trims only spaces and tabs, and only outside quotes.
static void trim_fields(Field *fields, size_t count)
{
    for (Field *field = fields; field < fields + count; field++) {
        if (field->length &&
            (may_be_padding(field->text[0]) || may_be_padding(field->text[field->length - 1]))) {
            field->text = text_trim((char *)field->text);
            field->length = strlen(field->text);
        }
    }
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
    splitter->fields =
        alloc_reserve(splitter->fields, &splitter->capacity, splitter->count + length + 1, sizeof(Field));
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
    if (!splitter->complete)
        return SPLIT_INSIDE_QUOTES;
    trim_fields(splitter->fields, splitter->count);
    row->fields = splitter->fields;
    row->count = splitter->count;
    return SPLIT_ROW;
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
