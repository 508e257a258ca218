// Holds spliced code against what a disassembler makes of it.
#include "program/sass/code.h"
#include "program/stamp/splice.h"

#include <string.h>

static bool same_ranges(const RegisterRange *one, unsigned count, const RegisterRange *other,
                        unsigned other_count)
{
    return count == other_count && memcmp(one, other, count * sizeof *one) == 0;
}

static bool is_copy(const Instruction *copy, const Instruction *original)
{
    return strcmp(copy->mnemonic, original->mnemonic) == 0 &&
           copy->control.wait_mask == original->control.wait_mask &&
           same_ranges(copy->reads, copy->read_count, original->reads, original->read_count) &&
           same_ranges(copy->writes, copy->write_count, original->writes, original->write_count);
}

// Until the kernel's own code starts, every register and P0 are free.
static bool may_write(const StampRoom *room, Register reg, bool has_started)
{
    return reg == room->data || (room->has_pair && reg == room->data + 1) ||
           reg == REGISTER_UR0 + room->address || reg == REGISTER_UR0 + room->address + 1 ||
           reg == REGISTER_UR0 + room->count || reg == REGISTER_UP0 + room->has_room ||
           (!has_started && (reg < PROLOGUE_REGISTERS - 2 || reg == REGISTER_P0));
}

static bool is_harmless(const StampRoom *room, const Instruction *instruction, bool has_started)
{
    for (const RegisterRange *range = instruction->writes;
         range < instruction->writes + instruction->write_count; range++)
        if (range->count > 1 || !may_write(room, range->first, has_started))
            return false;
    if (instruction->space != SPACE_NONE)
        return instruction->opcode == OP_STG &&
               instruction_reads(instruction, (Register)(REGISTER_UR0 + room->address + 1));
    return instruction->opcode != OP_UNKNOWN && !strstr(instruction->text, "INVALID") &&
           !strchr(instruction->text, '?');
}

bool splice_check(const Splice *splice, const Program *program, const Program *listed, Error *error)
{
    if (listed->instruction_count != splice->count)
        return error_set(error, "its stamped code disassembles to %zu instructions, not %zu",
                         listed->instruction_count, splice->count);
    uint32_t last_origin = 0;
    for (size_t i = 0; i < splice->count; i++) {
        const Instruction *instruction = &listed->instructions[i];
        Spliced about = splice->about[i];
        bool has_started = last_origin > 0 && last_origin + 1 < program->instruction_count;
        if (splice_target_of(listed, i) != about.target ||
            !(about.origin == NO_ORIGIN ? is_harmless(&splice->room, instruction, has_started)
                                        : is_copy(instruction, &program->instructions[about.origin])))
            return error_set(error, "its stamped code does not disassemble as it should: %s at 0x%04x",
                             instruction->text, instruction->pc);
        last_origin = about.origin == NO_ORIGIN ? last_origin : about.origin;
    }
    return true;
}
