#include "formats/csv/tails.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

#define EACH_BYTE UINT64_C(0x0101010101010101)

enum { TAIL_LIMIT = 1 << 16, TAIL_BYTES_LIMIT = 256 };

// The fields' text follows them in the same block.
struct Tail {
    uint32_t memo;
    uint32_t count;
    Field fields[];
};

void tails_free(Tails *tails)
{
    for (size_t i = 0; i < tails->count; i++)
        free(tails->items[i]);
    free(tails->items);
    interner_free(tails->index);
    *tails = (Tails){0};
}

// 0x80 in each byte of the word that equals `byte`, and 0 in the others.
static uint64_t equal_bytes(uint64_t word, char byte)
{
    const uint64_t low_bits = 0x7F * EACH_BYTE;
    word ^= (unsigned char)byte * EACH_BYTE;
    return ~(((word & low_bits) + low_bits) | word | low_bits);
}

// Where the delimiter before the tail stands; 0 if there is none, or a quote might hide one.
static size_t find_tail(const Line *line, char delimiter, size_t column)
{
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= line->length; at += sizeof word) {
        memcpy(&word, line->text + at, sizeof word);
        size_t delimiters = (size_t)((equal_bytes(word, delimiter) >> 7) * EACH_BYTE >> 56);
        if (delimiters >= column || equal_bytes(word, '"'))
            break;
        column -= delimiters;
    }
    for (; at < line->length && line->text[at] != '"'; at++) {
        column -= line->text[at] == delimiter;
        if (column == 0)
            return at;
    }
    return 0;
}

static Tail *copy_tail(const Field *fields, size_t count)
{
    size_t bytes = sizeof(Tail) + count * sizeof(Field);
    for (size_t i = 0; i < count; i++)
        bytes += fields[i].length + 1;
    Tail *tail = alloc_new(bytes, 1);
    tail->count = (uint32_t)count;
    char *text = (char *)(tail->fields + count);
    for (size_t i = 0; i < count; i++) {
        tail->fields[i] = (Field){memcpy(text, fields[i].text, fields[i].length), fields[i].length};
        text += fields[i].length + 1;
    }
    return tail;
}

// Starts afresh when full, or gives up if the endings hardly repeat.
static void make_room(Tails *tails)
{
    size_t first_column = tails->hits >= tails->count ? tails->first_column : 0;
    tails_free(tails);
    tails->first_column = first_column;
}

SplitStep tails_feed(Tails *tails, Splitter *splitter, Line *line, Row *row)
{
    tails->memo = NULL;
    if (tails->count == TAIL_LIMIT)
        make_room(tails);
    size_t column = tails->first_column;
    size_t head = column ? find_tail(line, (char)splitter->parser.delim_char, column) : 0;
    if (head == 0 || line->length - head > TAIL_BYTES_LIMIT)
        return splitter_feed(splitter, line->text, line->length, row);

    if (!tails->index)
        tails->index = interner_new();
    size_t id = interner_add(tails->index, line->text + head, line->length - head) - 1;
    if (id == tails->count)
        ARRAY_PUSH(tails->items, tails->count, tails->capacity, NULL);
    Tail *tail = tails->items[id];
    if (tail && splitter_feed_start(splitter, line->text, head, row) == SPLIT_ROW && row->count == column) {
        splitter_append(splitter, tail->fields, tail->count, row);
        tails->memo = &tail->memo;
        tails->hits++;
        return SPLIT_ROW;
    }
    SplitStep step = splitter_feed(splitter, line->text, line->length, row);
    if (!tail && step == SPLIT_ROW && row->count > column)
        tails->items[id] = copy_tail(row->fields + column, row->count - column);
    return step;
}
