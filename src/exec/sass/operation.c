#include "exec/sass/operation.h"

#include "base/alloc.h"
#include "exec/sass/numbers.h"

#include <fenv.h>

typedef struct {
    const RegisterLayout *layout;
    const KnownBytes *banks;
    SassOperation *operation;
} OperandDecoder;

static void cover(const RegisterRange *ranges, unsigned count, unsigned *plain, unsigned *uniform)
{
    for (unsigned i = 0; i < count; i++) {
        unsigned end = (unsigned)ranges[i].first + ranges[i].count;
        if (ranges[i].first < REGISTER_UR0)
            *plain = MAX(*plain, end);
        else if (ranges[i].first < REGISTER_P0)
            *uniform = MAX(*uniform, end - REGISTER_UR0);
    }
}

RegisterLayout operation_layout(const Program *program)
{
    enum { CALL_RESULT_END = 6 }; // a call that is skipped still sets R4 and R5
    unsigned plain = CALL_RESULT_END, uniform = 0, convergence = 0;
    for (size_t i = 0; i < program->instruction_count; i++) {
        const Instruction *instruction = &program->instructions[i];
        cover(instruction->reads, instruction->read_count, &plain, &uniform);
        cover(instruction->writes, instruction->write_count, &plain, &uniform);
    }
    const SassCode *code = program->behaviour;
    for (size_t i = 0; i < code->operand_count; i++)
        if (code->operands[i].kind == OPERAND_CONVERGENCE)
            convergence = MAX(convergence, (unsigned)code->operands[i].value + 1);
    return (RegisterLayout){(uint16_t)plain, (uint16_t)(plain + uniform),
                            (uint16_t)(plain + uniform + convergence)};
}

static OperandType operand_type_of(const SassOperation *operation)
{
    const Instruction *instruction = operation->instruction;
    const char *mnemonic = instruction->mnemonic;
    switch (operation->opcode) {
    case OP_F2F:
    case OP_F2I:
    case OP_FRND:
        return operation->from.bits == 64   ? TYPE_DOUBLE
               : operation->from.bits == 16 ? TYPE_HALVES
                                            : TYPE_SINGLE;
    case OP_MUFU:
        return mnemonic_has(mnemonic, "RCP64H") || mnemonic_has(mnemonic, "RSQ64H") ? TYPE_DOUBLE_HIGH
                                                                                    : TYPE_SINGLE;
    case OP_FLO:
        return TYPE_INTEGER;
    default:
        break;
    }
    char initial = *opcode_info(operation->opcode)->name;
    return initial == 'F'                   ? TYPE_SINGLE
           : initial == 'H'                 ? TYPE_HALVES
           : instruction->pipe == PIPE_FP64 ? TYPE_DOUBLE
                                            : TYPE_INTEGER;
}

static uint64_t real_bits(const OperandDecoder *decoder, double real)
{
    switch (decoder->operation->operand_type) {
    case TYPE_SINGLE:
        return single_bits((float)real);
    case TYPE_DOUBLE:
        return double_bits(real);
    case TYPE_DOUBLE_HIGH:
        return double_bits(real) >> 32;
    case TYPE_HALVES:
        return half_bits(real, operation_has(decoder->operation, MOD_BF16_V2));
    default:
        return real_to_integer(real, (NumberType){.bits = 64, .is_signed = true});
    }
}

static void set_signs(const OperandDecoder *decoder, const Operand *operand, Source *source)
{
    uint64_t all = source->words == 2 ? UINT64_MAX : UINT32_MAX;
    uint64_t signs = decoder->operation->operand_type == TYPE_HALVES && operand->halves != HALVES_FLOAT
                         ? 0x80008000
                         : all ^ all >> 1;
    bool is_integer = decoder->operation->operand_type == TYPE_INTEGER;
    source->keep = operand->absolute && !is_integer ? all & ~signs : all;
    source->flip = operand->invert || (operand->negate && is_integer) ? all : operand->negate ? signs : 0;
    source->add = operand->negate && is_integer;
    source->is_altered = source->keep != all || source->flip;
    source->value = ((source->value & source->keep) ^ source->flip) + source->add;
}

static Source register_source(const OperandDecoder *decoder, Register reg, unsigned words)
{
    return (Source){
        .index = reg == REGISTER_NONE ? NO_REGISTER : layout_index(decoder->layout, reg),
        .words = (uint8_t)words,
        .is_known = true,
    };
}

static Source decode_source(const OperandDecoder *decoder, const Operand *operand)
{
    Source source = register_source(decoder, operand->kind == OPERAND_REGISTER ? operand->reg : REGISTER_NONE,
                                    operand->words);
    source.halves = operand->halves;
    if (operand->kind == OPERAND_INTEGER) {
        source.value = (uint64_t)operand->value;
    } else if (operand->kind == OPERAND_REAL) {
        source.value = real_bits(decoder, operand->real);
    } else if (operand->kind == OPERAND_CONVERGENCE) {
        source.index = (uint16_t)(decoder->layout->convergence + operand->value);
        source.words = 1;
    } else if (operand->kind == OPERAND_CONSTANT) {
        const KnownBytes *bank = &decoder->banks[operand->bank];
        uint64_t offset = (uint64_t)operand->value;
        source.is_known = operand->reg == REGISTER_NONE && operand->uniform == REGISTER_NONE &&
                          known_bytes_get(bank, offset, MIN(operand->words, 2u) * 4, &source.value);
    } else if (operand->kind != OPERAND_REGISTER) {
        source.is_known = false;
    }
    set_signs(decoder, operand, &source);
    return source;
}

static Address decode_address(const OperandDecoder *decoder, const Operand *operand)
{
    unsigned words = operand->kind == OPERAND_CONSTANT ? 1 : MIN(operand->words, 2u);
    return (Address){
        .base = register_source(decoder, operand->reg, operand->narrow_base ? 1 : words),
        .uniform = register_source(decoder, operand->uniform, words),
        .scale = operand->scale,
        .offset = operand->value,
        .bank = operand->bank,
    };
}

static PredicateSource decode_condition(const Operand *operand)
{
    return (PredicateSource){operand->reg == REGISTER_NONE ? PREDICATE_TRUE
                                                           : (uint8_t)(operand->reg - REGISTER_P0),
                             operand->invert};
}

static void decode_results(const OperandDecoder *decoder, const Operand *operands)
{
    SassOperation *operation = decoder->operation;
    unsigned predicates = 0;
    for (unsigned i = 0; i < operation->sass->result_count; i++) {
        const Operand *operand = &operands[i];
        bool is_predicate = operand->kind == OPERAND_PREDICATE || operand->kind == OPERAND_PREDICATES;
        if (is_predicate && predicates < OPERATION_PREDICATE_RESULTS) {
            operation->predicate_results[predicates++] = decode_condition(operand).predicate;
        } else if (operand->kind == OPERAND_REGISTER || operand->kind == OPERAND_CONVERGENCE) {
            Source place = decode_source(decoder, operand);
            operation->result = place.index;
            operation->result_words = place.words;
        }
    }
}

static void decode_sources(const OperandDecoder *decoder, const Operand *operands)
{
    SassOperation *operation = decoder->operation;
    bool loads_constant = operation->opcode == OP_LDC || operation->opcode == OP_LDCU;
    unsigned addresses = 0, count = operation->sass->operand_count;
    for (unsigned i = operation->sass->result_count; i < count; i++) {
        const Operand *operand = &operands[i];
        if (operand->kind == OPERAND_PREDICATE || operand->kind == OPERAND_PREDICATES) {
            if (operation->condition_count < OPERATION_CONDITIONS)
                operation->conditions[operation->condition_count++] = decode_condition(operand);
        } else if (operand->kind == OPERAND_ADDRESS ||
                   (loads_constant && operand->kind == OPERAND_CONSTANT)) {
            if (addresses < COUNT_OF(operation->addresses))
                operation->addresses[addresses++] = decode_address(decoder, operand);
        } else if (operation->source_count == OPERATION_SOURCES) {
            operation->parameter = (uint32_t)operand->value;
        } else {
            Source source = decode_source(decoder, operand);
            // A pair of halves is written as two numbers, the high one first.
            if (decoder->operation->operand_type == TYPE_HALVES && operand->kind == OPERAND_REAL &&
                i + 1 < count && operands[i + 1].kind == OPERAND_REAL)
                source.value = source.value << 16 | real_bits(decoder, operands[++i].real);
            operation->sources[operation->source_count++] = source;
        }
    }
}

static void decode_modifiers(const char *mnemonic, SassOperation *operation)
{
#define MODIFIER_NAME(name) #name,
    static const char *const NAMES[] = {MODIFIER_LIST(MODIFIER_NAME)};
    static const struct {
        const char *name;
        int mode;
    } ROUNDINGS[] = {{"RZ", FE_TOWARDZERO},  {"TRUNC", FE_TOWARDZERO}, {"RM", FE_DOWNWARD},
                     {"FLOOR", FE_DOWNWARD}, {"RP", FE_UPWARD},        {"CEIL", FE_UPWARD}};
    for (unsigned i = 0; i < MOD_COUNT; i++)
        operation->modifiers |= (uint64_t)mnemonic_has(mnemonic, NAMES[i]) << i;
    for (size_t i = 0; i < COUNT_OF(ROUNDINGS); i++)
        if (mnemonic_has(mnemonic, ROUNDINGS[i].name))
            operation->rounding = ROUNDINGS[i].mode;
    roles_conversion_types(operation->opcode, mnemonic, &operation->to, &operation->from);
}

void operation_decode(const Program *program, size_t index, const RegisterLayout *layout,
                      const KnownBytes *banks, SassOperation *operation)
{
    const SassCode *code = program->behaviour;
    const Source zero = SOURCE_ZERO;
    const Address nowhere = {.base = zero, .uniform = zero};
    const PredicateSource never = {PREDICATE_TRUE, true};
    *operation = (SassOperation){
        .instruction = &program->instructions[index],
        .sass = &code->instructions[index],
        .operands = sass_operands(code, index),
        .opcode = roles_base_opcode(program->instructions[index].opcode),
        .guard = decode_condition(&code->instructions[index].guard),
        .result = NO_REGISTER,
        .predicate_results = {PREDICATE_TRUE, PREDICATE_TRUE},
        .sources = {zero, zero, zero},
        .conditions = {never, never, never},
        .addresses = {nowhere, nowhere},
        .rounding = FE_TONEAREST,
        .scale = 1,
    };
    decode_modifiers(operation->instruction->mnemonic, operation);
    operation->operand_type = operand_type_of(operation);
    OperandDecoder decoder = {layout, banks, operation};
    decode_results(&decoder, operation->operands);
    decode_sources(&decoder, operation->operands);
    operation_choose_handler(operation);
}
