#include "program/sass/resources.h"

#include "base/alloc.h"
#include "program/sass/code.h"

enum {
    RESERVED_SHARED_BYTES = 1024, // from sm_90 on, linked code counts the system's part among the kernel's
    SPARE_REGISTERS = 2,          // ptxas reports this many more than the code names
    BLOCK_BARRIERS = 16,
};

DriverConstants resources_driver_constants(unsigned architecture)
{
    if (architecture >= 100)
        return (DriverConstants){0x360, 0x370, 0x2f0, 0x2f8, 0x37c, 0x2ac, 0x380};
    return (DriverConstants){0x0, 0xc, 0x18, 0x20, 0x28, 0x2c, architecture >= 90 ? 0x210 : 0x160};
}

uint32_t resources_reserved_shared(unsigned architecture)
{
    return architecture >= 90 ? RESERVED_SHARED_BYTES : 0;
}

// Each generation keeps the stack pointer, the memory descriptor and the parameters elsewhere in bank 0.
static unsigned guess_architecture(const SassCode *code)
{
    unsigned architecture = 90;
    for (size_t i = 0; i < code->operand_count; i++) {
        const Operand *operand = &code->operands[i];
        if (operand->kind != OPERAND_CONSTANT || operand->bank != 0)
            continue;
        if (operand->value == resources_driver_constants(100).stack_top && i <= 1)
            return 100;
        if (operand->value == 0x118)
            return 80;
        if (operand->value >= resources_driver_constants(75).parameters && operand->value < 0x200)
            architecture = 75;
    }
    return architecture;
}

static int32_t count_registers(const Program *program)
{
    unsigned count = 1;
    for (size_t i = 0; i < program->instruction_count; i++) {
        const Instruction *instruction = &program->instructions[i];
        for (unsigned w = 0; w < instruction->write_count; w++)
            if (instruction->writes[w].first < REGISTER_UR0)
                count = MAX(count, (unsigned)instruction->writes[w].first + instruction->writes[w].count);
    }
    return (int32_t)MIN(count + SPARE_REGISTERS, UINT8_MAX);
}

static int32_t count_barriers(const Program *program, const SassCode *code)
{
    int32_t count = 0;
    for (size_t i = 0; i < program->instruction_count; i++) {
        if (program->instructions[i].opcode != OP_BAR || code->instructions[i].operand_count == 0)
            continue;
        const Operand *number = sass_operands(code, i);
        count =
            MAX(count, number->kind == OPERAND_INTEGER ? (int32_t)(number->value & 15) + 1 : BLOCK_BARRIERS);
    }
    return count;
}

void resources_describe(Program *program, const ListedFunction *kernel)
{
    SassCode *code = program->behaviour;
    program->architecture = kernel->architecture;
    if (!program->architecture) {
        program->architecture = guess_architecture(code);
        program_assume(program, "The listing names no architecture; its constants look like those of sm_%u.",
                       program->architecture);
    }
    if (!program->has_control_bits)
        program_doubt(program, CONFIDENCE_MEDIUM,
                      "The listing has no encodings, so no control bits: waits follow from register "
                      "dependences. List it with cuobjdump -sass or nvdisasm -hex to keep them.");
    ProgramLaunch *launch = &program->launch;
    *launch = kernel->launch;
    if (launch->registers == PROGRAM_UNKNOWN)
        launch->registers = count_registers(program);
    if (launch->barriers == PROGRAM_UNKNOWN)
        launch->barriers = count_barriers(program, code);
    if (program->architecture >= 90 && !kernel->is_unlinked && launch->shared_bytes >= RESERVED_SHARED_BYTES)
        launch->shared_bytes -= RESERVED_SHARED_BYTES;
    code->parameter_base = kernel->parameter_base
                               ? kernel->parameter_base
                               : resources_driver_constants(program->architecture).parameters;
}
