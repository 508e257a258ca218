// Nodes as operands.
#include "program/cuda/selector.h"

const char COPY_FORMAT[] = "MOV %, %";

Slot new_register(MachineCode *machine, unsigned words)
{
    uint32_t first = (uint32_t)machine->words.count;
    for (uint32_t i = 0; i < words; i++)
        LIST_PUSH(machine->compiler, machine->words, (Word){first, words, .same_as = first + i});
    return (Slot){SLOT_REGISTER, (uint8_t)words, .value = first};
}

Emitted *emit_slots(Selector *s, const char *format, unsigned results, const Slot *slots, size_t count)
{
    Code *code = &s->machine->code[s->block->index];
    Emitted emitted = {format, .count = (uint8_t)count, .results = (uint8_t)results, .origin = s->origin};
    for (size_t i = 0; i < count; i++) {
        emitted.slots[i] = slots[i];
        if (i >= results && slots[i].kind == SLOT_PREDICATE && slots[i].value < PREDICATE_REGISTERS &&
            s->predicates[slots[i].value].readers)
            s->predicates[slots[i].value].readers--;
    }
    Pipe pipe = emitted_info(&emitted)->pipe;
    s->alu_lead += format == COPY_FORMAT
                       ? 0
                       : 2 * (pipe == PIPE_ALU) - 2 * (pipe == PIPE_FMA_HEAVY) - (pipe == PIPE_FMA);
    LIST_PUSH(s->machine->compiler, *code, emitted);
    return &LIST_LAST(*code);
}

Slot immediate(uint64_t value)
{
    return (Slot){SLOT_INTEGER, 1, .value = (uint32_t)value};
}

Slot bank_slot(unsigned bank, uint32_t offset, unsigned words)
{
    return (Slot){SLOT_BANK, (uint8_t)words, .value = bank << 16 | offset};
}

Slot part_of_slot(Slot whole, unsigned word)
{
    if (whole.kind == SLOT_INTEGER)
        return immediate(whole.value >> 32 * word);
    return (Slot){whole.kind, 1, .value = whole.value + (whole.kind == SLOT_BANK ? 4 * word : word)};
}

void locate(Selector *s, const Node *node, Slot whole)
{
    for (unsigned word = 0; word < node->words; word++)
        s->locations[node->place].words[word] = part_of_slot(whole, word);
}

Slot result_of(Selector *s, const Node *node)
{
    Slot result = new_register(s->machine, node->words);
    locate(s, node, result);
    return result;
}

Slot word_of(const Selector *s, const Node *node, unsigned word)
{
    return s->locations[node->place].words[word];
}

Slot gather_words(Selector *s, const Slot *words, unsigned count, bool wants_register)
{
    Slot whole = words[0];
    whole.words = (uint8_t)count;
    if (whole.kind == SLOT_INTEGER && count == 2)
        whole.value |= words[1].value << 32;
    const Word *first = whole.kind == SLOT_REGISTER ? &s->machine->words.items[whole.value] : NULL;
    bool is_together =
        first ? (whole.value - first->first) % count == 0 && first->width >= count
              : count <= 2 && (!wants_register || (whole.kind == SLOT_INTEGER && whole.value == 0));
    for (unsigned i = 1; is_together && i < count; i++)
        is_together = words[i].kind == whole.kind && words[i].value == part_of_slot(whole, i).value;
    if (is_together)
        return whole;
    whole = new_register(s->machine, count);
    for (unsigned i = 0; i < count; i++)
        EMIT(s, COPY_FORMAT, 1, part_of_slot(whole, i), words[i]);
    return whole;
}

Slot operand_of(Selector *s, const Node *node)
{
    return node->words ? gather_words(s, s->locations[node->place].words, node->words, false)
                       : predicate_of(s, node);
}

Slot register_of(Selector *s, const Node *node)
{
    return gather_words(s, s->locations[node->place].words, node->words, true);
}

Slot real_of(Selector *s, const Node *node)
{
    bool negates = node->kind == NODE_NEGATE;
    node = negates ? node->in[0] : node;
    Slot slot = operand_of(s, node->kind == NODE_ABSOLUTE ? node->in[0] : node);
    slot.kind = slot.kind == SLOT_INTEGER ? SLOT_REAL : slot.kind;
    slot.negate = negates;
    slot.absolute = node->kind == NODE_ABSOLUTE;
    return slot;
}

bool is_absorbed(const Selector *s, const Node *node)
{
    return node->uses == 1 && node->block->loops == s->block->loops;
}

Slot new_predicate(Selector *s, const Node *holds)
{
    PredicateRegister *oldest = NULL;
    for (PredicateRegister *each = s->predicates; each < s->predicates + PREDICATE_REGISTERS; each++)
        if (!each->readers && (!oldest || each->used < oldest->used))
            oldest = each;
    if (!oldest)
        compiler_refuse(s->machine->compiler, s->origin.token, "a condition that is so involved");
    *oldest = (PredicateRegister){holds, ++s->clock, 0};
    return (Slot){SLOT_PREDICATE, .value = (uint64_t)(oldest - s->predicates)};
}

Emitted *emit_formatted(Selector *s, const Node *node, Slot result)
{
    Slot slots[MOST_SLOTS] = {result};
    size_t count = node->has_result;
    for (uint32_t i = 0; i < node->count; i++)
        slots[count++] = node->arithmetic == ARITHMETIC_REAL && node->in[i]->words
                             ? real_of(s, node->in[i])
                             : operand_of(s, node->in[i]);
    slots[0] = node->gives_predicate ? new_predicate(s, node) : slots[0];
    return emit_slots(s, node->format, node->has_result, slots, count);
}

// ISETP and its kin combine their outcome with another predicate.
static Slot emit_comparison(Selector *s, const Node *whole, const Node *test, NodeKind logic, Slot other)
{
    static const char *const relations[] = {"F",   "LT",  "EQ",  "LE",  "GT",  "NE",  "GE",  "NUM",
                                            "NAN", "LTU", "EQU", "LEU", "GTU", "NEU", "GEU", "T"};
    bool negates = test->kind == NODE_NEGATE;
    test = negates ? test->in[0] : test;
    bool is_real = test->arithmetic == ARITHMETIC_REAL;
    const Node *a = test->in[0], *b = test->in[1];
    const char *relation = relations[test->value ^ (negates ? (is_real ? 15 : 7) : 0)],
               *joining = logic == NODE_OR ? "OR" : "AND";
    const char *sign = test->arithmetic == ARITHMETIC_UNSIGNED ? ".U32" : "";
    Compiler *compiler = s->machine->compiler;
    if (is_real || a->words == 1) {
        Slot x = is_real ? real_of(s, a) : word_of(s, a, 0), y = is_real ? real_of(s, b) : word_of(s, b, 0);
        const char *format = compiler_format(compiler, "%cSETP.%s%s.%s %%, PT, %%, %%, %%",
                                             !is_real        ? 'I'
                                             : a->words == 2 ? 'D'
                                                             : 'F',
                                             relation, sign, joining);
        return EMIT(s, format, 1, new_predicate(s, whole), x, y, other)->slots[0];
    }
    Slot low = new_predicate(s, NULL);
    EMIT(s, compiler_format(compiler, "ISETP.%s.U32.AND %%, PT, %%, %%, PT", relation), 1, low,
         word_of(s, a, 0), word_of(s, b, 0));
    return EMIT(s,
                compiler_format(compiler, "ISETP.%s%s.%s.EX %%, PT, %%, %%, %%, %%", relation, sign, joining),
                1, new_predicate(s, whole), word_of(s, a, 1), word_of(s, b, 1), other, low)
        ->slots[0];
}

static Slot work_out_predicate(Selector *s, const Node *node)
{
    if (node->kind == NODE_COMPARE)
        return emit_comparison(s, node, node, NODE_AND, (Slot){SLOT_PREDICATE, .value = PREDICATE_REGISTERS});
    if (node->kind == NODE_PURE)
        return emit_formatted(s, node, (Slot){0})->slots[0];
    const Node *last = node->in[1];
    Slot first = predicate_of(s, node->in[0]);
    if ((last->kind == NODE_NEGATE ? last->in[0] : last)->kind == NODE_COMPARE)
        return emit_comparison(s, node, last, node->kind, first);
    Slot second = predicate_of(s, last);
    return EMIT(s,
                node->kind == NODE_OR ? "PLOP3.LUT %, PT, %, %, PT, 0xa8, 0x0"
                                      : "PLOP3.LUT %, PT, %, %, PT, 0x80, 0x0",
                1, new_predicate(s, node), first, second)
        ->slots[0];
}

Slot predicate_of(Selector *s, const Node *node)
{
    bool negates = node->kind == NODE_NEGATE;
    node = negates ? node->in[0] : node;
    if (node_is_constant(node))
        return (Slot){SLOT_PREDICATE, .negate = !node->value, .value = PREDICATE_REGISTERS};
    uint64_t index = 0;
    while (index < PREDICATE_REGISTERS && s->predicates[index].holds != node)
        index++;
    Origin user = s->origin;
    s->origin = node->origin.token ? node->origin : user;
    compiler_spend(s->machine->compiler, user.token, 1);
    index = index < PREDICATE_REGISTERS ? index : work_out_predicate(s, node).value;
    s->origin = user;
    s->predicates[index].used = ++s->clock;
    s->predicates[index].readers++;
    return (Slot){SLOT_PREDICATE, .negate = negates, .value = index};
}

void set_guard(Selector *s, Emitted *emitted, Slot guard)
{
    emitted->guard = guard;
    if (guard.kind == SLOT_PREDICATE && guard.value < PREDICATE_REGISTERS)
        s->predicates[guard.value].readers--;
}
