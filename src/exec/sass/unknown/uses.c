#include "exec/sass/unknown/uses.h"

#include "base/alloc.h"
#include "exec/sass/compute.h"
#include "exec/sass/handlers.h"

#include <stdlib.h>
#include <string.h>

enum { PASS_LIMIT = 64, USE_REAL = USE_SINGLE | USE_DOUBLE, USE_ANY = UINT8_MAX };

// The uses that each register's present value has yet to meet.
typedef struct {
    uint8_t of[REGISTER_COUNT];
} Uses;

typedef struct {
    const SassOperation *operations;
    size_t count;
    Uses **at_target;            // by instruction; NULL where no branch or call leads
    Uses after_calls, at_starts; // where a return may lead, and where any other jump by register
    bool has_grown;
    bool decides_from[SPACE_COUNT]; // some load from that space decides
} UseAnalysis;

bool uses_pass_through(const SassOperation *operation)
{
    Handler *run = operation->run;
    if (operation->opcode == OP_FSETP) // which may test the high word of a double
        return operation->sources[1].index == NO_REGISTER;
    if (operation->lanewise)
        return operation->opcode == OP_F2I || (operation->operand_type == TYPE_INTEGER &&
                                               operation->opcode != OP_I2F && operation->opcode != OP_I2FP);
    return run == compute_move || run == compute_select || run == compare_integers ||
           run == predicates_look_up || run == predicates_to_register || run == predicates_from_register ||
           run == collective_shuffle || run == collective_vote || run == collective_match ||
           run == collective_reduce || run == collective_pick;
}

static bool merge(Uses *restrict into, const Uses *restrict from, uint8_t mask)
{
    uint8_t added = 0;
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++) {
        added |= from->of[reg] & mask & (uint8_t)~into->of[reg];
        into->of[reg] |= from->of[reg] & mask;
    }
    return added != 0;
}

static void add_use(Uses *uses, Register first, unsigned count, unsigned use)
{
    for (unsigned i = 0; first != REGISTER_NONE && i < count; i++)
        uses->of[first + i] |= (uint8_t)use;
}

static bool permutes_upper_half(const SassOperation *operation, unsigned source, unsigned result_use)
{
    uint64_t selector = operation->sources[1].value;
    bool reads = !source_is_fixed(&operation->sources[1]);
    for (unsigned byte = 0; byte < (result_use & USE_UPPER_HALF ? 4 : 2); byte++)
        reads |= (selector >> 4 * byte & 6) == 2 * source + 2;
    return reads;
}

// ptxas keeps a bool, a char or a short in the lower half of a register, beside whatever was there.
static bool reads_upper_half(const SassOperation *operation, unsigned source, unsigned result_use)
{
    const Instruction *instruction = operation->instruction;
    bool result_needs = result_use & USE_UPPER_HALF || instruction->write_count > 1 ||
                        operation->result_words > 1 || operation->predicate_results[0] != PREDICATE_TRUE ||
                        operation_has(operation, MOD_HI);
    switch (operation->opcode) {
    case OP_PRMT:
        return !operation->lanewise || permutes_upper_half(operation, source, result_use);
    case OP_LOP3:
        return result_needs &&
               !(operation->parameter == TABLE_AND && source_is_fixed(&operation->sources[1]) &&
                 operation->sources[1].value <= UINT16_MAX);
    case OP_MOV:
    case OP_R2UR:
    case OP_SEL:
    case OP_IADD:
    case OP_IADD3:
    case OP_VIADD:
    case OP_IMAD:
        return result_needs;
    default:
        return strstr(instruction->mnemonic, "16x2") && instruction->space == SPACE_NONE
                   ? result_needs
                   : instruction->class != CLASS_STORE || instruction->access_bytes > 2;
    }
}

static unsigned real_use(const SassOperation *operation, unsigned result_use)
{
    if (operation->run == compute_move || operation->run == compute_select ||
        operation->run == collective_shuffle)
        return result_use & USE_REAL;
    return operation->operand_type == TYPE_SINGLE ? USE_SINGLE
           : operation->operand_type == TYPE_DOUBLE || operation->operand_type == TYPE_DOUBLE_HIGH
               ? USE_DOUBLE
               : 0;
}

static void add_reads(Uses *uses, const SassOperation *operation, unsigned result_use)
{
    const Instruction *instruction = operation->instruction;
    bool decides = instruction->class == CLASS_BRANCH || instruction->class == CLASS_EXIT ||
                   instruction->space != SPACE_NONE;
    bool is_global = instruction->space == SPACE_GLOBAL || instruction->space == SPACE_GENERIC;
    unsigned steers = result_use & USE_STEERS, predicate_use = decides ? USE_STEERS : steers;
    unsigned value_use = (uses_pass_through(operation) ? steers : 0) | real_use(operation, result_use);
    add_use(uses, operation->sass->guard.reg, 1, predicate_use);
    for (unsigned i = operation->sass->result_count, source = 0; i < operation->sass->operand_count; i++) {
        const Operand *operand = &operation->operands[i];
        unsigned address_use = USE_UPPER_HALF | (is_global ? USE_STEERS : 0);
        if (operand->kind == OPERAND_PREDICATE || operand->kind == OPERAND_PREDICATES) {
            add_use(uses, operand->reg, operand->words, predicate_use);
        } else if (operand->kind == OPERAND_REGISTER) {
            add_use(uses, operand->reg, operand->words,
                    value_use | (reads_upper_half(operation, source, result_use) ? USE_UPPER_HALF : 0));
        } else {
            unsigned words = operand->kind == OPERAND_ADDRESS ? operand->words : 1;
            add_use(uses, operand->reg, operand->narrow_base ? 1 : words, address_use);
            add_use(uses, operand->uniform, words, address_use);
        }
        source += operand->kind != OPERAND_PREDICATE;
    }
}

// A branch round the slow path of a division, or round a failed assert, is safe to guess.
static void add_deciding_reads(const UseAnalysis *analysis, Uses *uses, const SassOperation *operation,
                               unsigned result_use)
{
    const Instruction *instruction = operation->instruction;
    bool is_rare = operation->sass->guess == GUESS_SKIP_CALL || operation->sass->guess == GUESS_SKIP_ALARM;
    bool steers = (instruction->pipe == PIPE_CBU && !is_rare) || instruction->class == CLASS_BULK_COPY ||
                  instruction->class == CLASS_BARRIER || instruction->opcode == OP_SYNCS ||
                  instruction->space == SPACE_TEXTURE;
    bool is_near = instruction->space == SPACE_SHARED || instruction->space == SPACE_LOCAL;
    bool is_read_back =
        is_near && instruction->class != CLASS_LOAD && analysis->decides_from[instruction->space];
    unsigned value_use = steers || is_read_back || result_use & USE_DECIDES ? USE_DECIDES : 0;
    unsigned address_use = instruction->space != SPACE_NONE ? USE_DECIDES : value_use;
    add_use(uses, operation->sass->guard.reg, 1, address_use);
    for (unsigned i = operation->sass->result_count; i < operation->sass->operand_count; i++) {
        const Operand *operand = &operation->operands[i];
        add_use(uses, operand->reg, operand->narrow_base ? 1 : operand->words,
                operand->kind == OPERAND_REGISTER ? value_use : address_use);
        add_use(uses, operand->uniform, operand->words, address_use);
    }
}

// A bulk copy names only the first of a run of uniform registers: addresses, an mbarrier and coordinates.
static void add_bulk_reads(Uses *uses, const SassOperation *operation)
{
    enum { LONGEST_RUN = 7 };
    for (unsigned i = 0;
         operation->instruction->class == CLASS_BULK_COPY && i < operation->sass->operand_count; i++) {
        const Operand *operand = &operation->operands[i];
        if (operand->kind == OPERAND_ADDRESS && operand->uniform != REGISTER_NONE)
            add_use(uses, operand->uniform,
                    MIN(i == 0 ? LONGEST_RUN : 2U, (unsigned)(REGISTER_P0 - operand->uniform)),
                    USE_UPPER_HALF | USE_DECIDES);
    }
}

// Returns the uses of the results, which a write without a guard ends.
static uint8_t take_writes(Uses *uses, const SassOperation *operation)
{
    const Instruction *instruction = operation->instruction;
    uint8_t result_use = 0;
    for (unsigned i = 0; i < instruction->write_count; i++) {
        RegisterRange range = instruction->writes[i];
        for (Register reg = range.first; reg < range.first + range.count; reg++)
            result_use |= uses->of[reg];
        if (operand_is_true(&operation->sass->guard) && operation->opcode != OP_R2P)
            memset(uses->of + range.first, 0, range.count);
    }
    return result_use;
}

// Turns the uses at the next instruction into those after this one, wherever it leads.
static void join_successors(UseAnalysis *analysis, const SassOperation *operation, Uses *uses)
{
    const SassInstruction *sass = operation->sass;
    if (operation->opcode == OP_CALL)
        analysis->has_grown |= merge(&analysis->after_calls, uses, USE_ANY & ~USE_REAL);
    if (!sass->falls_through) {
        analysis->has_grown |= merge(&analysis->at_starts, uses, USE_STEERS | USE_DECIDES);
        *uses = (Uses){0};
    }
    if (sass->target != NO_TARGET) {
        merge(uses, analysis->at_target[sass->target], USE_ANY);
    } else if (operation->opcode == OP_RET) {
        merge(uses, &analysis->after_calls, USE_ANY);
    } else if (operation->instruction->class == CLASS_BRANCH) {
        merge(uses, &analysis->at_starts, USE_ANY);
        add_use(uses, REGISTER_R0, REGISTER_P0, USE_UPPER_HALF);
    }
}

static void run_pass(UseAnalysis *analysis, uint8_t *result_uses)
{
    Uses uses = {0};
    analysis->has_grown = false;
    for (size_t i = analysis->count; i-- > 0;) {
        const SassOperation *operation = &analysis->operations[i];
        join_successors(analysis, operation, &uses);
        result_uses[i] = take_writes(&uses, operation);
        add_reads(&uses, operation, result_uses[i]);
        add_deciding_reads(analysis, &uses, operation, result_uses[i]);
        add_bulk_reads(&uses, operation);
        Space space = operation->instruction->space;
        if (result_uses[i] & USE_DECIDES && !analysis->decides_from[space])
            analysis->decides_from[space] = analysis->has_grown = true;
        if (operation->instruction->class == CLASS_ASYNC_COPY && analysis->decides_from[SPACE_SHARED])
            result_uses[i] |= USE_DECIDES;
        if (analysis->at_target[i])
            analysis->has_grown |= merge(analysis->at_target[i], &uses, USE_ANY);
    }
}

uint8_t *uses_find(const SassOperation *operations, size_t count)
{
    UseAnalysis analysis = {operations, count, alloc_new(count, sizeof(Uses *)), .has_grown = true};
    uint8_t *result_uses = alloc_new(count, 1);
    for (size_t i = 0; i < count; i++) {
        uint32_t target = operations[i].sass->target;
        if (target != NO_TARGET && !analysis.at_target[target])
            analysis.at_target[target] = alloc_new(1, sizeof(Uses));
    }
    for (unsigned pass = 0; analysis.has_grown && pass < PASS_LIMIT; pass++)
        run_pass(&analysis, result_uses);
    for (size_t i = 0; i < count; i++) {
        result_uses[i] |= analysis.has_grown ? USE_UPPER_HALF : 0; // the one use that must not be missed
        free(analysis.at_target[i]);
    }
    free(analysis.at_target);
    return result_uses;
}
