#include "program/sass/roles.h"

#include "base/alloc.h"
#include "base/text.h"
#include "gpu/tensor_shape.h"

#include <stdlib.h>
#include <string.h>

enum { WORD_BITS = 32, MATRIX_DESCRIPTOR_WORDS = 4 };

// The operands that are neither predicates nor addresses, in order, results first.
typedef struct {
    Operand *at[STATEMENT_MAX_OPERANDS];
    unsigned count, results;
} Values;

Opcode roles_base_opcode(Opcode opcode)
{
    const OpcodeInfo *info = opcode_info(opcode);
    if (opcode == OP_S2UR || opcode == OP_CS2UR)
        return opcode == OP_S2UR ? OP_S2R : OP_CS2R;
    if (opcode == OP_UP2UR || opcode == OP_UR2UP)
        return opcode == OP_UP2UR ? OP_P2R : OP_R2P;
    if (info->pipe != PIPE_UNIFORM || info->name[0] != 'U')
        return opcode;
    return opcode_find(info->name + 1, strlen(info->name + 1));
}

void roles_conversion_types(Opcode opcode, const char *mnemonic, NumberType *to, NumberType *from)
{
    bool to_float = opcode != OP_F2I && opcode != OP_F2IP && opcode != OP_I2I;
    bool from_float = opcode != OP_I2F && opcode != OP_I2FP && opcode != OP_I2I;
    *to = (NumberType){.bits = WORD_BITS, .is_float = to_float, .is_signed = true};
    *from = (NumberType){.bits = WORD_BITS, .is_float = from_float, .is_signed = true};
    bool to_named = false;
    for (const char *dot = strchr(mnemonic, '.'); dot; dot = strchr(dot + 1, '.')) {
        bool is_bfloat = text_starts(dot + 1, "BF");
        char letter = text_upper(dot[1 + is_bfloat]);
        unsigned long bits = letter && strchr("FSU", letter) ? strtoul(dot + 2 + is_bfloat, NULL, 10) : 0;
        if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
            continue;
        NumberType type = {(uint8_t)bits, letter == 'F', letter != 'U', is_bfloat};
        bool is_result = to_float == from_float ? !to_named : type.is_float == to_float;
        *(is_result ? to : from) = type;
        to_named = true;
    }
    if (opcode == OP_FRND)
        *from = *to;
}

unsigned roles_count_results(Opcode opcode, const Statement *statement)
{
    const Operand *operands = statement->operands;
    unsigned count = 0, total = statement->count;
    switch (opcode_info(opcode)->roles) {
    case ROLES_NONE:
        return 0;
    case ROLES_RESULT:
        count = 1;
        break;
    case ROLES_TWO_RESULTS:
        count = 2;
        break;
    case ROLES_CARRY:
        for (count = 1; count < MIN(total, 3) && operands[count].kind == OPERAND_PREDICATE;)
            count++;
        break;
    case ROLES_PRED_RESULT:
        while (count < MIN(total, 2) && operands[count].kind == OPERAND_PREDICATE)
            count++;
        count++;
        break;
    case ROLES_VOTE:
        count = total ? MIN(total - 1, 2) : 0;
        break;
    }
    for (unsigned i = 0; i < MIN(count, total); i++)
        if (operands[i].kind == OPERAND_ADDRESS || operands[i].kind == OPERAND_CONSTANT)
            return i;
    return MIN(count, total);
}

static void set_words(Values *values, unsigned index, unsigned words)
{
    if (index < values->count)
        values->at[index]->words = (uint8_t)CLAMP(words, 1, UINT8_MAX);
}

static void set_all_words(Values *values, unsigned words)
{
    for (unsigned i = 0; i < values->count; i++)
        set_words(values, i, words);
}

// D, A, B, C. A warpgroup's B is a descriptor, and so may its A be.
static void set_matrix_words(Values *values, const Instruction *instruction)
{
    TensorShape shape;
    if (!tensor_shape_parse(instruction->mnemonic, &shape))
        return;
    unsigned accumulator = tensor_words(shape.m, shape.n, shape.result_bits);
    unsigned a = tensor_words(shape.m, shape.k, shape.input_bits) >> shape.sparse;
    if (instruction->opcode == OP_HMMA && shape.m == 8) { // a step of Volta's m8n8k4
        set_all_words(values, 2);
        return;
    }
    set_words(values, 0, accumulator);
    set_words(values, 1, a);
    set_words(values, 2, tensor_words(shape.n, shape.k, shape.input_bits));
    bool a_is_descriptor = values->count > 1 && values->at[1]->kind == OPERAND_OTHER;
    set_words(values, a_is_descriptor ? 2 : 3, accumulator);
}

// The second result takes the first two components, and the first result the rest.
static void set_texture_words(Values *values)
{
    const Operand *last = values->at[values->count - 1];
    unsigned components = last->kind == OPERAND_INTEGER ? (unsigned)__builtin_popcount(last->value & 15) : 4;
    set_words(values, 0, components > 2 ? components - 2 : 1);
    set_words(values, 1, MIN(components, 2));
}

// PR stands for the predicates up to the last in the mask.
static void set_predicate_words(Values *values)
{
    const Operand *last = values->count ? values->at[values->count - 1] : NULL;
    uint32_t mask = last && last->kind == OPERAND_INTEGER ? (uint32_t)last->value : UINT32_MAX;
    for (unsigned i = 0; i < values->count; i++)
        if (values->at[i]->kind == OPERAND_PREDICATES)
            set_words(values, i, MIN(WORD_BITS - (unsigned)__builtin_clz(mask | 1), PREDICATE_COUNT));
}

static void set_value_words(Values *values, const Instruction *instruction)
{
    const char *mnemonic = instruction->mnemonic;
    Opcode opcode = roles_base_opcode(instruction->opcode);
    unsigned named_words = mnemonic_access_bytes(mnemonic) / 4;
    NumberType to, from;
    switch (opcode) {
    case OP_IMAD:
        set_words(values, 0, mnemonic_has(mnemonic, "WIDE") ? 2 : 1);
        set_words(values, 3, mnemonic_has(mnemonic, "WIDE") || mnemonic_has(mnemonic, "HI") ? 2 : 1);
        return;
    case OP_F2F:
    case OP_F2I:
    case OP_I2F:
    case OP_FRND:
        roles_conversion_types(opcode, mnemonic, &to, &from);
        set_words(values, 0, to.bits / WORD_BITS);
        set_words(values, 1, from.bits / WORD_BITS);
        return;
    case OP_CS2R:
        set_words(values, 0, mnemonic_has(mnemonic, "32") ? 1 : 2);
        return;
    case OP_FADD2:
    case OP_FMUL2:
    case OP_FFMA2:
        for (unsigned i = 0; i < values->count; i++)
            set_words(values, i, values->at[i]->halves == HALVES_FLOAT ? 1 : 2);
        return;
    case OP_LEPC:
    case OP_CALL:
    case OP_RET:
    case OP_BRX:
    case OP_BRXU:
    case OP_JMX:
        set_words(values, 0, 2);
        return;
    case OP_MATCH:
        set_words(values, 1, named_words);
        return;
    case OP_SYNCS:
        set_all_words(values, named_words);
        set_words(values, 0, values->results && mnemonic_has(mnemonic, "TRANS64") ? 2 : named_words);
        return;
    case OP_P2R:
    case OP_R2P:
        set_predicate_words(values);
        return;
    case OP_SHF:
        return;
    default:
        break;
    }
    if (instruction->pipe == PIPE_TENSOR)
        set_matrix_words(values, instruction);
    else if (instruction->pipe == PIPE_TEX && values->results == 2)
        set_texture_words(values);
    else if (instruction->pipe == PIPE_FP64 || named_words > 1)
        set_all_words(values, instruction->pipe == PIPE_FP64 ? 2 : named_words);
}

// An address's `words` is that of the whole pointer. The first of LDGSTS's two is in shared memory.
static void set_address_words(Statement *statement, const Instruction *instruction)
{
    bool wide = mnemonic_has(instruction->mnemonic, "E");
    for (unsigned i = 0; i < statement->count; i++)
        if (statement->operands[i].kind == OPERAND_ADDRESS && wide &&
            !(instruction->opcode == OP_LDGSTS && i == 0))
            statement->operands[i].words = 2;
}

static bool add_range(Instruction *instruction, bool is_result, Register reg, unsigned words)
{
    return reg == REGISTER_NONE ||
           (is_result ? instruction_add_write : instruction_add_read)(instruction, reg, words);
}

static bool add_registers(Instruction *instruction, const Operand *operand, bool is_result)
{
    switch (operand->kind) {
    case OPERAND_REGISTER:
        return add_range(instruction, is_result, operand->reg, operand->words);
    case OPERAND_PREDICATE:
        return add_range(instruction, is_result, operand->reg, 1);
    case OPERAND_PREDICATES:
        return add_range(instruction, is_result, operand->reg, operand->words);
    case OPERAND_ADDRESS:
        return add_range(instruction, false, operand->reg, operand->narrow_base ? 1 : operand->words) &&
               add_range(instruction, false, operand->uniform, operand->words) &&
               add_range(instruction, false, operand->descriptor, 2);
    case OPERAND_CONSTANT:
        instruction->reads_constant = instruction->space != SPACE_CONSTANT;
        instruction->constant_address = (uint32_t)operand->bank << 16 | (uint16_t)operand->value;
        return add_range(instruction, false, operand->reg, 1) &&
               add_range(instruction, false, operand->uniform, 1);
    default:
        return add_range(instruction, false, operand->descriptor,
                         instruction->class == CLASS_GROUP_MMA ? MATRIX_DESCRIPTOR_WORDS : 1);
    }
}

static void set_ports(const Values *values, Instruction *instruction)
{
    unsigned sources = values->count - values->results;
    for (unsigned port = 0; port < MIN(sources, INSTRUCTION_PORTS); port++) {
        const Operand *operand = values->at[values->results + port];
        if (operand->kind != OPERAND_REGISTER || operand->reg >= REGISTER_UR0)
            continue;
        instruction->ports[port] = operand->reg;
        instruction->control.reuse |= (uint8_t)(operand->reuse << port);
    }
}

// An H100's counters put S2R on the ADU for these, and on the LSU for a thread's own indices.
static bool reads_block_index(const Values *values)
{
    const Operand *source = values->count == 2 ? values->at[1] : NULL;
    return source && source->kind == OPERAND_SPECIAL &&
           (text_starts(source->name, "SR_CTAID") || text_starts(source->name, "SR_Cga"));
}

static void set_scoreboard_wait(const Statement *statement, ScoreboardWait *wait)
{
    for (unsigned i = 0; i < statement->count; i++) {
        const Operand *operand = &statement->operands[i];
        if (operand->kind == OPERAND_SCOREBOARD)
            wait->scoreboard = (uint8_t)operand->value;
        else if (operand->kind == OPERAND_SCOREBOARDS)
            wait->zero_mask = (uint8_t)operand->value;
        else if (operand->kind == OPERAND_INTEGER)
            wait->at_most = (uint8_t)operand->value;
    }
}

bool roles_apply(Statement *statement, Instruction *instruction, Error *error)
{
    unsigned results = roles_count_results(instruction->opcode, statement);
    Values values = {0};
    for (unsigned i = 0; i < statement->count; i++) {
        Operand *operand = &statement->operands[i];
        if (operand->kind == OPERAND_PREDICATE || operand->kind == OPERAND_ADDRESS)
            continue;
        operand->words = 1;
        values.at[values.count++] = operand;
        values.results += i < results;
    }
    set_value_words(&values, instruction);
    set_address_words(statement, instruction);
    set_ports(&values, instruction);
    if (instruction->pipe == PIPE_LSU && reads_block_index(&values))
        instruction->pipe = PIPE_ADU;
    OpcodeClass class = instruction->class;
    if (class == CLASS_SCOREBOARD_WAIT || class == CLASS_GROUP_WAIT || class == CLASS_GROUP_MMA)
        set_scoreboard_wait(statement, &instruction->scoreboard_wait);

    bool fits = add_registers(instruction, &statement->guard, false);
    for (unsigned i = 0; fits && i < statement->count; i++)
        fits = add_registers(instruction, &statement->operands[i], i < results);
    return fits || error_set(error, "%s names more registers than there are", statement->mnemonic);
}

bool sass_append_text(Program *program, const char *text, Error *error)
{
    Statement statement;
    if (!statement_parse(text + strspn(text, " "), NULL, &statement, error))
        return false;
    Opcode opcode = opcode_find(statement.mnemonic, strlen(statement.mnemonic));
    return roles_apply(&statement, program_append(program, opcode, statement.mnemonic, text), error);
}
