// Nodes as operands.
#include "program/cuda/selector.h"

const char COPY_FORMAT[] = "MOV %, %";

Arg new_register(MachineCode *machine, unsigned words)
{
    uint32_t first = (uint32_t)machine->words.count;
    for (uint32_t i = 0; i < words; i++)
        LIST_PUSH(machine->compiler, machine->words, (VirtualRegister){first, words, .same_as = first + i});
    return (Arg){ARG_REGISTER, (uint8_t)words, .value = first};
}

Emitted *emit_args(Selector *s, const char *format, unsigned results, const Arg *args, size_t count)
{
    Code *code = &s->machine->code[s->block->index];
    Emitted emitted = {format, .count = (uint8_t)count, .results = (uint8_t)results, .origin = s->origin};
    for (size_t i = 0; i < count; i++) {
        emitted.args[i] = args[i];
        if (i >= results && args[i].kind == ARG_PREDICATE && args[i].value < PREDICATE_REGISTERS &&
            s->predicates[args[i].value].readers)
            s->predicates[args[i].value].readers--;
    }
    Pipe pipe = emitted_info(&emitted)->pipe;
    s->alu_lead += format == COPY_FORMAT
                       ? 0
                       : 2 * (pipe == PIPE_ALU) - 2 * (pipe == PIPE_FMA_HEAVY) - (pipe == PIPE_FMA);
    LIST_PUSH(s->machine->compiler, *code, emitted);
    return &LIST_LAST(*code);
}

Arg immediate(uint64_t value)
{
    return (Arg){ARG_INTEGER, 1, .value = (uint32_t)value};
}

Arg bank_arg(unsigned bank, uint32_t offset, unsigned words)
{
    return (Arg){ARG_BANK, (uint8_t)words, .value = bank << 16 | offset};
}

Arg part_of_arg(Arg whole, unsigned word)
{
    if (whole.kind == ARG_INTEGER)
        return immediate(whole.value >> 32 * word);
    return (Arg){whole.kind, 1, .value = whole.value + (whole.kind == ARG_BANK ? 4 * word : word)};
}

void locate(Selector *s, const Node *node, Arg whole)
{
    for (unsigned word = 0; word < node->words; word++)
        s->locations[node->place].words[word] = part_of_arg(whole, word);
}

Arg result_of(Selector *s, const Node *node)
{
    Arg result = new_register(s->machine, node->words);
    locate(s, node, result);
    return result;
}

Arg word_of(const Selector *s, const Node *node, unsigned word)
{
    return s->locations[node->place].words[word];
}

Arg gather_words(Selector *s, const Arg *words, unsigned count, bool wants_register)
{
    Arg whole = words[0];
    whole.words = (uint8_t)count;
    if (whole.kind == ARG_INTEGER && count == 2)
        whole.value |= words[1].value << 32;
    const VirtualRegister *first = whole.kind == ARG_REGISTER ? &s->machine->words.items[whole.value] : NULL;
    bool is_together =
        first ? (whole.value - first->first) % count == 0 && first->width >= count
              : count <= 2 && (!wants_register || (whole.kind == ARG_INTEGER && whole.value == 0));
    for (unsigned i = 1; is_together && i < count; i++)
        is_together = words[i].kind == whole.kind && words[i].value == part_of_arg(whole, i).value;
    if (is_together)
        return whole;
    whole = new_register(s->machine, count);
    for (unsigned i = 0; i < count; i++)
        EMIT(s, COPY_FORMAT, 1, part_of_arg(whole, i), words[i]);
    return whole;
}

Arg operand_of(Selector *s, const Node *node)
{
    return node->words ? gather_words(s, s->locations[node->place].words, node->words, false)
                       : predicate_of(s, node);
}

Arg register_of(Selector *s, const Node *node)
{
    return gather_words(s, s->locations[node->place].words, node->words, true);
}

Arg real_of(Selector *s, const Node *node)
{
    bool negates = node->kind == NODE_NEGATE;
    node = negates ? node->in[0] : node;
    Arg arg = operand_of(s, node->kind == NODE_ABSOLUTE ? node->in[0] : node);
    arg.kind = arg.kind == ARG_INTEGER ? ARG_REAL : arg.kind;
    arg.negate = negates;
    arg.absolute = node->kind == NODE_ABSOLUTE;
    return arg;
}

bool is_absorbed(const Selector *s, const Node *node)
{
    return node->uses == 1 && node->block->loops == s->block->loops;
}

Arg new_predicate(Selector *s, const Node *holds)
{
    PredicateRegister *oldest = NULL;
    for (PredicateRegister *each = s->predicates; each < s->predicates + PREDICATE_REGISTERS; each++)
        if (!each->readers && (!oldest || each->used < oldest->used))
            oldest = each;
    if (!oldest)
        compiler_refuse(s->machine->compiler, s->origin.token, "a condition that is so involved");
    *oldest = (PredicateRegister){holds, ++s->clock, 0};
    return (Arg){ARG_PREDICATE, .value = (uint64_t)(oldest - s->predicates)};
}

Emitted *emit_formatted(Selector *s, const Node *node, Arg result)
{
    Arg args[MOST_ARGS] = {result};
    size_t count = node->has_result;
    for (uint32_t i = 0; i < node->count; i++)
        args[count++] = strchr(node->format, '[') ? register_of(s, node->in[i])
                        : node->arithmetic == ARITHMETIC_REAL && node->in[i]->words
                            ? real_of(s, node->in[i])
                            : operand_of(s, node->in[i]);
    args[0] = node->gives_predicate ? new_predicate(s, node) : args[0];
    return emit_args(s, node->format, node->has_result, args, count);
}

// ISETP and its kin combine their outcome with another predicate.
static Arg emit_comparison(Selector *s, const Node *whole, const Node *test, NodeKind logic, Arg other)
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
        Arg x = is_real ? real_of(s, a) : word_of(s, a, 0), y = is_real ? real_of(s, b) : word_of(s, b, 0);
        const char *format = compiler_format(compiler, "%cSETP.%s%s.%s %%, PT, %%, %%, %%",
                                             !is_real        ? 'I'
                                             : a->words == 2 ? 'D'
                                                             : 'F',
                                             relation, sign, joining);
        return EMIT(s, format, 1, new_predicate(s, whole), x, y, other)->args[0];
    }
    Arg low = new_predicate(s, NULL);
    EMIT(s, compiler_format(compiler, "ISETP.%s.U32.AND %%, PT, %%, %%, PT", relation), 1, low,
         word_of(s, a, 0), word_of(s, b, 0));
    return EMIT(s,
                compiler_format(compiler, "ISETP.%s%s.%s.EX %%, PT, %%, %%, %%, %%", relation, sign, joining),
                1, new_predicate(s, whole), word_of(s, a, 1), word_of(s, b, 1), other, low)
        ->args[0];
}

static Arg work_out_predicate(Selector *s, const Node *node)
{
    if (node->kind == NODE_COMPARE)
        return emit_comparison(s, node, node, NODE_AND, (Arg){ARG_PREDICATE, .value = PREDICATE_REGISTERS});
    if (node->kind == NODE_PURE)
        return emit_formatted(s, node, (Arg){0})->args[0];
    const Node *last = node->in[1];
    Arg first = predicate_of(s, node->in[0]);
    if ((last->kind == NODE_NEGATE ? last->in[0] : last)->kind == NODE_COMPARE)
        return emit_comparison(s, node, last, node->kind, first);
    Arg second = predicate_of(s, last);
    return EMIT(s,
                node->kind == NODE_OR ? "PLOP3.LUT %, PT, %, %, PT, 0xa8, 0x0"
                                      : "PLOP3.LUT %, PT, %, %, PT, 0x80, 0x0",
                1, new_predicate(s, node), first, second)
        ->args[0];
}

Arg predicate_of(Selector *s, const Node *node)
{
    bool negates = node->kind == NODE_NEGATE;
    node = negates ? node->in[0] : node;
    if (node_is_constant(node))
        return (Arg){ARG_PREDICATE, .negate = !node->value, .value = PREDICATE_REGISTERS};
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
    return (Arg){ARG_PREDICATE, .negate = negates, .value = index};
}

void set_guard(Selector *s, Emitted *emitted, Arg guard)
{
    emitted->guard = guard;
    if (guard.kind == ARG_PREDICATE && guard.value < PREDICATE_REGISTERS)
        s->predicates[guard.value].readers--;
}
