#include "program/sass/listing.h"

#include "base/alloc.h"
#include "base/text.h"

#include <stdlib.h>

Listing *listing_new(const char *name)
{
    Listing *listing = alloc_new(1, sizeof *listing);
    listing->name = text_copy(name);
    listing->texts = interner_new();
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
    notes_free(&listing->warnings);
    interner_free(listing->texts);
    free(listing->name);
    free(listing);
}
