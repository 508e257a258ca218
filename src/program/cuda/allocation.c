// Real registers for the virtual ones: each group takes the lowest that is free wherever it lives. What finds
// none within the kernel's limit makes the least used values live in local memory.
#include "program/cuda/machine.h"

#include <stdlib.h>

enum { KEPT_REGISTERS = 2, REGISTER_FILE = 256 }; // ptxas counts two more than the code names

typedef struct {
    MachineCode *machine;
    size_t positions;
    uint64_t *busy[REGISTER_FILE]; // a bit for each position
    uint32_t *assigned;            // by word
    uint32_t *spill_offsets;       // by word: 1 + its place in local memory, or 0
} Allocator;

static bool claim(Allocator *allocator, unsigned reg, const VirtualRegister *word, bool takes)
{
    uint64_t *busy = allocator->busy[reg];
    for (size_t i = 0; i < word->ranges.count; i++) {
        LiveRange range = word->ranges.items[i];
        for (uint32_t at = range.from / 64; at <= range.to / 64; at++) {
            uint64_t bits = (at == range.from / 64 ? UINT64_MAX << range.from % 64 : UINT64_MAX) &
                            (at == range.to / 64 ? UINT64_MAX >> (63 - range.to % 64) : UINT64_MAX);
            if (busy[at] & bits && !takes)
                return false;
            busy[at] |= takes ? bits : 0;
        }
    }
    return true;
}

static bool assign(Allocator *allocator, const VirtualRegister *group)
{
    MachineCode *machine = allocator->machine;
    unsigned start = machine->calls ? CALL_REGISTERS + 2 : 0;
    for (unsigned reg = start; reg + group->width + KEPT_REGISTERS <= machine->most_registers;
         reg += group->width) {
        bool is_free = true;
        for (unsigned i = 0; is_free && i < group->width; i++)
            is_free = claim(allocator, reg + i, group + i, false);
        if (!is_free)
            continue;
        for (unsigned i = 0; i < group->width; i++) {
            claim(allocator, reg + i, group + i, true);
            allocator->assigned[group->first + i] = reg + i;
        }
        machine->registers = MAX(machine->registers, reg + group->width + KEPT_REGISTERS);
        return true;
    }
    return false;
}

typedef struct {
    const VirtualRegister *words;
    uint32_t start, length, weight;
} Group;

// The wide ones first, as they are harder to fit.
static int by_start(const void *one, const void *other)
{
    const Group *a = one, *b = other;
    return a->words->width != b->words->width ? (int)b->words->width - (int)a->words->width
           : a->start != b->start             ? (a->start > b->start) - (a->start < b->start)
                                              : (a->words > b->words) - (a->words < b->words);
}

// Where registers run short, the values that are used most densely keep theirs.
static int by_density(const void *one, const void *other)
{
    const Group *a = one, *b = other;
    uint64_t first = (uint64_t)a->weight * b->length, second = (uint64_t)b->weight * a->length;
    return a->words->is_reloaded != b->words->is_reloaded ? b->words->is_reloaded - a->words->is_reloaded
           : first != second                              ? (first < second) - (first > second)
                                                          : by_start(one, other);
}

// False if some had to be spilled.
static bool assign_all(Allocator *allocator, int (*compare)(const void *, const void *), bool spills)
{
    MachineCode *machine = allocator->machine;
    LIST(Group) groups = {0};
    for (size_t first = 0; first < machine->words.count; first += machine->words.items[first].width) {
        Group group = {&machine->words.items[first], UINT32_MAX, 0, 0};
        for (const VirtualRegister *word = group.words; word < group.words + group.words->width; word++) {
            group.weight += word->weight;
            for (size_t i = 0; i < word->ranges.count; i++) {
                group.start = MIN(group.start, word->ranges.items[i].from);
                group.length += word->ranges.items[i].to - word->ranges.items[i].from + 1;
            }
        }
        if (group.length)
            LIST_PUSH(machine->compiler, groups, group);
    }
    if (groups.count)
        qsort(groups.items, groups.count, sizeof(Group), compare);
    for (unsigned reg = 0; reg < machine->most_registers; reg++)
        allocator->busy[reg] =
            compiler_allocate(machine->compiler, allocator->positions / 64 + 1, sizeof(uint64_t));
    machine->registers = machine->calls ? CALL_REGISTERS + KEPT_REGISTERS : KEPT_REGISTERS;
    bool fits = true;
    for (size_t i = 0; i < groups.count && (fits || spills); i++) {
        const VirtualRegister *group = groups.items[i].words;
        if (assign(allocator, group))
            continue;
        fits = false;
        if (spills && group->is_reloaded)
            compiler_fail(machine->compiler, NULL, "__launch_bounds__ leaves the kernel too few registers");
        uint32_t *used = &machine->space_bytes[SPACE_LOCAL];
        *used = (*used + 4 * group->width - 1) / (4 * group->width) * (4 * group->width);
        for (unsigned word = 0; spills && word < group->width; word++, *used += 4)
            allocator->spill_offsets[group->first + word] = 1 + *used;
    }
    return fits;
}

static Emitted local_access(MachineCode *machine, const Emitted *user, bool stores, Arg reg, uint32_t offset)
{
    const char *width = reg.words == 1 ? "" : reg.words == 2 ? ".64" : ".128";
    return (Emitted){
        compiler_format(machine->compiler, stores ? "STL%s [0x%x], %%" : "LDL%s %%, [0x%x]", width, offset),
        {reg},
        .count = 1,
        .results = !stores,
        .is_fixed = stores,
        .origin = user->origin};
}

static void add_spill_code(Allocator *allocator, Code *code)
{
    MachineCode *machine = allocator->machine;
    Code with = {0};
    for (size_t at = 0; at < code->count; at++) {
        Emitted emitted = code->items[at], store = {0};
        for (unsigned i = 0; i < emitted.count; i++) {
            Arg *arg = &emitted.args[i];
            uint32_t offset = arg->kind == ARG_REGISTER ? allocator->spill_offsets[arg->value] : 0;
            if (!offset)
                continue;
            Arg carrier = new_register(machine, arg->words);
            arg->value = carrier.value;
            machine->words.items[carrier.value].is_reloaded = true;
            if (i < emitted.results)
                store = local_access(machine, &emitted, true, carrier, offset - 1);
            else
                LIST_PUSH(machine->compiler, with,
                          local_access(machine, &emitted, false, carrier, offset - 1));
        }
        LIST_PUSH(machine->compiler, with, emitted);
        if (store.format)
            LIST_PUSH(machine->compiler, with, store);
    }
    *code = with;
}

static Allocator start_allocating(MachineCode *machine)
{
    find_liveness(machine);
    Allocator allocator = {
        machine, .assigned = compiler_allocate(machine->compiler, machine->words.count, sizeof(uint32_t)),
        .spill_offsets = compiler_allocate(machine->compiler, machine->words.count, sizeof(uint32_t))};
    for (size_t i = 0; i < machine->graph->blocks.count; i++)
        allocator.positions += 2 * machine->code[i].count;
    return allocator;
}

unsigned registers_needed(MachineCode *machine)
{
    Allocator allocator = start_allocating(machine);
    return assign_all(&allocator, by_start, false) ? machine->registers : machine->most_registers + 1;
}

void allocate_registers(MachineCode *machine)
{
    size_t count = machine->graph->blocks.count;
    Allocator allocator;
    for (;;) {
        allocator = start_allocating(machine);
        if (assign_all(&allocator, by_start, false) || assign_all(&allocator, by_density, true))
            break;
        for (size_t i = 0; i < count; i++)
            add_spill_code(&allocator, &machine->code[i]);
    }
    for (Code *code = machine->code; code < machine->code + count; code++)
        for (size_t at = 0; at < code->count; at++)
            for (Arg *arg = code->items[at].args; arg < code->items[at].args + code->items[at].count; arg++)
                arg->value = arg->kind == ARG_REGISTER ? allocator.assigned[arg->value] : arg->value;
}
