// Instruction selection, block by block: phis, effects and branches.
#include "program/cuda/selector.h"

static Emitted *emit_control(Selector *s, const char *format, const BasicBlock *target, const Node *condition)
{
    Arg guard = condition ? predicate_of(s, condition) : (Arg){0};
    Emitted *emitted =
        emit_args(s, format, 0, &(Arg){ARG_BLOCK, .value = target ? target->index : 0}, target != NULL);
    emitted->is_fixed = true;
    set_guard(s, emitted, guard);
    return emitted;
}

static bool may_be_apart(const Selector *s)
{
    for (size_t i = 0; i < s->machine->regions.count; i++)
        if (s->block->index > s->machine->regions.items[i].open->index &&
            s->block->index < s->machine->regions.items[i].join->index)
            return true;
    return false;
}

static void select_effect(Selector *s, const Node *node)
{
    if (!node->format) {
        select_printf(s, node);
        return;
    }
    if (strncmp(node->format, "WARPSYNC", strlen("WARPSYNC")) == 0 && !may_be_apart(s))
        return;
    Emitted *emitted =
        emit_formatted(s, node, node->has_result && !node->gives_predicate ? result_of(s, node) : (Arg){0});
    emitted->effect = node;
    if (node->gives_predicate)
        EMIT(s, "SEL %, 0x1, RZ, %", 1, result_of(s, node), emitted->args[0]);
}

// That of a load from which the arithmetic takes its value, which means nothing in the other lanes.
static const Node *inherited_guard(const Selector *s, const Node *node, int depth)
{
    if (node->kind == NODE_LOAD)
        return node->block == s->block ? node->guard : NULL;
    bool is_flop =
        (node->kind == NODE_ADD || node->kind == NODE_MULTIPLY) && node->arithmetic == ARITHMETIC_REAL;
    const Node *guard = NULL;
    for (uint32_t i = 0; is_flop && depth > 0 && !guard && i < node->count; i++)
        guard = inherited_guard(s, node->in[i], depth - 1);
    return guard;
}

// As ptxas does; unguarded, it would count as FLOPs of lanes that skip it.
static void select_guarded(Selector *s, const Node *node)
{
    enum { DEPTH = 3 };
    const Code *code = &s->machine->code[s->block->index];
    const Node *condition = inherited_guard(s, node, DEPTH);
    Arg guard = condition ? predicate_of(s, condition) : (Arg){0};
    size_t count = code->count;
    select_pure(s, node);
    if (condition)
        set_guard(s, code->count > count ? &code->items[code->count - 1] : &(Emitted){0}, guard);
}

static void select_node(Selector *s, const Node *node)
{
    s->origin = node->origin.token ? node->origin : s->origin;
    if (node->kind == NODE_UNKNOWN)
        compiler_fail(s->machine->compiler, s->origin.token, "this value is not known on the GPU");
    if (node->kind == NODE_EFFECT)
        select_effect(s, node);
    else if (node->kind > NODE_PHI)
        select_access(s, node);
    else if (node->kind < NODE_PHI && node->words)
        select_guarded(s, node);
}

// A phi has a register of its own for what its edges bring, so that no copy harms a value that is still
// wanted.
static void copy_phis(Selector *s, const BasicBlock *join, const BasicBlock *from)
{
    for (size_t edge = 0; edge < (from ? join->before.count : 1); edge++) {
        for (size_t i = 0; (!from || join->before.items[edge] == from) && i < join->nodes.count; i++) {
            const Node *phi = join->nodes.items[i];
            if (phi->kind != NODE_PHI)
                continue;
            Arg *incoming = &s->incoming[phi->place];
            *incoming = incoming->kind ? *incoming : new_register(s->machine, phi->words);
            Arg to = from ? *incoming : result_of(s, phi);
            s->origin = from || !phi->origin.token ? s->origin : phi->origin;
            for (unsigned word = 0; word < phi->words; word++)
                EMIT(s, COPY_FORMAT, 1, part_of_arg(to, word),
                     from ? word_of(s, phi->in[edge], word) : part_of_arg(*incoming, word));
        }
    }
}

// Lanes that spin on a lock must let the one that holds it run.
static bool may_spin(const Selector *s)
{
    const Blocks *blocks = &s->machine->graph->blocks;
    for (size_t i = s->block->index;
         s->block->heads_loop && i < blocks->count && blocks->items[i]->loops >= s->block->loops; i++)
        for (size_t at = 0; at < blocks->items[i]->nodes.count; at++) {
            const Node *node = blocks->items[i]->nodes.items[at];
            if (node->is_volatile && node->uses &&
                (node->kind == NODE_LOAD || (node->kind == NODE_ATOMIC && !strchr(node->format, '.'))))
                return may_be_apart(s);
        }
    return false;
}

static void select_end(Selector *s)
{
    MachineCode *machine = s->machine;
    BasicBlock *block = s->block, *target = block->next[0];
    s->origin = block->origin.token ? block->origin : s->origin;
    if (block->condition)
        set_guard(s, &(Emitted){0}, predicate_of(s, block->condition));
    if (target)
        copy_phis(s, target, block);
    for (size_t i = machine->regions.count; i-- > 0;)
        if (machine->regions.items[i].open == block)
            emit_control(
                s, compiler_format(machine->compiler, "BSSY B%u, %%", machine->regions.items[i].barrier),
                machine->regions.items[i].join, NULL);
    for (size_t i = 0; target && i < machine->regions.count; i++)
        if (region_is_left(&machine->regions.items[i], block, target))
            emit_control(s,
                         compiler_format(machine->compiler, "BREAK B%u", machine->regions.items[i].barrier),
                         NULL, block->condition);
    bool exits = block_only_exits(target);
    emit_control(s, exits ? "EXIT" : "BRA %", exits ? NULL : target, block->condition);
}

void select_instructions(MachineCode *machine)
{
    const Blocks *blocks = &machine->graph->blocks;
    Selector s = {machine,
                  .locations = compiler_allocate(machine->compiler, machine->nodes.count, sizeof(Location)),
                  .incoming = compiler_allocate(machine->compiler, machine->nodes.count, sizeof(Arg))};
    machine->code = compiler_allocate(machine->compiler, blocks->count, sizeof(Code));
    for (size_t i = 0; i < blocks->count; i++) {
        s.block = blocks->items[i];
        s.alu_lead = 0;
        memset(s.predicates, 0, sizeof s.predicates);
        compiler_spend(machine->compiler, s.origin.token, machine->regions.count / 4);
        for (size_t region = 0; region < machine->regions.count; region++)
            if (machine->regions.items[region].join == s.block)
                emit_control(
                    &s,
                    compiler_format(machine->compiler, "BSYNC B%u", machine->regions.items[region].barrier),
                    NULL, NULL);
        if (may_spin(&s))
            emit_control(&s, "YIELD", NULL, NULL);
        copy_phis(&s, s.block, NULL);
        for (size_t at = 0; at < s.block->nodes.count; at++)
            select_node(&s, s.block->nodes.items[at]);
        select_end(&s);
    }
}
