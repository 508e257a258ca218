#include "program/sass/ptx_calls.h"

#include "base/alloc.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { FILE_LIMIT = 4096 };

typedef struct {
    uint32_t file, line, column;
} Position;

typedef struct {
    Listing *listing;
    const char *names[FILE_LIMIT]; // in the PTX, each up to a quote
    Interner *positions;
    PlaceId *latest; // by position: its place, as last met
    size_t latest_count, latest_capacity;
} PtxReader;

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

// What follows that directive, if the line holds it.
static const char *directive(const char *line, const char *name)
{
    line += strspn(line, " \t");
    return text_starts(line, name) && text_is_space(line[strlen(name)]) ? line + strlen(name) : NULL;
}

static Position read_position(const char *text)
{
    char *end;
    uint32_t file = (uint32_t)strtoul(text, &end, 10), line = (uint32_t)strtoul(end, &end, 10);
    return (Position){file, line, (uint32_t)strtoul(end, NULL, 10)};
}

static PlaceId *latest_at(PtxReader *reader, Position position)
{
    uint32_t id = interner_add(reader->positions, &position, sizeof position);
    while (reader->latest_count <= id)
        ARRAY_PUSH(reader->latest, reader->latest_count, reader->latest_capacity, 0);
    return &reader->latest[id];
}

// `.loc 1 34 73, function_name $L__info_string0, inlined_at 1 37 3`
static PlaceId read_location(PtxReader *reader, const char *text)
{
    const char *inlined = memmem(text, strcspn(text, "\n"), "inlined_at", strlen("inlined_at"));
    PlaceId call = inlined ? *latest_at(reader, read_position(inlined + strlen("inlined_at"))) : 0;
    Position position = read_position(text);
    const char *name = position.file < FILE_LIMIT ? reader->names[position.file] : NULL;
    PlaceId place =
        name ? listing_add_place(reader->listing, name, strcspn(name, "\"\n"), position.line, call) : 0;
    return *latest_at(reader, position) = place;
}

void listing_take_calls_from_ptx(Listing *listing, const char *ptx)
{
    PtxReader *reader = alloc_new(1, sizeof *reader);
    reader->listing = listing;
    reader->positions = interner_new();
    size_t count = 1;
    for (const char *line = ptx; *line; line = next_line(line), count++) {
        const char *rest = directive(line, ".file"),
                   *quote = rest ? memchr(rest, '"', strcspn(rest, "\n")) : NULL;
        if (quote && strtoul(rest, NULL, 10) < FILE_LIMIT)
            reader->names[strtoul(rest, NULL, 10)] = quote + 1;
    }
    PlaceId *places = alloc_new(count, sizeof *places);
    size_t number = 1;
    for (const char *line = ptx; *line; line = next_line(line), number++)
        places[number] =
            directive(line, ".loc") ? read_location(reader, directive(line, ".loc")) : places[number - 1];

    for (ListedInstruction *at = listing->instructions;
         at < listing->instructions + listing->instruction_count; at++) {
        PlaceId better = at->ptx_line < count ? places[at->ptx_line] : 0;
        ListedPlace listed = listing_place(listing, at->place), found = listing_place(listing, better);
        if (listed.file == found.file && listed.line == found.line)
            at->place = better;
    }
    free(places);
    free(reader->latest);
    interner_free(reader->positions);
    free(reader);
}
