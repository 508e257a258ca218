#include "formats/trace/trace_code.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

#define ID_SEVERAL (ID_NONE - 1)

typedef struct Listed {
    InstructionLabel label;
    uint32_t index; // in the trace: the order of first appearance
} Listed;

static int order_of(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_listed(const void *first, const void *second)
{
    const Listed *a = first;
    const Listed *b = second;
    int order = order_of(b->label.has_pc, a->label.has_pc);
    order = order ? order : order_of(a->label.pc, b->label.pc);
    order = order ? order : order_of(b->label.line > 0, a->label.line > 0);
    order = order ? order : strcmp(a->label.file ? a->label.file : "", b->label.file ? b->label.file : "");
    order = order ? order : order_of(a->label.line, b->label.line);
    return order ? order : order_of(a->index, b->index);
}

static void resolve_waits(const RunFacts *facts, Mark *marks, const bool *in_use, size_t mark_count)
{
    Interner *opcodes = interner_new();
    uint32_t *opcode_of = alloc_new(facts->instruction_count, sizeof *opcode_of);
    for (uint32_t index = 0; index < facts->instruction_count; index++)
        opcode_of[index] = interner_add_text(opcodes, facts->instructions[index].opcode);
    uint32_t *owner = alloc_new(interner_count(opcodes), sizeof *owner);
    for (uint32_t opcode = 0; opcode < interner_count(opcodes); opcode++)
        owner[opcode] = ID_NONE;

    for (size_t mark = 0; mark < mark_count; mark++) {
        uint32_t own = marks[mark].cell.instruction;
        if (!in_use[mark] || own == ID_NONE)
            continue;
        uint32_t *entry = &owner[opcode_of[own]];
        *entry = *entry == ID_NONE || *entry == own ? own : ID_SEVERAL;
    }
    for (size_t mark = 0; mark < mark_count; mark++) {
        uint32_t *awaited = &marks[mark].cell.waits_for;
        if (in_use[mark] && *awaited != ID_NONE && owner[opcode_of[*awaited]] < ID_SEVERAL)
            *awaited = owner[opcode_of[*awaited]];
    }
    free(owner);
    free(opcode_of);
    interner_free(opcodes);
}

static void renumber(uint32_t *instruction, const uint32_t *new_index)
{
    if (*instruction != ID_NONE)
        *instruction = new_index[*instruction];
}

void trace_code_arrange(RunFacts *facts, Mark *marks, const bool *in_use, size_t mark_count)
{
    resolve_waits(facts, marks, in_use, mark_count);
    // One entry more, at the front, takes ID_NONE as it wraps round.
    bool *named = alloc_new((size_t)facts->instruction_count + 1, sizeof *named);
    for (size_t mark = 0; mark < mark_count; mark++) {
        named[(uint32_t)(marks[mark].cell.instruction + 1)] |= in_use[mark];
        named[(uint32_t)(marks[mark].cell.waits_for + 1)] |= in_use[mark];
    }
    Listed *listed = alloc_new(facts->instruction_count, sizeof *listed);
    uint32_t count = 0;
    for (uint32_t index = 0; index < facts->instruction_count; index++) {
        if (named[index + 1])
            listed[count++] = (Listed){facts->instructions[index], index};
    }
    qsort(listed, count, sizeof *listed, compare_listed);

    InstructionLabel *labels = alloc_new(count, sizeof *labels);
    uint32_t *new_index = alloc_new(facts->instruction_count, sizeof *new_index);
    for (uint32_t index = 0; index < count; index++) {
        labels[index] = listed[index].label;
        new_index[listed[index].index] = index;
    }
    for (size_t mark = 0; mark < mark_count; mark++) {
        renumber(&marks[mark].cell.instruction, new_index);
        renumber(&marks[mark].cell.waits_for, new_index);
    }
    facts->instructions = labels;
    facts->instruction_count = count;
    free(new_index);
    free(listed);
    free(named);
}
