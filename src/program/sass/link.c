#include "program/sass/link.h"

#include "base/alloc.h"
#include "base/text.h"
#include "program/demangle.h"
#include "program/sass/arguments.h"
#include "program/sass/code.h"
#include "program/sass/flow.h"
#include "program/sass/resources.h"
#include "program/sass/roles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SOURCE_FILE_LIMIT = 256, CALL_DEPTH_LIMIT = 64 };

typedef struct {
    size_t function;
    uint64_t base;
} Placement;

typedef struct {
    Listing *listing;
    const ListedFunction *kernel;
    const SourceLoader *sources;
    Program *program;
    SassCode *code;
    size_t code_capacity;
    const ListedSymbol **symbols; // of the kernel's module, by name
    size_t name_count;
    uint64_t *section_addresses; // 0 for a constant bank
    uint32_t *calls;             // by PlaceId: as Instruction.call, or 0 until it is needed
    Placement *placed;           // the kernel, then each function as it is first named
    size_t placed_count, placed_capacity;
    uint64_t end;
    bool places_functions; // naming a function pulls it in
} Linker;

static uint64_t place_function(Linker *linker, size_t index)
{
    for (size_t i = 0; i < linker->placed_count; i++)
        if (linker->placed[i].function == index)
            return linker->placed[i].base;
    const ListedFunction *function = &linker->listing->functions[index];
    if (!linker->places_functions || (function->is_kernel && function != linker->kernel))
        return ADDRESS_EXTERNAL;
    Placement placement = {index, linker->end};
    ARRAY_PUSH(linker->placed, linker->placed_count, linker->placed_capacity, placement);
    linker->end += linker->listing->instructions[function->first + function->count - 1].address +
                   (uint64_t)INSTRUCTION_BYTES;
    return placement.base;
}

static uint64_t offset_in_function(const Listing *listing, const ListedSymbol *symbol)
{
    const ListedFunction *function = &listing->functions[symbol->owner];
    uint64_t last = MIN(symbol->offset, function->count - 1);
    return listing->instructions[function->first + last].address +
           (symbol->offset - last) * INSTRUCTION_BYTES;
}

static bool find_symbol(void *context, const char *name, size_t length, uint64_t *address)
{
    Linker *linker = context;
    TextId id = interner_add(linker->listing->texts, name, length);
    const ListedSymbol *symbol = id < linker->name_count ? linker->symbols[id] : NULL;
    if (!symbol) {
        const char *text = listing_text(linker->listing, id);
        *address = strcmp(text, "malloc") == 0    ? ADDRESS_MALLOC
                   : strcmp(text, "vprintf") == 0 ? ADDRESS_PRINTF
                                                  : ADDRESS_ASSERT;
        return *address != ADDRESS_ASSERT || strcmp(text, "__assertfail") == 0;
    }
    if (symbol->kind == SYMBOL_DATA)
        *address = linker->section_addresses[symbol->owner] + symbol->offset;
    else
        *address = place_function(linker, symbol->owner) + offset_in_function(linker->listing, symbol);
    return true;
}

static void index_symbols(Linker *linker)
{
    const Listing *listing = linker->listing;
    linker->name_count = interner_count(listing->texts);
    linker->symbols = alloc_new(linker->name_count, sizeof *linker->symbols);
    for (size_t i = 0; i < listing->symbol_count; i++) {
        const ListedSymbol *symbol = &listing->symbols[i];
        const ListedFunction *owner = symbol->kind == SYMBOL_CODE ? &listing->functions[symbol->owner] : NULL;
        if (symbol->module != linker->kernel->module || symbol->kind == SYMBOL_USE ||
            (owner && !owner->count))
            continue;
        if (!linker->symbols[symbol->name] || owner == linker->kernel)
            linker->symbols[symbol->name] = symbol;
    }
}

// Where a section of the module goes: a new buffer, a constant bank, or nowhere if it is another kernel's.
static KnownBytes *home_of_section(Linker *linker, size_t index)
{
    const char *name = listing_text(linker->listing, linker->listing->sections[index].name);
    if (text_starts(name, ".nv.global")) {
        if (!linker->section_addresses[index])
            linker->section_addresses[index] =
                sass_add_buffer(linker->code, (DeviceBuffer){.content = CONTENT_BYTES});
        return &linker->code
                    ->buffers[(linker->section_addresses[index] - ADDRESS_BUFFERS) >> BUFFER_ADDRESS_BITS]
                    .data;
    }
    char *owner;
    unsigned long bank = strtoul(name + strlen(".nv.constant"), &owner, 10);
    bool is_ours = !*owner || strcmp(owner + 1, listing_text(linker->listing, linker->kernel->name)) == 0;
    return is_ours && bank > 0 && bank < CONSTANT_BANKS ? &linker->code->banks[bank] : NULL;
}

static void load_data(Linker *linker)
{
    const Listing *listing = linker->listing;
    linker->section_addresses = alloc_new(listing->section_count + 1, sizeof *linker->section_addresses);
    for (size_t i = 0; i < listing->section_count; i++) {
        KnownBytes *home =
            listing->sections[i].module == linker->kernel->module ? home_of_section(linker, i) : NULL;
        if (home) {
            known_bytes_free(home);
            *home = known_bytes_copy(&listing->sections[i].data);
        }
    }
}

static void relocate_data(Linker *linker)
{
    const Listing *listing = linker->listing;
    for (size_t i = 0; i < listing->symbol_count; i++) {
        const ListedSymbol *use = &listing->symbols[i];
        bool is_ours = use->kind == SYMBOL_USE && use->module == linker->kernel->module;
        KnownBytes *home = is_ours ? home_of_section(linker, use->owner) : NULL;
        const char *name = listing_text(listing, use->name);
        uint64_t address;
        if (!home)
            continue;
        if (!find_symbol(linker, name, strlen(name), &address))
            address = ADDRESS_EXTERNAL;
        known_bytes_put(home, use->offset, &address, sizeof address);
    }
}

// The program may have written to a variable since it was loaded.
static void restore_variables(Linker *linker, const Snapshot *snapshot)
{
    for (const Extent *extent = snapshot->extents + snapshot->global_count;
         snapshot->count && extent < snapshot->extents + snapshot->count; extent++) {
        TextId id = interner_add_text(linker->listing->texts, extent->variable);
        const ListedSymbol *symbol = id < linker->name_count ? linker->symbols[id] : NULL;
        KnownBytes *home =
            symbol && symbol->kind == SYMBOL_DATA ? home_of_section(linker, symbol->owner) : NULL;
        uint64_t room =
            home ? MIN(linker->listing->sections[symbol->owner].size, (uint64_t)LISTING_MAX_DATA) : 0;
        if (home && extent->address < room && symbol->offset + extent->address + extent->bytes.length <= room)
            known_bytes_put(home, symbol->offset + extent->address, extent->bytes.data, extent->bytes.length);
    }
}

// Its index, or SOURCE_FILE_LIMIT.
static uint32_t find_file(Linker *linker, TextId name)
{
    Program *program = linker->program;
    const char *path = listing_text(linker->listing, name);
    uint32_t file = 0;
    while (file < program->file_count && strcmp(program->files[file].path, path) != 0)
        file++;
    if (file == program->file_count && file < SOURCE_FILE_LIMIT) {
        Buffer text = {0};
        bool loaded = linker->sources && linker->sources->load(linker->sources->context, path, &text);
        program_add_file(program, path, loaded ? buffer_text(&text) : NULL, text.length);
        buffer_free(&text);
    }
    return file;
}

static CallSite link_place(Linker *linker, PlaceId id, unsigned depth)
{
    Program *program = linker->program;
    ListedPlace place = listing_place(linker->listing, id);
    uint32_t file = find_file(linker, place.file);
    if (place.call && !linker->calls[place.call] && depth < CALL_DEPTH_LIMIT) {
        CallSite call = link_place(linker, place.call, depth + 1);
        ARRAY_PUSH(program->calls, program->call_count, program->call_capacity, call);
        linker->calls[place.call] = (uint32_t)program->call_count;
    }
    return file < SOURCE_FILE_LIMIT ? (CallSite){file, place.line, linker->calls[place.call]} : (CallSite){0};
}

static void set_place(Instruction *instruction, CallSite place)
{
    instruction->file = place.file;
    instruction->line = place.line;
    instruction->call = place.call;
}

// The subroutines behind divisions and roots have no lines. One that a single line calls belongs to that
// line.
static void place_subroutines(Program *program, const SassCode *code)
{
    Instruction *all = program->instructions;
    uint32_t *callers = alloc_new(program->instruction_count, sizeof *callers); // 1 + its index
    for (uint32_t index = 0; index < program->instruction_count; index++) {
        uint32_t target = code->instructions[index].target;
        if (all[index].opcode != OP_CALL || target == NO_TARGET)
            continue;
        uint32_t other = callers[target];
        bool agrees = !other || (other != NO_TARGET && all[other - 1].line == all[index].line &&
                                 all[other - 1].file == all[index].file);
        callers[target] = agrees ? index + 1 : NO_TARGET;
    }
    uint32_t caller = NO_TARGET;
    for (uint32_t index = 0; index < program->instruction_count; index++) {
        caller = all[index].line ? NO_TARGET : callers[index] ? callers[index] : caller;
        if (caller != NO_TARGET)
            set_place(&all[index],
                      (CallSite){all[caller - 1].file, all[caller - 1].line, all[caller - 1].call});
    }
    free(callers);
}

// The fields' meanings are from Huerta et al., "Dissecting and Modeling the Architecture of Modern GPU Cores"
// (MICRO 2025), section 4; their places agree with the register dependences of code for sm_75 to sm_120.
static void set_control_bits(uint32_t bits, ControlBits *control)
{
    uint8_t write = bits >> 5 & 7, read = bits >> 8 & 7;
    control->stall = bits & 15;
    control->yield = !(bits >> 4 & 1);
    control->write_scoreboard = write < SCOREBOARD_COUNT ? write : SCOREBOARD_NONE;
    control->read_scoreboard = read < SCOREBOARD_COUNT ? read : SCOREBOARD_NONE;
    control->wait_mask = bits >> 11 & 63;
}

static void keep_operands(Linker *linker, const Statement *statement, const ListedInstruction *listed,
                          uint64_t base)
{
    SassCode *code = linker->code;
    size_t index = linker->program->instruction_count - 1;
    const Instruction *instruction = &linker->program->instructions[index];
    Opcode opcode = instruction->opcode;
    bool is_relative = (opcode == OP_BRA || opcode == OP_CALL || opcode == OP_RET || opcode == OP_LEPC) &&
                       !mnemonic_has(instruction->mnemonic, "ABS");
    code->instructions =
        alloc_reserve(code->instructions, &linker->code_capacity, index + 1, sizeof *code->instructions);
    code->instructions[index] = (SassInstruction){
        .guard = statement->guard,
        .first_operand = (uint32_t)code->operand_count,
        .operand_count = (uint8_t)statement->count,
        .result_count = (uint8_t)roles_count_results(opcode, statement),
    };
    for (unsigned i = 0; i < statement->count; i++) {
        Operand operand = statement->operands[i];
        if (is_relative && operand.kind == OPERAND_INTEGER && !operand.is_symbol)
            operand.value = (int64_t)((uint64_t)operand.value + base);
        // The text drops a NaN's payload, which matters where FSEL picks the halves of a double.
        if (opcode == OP_FSEL && operand.kind == OPERAND_REAL && isnan(operand.real) && listed->words) {
            operand.kind = OPERAND_INTEGER;
            operand.value = listed->immediate;
        }
        ARRAY_PUSH(code->operands, code->operand_count, code->operand_capacity, operand);
    }
}

// The views list addresses, not labels, so a final `(label) is shown as cuobjdump would show it.
static char *shown_text(const char *text, const Statement *statement)
{
    const char *symbol = strstr(text, "`(");
    const Operand *last = statement->count ? &statement->operands[statement->count - 1] : NULL;
    if (!symbol || !last || !last->is_symbol || strchr(symbol, ',') || (uint64_t)last->value > UINT32_MAX)
        return text_copy(text);
    return text_format("%.*s0x%x", (int)(symbol - text), text, (unsigned)last->value);
}

static bool add_instruction(Linker *linker, const ListedInstruction *listed, uint64_t base, Error *error)
{
    Program *program = linker->program;
    const char *text = listing_text(linker->listing, listed->text);
    Statement statement;
    if (program->instruction_count == LINK_MAX_INSTRUCTIONS || base + listed->address > UINT32_MAX)
        return error_set(error, "a kernel holds at most %d instructions, within 4 GiB",
                         LINK_MAX_INSTRUCTIONS);
    if (!statement_parse(text, &(SymbolResolver){find_symbol, linker}, &statement, error))
        return false;
    Opcode opcode = opcode_find(statement.mnemonic, strlen(statement.mnemonic));
    char *shown = shown_text(text, &statement);
    Instruction *instruction = program_append(program, opcode, statement.mnemonic, shown);
    free(shown);
    instruction->pc = (uint32_t)(base + listed->address);
    if (listed->has_control)
        set_control_bits(listed->control, &instruction->control);
    else if (opcode != OP_NOP || listed->words == 0) // a file may be cut off inside its padding
        program->has_control_bits = false;
    if (listed->place)
        set_place(instruction, link_place(linker, listed->place, 0));
    if (!roles_apply(&statement, instruction, error))
        return false;
    keep_operands(linker, &statement, listed, base);
    return true;
}

static bool add_functions(Linker *linker, Error *error)
{
    const Listing *listing = linker->listing;
    for (size_t i = 0; i < linker->placed_count; i++) {
        Placement placement = linker->placed[i];
        const ListedFunction *function = &listing->functions[placement.function];
        for (size_t at = function->first; at < function->first + function->count; at++)
            if (!add_instruction(linker, &listing->instructions[at], placement.base, error))
                return error_locate(error, listing->name, listing->instructions[at].listing_line);
    }
    return true;
}

// A function inside a kernel's section is called $kernel$function.
static void label_functions(Linker *linker)
{
    for (size_t id = 0; id < linker->name_count; id++) {
        const ListedSymbol *symbol = linker->symbols[id];
        const char *name = listing_text(linker->listing, (TextId)id), *dollar = strrchr(name, '$');
        uint64_t address;
        if (!symbol || symbol->kind != SYMBOL_CODE || *name == '.' ||
            !find_symbol(linker, name, strlen(name), &address))
            continue;
        uint32_t index = sass_index_of(linker->program, address);
        if (index != NO_TARGET && index > 0)
            linker->program->instructions[index].label =
                demangle_into(linker->program, dollar ? dollar + 1 : name);
    }
}

// Bank 4 holds the addresses of __device__ variables. Without the module's data, each leads to a buffer of
// its own.
static void assume_variables(SassCode *code)
{
    enum { ADDRESS_BANK = 4 };
    uint64_t address;
    for (const Operand *at = code->operands; at < code->operands + code->operand_count; at++) {
        size_t slot = (uint16_t)at->value / sizeof address * sizeof address;
        if (at->kind != OPERAND_CONSTANT || at->bank != ADDRESS_BANK ||
            known_bytes_get(&code->banks[ADDRESS_BANK], slot, sizeof address, &address))
            continue;
        address = sass_add_buffer(code, (DeviceBuffer){.content = CONTENT_UNKNOWN});
        known_bytes_put(&code->banks[ADDRESS_BANK], slot, &address, sizeof address);
    }
}

// Only a listing of one kernel has them.
static void name_arrays(const Linker *linker)
{
    for (size_t i = 0; i < linker->listing->array_count; i++) {
        const ListedArray *array = &linker->listing->arrays[i];
        const char *name = listing_text(linker->listing, array->name);
        linker->program->instructions[array->instruction].array =
            (SharedArray){program_keep_text(linker->program, name, strlen(name)), array->start, array->size};
    }
}

static bool link_code(Linker *linker, size_t kernel, Error *error)
{
    index_symbols(linker);
    load_data(linker);
    linker->places_functions = true;
    place_function(linker, kernel);
    if (linker->code->snapshot)
        restore_variables(linker, linker->code->snapshot);
    relocate_data(linker);
    if (!add_functions(linker, error))
        return false;
    linker->places_functions = false;
    name_arrays(linker);
    label_functions(linker);
    assume_variables(linker->code);
    return true;
}

Program *sass_link(Listing *listing, size_t kernel, KernelArguments arguments, const SourceLoader *sources,
                   Error *error)
{
    Program *program = program_new(PROGRAM_SASS);
    Linker linker = {
        .listing = listing,
        .kernel = &listing->functions[kernel],
        .sources = sources,
        .program = program,
        .code = alloc_new(1, sizeof(SassCode)),
        .calls = alloc_new(interner_count(listing->places) + 1, sizeof(uint32_t)),
    };
    // Never NULL, so that an instruction without operands can point into it.
    linker.code->operands = alloc_reserve(NULL, &linker.code->operand_capacity, 1, sizeof(Operand));
    program->behaviour = linker.code;
    linker.code->snapshot = arguments.snapshot;
    program->free_behaviour = sass_code_free;
    program->name = demangle_into(program, listing_text(listing, linker.kernel->name));
    program->has_control_bits = true;

    bool linked = link_code(&linker, kernel, error);
    if (linked) {
        flow_analyse(program);
        place_subroutines(program, linker.code);
        resources_describe(program, linker.kernel);
        linked =
            arguments_bind(program, linker.kernel, arguments, error) || error_locate(error, listing->name, 0);
    }
    free(linker.symbols);
    free(linker.calls);
    free(linker.section_addresses);
    free(linker.placed);
    if (linked)
        return program;
    program_free(program);
    return NULL;
}
