// What a sketch's instruction reads and writes, and the address or the barrier that it names.
#include "base/alloc.h"
#include "program/sketch/compiler.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_OPERANDS = 12, ARRAY_SHIFT = 36, REGISTER_BYTES = 4, CONSTANT_BANK_BYTES = 64 << 10 };

typedef struct {
    SketchCompiler *compiler;
    const OpcodeInfo *info;
    Opcode opcode;
    unsigned data_registers; // that a value moved to or from memory fills
    Operands *operands;
    bool has_address;
    bool first_is_predicate;
    uint64_t array; // tells apart the pointers that addresses start from; 0 if there is none
} Reader;

static bool too_many(Reader *reader)
{
    return error_set(reader->compiler->error, "too many registers, or one past the last (R%d)",
                     SKETCH_REGISTERS - 1);
}

static bool is_zero_register(const char *name, size_t length)
{
    static const char *const names[] = {"RZ", "URZ", "PT", "UPT"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (length == strlen(names[i]) && text_starts(name, names[i]))
            return true;
    return false;
}

static bool refuse_register(const char *name, size_t length, Error *error)
{
    return error_set(error, "there is no register %.*s: they run from R0 to R%d, UR0 to UR%d and P0 to P6",
                     (int)MIN(length, 40), name, SKETCH_REGISTERS - 1, REGISTER_P0 - REGISTER_UR0 - 1);
}

static bool looks_like_register(const char *name, size_t length)
{
    size_t letters = strspn(name, "RrUuPp");
    size_t digits = strspn(name + letters, "-0123456789");
    return letters >= 1 && letters <= 2 && digits > 0 && letters + digits == length;
}

// Inside an expression a register is read, and counts as 0.
static bool resolve_in_operand(void *context, const char *name, ExprName *meaning, Error *error)
{
    Reader *reader = context;
    size_t length = strcspn(name, ".");
    Register reg = register_parse(name, length);
    if (reg != REGISTER_NONE) {
        if (!reader->array)
            reader->array = 1U + reg;
        return instruction_add_read(&reader->operands->uses, reg, 1) ||
               error_set(error, "too many registers");
    }
    if (is_zero_register(name, length) || text_starts(name, "sr_") || text_same(name, "inf") ||
        text_same(name, "qnan") || scope_resolve(&reader->compiler->scope, name, meaning, error))
        return true;
    if (looks_like_register(name, length))
        return refuse_register(name, length, error);
    return error_append(error, " (registers are R0, R1, ...)");
}

static bool touches_memory(const Reader *reader)
{
    OpcodeClass class = reader->info->class;
    return class == CLASS_LOAD || class == CLASS_STORE || class == CLASS_ATOMIC || class == CLASS_ASYNC_COPY;
}

static uint64_t array_of_name(const char *name, size_t length)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 31 + (unsigned char)text_lower(name[i]);
    return REGISTER_COUNT + 1U + hash % 60000;
}

static bool is_conditional(const SketchCompiler *compiler)
{
    uint32_t at = compiler->parent;
    while (at != STEP_NONE && compiler->steps->steps[at].kind == STEP_LOOP)
        at = compiler->steps->steps[at].parent;
    return at != STEP_NONE;
}

// `[tid * 4]`, `[R0 + 16]`, `a[gid * 4]`, `c[0x0][0x210]` or `desc[UR4][R2.64]`: the last brackets count.
static bool read_address(Reader *reader, char *text)
{
    Error *error = reader->compiler->error;
    char *open = strrchr(text, '['), *close = strchr(open, ']');
    if (!close || (close[1] && close[1] != '.' && close[1] != '|'))
        return error_set(error, "expected an address such as [R0] or [tid * 4], not '%.40s'", text);
    *close = '\0';
    reader->array = 0;
    Expr *address = expr_compile(open + 1, resolve_in_operand, reader, error);
    if (!address)
        return false;
    Step *step = &reader->operands->step;
    if (!touches_memory(reader)) {
        int64_t offset = 0;
        bool fixed = expr_slots_read(address) == 0 && expr_evaluate(address, NULL, &offset);
        expr_free(address);
        if (!text_starts(text + strspn(text, "-|"), "c["))
            return error_set(error, "%s takes no address; load the value first, with LDG or LDS",
                             reader->info->name);
        reader->operands->uses.reads_constant = fixed;
        reader->operands->uses.constant_address = (uint32_t)offset % CONSTANT_BANK_BYTES;
        return true;
    }
    if (reader->has_address && reader->info->class != CLASS_ASYNC_COPY) {
        expr_free(address);
        return error_set(error, "%s takes one address", reader->info->name);
    }
    reader->has_address = true;
    expr_free(step->value);
    step->value = address;
    if (reader->array && !(expr_slots_read(address) & SLOTS_BY_LANE)) {
        expr_free(address); // made of registers, so it counts as coalesced
        step->value = NULL;
    } else if (open > text && open[-1] != ']') {
        reader->array = array_of_name(text, (size_t)(open - text));
    }
    // A store that every warp makes to the same place shows a pattern of banks, and stands for no data.
    uint64_t slots = step->value ? expr_slots_read(step->value) & SLOTS_BY_THREAD : 0;
    bool is_pattern = slots <= UINT64_C(1) << SLOT_LANE && reader->info->class != CLASS_LOAD &&
                      !is_conditional(reader->compiler);
    if (step->value && !is_pattern)
        reader->operands->uses.array.name =
            program_keep_text(reader->compiler->program, text, (size_t)(open - text));
    bool has_arrays = reader->info->space != SPACE_SHARED && reader->info->space != SPACE_LOCAL &&
                      reader->info->space != SPACE_CONSTANT;
    step->base = has_arrays && step->value ? reader->array << ARRAY_SHIFT : 0;
    return true;
}

// `BAR 1, 64` and `NANOSLEEP 100` take expressions.
static bool read_argument(Reader *reader, const char *text, int position)
{
    SketchCompiler *compiler = reader->compiler;
    Step *step = &reader->operands->step;
    if (position > (step->kind == STEP_BARRIER || step->kind == STEP_MBARRIER || step->kind == STEP_BULK))
        return error_set(compiler->error, "%s has too many operands", reader->info->name);
    Expr *expr = expr_compile(text, scope_resolve, &compiler->scope, compiler->error);
    *(position == 0 ? &step->value : &step->threads) = expr;
    if (expr && expr_slots_read(expr) & SLOTS_BY_LANE)
        return error_set(compiler->error, "'%.40s' must be the same for all lanes of a warp", text);
    return expr != NULL;
}

static bool is_written(const Reader *reader, int position, bool is_predicate)
{
    OperandRoles roles = reader->info->roles;
    if (roles == ROLES_NONE || reader->has_address || position > 1)
        return false;
    if (position == 0)
        return true;
    // As a listing spells them: ISETP P0, P1, ...; IADD3 R0, P0, ...; SHFL PT, R1, ...
    if (is_predicate)
        return roles == ROLES_TWO_RESULTS || roles == ROLES_CARRY;
    return reader->first_is_predicate && (roles == ROLES_PRED_RESULT || reader->opcode == OP_SHFL);
}

static bool read_immediate(Reader *reader, const char *text, int position)
{
    Error *error = reader->compiler->error;
    if (position == 0 && reader->info->roles != ROLES_NONE)
        return error_set(error,
                         "%s writes its first operand, so that must be a register such as R1, not '%.40s'",
                         reader->info->name, text);
    if (reader->info->class == CLASS_BRANCH || reader->info->class == CLASS_CONVERGE ||
        reader->info->class == CLASS_SCOREBOARD_WAIT)
        return true;                                // a label, a convergence barrier or a counter
    char *wrapped = text_format("floor(%s)", text); // where fractions are allowed
    Expr *expr = expr_compile(wrapped, resolve_in_operand, reader, NULL);
    free(wrapped);
    if (!expr)
        expr = expr_compile(text, resolve_in_operand, reader, error);
    expr_free(expr);
    return expr != NULL;
}

// `wait_copies 1`, or `DEPBAR.LE SB0, 1` as a listing has it.
static bool read_pending_groups(Reader *reader, const char *text)
{
    enum { MOST_GROUPS = 15 };
    int64_t groups;
    if (text_starts(text, "SB") || text_starts(text, "gsb") || *text == '{')
        return true;
    if (!scope_evaluate(&reader->compiler->scope, text, &groups, reader->compiler->error))
        return false;
    reader->operands->uses.scoreboard_wait.at_most = (uint8_t)groups;
    return (groups >= 0 && groups <= MOST_GROUPS) ||
           error_set(reader->compiler->error, "a wait can leave 0 to %d groups unfinished", MOST_GROUPS);
}

static bool read_operand(Reader *reader, char *text, int position)
{
    Instruction *uses = &reader->operands->uses;
    StepKind kind = reader->operands->step.kind;
    if (kind >= STEP_BARRIER && kind < STEP_EXIT)
        return read_argument(reader, text, position);
    if (reader->info->class == CLASS_SCOREBOARD_WAIT || reader->info->class == CLASS_GROUP_WAIT)
        return read_pending_groups(reader, text);
    const char *name = text + strspn(text, "-+|~!");
    size_t length = strcspn(name, ".| \t");
    Register reg = register_parse(name, length);
    bool is_zero = is_zero_register(name, length);
    if ((reg != REGISTER_NONE || is_zero) && strpbrk(name, " \t") && !strpbrk(name + length, "+*-"))
        return error_set(reader->compiler->error, "put commas between the operands of '%.60s'", text);
    if (strchr(text, '['))
        return read_address(reader, text);
    if (reg == REGISTER_NONE && looks_like_register(name, length))
        return refuse_register(name, length, reader->compiler->error);
    if ((reg == REGISTER_NONE && !is_zero) || strpbrk(name, " \t"))
        return read_immediate(reader, text, position);

    bool is_predicate = is_zero ? text_lower(name[length - 1]) == 't' : reg >= REGISTER_P0;
    bool written = is_written(reader, position, is_predicate);
    reader->first_is_predicate |= position == 0 && is_predicate;
    if (is_zero)
        return true;
    unsigned count = is_predicate ? 1 : reader->data_registers;
    return (written ? instruction_add_write(uses, reg, count) : instruction_add_read(uses, reg, count)) ||
           too_many(reader);
}

// The end of the operand that starts at `text`: the next comma outside brackets.
static char *operand_end(char *text)
{
    int depth = 0;
    for (; *text && (*text != ',' || depth > 0); text++)
        depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
    return text;
}

static StepKind step_kind(const Reader *reader, const char *mnemonic)
{
    static const char *const asynchronous[] = {"SYNCS.INIT", "SYNCS.ARRIVE", "SYNCS.PHASECHK", "UBLKCP.S.G"};
    for (unsigned i = 0; i < COUNT_OF(asynchronous); i++)
        if (text_same(mnemonic, asynchronous[i]))
            return STEP_MBARRIER + i;
    if (touches_memory(reader))
        return STEP_ACCESS;
    switch (reader->info->class) {
    case CLASS_BARRIER:
        return STEP_BARRIER;
    case CLASS_SLEEP:
        return STEP_SLEEP;
    case CLASS_EXIT:
        return STEP_EXIT;
    default:
        return STEP_PLAIN;
    }
}

bool operands_read(SketchCompiler *compiler, Opcode opcode, const char *mnemonic, char *text,
                   Operands *operands)
{
    Reader reader = {
        .compiler = compiler, .info = opcode_info(opcode), .opcode = opcode, .operands = operands};
    reader.data_registers =
        touches_memory(&reader) ? MAX(1, mnemonic_access_bytes(mnemonic) / REGISTER_BYTES) : 1;
    operands->step.kind = step_kind(&reader, mnemonic);
    operands->uses.scoreboard_wait.scoreboard =
        opcode == OP_DEPBAR || mnemonic_has(mnemonic, "DEPBAR") ? 0 : SCOREBOARD_NONE;
    for (int position = 0; *text; position++) {
        char *end = operand_end(text);
        char *next = end + (*end != '\0');
        *end = '\0';
        char *operand = text_trim(text);
        if (!*operand && *next)
            return error_set(compiler->error, "an operand is missing between two commas");
        if (position == MAX_OPERANDS)
            return error_set(compiler->error, "more than %d operands", MAX_OPERANDS);
        if (*operand && !read_operand(&reader, operand, position))
            return false;
        text = next;
    }
    return true;
}
