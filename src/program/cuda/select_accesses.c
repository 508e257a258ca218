// The instructions for loads, stores, atomics and printf.
#include "program/cuda/selector.h"
#include "program/sass/resources.h"

enum { DATA_BANK = 3, ADDRESS_BANK = 4 }; // as nvcc uses them

void select_pointer(Selector *s, const Node *node)
{
    DriverConstants driver = resources_driver_constants(s->machine->architecture);
    Arg offset = word_of(s, node->in[0], 0), low = new_register(s->machine, 1);
    if (node->space == SPACE_GLOBAL) {
        Arg start = bank_arg(ADDRESS_BANK, node->object->address, 2);
        if (node_equals(node->in[0], 0))
            locate(s, node, start);
        else
            EMIT(s, "IMAD.WIDE %, %, 0x1, %", 1, result_of(s, node), offset, start);
        return;
    }
    EMIT(s, "IADD3 %, %, %, RZ", 1, low, offset, immediate(node->object ? node->object->address : 0));
    s->locations[node->place] = (Location){
        {low,
         bank_arg(0, 4 + (node->space == SPACE_SHARED ? driver.shared_window : driver.local_window), 1)}};
}

static int32_t offset_of(const Node *access)
{
    return (int32_t)access->value +
           (access->object && access->space != SPACE_GLOBAL ? (int32_t)access->object->address : 0);
}

static const char *address_format(Selector *s, const Node *access)
{
    int32_t offset = offset_of(access);
    const char *base = access->in[0]->words == 2 ? "%.64" : "%";
    return offset ? compiler_format(s->machine->compiler, "[%s+%s0x%x]", base, offset < 0 ? "-" : "",
                                    offset < 0 ? 0U - (unsigned)offset : (unsigned)offset)
                  : compiler_format(s->machine->compiler, "[%s]", base);
}

static const char *space_letters(Space space)
{
    static const char *const letters[SPACE_COUNT] = {[SPACE_GLOBAL] = "G.E",
                                                     [SPACE_GENERIC] = ".E",
                                                     [SPACE_SHARED] = "S",
                                                     [SPACE_LOCAL] = "L",
                                                     [SPACE_CONSTANT] = "C"};
    return letters[space];
}

static const char *modifiers_of(Selector *s, const Node *access)
{
    static const char *const widths[][2] = {
        {".U8", ".S8"}, {".U16", ".S16"}, {"", ""}, {".64", ".64"}, {".128", ".128"}};
    bool is_strong = access->is_volatile && (access->space == SPACE_GLOBAL || access->space == SPACE_GENERIC);
    return compiler_format(s->machine->compiler, "%s%s%s", space_letters(access->space),
                           widths[__builtin_ctz(access->size)][access->arithmetic == ARITHMETIC_SIGNED],
                           is_strong ? ".STRONG.SYS" : "");
}

// Bytes and halves are packed into words.
static Arg stored_data(Selector *s, const Node *store)
{
    Arg words[4];
    unsigned each = store->size / (store->count - 1);
    for (unsigned byte = 0; byte < store->size; byte += MIN(each, 4U)) {
        Arg part = word_of(s, store->in[1 + byte / each], byte % each / 4), *word = &words[byte / 4];
        unsigned shift = 4 * (byte % 4),
                 selector = (0x3210U & ((1U << shift) - 1)) | (0x7654U << shift & 0xffff);
        *word = byte % 4 == 0 ? part
                              : EMIT(s, "PRMT %, %, %, %", 1, new_register(s->machine, 1), *word,
                                     immediate(selector), part)
                                    ->args[0];
    }
    return gather_words(s, words, MAX(store->size / 4U, 1U), true);
}

static Emitted *emit_atomic(Selector *s, const Node *node, Arg address)
{
    const char *operation = node->format, *place = address_format(s, node);
    bool is_extreme = *operation == 'M', is_long = node->words == 2, has_second = node->count > 2;
    const char *type = node->arithmetic == ARITHMETIC_REAL && *operation == 'A'
                           ? (is_long ? ".F64.RN" : ".F32.FTZ.RN")
                       : node->arithmetic == ARITHMETIC_SIGNED && is_extreme ? (is_long ? ".S64" : ".S32")
                       : is_long                                             ? ".64"
                                                                             : "";
    Compiler *compiler = s->machine->compiler;
    if (node->space == SPACE_LOCAL || node->space == SPACE_CONSTANT)
        compiler_fail(compiler, node->origin.token, "an atomic works only on global or shared memory");
    if (node->space == SPACE_SHARED && !node->uses && !is_long && strcmp(operation, "ADD") == 0 &&
        node_equals(node->in[1], 1) && s->machine->architecture >= 80)
        return EMIT(s, compiler_format(compiler, "ATOMS.POPC.INC.32 RZ, %s", place), 0, address);
    Arg args[] = {result_of(s, node), address, register_of(s, node->in[1]),
                  has_second ? register_of(s, node->in[2]) : (Arg){0}};
    if (node->space == SPACE_GLOBAL && !node->uses && *operation != 'C' && *operation != 'E')
        return emit_args(s,
                         compiler_format(compiler, "RED%s.E.%s%s.STRONG.GPU %s, %%",
                                         s->machine->architecture >= 90 ? "G" : "", operation, type, place),
                         0, args + 1, 2);
    const char *format =
        compiler_format(compiler, "ATOM%s.%s%s%s %%, %s, %%%s", space_letters(node->space), operation, type,
                        node->space == SPACE_SHARED ? "" : ".STRONG.GPU PT,", place, has_second ? ", %" : "");
    return emit_args(s, format, 1, args, 3U + has_second);
}

void select_access(Selector *s, const Node *node)
{
    Compiler *compiler = s->machine->compiler;
    int32_t offset = offset_of(node);
    if (node->space == SPACE_CONSTANT && node->kind == NODE_LOAD && node_equals(node->in[0], 0) &&
        node->size >= 4 && offset >= 0 && offset < 1 << 16) {
        locate(s, node, bank_arg(DATA_BANK, (uint32_t)offset, node->words));
        return;
    }
    Arg guard = node->guard ? predicate_of(s, node->guard) : (Arg){0}, address = register_of(s, node->in[0]);
    Emitted *emitted;
    if (node->kind == NODE_ATOMIC) {
        emitted = emit_atomic(s, node, address);
    } else if (node->kind == NODE_STORE) {
        Arg data = stored_data(s, node);
        emitted =
            EMIT(s, compiler_format(compiler, "ST%s %s, %%", modifiers_of(s, node), address_format(s, node)),
                 0, address, data);
    } else {
        const char *format =
            compiler_format(compiler, "LD%s %%, %s%s", modifiers_of(s, node),
                            node->space == SPACE_CONSTANT ? "c[0x3]" : "", address_format(s, node));
        emitted = EMIT(s, format, 1, result_of(s, node), address);
    }
    emitted->effect = node;
    set_guard(s, emitted, guard);
}

// vprintf takes the format in R4 and the arguments in R6. Its own address follows the variables'.
void select_printf(Selector *s, const Node *node)
{
    static const char *const moves[] = {"MOV R4, %", "MOV R5, %", "MOV R6, %", "MOV R7, %"};
    s->machine->calls = true;
    for (unsigned i = 0; i < COUNT_OF(moves); i++)
        EMIT(s, moves[i], 0, word_of(s, node->in[i / 2], i % 2))->is_fixed = true;
    EMIT(s, "LDC.64 R8, %", 0, bank_arg(ADDRESS_BANK, s->machine->space_bytes[SPACE_GLOBAL], 2))->is_fixed =
        true;
    emit_args(s, "CALL.ABS.NOINC R8", 0, NULL, 0)->is_fixed = true;
}
