// Where each virtual register holds a value that is still wanted.
#include "program/cuda/machine.h"

static void set_bit(uint64_t *bits, size_t index, bool is_set)
{
    bits[index / 64] = (bits[index / 64] & ~(UINT64_C(1) << index % 64)) | (uint64_t)is_set << index % 64;
}

// Going backwards. A guard hides nothing: only a selection looks at a guarded result, and only in the guard's
// lanes.
static void step_back(const Emitted *emitted, uint64_t *live)
{
    for (unsigned i = 0; i < emitted->count; i++)
        FOR_EACH_WORD(word, emitted->args[i])
    set_bit(live, word, i >= emitted->results);
}

static bool is_wanted(const Emitted *emitted, const uint64_t *live, unsigned predicates)
{
    bool wanted = emitted->is_fixed ||
                  (emitted->effect && (emitted->effect->kind == NODE_STORE || emitted->effect->is_volatile));
    for (unsigned i = 0; i < emitted->results; i++) {
        wanted |= emitted->args[i].kind == ARG_PREDICATE && predicates >> emitted->args[i].value & 1;
        FOR_EACH_WORD(word, emitted->args[i])
        wanted |= bit_is_set(live, word);
    }
    return wanted;
}

// Turns `live` from what leaves the block to what enters it. Instructions that nobody wants read nothing.
static void cross_block(Code *code, uint64_t *live, bool drops)
{
    unsigned predicates = 0;
    size_t kept = code->count;
    for (size_t at = code->count; at-- > 0;) {
        const Emitted *emitted = &code->items[at];
        if (!is_wanted(emitted, live, predicates))
            continue;
        step_back(emitted, live);
        for (unsigned i = 0; i < emitted->count; i++)
            if (emitted->args[i].kind == ARG_PREDICATE)
                predicates = i < emitted->results ? predicates & ~(1U << emitted->args[i].value)
                                                  : predicates | 1U << emitted->args[i].value;
        predicates |= emitted->guard.kind ? 1U << emitted->guard.value : 0;
        if (drops)
            code->items[--kept] = *emitted;
    }
    if (drops && code->count)
        *code = (Code){code->items + kept, code->count - kept, code->count - kept};
}

static size_t set_size(const MachineCode *machine)
{
    return machine->words.count / 64 + 1;
}

static uint64_t *copy_of_live_out(const MachineCode *machine, size_t block, uint64_t *live)
{
    return memcpy(live, machine->live_out[block], set_size(machine) * sizeof *live);
}

static void find_live_sets(MachineCode *machine, uint64_t *live)
{
    const Blocks *blocks = &machine->graph->blocks;
    size_t size = set_size(machine);
    machine->live_out = compiler_allocate(machine->compiler, blocks->count, sizeof(uint64_t *));
    for (size_t i = 0; i < blocks->count; i++)
        machine->live_out[i] = compiler_allocate(machine->compiler, size, sizeof *live);
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (size_t i = blocks->count; i-- > 0;) {
            compiler_spend(machine->compiler, NULL, machine->code[i].count + size / 16);
            cross_block(&machine->code[i], copy_of_live_out(machine, i, live), false);
            for (size_t edge = 0; edge < blocks->items[i]->before.count; edge++) {
                uint32_t from = blocks->items[i]->before.items[edge]->index;
                for (size_t at = 0; at < size; at++) {
                    goes_on |= from >= i && live[at] & ~machine->live_out[from][at];
                    machine->live_out[from][at] |= live[at];
                }
            }
        }
    }
}

static void add_ranges(MachineCode *machine, size_t block, uint32_t start, uint64_t *live)
{
    const Code *code = &machine->code[block];
    VirtualRegister *words = machine->words.items;
    uint32_t end = start + 2 * (uint32_t)code->count,
             weight = 1U << 3 * MIN(machine->graph->blocks.items[block]->loops, 4U);
    for (size_t at = 0; code->count && at < set_size(machine); at++)
        for (uint64_t bits = live[at]; bits; bits &= bits - 1) {
            VirtualRegister *word = &words[64 * at + (size_t)__builtin_ctzll(bits)];
            if (word->ranges.count && LIST_LAST(word->ranges).from == end)
                LIST_LAST(word->ranges).from = start;
            else
                LIST_PUSH(machine->compiler, word->ranges, (LiveRange){start, end - 1});
        }
    for (size_t at = code->count; at-- > 0;) {
        const Emitted *emitted = &code->items[at];
        for (unsigned i = 0; i < emitted->count; i++) {
            uint32_t position = start + 2 * (uint32_t)at + (i < emitted->results);
            FOR_EACH_WORD(word, emitted->args[i])
            {
                words[word].weight += weight;
                if (!bit_is_set(live, word))
                    LIST_PUSH(machine->compiler, words[word].ranges, (LiveRange){start, position});
                set_bit(live, word, i >= emitted->results);
                if (i >= emitted->results)
                    continue;
                LIST_LAST(words[word].ranges).from = position;
                bool copies = emitted->format == COPY_FORMAT && emitted->args[1].kind == ARG_REGISTER;
                LIST_PUSH(machine->compiler, words[word].writings,
                          (Writing){position, copies ? (uint32_t)emitted->args[1].value : NO_WORD});
            }
        }
    }
}

void find_liveness(MachineCode *machine)
{
    uint64_t *live = compiler_allocate(machine->compiler, set_size(machine), sizeof *live);
    size_t count = machine->graph->blocks.count;
    uint32_t position = 0;
    find_live_sets(machine, live);
    for (size_t i = 0; i < count; i++) {
        cross_block(&machine->code[i], copy_of_live_out(machine, i, live), true);
        position += 2 * (uint32_t)machine->code[i].count;
    }
    for (VirtualRegister *word = machine->words.items;
         word && word < machine->words.items + machine->words.count; word++)
        word->ranges.count = word->writings.count = word->weight = 0;
    for (size_t i = count; i-- > 0;) {
        position -= 2 * (uint32_t)machine->code[i].count;
        add_ranges(machine, i, position, copy_of_live_out(machine, i, live));
    }
}
