// What cuobjdump -sass or nvdisasm printed, as functions, symbols and data. Instructions stay text until a
// kernel is linked, as a library's listing holds thousands of kernels and one is run.
#pragma once

#include "base/buffer.h"
#include "base/intern.h"
#include "program/program.h"
#include "program/sass/known_bytes.h"

enum {
    LISTING_MAX_INSTRUCTIONS = 40000000,
    LISTING_MAX_FUNCTIONS = 500000,
    LISTING_MAX_STATEMENT = 16384, // bytes; a mangled name may be in it
    LISTING_MAX_DATA = 64 << 20,   // bytes that are kept of all data sections
    LISTING_FIRST_ARCHITECTURE = 70,
};

typedef uint32_t TextId; // in the listing's `texts`; 0 is the empty text

// A line of source, with the call that it was inlined at.
typedef uint32_t PlaceId; // in the listing's `places`; 0 is none
typedef struct {
    TextId file;
    uint32_t line;
    PlaceId call;
} ListedPlace;

typedef struct {
    TextId text;
    uint32_t address;
    uint32_t listing_line;
    PlaceId place;
    uint32_t ptx_line;  // with nvdisasm -gp; else 0
    uint32_t immediate; // bits 32 to 63 of the encoding
    uint32_t control;   // bits 105 to 125
    uint8_t words;      // of the encoding's two, those that were given
    bool has_control;
} ListedInstruction;

typedef struct {
    uint32_t offset, size;
} Parameter;

typedef struct {
    TextId name;
    uint32_t module;       // which cubin of the listing it is in
    unsigned architecture; // 0 if the listing does not say
    bool is_kernel, is_unlinked;
    size_t first, count; // its instructions
    ProgramLaunch launch;
    bool has_layout; // `parameters` is known, even if empty
    Parameter *parameters;
    size_t parameter_count, parameter_capacity;
    uint32_t parameter_base; // in constant bank 0; 0 if unknown
} ListedFunction;

typedef struct {
    TextId name;
    uint32_t module;
    uint64_t size;
    KnownBytes data; // may be shorter than `size`
} ListedSection;

typedef enum { SYMBOL_CODE, SYMBOL_DATA, SYMBOL_USE } SymbolKind;

// A label in a function or a section, or (SYMBOL_USE) eight bytes of a section that hold a symbol's address.
typedef struct {
    SymbolKind kind;
    TextId name;
    uint32_t module;
    uint32_t owner;  // the function or section
    uint64_t offset; // instructions or bytes into it
} ListedSymbol;

// The shared array that an instruction means, where its compiler says.
typedef struct {
    uint32_t instruction;
    TextId name;
    uint32_t start, size;
} ListedArray;

typedef struct {
    char *name; // for messages
    Interner *texts, *places;
    ListedInstruction *instructions;
    size_t instruction_count, instruction_capacity;
    ListedFunction *functions;
    size_t function_count, function_capacity;
    ListedSection *sections;
    size_t section_count, section_capacity;
    ListedSymbol *symbols;
    size_t symbol_count, symbol_capacity;
    ListedArray *arrays;
    size_t array_count, array_capacity;
    uint32_t module_count;
    Notes warnings;
    Notes headers; // the user's own files that its source included
} Listing;

Listing *listing_new(const char *name);
void listing_free(Listing *listing);

static inline const char *listing_text(const Listing *listing, TextId id)
{
    return interner_text(listing->texts, id);
}

// The line inside `call`. A line of the toolkit's headers gives `call` itself, as users know only their own.
PlaceId listing_add_place(Listing *listing, const char *file, size_t length, uint32_t line, PlaceId call);
ListedPlace listing_place(const Listing *listing, PlaceId id);

// Bits 105 to 125 of an encoding.
static inline uint32_t listed_control(unsigned stall, bool yields, unsigned write, unsigned read,
                                      unsigned waits)
{
    return (waits & 63) << 11 | read << 8 | write << 5 | (unsigned)!yields << 4 | (stall & 15);
}
