// Private to the listing parser: where it is in the text.
#pragma once

#include "program/sass/listing.h"

// What the lines belong to.
typedef enum { PART_OUTSIDE, PART_CODE, PART_DATA, PART_ATTRIBUTES, PART_SHARED, PART_SKIPPED } ListingPart;

enum { ATTRIBUTE_NAME_SIZE = 48, ATTRIBUTE_MAX_VALUES = 8, INLINE_LEVELS = 32 };

// One entry of a .nv.info section, which nvdisasm names in a comment.
typedef struct {
    char name[ATTRIBUTE_NAME_SIZE];
    uint32_t values[ATTRIBUTE_MAX_VALUES]; // each .short and .word; a row of .byte is one value
    unsigned count;
} Attribute;

typedef struct {
    Listing *listing;
    ListingPart part;
    uint32_t module;
    size_t module_start; // the listing's instruction count when the module began
    unsigned architecture;
    size_t function;          // that the part belongs to, or SIZE_MAX
    uint32_t *function_named; // by TextId: 1 + the index of the last function of that name
    size_t named_count, named_capacity;
    Attribute attribute;
    size_t data_bytes;
    PlaceId place;
    uint32_t ptx_line;
    TextId label;                      // since the last instruction, where that may be a function's name
    bool has_headings;                 // the listing names its functions by more than labels
    bool has_semicolons;               // its instructions so far
    bool is_relocatable;               // an object that is yet to be linked
    ListedPlace levels[INLINE_LEVELS]; // named since the last instruction, innermost first
    size_t level_count;
} ListingState;

// Makes the module's function of that name the current one, adding it if need be.
ListedFunction *listing_enter_function(ListingState *state, const char *name, size_t length);
void listing_add_symbol(ListingState *state, SymbolKind kind, const char *name, size_t length);

// A line that starts with a dot, such as `.section` or `.byte`.
void listing_directive(ListingState *state, const char *text);
// Ends the attribute that was being read, and starts the one called `name`, which may be empty.
void listing_begin_attribute(ListingState *state, const char *name);
// Notes the architecture in a line such as `code for sm_90`. After code, that starts another module.
void listing_begin_module(ListingState *state, const char *text);
// The line under a function's name in cuobjdump -res-usage: `REG:24 STACK:0 SHARED:1424 ...`.
void listing_resource_usage(ListingState *state, const char *text);
