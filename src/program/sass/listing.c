#include "program/sass/listing.h"

#include "base/alloc.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

Listing *listing_new(const char *name)
{
    Listing *listing = alloc_new(1, sizeof *listing);
    listing->name = text_copy(name);
    listing->texts = interner_new();
    listing->places = interner_new();
    return listing;
}

void listing_free(Listing *listing)
{
    if (!listing)
        return;
    for (size_t i = 0; i < listing->function_count; i++)
        free(listing->functions[i].parameters);
    for (size_t i = 0; i < listing->section_count; i++)
        known_bytes_free(&listing->sections[i].data);
    free(listing->instructions);
    free(listing->functions);
    free(listing->sections);
    free(listing->symbols);
    free(listing->arrays);
    notes_free(&listing->warnings);
    notes_free(&listing->headers);
    interner_free(listing->texts);
    interner_free(listing->places);
    free(listing->name);
    free(listing);
}

static bool is_toolkit_header(const char *path)
{
    return strstr(path, "/include/") && (text_find(path, "cuda") || strstr(path, "/targets/"));
}

PlaceId listing_add_place(Listing *listing, const char *file, size_t length, uint32_t line, PlaceId call)
{
    ListedPlace place = {interner_add(listing->texts, file, length), line, call};
    if (line == 0 || (call && is_toolkit_header(listing_text(listing, place.file))))
        return call;
    return interner_add(listing->places, &place, sizeof place);
}

ListedPlace listing_place(const Listing *listing, PlaceId id)
{
    return id ? *(const ListedPlace *)(const void *)interner_text(listing->places, id) : (ListedPlace){0};
}
