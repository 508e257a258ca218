// Too few registers: the least used live in local memory, and every use of one is a load or a store.
#include "base/alloc.h"
#include "program/sketch/compiler.h"

enum { SPILL_BYTES = 4, USUAL_TRIPS = 10 }; // a loop counts for ten passes, as compilers' estimates do

static double weight_of(const SketchSteps *steps, const Step *step)
{
    double weight = 1;
    for (uint32_t outer = step->parent; outer != STEP_NONE; outer = steps->steps[outer].parent)
        weight *= steps->steps[outer].kind == STEP_LOOP ? USUAL_TRIPS : 1;
    return weight;
}

static void add_uses(double uses[SKETCH_REGISTERS], const RegisterRange *ranges, unsigned count,
                     double weight)
{
    for (unsigned i = 0; i < count; i++)
        for (unsigned reg = ranges[i].first;
             reg < ranges[i].first + ranges[i].count && reg < SKETCH_REGISTERS; reg++)
            uses[reg] += weight;
}

void spills_choose(Spills *spills, const Program *program, int limit)
{
    const SketchSteps *steps = program->behaviour;
    double uses[SKETCH_REGISTERS] = {0};
    for (const Step *step = steps->steps; step->kind != STEP_END; step++) {
        if (step->kind > STEP_EXIT)
            continue;
        const Instruction *instruction = &program->instructions[step->instruction];
        add_uses(uses, instruction->reads, instruction->read_count, weight_of(steps, step));
        add_uses(uses, instruction->writes, instruction->write_count, weight_of(steps, step));
    }
    for (int reg = 0; reg < SKETCH_REGISTERS; reg++)
        spills->used_count += uses[reg] > 0;
    for (; spills->used_count - spills->spilled_count > limit; spills->spilled_count++) {
        int least = -1;
        for (int reg = 0; reg < SKETCH_REGISTERS; reg++)
            if (uses[reg] > 0 && !spills->spilled[reg] && (least < 0 || uses[reg] <= uses[least]))
                least = reg;
        spills->spilled[least] = true;
    }
}

static void add_spill(SketchCompiler *compiler, Opcode opcode, Register reg)
{
    uint64_t offset = 0;
    for (Register lower = 0; lower < reg; lower++)
        offset += compiler->spills->spilled[lower] ? SPILL_BYTES : 0;
    char text[48];
    if (opcode == OP_LDL)
        text_print(text, sizeof text, "LDL R%u, [%u] (spill)", reg, (unsigned)offset);
    else
        text_print(text, sizeof text, "STL [%u], R%u (spill)", (unsigned)offset, reg);
    uint32_t index = (uint32_t)compiler->program->instruction_count;
    Instruction *instruction = program_append(compiler->program, opcode, opcode_info(opcode)->name, text);
    instruction->line = (uint32_t)compiler->line;
    if (opcode == OP_LDL)
        instruction_add_write(instruction, reg, 1);
    else
        instruction_add_read(instruction, reg, 1);
    compiler_add_step(compiler, (Step){.kind = STEP_ACCESS, .instruction = index, .base = offset});
}

void spills_add(SketchCompiler *compiler, Opcode load_or_store, const RegisterRange *ranges, unsigned count)
{
    if (!compiler->spills->spilled_count)
        return;
    double uses[SKETCH_REGISTERS] = {0};
    add_uses(uses, ranges, count, 1);
    for (int reg = 0; reg < SKETCH_REGISTERS; reg++)
        if (uses[reg] > 0 && compiler->spills->spilled[reg])
            add_spill(compiler, load_or_store, (Register)reg);
}
