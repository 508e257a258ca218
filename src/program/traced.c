#include "program/traced.h"

#include "base/alloc.h"
#include "base/text.h"
#include "gpu/tensor_shape.h"
#include "program/demangle.h"

#include <stdlib.h>
#include <string.h>

TracedKernel *traced_new(void)
{
    TracedKernel *kernel = alloc_new(1, sizeof *kernel);
    atomic_init(&kernel->references, 1);
    kernel->launch = program_unknown_launch();
    return kernel;
}

void traced_release(void *behaviour)
{
    TracedKernel *kernel = behaviour;
    if (!kernel || atomic_fetch_sub(&kernel->references, 1) > 1)
        return;
    for (size_t i = 0; i < kernel->instruction_count; i++)
        free(kernel->instructions[i].mnemonic);
    for (size_t i = 0; i < kernel->warp_count; i++)
        free(kernel->warps[i].steps);
    free(kernel->instructions);
    free(kernel->warps);
    free(kernel->addresses);
    free(kernel->name);
    free(kernel);
}

static int order_of(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_instructions(const void *a, const void *b)
{
    return order_of(((const TracedInstruction *)a)->pc, ((const TracedInstruction *)b)->pc);
}

static int compare_warps(const void *first, const void *second)
{
    const TracedWarp *a = first, *b = second;
    return a->block != b->block ? order_of(a->block, b->block) : order_of(a->warp, b->warp);
}

void traced_finish(TracedKernel *kernel)
{
    size_t count = kernel->instruction_count, size = sizeof *kernel->instructions;
    TracedInstruction *sorted = alloc_copy(kernel->instructions, count * size);
    qsort(sorted, count, size, compare_instructions);
    uint32_t *places = alloc_new(count, sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[i] = (uint32_t)((TracedInstruction *)bsearch(&kernel->instructions[i], sorted, count, size,
                                                            compare_instructions) -
                               sorted);
    for (TracedWarp *warp = kernel->warps; warp < kernel->warps + kernel->warp_count; warp++)
        for (size_t i = 0; i < warp->step_count; i++)
            warp->steps[i].instruction = places[warp->steps[i].instruction];
    free(places);
    free(kernel->instructions);
    kernel->instructions = sorted;
    qsort(kernel->warps, kernel->warp_count, sizeof *kernel->warps, compare_warps);
}

const TracedWarp *traced_find_warp(const TracedKernel *kernel, uint64_t block, uint32_t warp)
{
    TracedWarp key = {.block = block, .warp = warp};
    return bsearch(&key, kernel->warps, kernel->warp_count, sizeof key, compare_warps);
}

// A trace names only the first register of a wide result.
static unsigned result_words(const Instruction *instruction)
{
    TensorShape shape;
    if (instruction->pipe == PIPE_TENSOR && tensor_shape_parse(instruction->mnemonic, &shape))
        return MAX(1, tensor_words(shape.m, shape.n, shape.result_bits));
    if (instruction->space != SPACE_NONE)
        return MAX(1, instruction->access_bytes / 4u);
    return instruction->pipe == PIPE_FP64 || mnemonic_has(instruction->mnemonic, "WIDE") ? 2 : 1;
}

static void add_names(Buffer *text, const Register *registers, unsigned count, bool is_first)
{
    char name[REGISTER_NAME_SIZE];
    for (unsigned i = 0; i < count; i++)
        buffer_printf(text, "%s %s", is_first && i == 0 ? "" : ",",
                      registers[i] == REGISTER_NONE ? "RZ" : register_name(registers[i], name));
}

static void append(Program *program, const TracedInstruction *traced)
{
    Buffer text = {0};
    buffer_add(&text, traced->mnemonic);
    add_names(&text, traced->results, traced->result_count, true);
    add_names(&text, traced->sources, traced->source_count, traced->result_count == 0);
    Opcode opcode = opcode_find(traced->mnemonic, strlen(traced->mnemonic));
    Instruction *instruction = program_append(program, opcode, traced->mnemonic, buffer_text(&text));
    buffer_free(&text);
    instruction->pc = traced->pc;
    if (instruction->space != SPACE_NONE && traced->access_bytes)
        instruction->access_bytes = traced->access_bytes;
    for (unsigned i = 0; i < traced->result_count; i++)
        if (traced->results[i] != REGISTER_NONE)
            instruction_add_write(instruction, traced->results[i], result_words(instruction));
    for (unsigned i = 0; i < traced->source_count; i++) {
        if (traced->sources[i] != REGISTER_NONE)
            instruction_add_read(instruction, traced->sources[i], 1);
        if (i < INSTRUCTION_PORTS && traced->sources[i] < REGISTER_UR0)
            instruction->ports[i] = traced->sources[i];
    }
    if (opcode == OP_UNKNOWN)
        program_doubt(program, CONFIDENCE_LOW, "The unfamiliar opcode %s is timed as integer arithmetic.",
                      instruction->name);
    if (opcode == OP_BAR)
        program_assume(program,
                       "A trace does not name its barriers; each is taken to be for the whole block.");
}

Program *traced_program(TracedKernel *kernel)
{
    Program *program = program_new(PROGRAM_TRACE);
    atomic_fetch_add(&kernel->references, 1);
    program->behaviour = kernel;
    program->free_behaviour = traced_release;
    program->name = demangle_into(program, kernel->name ? kernel->name : "");
    program->architecture = kernel->architecture;
    program->launch = kernel->launch;
    program_doubt(program, CONFIDENCE_MEDIUM,
                  "An instruction trace has no times, control bits or predicates: the timing is the model's, "
                  "and waits follow from the registers that it names.");
    for (size_t i = 0; i < kernel->instruction_count; i++)
        append(program, &kernel->instructions[i]);
    return program;
}
