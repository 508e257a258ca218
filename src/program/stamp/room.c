#include "program/stamp/room.h"

#include "base/alloc.h"
#include "gpu/occupancy.h"
#include "program/sass/code.h"

enum {
    UNIFORM_REGISTERS = 63,
    HIDDEN_REGISTERS = 2, // a kernel's count has so many that its code may not name
    WIDEST_OPERAND = 8,   // of the instructions whose operands stand for more registers than they show
};

// The last operand of the nearest instruction before `*index` that writes the register, or NULL.
static const Operand *source_of(const Program *program, size_t *index, Register reg)
{
    const SassCode *code = program->behaviour;
    while (reg != REGISTER_NONE && (*index)-- > 0)
        if (instruction_writes(&program->instructions[*index], reg))
            return &sass_operands(code, *index)[code->instructions[*index].operand_count - 1];
    return NULL;
}

// ptxas loads the callee's address from a bank of constants, at an offset that it puts in a register.
static bool calls_assert(const Program *program, size_t index)
{
    const SassCode *code = program->behaviour;
    const Operand *constant = code->instructions[index].operand_count
                                  ? source_of(program, &index, sass_operands(code, index)->reg)
                                  : NULL;
    if (!constant || constant->kind != OPERAND_CONSTANT)
        return false;
    const Operand *offset = source_of(program, &index, constant->reg);
    if (offset && offset->kind != OPERAND_INTEGER &&
        !(offset->kind == OPERAND_REGISTER && offset->reg == REGISTER_NONE))
        return false;
    uint64_t callee;
    return known_bytes_get(&code->banks[constant->bank],
                           (uint64_t)(constant->value + (offset ? offset->value : 0)), sizeof callee,
                           &callee) &&
           callee == ADDRESS_ASSERT;
}

static bool check_instruction(const Program *program, size_t index, Error *error)
{
    const Instruction *instruction = &program->instructions[index];
    const SassInstruction *sass = &((const SassCode *)program->behaviour)->instructions[index];
    Opcode opcode = instruction->opcode;
    if (opcode == OP_UNKNOWN)
        return error_set(error, "it has an unfamiliar instruction, %s", instruction->name);
    if (opcode == OP_SUST || opcode == OP_SUATOM || opcode == OP_SURED)
        return error_set(error, "it writes to a surface, which cannot be restored");
    if (opcode == OP_JMP || opcode == OP_JMX)
        return error_set(error, "it jumps to a fixed address");
    if (sass->target == 0 || (index == 0 && instruction->pipe == PIPE_CBU))
        return error_set(error, "its first instruction is a branch, or the target of one");
    // A failed assert ends the program before any copy runs.
    if (opcode == OP_CALL && mnemonic_has(instruction->mnemonic, "ABS") && !calls_assert(program, index))
        return error_set(error, "it calls a function outside its own code, as printf and malloc are");
    return true;
}

static void mark_used(const Instruction *instruction, const RegisterRange *ranges, unsigned count, bool *used)
{
    bool hides_some = instruction->pipe == PIPE_TMA || instruction->pipe == PIPE_TEX;
    for (const RegisterRange *range = ranges; range < ranges + count; range++) {
        bool is_uniform = range->first >= REGISTER_UR0 && range->first < REGISTER_P0;
        unsigned width = is_uniform && hides_some ? WIDEST_OPERAND : range->count;
        for (unsigned reg = range->first; reg < range->first + width && (!is_uniform || reg < REGISTER_P0);
             reg++)
            used[reg] = true;
    }
}

// The highest aligned run of `width` that is free, which is then used; false if there is none.
static bool take(bool *file, unsigned size, unsigned width, unsigned *first)
{
    for (*first = (size - width) / width * width; *first < size; *first -= width) {
        if (!file[*first] && !file[*first + width - 1]) {
            file[*first] = file[*first + width - 1] = true;
            return true;
        }
    }
    return false;
}

static bool keeps_occupancy(const SmLimits *sm, const Launch *launch, unsigned registers)
{
    BlockNeeds needs = occupancy_needs(launch);
    int before = occupancy_compute(sm, needs).blocks;
    needs.regs = (int)registers;
    return registers <= (unsigned)sm->max_thread_regs && occupancy_compute(sm, needs).blocks == before;
}

static void find_scoreboards(const Program *program, StampRoom *room)
{
    unsigned raised = 0;
    for (size_t i = 0; i < program->instruction_count; i++) {
        const Instruction *instruction = &program->instructions[i];
        raised |= 1U << instruction->control.write_scoreboard | 1U << instruction->control.read_scoreboard;
        if (instruction->class == CLASS_SCOREBOARD_WAIT)
            room->counted |= 1U << instruction->scoreboard_wait.scoreboard;
    }
    room->scoreboard = SCOREBOARD_NONE;
    for (unsigned scoreboard = 0; scoreboard < SCOREBOARD_COUNT; scoreboard++)
        if (!((raised | room->counted) >> scoreboard & 1))
            room->scoreboard = scoreboard;
}

bool room_find(const Program *program, const SmLimits *sm, const Launch *launch, StampRoom *room,
               Error *error)
{
    if (program->architecture < 75 || program->architecture > 90)
        return error_set(error, "its code is for sm_%u, and stamps exist for sm_75 to sm_90",
                         program->architecture);
    bool used[REGISTER_COUNT] = {0}, resizes = false;
    for (size_t i = 0; i < program->instruction_count; i++) {
        const Instruction *instruction = &program->instructions[i];
        if (!check_instruction(program, i, error))
            return false;
        resizes |= instruction->opcode == OP_USETMAXREG;
        mark_used(instruction, instruction->reads, instruction->read_count, used);
        if (!sets_stack_pointer(instruction))
            mark_used(instruction, instruction->writes, instruction->write_count, used);
    }
    unsigned own = MAX((unsigned)launch->regs, (unsigned)PROLOGUE_REGISTERS);
    *room = (StampRoom){.data = ((unsigned)launch->regs - HIDDEN_REGISTERS + 1) & ~1U};
    room->registers = MAX(own, room->data + 2 + HIDDEN_REGISTERS);
    room->has_pair = !resizes && keeps_occupancy(sm, launch, room->registers);
    if (!room->has_pair) {
        room->data = STACK_REGISTER;
        room->registers = own;
    }
    if (!room->has_pair && used[STACK_REGISTER])
        return error_set(error, "it has no register to spare, and one more would lower its occupancy");
    find_scoreboards(program, room);
    return (take(used + REGISTER_UR0, UNIFORM_REGISTERS, 2, &room->address) &&
            take(used + REGISTER_UR0, UNIFORM_REGISTERS, 1, &room->count) &&
            take(used + REGISTER_UP0, PREDICATE_COUNT, 1, &room->has_room)) ||
           error_set(error, "it leaves too few uniform registers free");
}
