#include "program/sass/signature.h"

#include "base/alloc.h"
#include "base/text.h"
#include "program/sass/code.h"
#include "program/sass/roles.h"

#include <stdlib.h>
#include <string.h>

enum { PARAMETER_WORDS = CONSTANT_BANK_BYTES / 4 };
enum { USED_AS_POINTER = 1, USED_AS_FLOAT = 2, USED_AS_DOUBLE = 4, USED_AS_COUNT = 8, USED = 16 };

// One pass in program order, which follows each parameter word through copies and address arithmetic.
typedef struct {
    uint32_t base;
    uint32_t origin[REGISTER_COUNT]; // 1 + the parameter word that a register derives from, or 0
    uint8_t uses[PARAMETER_WORDS];
    uint32_t bytes_read;
} Scan;

static uint32_t origin_of(const Scan *scan, const Operand *operand)
{
    if (operand->kind == OPERAND_CONSTANT && operand->bank == 0 && operand->value >= scan->base &&
        operand->value < CONSTANT_BANK_BYTES)
        return 1 + (uint32_t)(operand->value - scan->base) / 4;
    return operand->kind == OPERAND_REGISTER && operand->reg != REGISTER_NONE ? scan->origin[operand->reg]
                                                                              : 0;
}

static void note_use(Scan *scan, uint32_t origin, unsigned use)
{
    if (origin && origin <= PARAMETER_WORDS)
        scan->uses[origin - 1] |= (uint8_t)use;
}

// Addresses are compared without sign.
static bool is_signed_order(const Instruction *instruction)
{
    const char *mnemonic = instruction->mnemonic;
    return roles_base_opcode(instruction->opcode) == OP_ISETP && !strstr(mnemonic, ".U") &&
           !mnemonic_has(mnemonic, "EQ") && !mnemonic_has(mnemonic, "NE");
}

static void note_uses(Scan *scan, const Instruction *instruction, const Operand *operand)
{
    uint32_t origin = origin_of(scan, operand);
    if (origin && operand->kind == OPERAND_CONSTANT) {
        scan->bytes_read = MAX(scan->bytes_read, (uint32_t)(operand->value - scan->base) + 1);
        for (unsigned word = 0; word < MAX(operand->words, mnemonic_access_bytes(instruction->mnemonic) / 4);
             word++)
            note_use(scan, origin + word, USED);
    }
    if (instruction->pipe == PIPE_FMA || instruction->opcode == OP_FSETP || instruction->opcode == OP_MUFU)
        note_use(scan, origin, USED_AS_FLOAT);
    if (is_signed_order(instruction))
        note_use(scan, origin, USED_AS_COUNT);
    if (instruction->pipe == PIPE_FP64)
        note_use(scan, origin, USED_AS_DOUBLE);
    if (operand->kind != OPERAND_ADDRESS || operand->words != 2)
        return;
    Register base =
        operand->uniform != REGISTER_NONE && scan->origin[operand->uniform] ? operand->uniform : operand->reg;
    if (base != REGISTER_NONE && scan->origin[base] % 2 == 1)
        note_use(scan, scan->origin[base], USED_AS_POINTER);
}

// The origin of a result: that of the copied source, or of the addend that would be a base address.
static uint32_t result_origin(const Scan *scan, Opcode opcode, const Operand *sources, unsigned count,
                              bool carries)
{
    uint32_t origin = 0;
    switch (opcode) {
    case OP_MOV:
    case OP_LDC:
    case OP_LDCU:
    case OP_R2UR:
    case OP_SEL:
        return count > 0 ? origin_of(scan, &sources[0]) : 0;
    case OP_IMAD:
        return count > 2 ? origin_of(scan, &sources[2]) : 0;
    case OP_LEA:
        return count > 1 && carries ? origin_of(scan, &sources[1]) : 0;
    case OP_IADD:
    case OP_IADD3:
        for (unsigned i = 0; carries && i < count; i++)
            origin = origin_of(scan, &sources[i]) % 2 == 1 ? origin_of(scan, &sources[i]) : origin;
        return origin;
    default:
        return 0;
    }
}

static void scan_instruction(Scan *scan, const Program *program, size_t index)
{
    const SassCode *code = program->behaviour;
    const Instruction *instruction = &program->instructions[index];
    const Operand *operands = sass_operands(code, index);
    unsigned results = code->instructions[index].result_count,
             count = code->instructions[index].operand_count;
    for (unsigned i = results; i < count; i++)
        note_uses(scan, instruction, &operands[i]);
    bool carries = instruction->write_count > 1 || instruction->is_wide;
    uint32_t origin = result_origin(scan, roles_base_opcode(instruction->opcode), operands + results,
                                    count - results, carries);
    for (unsigned w = 0; w < instruction->write_count; w++)
        for (unsigned i = 0; i < instruction->writes[w].count; i++)
            scan->origin[instruction->writes[w].first + i] = origin && w == 0 ? origin + i : 0;
}

// Marks the parameters that the demangled name shows to be pointers or reals.
static void scan_name(Scan *scan, const char *name, const ListedFunction *kernel)
{
    size_t index = kernel->parameter_count;
    int depth = 0;
    for (size_t at = text_ends(name, ")") ? strlen(name) : 0; at-- > 1 && index > 0;) {
        bool ends_type = (name[at] == ')' && depth == 0) || (name[at] == ',' && depth == 1);
        depth += (name[at] == ')' || name[at] == '>') - (name[at] == '(' || name[at] == '<');
        if (depth == 0)
            return;
        if (!ends_type)
            continue;
        uint32_t origin = 1 + kernel->parameters[--index].offset / 4;
        note_use(scan, origin, name[at - 1] == '*' ? USED_AS_POINTER : 0);
        note_use(scan, origin, at >= 5 && text_starts(name + at - 5, "float") ? USED_AS_FLOAT : 0);
        note_use(scan, origin, at >= 6 && text_starts(name + at - 6, "double") ? USED_AS_DOUBLE : 0);
    }
}

static void add_parameter(Signature *signature, const Scan *scan, Parameter place)
{
    unsigned uses = scan->uses[place.offset / 4];
    const char *kind = place.size == 1 ? "i8" : place.size == 2 ? "i16" : NULL;
    if (place.size == 4)
        kind = uses & USED_AS_FLOAT ? "f32" : "i32";
    else if (place.size == 8)
        kind = uses & USED_AS_POINTER ? "ptr" : uses & USED_AS_DOUBLE ? "f64" : "i64";
    uint32_t last_word = MIN((place.offset + MAX(place.size, 1U) - 1) / 4, PARAMETER_WORDS - 1U);
    ARRAY_PUSH(signature->parameters, signature->count, signature->capacity,
               (GuessedParameter){place, kind, !kind && !(scan->uses[last_word] & USED)});
}

Signature signature_guess(const Program *program, const ListedFunction *kernel)
{
    Signature signature = {0};
    Scan *scan = alloc_new(1, sizeof *scan);
    scan->base = ((const SassCode *)program->behaviour)->parameter_base;
    for (size_t i = 0; i < program->instruction_count; i++)
        scan_instruction(scan, program, i);
    for (uint32_t word = 0; word < PARAMETER_WORDS; word += 2)
        if ((scan->uses[word] | scan->uses[word + 1]) & USED_AS_COUNT)
            scan->uses[word] &= (uint8_t)~USED_AS_POINTER;
    scan_name(scan, program->name, kernel);
    signature.bytes_read = scan->bytes_read;
    for (size_t i = 0; i < kernel->parameter_count; i++)
        add_parameter(&signature, scan, kernel->parameters[i]);
    for (uint32_t offset = 0, size; !kernel->has_layout && offset < scan->bytes_read; offset += size) {
        size = offset % 8 == 0 && scan->uses[offset / 4] & (USED_AS_POINTER | USED_AS_DOUBLE) ? 8 : 4;
        add_parameter(&signature, scan, (Parameter){offset, size});
    }
    for (uint32_t word = 0; word < PARAMETER_WORDS; word += 2)
        if (scan->uses[word] & USED_AS_POINTER)
            ARRAY_PUSH(signature.pointers, signature.pointer_count, signature.pointer_capacity, word * 4);
    free(scan);
    return signature;
}

char *signature_text(const Signature *signature)
{
    enum { SHOWN = 24 };
    Buffer text = {0};
    for (size_t i = 0; i < MIN(signature->count, SHOWN); i++) {
        const GuessedParameter *parameter = &signature->parameters[i];
        const char *kind = parameter->kind;
        buffer_add(&text, i ? " " : "");
        if (kind)
            buffer_printf(&text, "%s%s", kind, *kind == 'i' ? ":N" : *kind == 'f' ? ":X" : "");
        else
            buffer_printf(&text, "<the fields of a %u-byte structure>", parameter->place.size);
    }
    buffer_add(&text, signature->count > SHOWN ? " ..." : "");
    return buffer_take(&text);
}

void signature_free(Signature *signature)
{
    free(signature->parameters);
    free(signature->pointers);
}
