// The machine code as a listing's texts, lines and data.
#include "base/text.h"
#include "program/cuda/machine.h"

#include <inttypes.h>
#include <math.h>

static bool is_jump(const Emitted *emitted)
{
    return strcmp(emitted->format, "BRA %") == 0 || strcmp(emitted->format, "EXIT") == 0;
}

// Whether running off the end of `from` comes to the same as the jump.
static bool falls_to(const MachineCode *machine, size_t from, const Emitted *jump)
{
    size_t next = from + 1, count = machine->graph->blocks.count;
    while (next < count && !machine->code[next].count && !(jump->count && next == jump->args[0].value))
        next++;
    if (jump->count || next == count)
        return jump->count && next == jump->args[0].value;
    return !jump->guard.kind && strcmp(machine->code[next].items[0].format, "EXIT") == 0 &&
           !machine->code[next].items[0].guard.kind;
}

// `if (c) break;` jumps over a jump. The second takes the guard instead.
static bool guard_next_block(MachineCode *machine, size_t index, const Emitted *jump)
{
    Code *arm = &machine->code[index + 1];
    bool is_bare = jump->guard.kind && jump->count && arm->count &&
                   machine->graph->blocks.items[index + 1]->before.count == 1 &&
                   falls_to(machine, index + 1, jump);
    for (size_t at = 0; is_bare && at < arm->count; at++)
        is_bare = !arm->items[at].guard.kind &&
                  (is_jump(&arm->items[at]) || text_starts(arm->items[at].format, "BREAK"));
    for (size_t at = 0; is_bare && at < arm->count; at++) {
        arm->items[at].guard = jump->guard;
        arm->items[at].guard.negate ^= true;
    }
    return is_bare;
}

static void drop_needless_jumps(MachineCode *machine)
{
    for (size_t i = machine->graph->blocks.count - 1; i-- > 0;) {
        Code *code = &machine->code[i];
        code->count -=
            falls_to(machine, i, &LIST_LAST(*code)) || guard_next_block(machine, i, &LIST_LAST(*code));
    }
}

static void add_real(Arg arg, Buffer *out)
{
    double value = node_as_real(&(Node){.words = arg.words, .value = arg.value});
    value = arg.absolute ? fabs(value) : value;
    value = arg.negate ? -value : value;
    if (isfinite(value))
        buffer_printf(out, "%.*g", arg.words == 2 ? 17 : 9, value);
    else
        buffer_add(out, isnan(value) ? "+QNAN" : value < 0 ? "-INF" : "+INF");
}

static void add_arg(Arg arg, const uint32_t *addresses, Buffer *out)
{
    int64_t number = arg.words == 2 ? (int64_t)arg.value : (int32_t)arg.value;
    const char *sign = arg.negate ? "-" : "", *bar = arg.absolute ? "|" : "";
    if (arg.kind == ARG_REGISTER)
        buffer_printf(out, "%s%sR%" PRIu64 "%s", sign, bar, arg.value, bar);
    else if (arg.kind == ARG_PREDICATE)
        buffer_printf(out, "%sP%c", arg.negate ? "!" : "",
                      arg.value < PREDICATE_REGISTERS ? '0' + (int)arg.value : 'T');
    else if (arg.kind == ARG_BANK)
        buffer_printf(out, "%s%sc[0x%" PRIx64 "][0x%" PRIx64 "]%s", sign, bar, arg.value >> 16,
                      arg.value & UINT16_MAX, bar);
    else if (arg.kind == ARG_BLOCK)
        buffer_printf(out, "0x%x", addresses[arg.value]);
    else if (arg.kind == ARG_REAL)
        add_real(arg, out);
    else if (number < 0 && number > -(1 << 24))
        buffer_printf(out, "-0x%" PRIx64, (uint64_t)-number);
    else
        buffer_printf(out, arg.value ? "0x%" PRIx64 : "RZ", arg.value);
}

static PlaceId place_of(Listing *listing, const Origin *origin)
{
    if (!origin || !origin->token)
        return 0;
    return listing_add_place(listing, origin->token->file, strlen(origin->token->file), origin->token->line,
                             place_of(listing, origin->call));
}

static void add_instruction(Listing *listing, const Emitted *emitted, const uint32_t *addresses)
{
    Buffer text = {0};
    const Arg *arg = emitted->args;
    if (emitted->guard.kind) {
        buffer_add_char(&text, '@');
        add_arg(emitted->guard, addresses, &text);
        buffer_add_char(&text, ' ');
    }
    for (const char *at = emitted->format; *at; at++) {
        if (*at == '%')
            add_arg(*arg++, addresses, &text);
        else
            buffer_add_char(&text, *at);
    }
    const Object *array =
        emitted->effect && emitted->effect->space == SPACE_SHARED ? emitted->effect->object : NULL;
    uint32_t index = (uint32_t)listing->instruction_count;
    if (array && !array->is_dynamic)
        ARRAY_PUSH(listing->arrays, listing->array_count, listing->array_capacity,
                   (ListedArray){index, interner_add_text(listing->texts, array->name->text), array->address,
                                 array->size});
    ListedInstruction listed = {interner_add_text(listing->texts, text.data), index * INSTRUCTION_BYTES,
                                .place = place_of(listing, &emitted->origin), .has_control = true};
    ARRAY_PUSH(listing->instructions, listing->instruction_count, listing->instruction_capacity, listed);
    buffer_free(&text);
}

static uint32_t add_section(Listing *listing, const char *name)
{
    ARRAY_PUSH(listing->sections, listing->section_count, listing->section_capacity,
               (ListedSection){.name = interner_add_text(listing->texts, name)});
    return (uint32_t)listing->section_count - 1;
}

static void add_symbol(Listing *listing, SymbolKind kind, const char *name, uint32_t section, uint32_t offset)
{
    ARRAY_PUSH(listing->symbols, listing->symbol_count, listing->symbol_capacity,
               (ListedSymbol){kind, interner_add_text(listing->texts, name), 0, section, offset});
}

// What the source gives no value stays unknown, as the host may fill it.
static void add_data(const MachineCode *machine, Listing *listing)
{
    uint32_t constants = add_section(listing, ".nv.constant3"),
             addresses = add_section(listing, ".nv.constant4");
    for (size_t i = 0; i < machine->objects.count; i++) {
        const Object *object = machine->objects.items[i];
        bool is_global = object->space == SPACE_GLOBAL;
        uint32_t section = is_global ? add_section(listing, ".nv.global") : constants;
        if (object->data)
            known_bytes_put(&listing->sections[section].data, is_global ? 0 : object->address, object->data,
                            object->size);
        char name[32];
        text_print(name, sizeof name, "$%zu", i);
        if (is_global) {
            add_symbol(listing, SYMBOL_DATA, name, section, 0);
            add_symbol(listing, SYMBOL_USE, name, addresses, object->address);
        }
    }
    add_symbol(listing, SYMBOL_USE, "vprintf", addresses, machine->space_bytes[SPACE_GLOBAL]);
}

void write_listing(MachineCode *machine, Listing *listing)
{
    size_t count = machine->graph->blocks.count;
    uint32_t *addresses = compiler_allocate(machine->compiler, count + 1, sizeof *addresses);
    drop_needless_jumps(machine);
    for (size_t i = 0; i < count; i++)
        addresses[i + 1] = addresses[i] + (uint32_t)machine->code[i].count * INSTRUCTION_BYTES;
    for (size_t i = 0; i < count; i++)
        for (size_t at = 0; at < machine->code[i].count; at++)
            add_instruction(listing, &machine->code[i].items[at], addresses);
    add_data(machine, listing);
}
