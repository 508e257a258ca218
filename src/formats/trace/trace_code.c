#include "formats/trace/trace_code.h"

#include "base/alloc.h"
#include "base/text.h"

#include <inttypes.h>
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

// The ways in which a row may name the instruction that it waits for.
typedef enum { BY_OPCODE, BY_LINE, BY_PC, NAMING_COUNT } Naming;

static uint32_t name_of(Interner *names, const InstructionLabel *label, Naming naming)
{
    char *name = naming == BY_PC ? text_format("%s\n%" PRIx64 " %d", label->opcode, label->pc, label->has_pc)
                 : naming == BY_LINE ? text_format("%s\n%s:%" PRIu32, label->opcode,
                                                   label->file ? label->file : "", label->line)
                                     : text_copy(label->opcode);
    uint32_t id = interner_add_text(names, name);
    free(name);
    return id;
}

// Where only one of the instructions that warps stand at has that name, it is the one.
static void resolve_waits(const RunFacts *facts, Mark *marks, const bool *in_use, size_t mark_count)
{
    size_t count = facts->instruction_count;
    bool *is_own = alloc_new(count, sizeof *is_own);
    for (size_t mark = 0; mark < mark_count; mark++)
        if (in_use[mark] && marks[mark].cell.instruction != ID_NONE)
            is_own[marks[mark].cell.instruction] = true;
    Interner *names = interner_new();
    uint32_t *owners = alloc_new(NAMING_COUNT * count + 1, sizeof *owners); // + 1, by name
    uint32_t *resolved = alloc_new(count, sizeof *resolved);
    for (uint32_t index = 0; index < count; index++) {
        for (Naming naming = 0; is_own[index] && naming < NAMING_COUNT; naming++) {
            uint32_t *owner = &owners[name_of(names, &facts->instructions[index], naming)];
            *owner = *owner ? ID_SEVERAL : index + 1;
        }
    }
    for (uint32_t index = 0; index < count; index++) {
        const InstructionLabel *label = &facts->instructions[index];
        uint32_t owner = owners[name_of(names, label,
                                        label->has_pc ? BY_PC
                                        : label->line ? BY_LINE
                                                      : BY_OPCODE)];
        resolved[index] = owner && owner != ID_SEVERAL ? owner - 1 : index;
    }
    for (size_t mark = 0; mark < mark_count; mark++)
        if (in_use[mark] && marks[mark].cell.waits_for != ID_NONE)
            marks[mark].cell.waits_for = resolved[marks[mark].cell.waits_for];
    free(resolved);
    free(owners);
    free(is_own);
    interner_free(names);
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
