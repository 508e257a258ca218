// The directives of a listing: sections, their data, and the attributes that describe each kernel.
#include "base/alloc.h"
#include "base/text.h"
#include "program/sass/listing_state.h"

#include <stdlib.h>
#include <string.h>

enum { PARAMETER_LIMIT = 32768, PARAMETER_SIZE_SHIFT = 18, SECTION_GAP_LIMIT = 1 << 20 };

static ListedFunction *current_function(ListingState *state)
{
    return state->function == SIZE_MAX ? NULL : &state->listing->functions[state->function];
}

static ListedSection *current_section(ListingState *state)
{
    return &state->listing->sections[state->listing->section_count - 1];
}

ListedFunction *listing_enter_function(ListingState *state, const char *name, size_t length)
{
    Listing *listing = state->listing;
    TextId id = interner_add(listing->texts, name, length);
    while (state->named_count <= id)
        ARRAY_PUSH(state->function_named, state->named_count, state->named_capacity, 0);
    uint32_t *known = &state->function_named[id];
    const ListedFunction *last = *known ? &listing->functions[*known - 1] : NULL;
    if (!last || last->module != state->module || (state->part == PART_CODE && last->count > 0)) {
        ListedFunction function = {
            .name = id,
            .module = state->module,
            .is_kernel = true,
            .launch = program_unknown_launch(),
        };
        ARRAY_PUSH(listing->functions, listing->function_count, listing->function_capacity, function);
        *known = (uint32_t)listing->function_count;
    }
    state->function = *known - 1;
    return current_function(state);
}

void listing_add_symbol(ListingState *state, SymbolKind kind, const char *name, size_t length)
{
    Listing *listing = state->listing;
    ListedSymbol symbol = {
        .kind = kind,
        .name = interner_add(listing->texts, name, length),
        .module = state->module,
        .owner = (uint32_t)(kind == SYMBOL_CODE ? state->function : listing->section_count - 1),
        .offset = kind == SYMBOL_CODE ? current_function(state)->count : current_section(state)->size,
    };
    ARRAY_PUSH(listing->symbols, listing->symbol_count, listing->symbol_capacity, symbol);
}

void listing_begin_module(ListingState *state, const char *text)
{
    // In text that was pasted together, flags may follow a function's name.
    const ListedFunction *function = current_function(state);
    bool function_just_begun = state->part == PART_CODE && function->count == 0;
    if (!function_just_begun) {
        if (state->listing->instruction_count > state->module_start) {
            state->module++;
            state->module_start = state->listing->instruction_count;
        }
        state->part = PART_OUTSIDE;
        state->function = SIZE_MAX;
    }
    for (const char *at = text_find(text, "sm"); at; at = text_find(at + 2, "sm")) {
        unsigned long number = strtoul(at + 2 + (at[2] == '_'), NULL, 10);
        if (number >= 10 && number < 1000 && !(at - text >= 4 && text_starts(at - 4, "PTX_"))) {
            state->architecture = (unsigned)number;
            return;
        }
    }
}

// The entry holds its format and length, an index, the ordinal, the offset, and flags with the size.
static void add_parameter(ListedFunction *function, const Attribute *attribute, bool plain_size)
{
    if (attribute->count < 6 || attribute->values[3] >= PARAMETER_LIMIT)
        return;
    uint32_t ordinal = attribute->values[3], flags = attribute->values[5];
    while (function->parameter_count <= ordinal)
        ARRAY_PUSH(function->parameters, function->parameter_count, function->parameter_capacity,
                   (Parameter){0});
    function->parameters[ordinal] = (Parameter){
        attribute->values[4] & UINT16_MAX, plain_size ? flags & UINT16_MAX : flags >> PARAMETER_SIZE_SHIFT};
}

static void finish_attribute(ListedFunction *function, const Attribute *attribute)
{
    const char *name = attribute->name;
    const uint32_t *values = attribute->values;
    if (text_starts(name, "EIATTR_KPARAM_INFO"))
        add_parameter(function, attribute, text_ends(name, "_V2"));
    else if (text_same(name, "EIATTR_PARAM_CBANK") && attribute->count >= 4)
        function->parameter_base = values[3] & UINT16_MAX;
    else if (text_same(name, "EIATTR_REGCOUNT") && attribute->count >= 4 && values[3] <= UINT8_MAX)
        function->launch.registers = (int32_t)values[3];
    else if (text_same(name, "EIATTR_NUM_BARRIERS") && attribute->count >= 2)
        function->launch.barriers = (int32_t)MIN(values[1], 16);
    else if (text_same(name, "EIATTR_MAX_THREADS") && attribute->count >= 5)
        function->launch.max_threads = values[2] * values[3] * values[4];
    else if (text_same(name, "EIATTR_CTA_PER_CLUSTER") && attribute->count >= 5 && values[2] && values[3] &&
             values[4])
        memcpy(function->launch.cluster, values + 2, sizeof function->launch.cluster);
    else if (text_same(name, "EIATTR_REQNTID") && attribute->count >= 5 && values[2] && values[3] &&
             values[4])
        memcpy(function->launch.block, values + 2, sizeof function->launch.block);
}

void listing_begin_attribute(ListingState *state, const char *name)
{
    if (state->part == PART_ATTRIBUTES && current_function(state))
        finish_attribute(current_function(state), &state->attribute);
    state->attribute = (Attribute){0};
    text_assign(state->attribute.name, sizeof state->attribute.name, name);
}

static int32_t number_after(const char *text, const char *key)
{
    const char *at = text_find(text, key);
    return at ? (int32_t)MIN(strtoul(at + strlen(key), NULL, 10), INT32_MAX) : PROGRAM_UNKNOWN;
}

void listing_resource_usage(ListingState *state, const char *text)
{
    ListedFunction *function = current_function(state);
    if (!function)
        return;
    function->launch.registers = number_after(text, "REG:");
    function->launch.shared_bytes = number_after(text, "SHARED:");
}

// Enters `part` if the section's name is `prefix` and then a function's.
static bool enter_part(ListingState *state, const char *name, size_t length, const char *prefix,
                       ListingPart part)
{
    size_t skip = strlen(prefix);
    if (length <= skip || !text_starts(name, prefix))
        return false;
    state->part = part;
    listing_enter_function(state, name + skip, length - skip);
    return true;
}

static void begin_section(ListingState *state, const char *name)
{
    Listing *listing = state->listing;
    // A demangled name has commas and spaces of its own.
    const char *flags = strstr(name, ",\"");
    size_t length = flags ? (size_t)(flags - name) : strcspn(name, ", \t");
    state->has_headings = true;
    listing_begin_attribute(state, "");
    state->function = SIZE_MAX;
    state->place = 0;
    state->part = text_starts(name, ".nv.info") ? PART_ATTRIBUTES : PART_SKIPPED;
    if (enter_part(state, name, length, ".text.", PART_CODE) || text_starts(name, ".nv.shared.reserved."))
        return;
    if (enter_part(state, name, length, ".nv.info.", PART_ATTRIBUTES)) {
        ListedFunction *function = current_function(state);
        function->has_layout = true;
        function->launch.shared_bytes = MAX(function->launch.shared_bytes, 0);
    } else if (enter_part(state, name, length, ".nv.shared.", PART_SHARED)) {
        current_function(state)->launch.shared_bytes = 0;
        current_function(state)->is_unlinked = state->is_relocatable;
    } else if (text_starts(name, ".nv.global") ||
               (text_starts(name, ".nv.constant") && !text_starts(name, ".nv.constant0"))) {
        state->part = PART_DATA;
        ListedSection section = {.name = interner_add(listing->texts, name, length), .module = state->module};
        ARRAY_PUSH(listing->sections, listing->section_count, listing->section_capacity, section);
    }
}

static void add_attribute_value(ListingState *state, const char *text, unsigned item_bytes)
{
    uint32_t value = 0;
    const char *item = text;
    for (unsigned shift = 0; item && shift < 32; shift += 8 * item_bytes, item = strchr(item, ','))
        value |= (uint32_t)strtoul(item += *item == ',', NULL, 0) << shift;
    Attribute *attribute = &state->attribute;
    if (attribute->count < ATTRIBUTE_MAX_VALUES)
        attribute->values[attribute->count++] = value;
    if (text_same(attribute->name, "EIATTR_REGCOUNT") && text_starts(text, "index@("))
        listing_enter_function(state, text + strlen("index@("),
                               strlen(text) - strlen("index@(") - text_ends(text, ")"));
}

static void add_data(ListingState *state, const char *text, unsigned item_bytes)
{
    ListedSection *section = current_section(state);
    for (const char *item = text; *item; item += strspn(item, ", \t")) {
        char *end;
        uint64_t value = strtoull(item, &end, 0),
                 growth = section->size + item_bytes - section->data.bytes.length;
        size_t length = strcspn(item, ",");
        bool has_room = growth <= SECTION_GAP_LIMIT && state->data_bytes + growth <= LISTING_MAX_DATA;
        if (has_room && (end > item || item_bytes == 8)) {
            state->data_bytes += growth;
            known_bytes_put(&section->data, section->size, &value, item_bytes);
            size_t skip = text_starts(item, "fun@") ? strlen("fun@") : 0;
            if (end == item)
                listing_add_symbol(state, SYMBOL_USE, item + skip, length - skip);
        }
        section->size += item_bytes;
        item += length;
    }
}

// What the compiler left as zeros, the host may fill before the launch: it stays unknown.
static void add_gap(ListingState *state, uint64_t bytes)
{
    if (state->part == PART_DATA) {
        current_section(state)->size += bytes;
    } else if (state->part == PART_SHARED) {
        int32_t *shared = &current_function(state)->launch.shared_bytes;
        *shared = (int32_t)MIN((uint64_t)*shared + bytes, INT32_MAX);
    }
}

static void describe_code(ListedFunction *function, const char *text)
{
    // Linking raises EIATTR_REGCOUNT to what the callees need, and leaves this count as it was.
    function->launch.registers = MAX(function->launch.registers, number_after(text, "SHI_REGISTERS="));
    if (text_find(text, "SHF_BARRIERS="))
        function->launch.barriers = number_after(text, "SHF_BARRIERS=");
    // Each function has a `.size`, and a kernel then has `.other` too.
    if (function->count == 0 && (text_starts(text, ".size") || text_starts(text, ".other")))
        function->is_kernel = text_find(text, "STO_CUDA_ENTRY") != NULL;
}

void listing_directive(ListingState *state, const char *text)
{
    static const char *const DATA_DIRECTIVES[] = {".byte", ".short", ".word", ".dword"};
    size_t length = strcspn(text, " \t");
    const char *rest = text + length + strspn(text + length, " \t");
    if (length == strlen(".section") && text_starts(text, ".section"))
        begin_section(state, rest);
    else if (text_starts(text, ".target") || text_starts(text, ".headerflags"))
        listing_begin_module(state, rest);
    else if (text_starts(text, ".elftype"))
        state->is_relocatable = text_find(rest, "ET_REL") != NULL;
    else if (text_starts(text, ".zero"))
        add_gap(state, MIN(strtoull(rest, NULL, 0), UINT32_MAX));
    else if (text_starts(text, "....") && state->part == PART_CODE)
        state->part = PART_OUTSIDE;
    else if (state->part == PART_CODE)
        describe_code(current_function(state), text);
    for (unsigned i = 0; i < COUNT_OF(DATA_DIRECTIVES); i++) {
        if (!text_starts(text, DATA_DIRECTIVES[i]))
            continue;
        if (state->part == PART_ATTRIBUTES)
            add_attribute_value(state, rest, 1u << i);
        else if (state->part == PART_DATA)
            add_data(state, rest, 1u << i);
    }
}
