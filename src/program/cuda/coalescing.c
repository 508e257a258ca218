// Gives the two sides of a copy one register, unless one is written while the other is wanted (Chaitin,
// 1982).
#include "program/cuda/machine.h"

static uint32_t leader_of(VirtualRegister *words, uint32_t word)
{
    while (words[word].same_as != word)
        word = words[word].same_as = words[words[word].same_as].same_as;
    return word;
}

static bool writes_over(MachineCode *machine, uint32_t writer, uint32_t holder)
{
    VirtualRegister *words = machine->words.items;
    compiler_spend(machine->compiler, NULL, words[writer].writings.count * words[holder].ranges.count / 64);
    for (size_t i = 0; i < words[writer].writings.count; i++) {
        Writing writing = words[writer].writings.items[i];
        if (writing.source != NO_WORD && leader_of(words, writing.source) == holder)
            continue;
        for (size_t at = 0; at < words[holder].ranges.count; at++)
            if (writing.position >= words[holder].ranges.items[at].from &&
                writing.position <= words[holder].ranges.items[at].to)
                return true;
    }
    return false;
}

// The narrower group goes into the wider.
static void try_to_join(MachineCode *machine, uint32_t a, uint32_t b)
{
    VirtualRegister *words = machine->words.items;
    uint32_t narrow = words[a].width <= words[b].width ? a : b, wide = narrow == a ? b : a;
    uint32_t from = words[narrow].first, width = words[narrow].width, to = wide - (narrow - from);
    if (from == words[wide].first || (wide - words[wide].first) % width != narrow - from)
        return;
    for (uint32_t i = 0; i < width; i++)
        if (writes_over(machine, from + i, to + i) || writes_over(machine, to + i, from + i))
            return;
    for (uint32_t i = 0; i < width; i++) {
        VirtualRegister *old = &words[from + i], *kept = &words[to + i];
        old->same_as = to + i;
        for (size_t at = 0; at < old->ranges.count; at++)
            LIST_PUSH(machine->compiler, kept->ranges, old->ranges.items[at]);
        for (size_t at = 0; at < old->writings.count; at++)
            LIST_PUSH(machine->compiler, kept->writings, old->writings.items[at]);
    }
}

static bool copies_register(const Emitted *emitted)
{
    return emitted->format == COPY_FORMAT && emitted->args[1].kind == ARG_REGISTER;
}

void coalesce(MachineCode *machine)
{
    const Blocks *blocks = &machine->graph->blocks;
    VirtualRegister *words = machine->words.items;
    find_liveness(machine);
    for (int loops = 3; loops >= 0; loops--)
        for (size_t i = 0; i < blocks->count; i++)
            for (size_t at = 0; (int)MIN(blocks->items[i]->loops, 3U) == loops && at < machine->code[i].count;
                 at++) {
                const Emitted *emitted = &machine->code[i].items[at];
                if (copies_register(emitted))
                    try_to_join(machine, leader_of(words, (uint32_t)emitted->args[0].value),
                                leader_of(words, (uint32_t)emitted->args[1].value));
            }
    for (Code *code = machine->code; code < machine->code + blocks->count; code++) {
        size_t kept = 0;
        for (size_t at = 0; at < code->count; at++) {
            Emitted *emitted = &code->items[at];
            for (Arg *arg = emitted->args; arg < emitted->args + emitted->count; arg++)
                arg->value = arg->kind == ARG_REGISTER ? leader_of(words, (uint32_t)arg->value) : arg->value;
            if (!copies_register(emitted) || emitted->args[0].value != emitted->args[1].value)
                code->items[kept++] = *emitted;
        }
        code->count = kept;
    }
}
