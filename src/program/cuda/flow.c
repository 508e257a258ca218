// Blocks, the joins between them, and taking code back.
#include "program/cuda/translator.h"

// ptxas guards the arms of a branch, in place of branching, up to about so many instructions; fitted.
enum { LONGEST_GUARDED = 14 };

BasicBlock *start_block(Translator *t)
{
    Graph *graph = t->graph;
    graph->block = NEW(t->compiler, BasicBlock, (uint32_t)graph->blocks.count, .loops = t->cursor.loops);
    LIST_PUSH(t->compiler, graph->blocks, graph->block);
    return graph->block;
}

void link_blocks(Translator *t, BasicBlock *from, int side, BasicBlock *to)
{
    from->next[side] = to;
    from->origin = from->origin.token ? from->origin : t->graph->origin;
    LIST_PUSH(t->compiler, to->before, from);
    if (from->index < to->index) {
        to->dominator = block_common_dominator(to->dominator, from);
        to->height = to->dominator->height + 1;
    }
}

JumpTarget *new_target(Translator *t)
{
    return compiler_allocate(t->compiler, 1, sizeof(JumpTarget));
}

static Node **copy_cells(Translator *t)
{
    Node **copy = compiler_allocate(t->compiler, t->cells.count, sizeof *copy);
    compiler_spend(t->compiler, t->cursor.at, t->cells.count / 16);
    return t->cells.count ? memcpy(copy, t->cells.items, t->cells.count * sizeof *copy) : copy;
}

static void add_edge(Translator *t, JumpTarget *target, Node *value)
{
    t->graph->block->origin = t->graph->origin;
    LIST_PUSH(t->compiler, target->edges, (Edge){t->graph->block, copy_cells(t), value, t->cells.count});
    LIST_PUSH(t->compiler, t->jumps, (Jump){target, target->edges.count - 1, t->cells.count});
}

void jump(Translator *t, JumpTarget *target, Node *value)
{
    if (t->graph->block)
        add_edge(t, target, value);
    t->graph->block = NULL;
}

void branch(Translator *t, Node *condition, JumpTarget *target)
{
    BasicBlock *from = t->graph->block;
    if (node_is_constant(condition) && condition->value)
        jump(t, target, NULL);
    if (!from || node_is_constant(condition))
        return;
    add_edge(t, target, NULL);
    from->condition = condition;
    link_blocks(t, from, 1, start_block(t));
}

Node *new_phi(Translator *t, Node **inputs, size_t count)
{
    return node_append(t->graph,
                       &(Node){NODE_PHI, .words = inputs[0]->words, .in = inputs, .count = (uint32_t)count});
}

// Pointers into one space stay so, as the instruction that uses them depends on it.
static Node *merge(Translator *t, Node **inputs, size_t count)
{
    Node *first = NULL;
    bool are_same = true, in_one_space = true, in_one_object = true;
    for (size_t i = 0; i < count; i++) {
        first = first ? first : inputs[i];
        are_same &= !inputs[i] || inputs[i] == first;
        in_one_space &= !inputs[i] || (inputs[i]->kind == NODE_POINTER && inputs[i]->space == first->space);
        in_one_object &= !inputs[i] || inputs[i]->object == first->object;
    }
    bool is_whole = true;
    for (size_t i = 0; i < count; i++)
        is_whole &= inputs[i] != NULL;
    if (!first || (are_same && (is_whole || node_is_constant(first))))
        return first;
    in_one_space &= in_one_object || first->space != SPACE_GLOBAL;
    for (size_t i = 0; i < count; i++) {
        if (!inputs[i] || inputs[i]->words != first->words)
            inputs[i] = node_constant(t->graph, in_one_space ? 1 : first->words, 0);
        else if (in_one_space)
            inputs[i] = in_one_object ? inputs[i]->in[0] : node_address_in_space(t->graph, inputs[i]);
    }
    Node *phi = new_phi(t, inputs, count);
    return in_one_space ? node_pointer(t->graph, first->space, in_one_object ? first->object : NULL, phi)
                        : phi;
}

Node *land(Translator *t, JumpTarget *target, Node *value)
{
    Graph *graph = t->graph;
    if (target->edges.count == 0)
        return value;
    jump(t, target, value);
    const Edge *edges = target->edges.items;
    size_t count = target->edges.count;
    BasicBlock *only = edges[0].from;
    if (count == 1 && only == LIST_LAST(graph->blocks) && !only->condition &&
        only->loops == t->cursor.loops) {
        graph->block = only;
    } else {
        start_block(t);
        for (size_t i = 0; i < count; i++)
            link_blocks(t, edges[i].from, 0, graph->block);
    }
    Node **inputs = compiler_allocate(t->compiler, count, sizeof *inputs);
    compiler_spend(t->compiler, t->cursor.at, t->cells.count * count / 8);
    for (size_t cell = 0; cell < t->cells.count; cell++) {
        for (size_t i = 0; i < count; i++)
            inputs[i] = cell < edges[i].cell_count ? edges[i].cells[cell] : NULL;
        t->cells.items[cell] = merge(t, inputs, count);
    }
    for (size_t i = 0; i < count; i++)
        inputs[i] = edges[i].value;
    return merge(t, inputs, count);
}

// Edges that are still open keep their own copies, which must not outlive the variables either.
void drop_cells(Translator *t, size_t count)
{
    for (size_t i = t->jumps.count;
         count < t->cells.count && i-- > 0 && t->jumps.items[i].cell_count > count;) {
        Edge *edge = &t->jumps.items[i].target->edges.items[t->jumps.items[i].edge];
        edge->cell_count = t->jumps.items[i].cell_count = count;
    }
    t->cells.count = MIN(t->cells.count, count);
}

Savepoint set_mark(Translator *t)
{
    Graph *graph = t->graph;
    return (Savepoint){graph->blocks.count,
                       graph->block ? graph->block->nodes.count : 0,
                       graph->pure.count,
                       t->jumps.count,
                       t->launches.count,
                       graph->block,
                       {copy_cells(t), t->cells.count, t->cells.count},
                       graph->order + 1};
}

void go_back(Translator *t, const Savepoint *mark)
{
    Graph *graph = t->graph;
    for (; graph->blocks.count > mark->blocks; graph->blocks.count--)
        LIST_LAST(graph->blocks)->is_dropped = true;
    for (; t->jumps.count > mark->jumps; t->jumps.count--)
        LIST_LAST(t->jumps).target->edges.count--;
    if ((graph->block = mark->block)) {
        graph->block->nodes.count = mark->nodes;
        graph->block->condition = NULL;
        graph->block->next[0] = graph->block->next[1] = NULL;
    }
    graph_forget(graph, mark->pure);
    t->launches.count = mark->launches;
    t->cells.count = mark->cells.count;
    for (size_t i = 0; i < mark->cells.count; i++)
        t->cells.items[i] = mark->cells.items[i];
}

unsigned cost_since(Translator *t, const Savepoint *mark, Node *value)
{
    Nodes roots = graph_roots(t->graph, mark->block ? mark->block->index : mark->blocks, false);
    LIST_PUSH(t->compiler, roots, value);
    for (size_t i = 0; i < MIN(t->cells.count, mark->cells.count); i++)
        if (t->cells.items[i] != mark->cells.items[i])
            LIST_PUSH(t->compiler, roots, t->cells.items[i]);
    Nodes needed = graph_needed(t->graph, roots, mark->order);
    unsigned cost = (unsigned)(t->graph->blocks.count - mark->blocks) / 2 +
                    40 * (unsigned)(t->launches.count - mark->launches);
    for (size_t i = 0; i < needed.count; i++) {
        const Node *node = needed.items[i];
        // Constants and most products become part of the instruction that takes them.
        bool is_free = node->kind <= NODE_POINTER || node->kind == NODE_NEGATE ||
                       node->kind == NODE_ABSOLUTE || node->kind == NODE_EXTEND || node->kind == NODE_PHI ||
                       (node->kind == NODE_MULTIPLY &&
                        (node->arithmetic == ARITHMETIC_REAL || node_is_constant(node->in[1])));
        cost += !is_free;
    }
    return cost;
}

Fork fork_begin(Translator *t, Node *condition)
{
    Fork fork = {condition, set_mark(t), new_target(t), new_target(t), .arms = {NULL}};
    branch(t, node_negate(t->graph, condition), fork.otherwise);
    fork.arms[0] = t->graph->block;
    return fork;
}

static bool is_guardable(const Fork *fork, const BasicBlock *arm, const BasicBlock *end)
{
    bool is_plain = arm && arm == end && arm != fork->mark.block;
    for (size_t i = 0; is_plain && i < arm->nodes.count; i++)
        is_plain = !arm->nodes.items[i]->needs_branch;
    return is_plain;
}

void fork_switch(Translator *t, Fork *fork, Node *value)
{
    drop_cells(t, fork->mark.cells.count);
    fork->is_straight = is_guardable(fork, fork->arms[0], t->graph->block);
    fork->cost = fork->is_straight ? cost_since(t, &fork->mark, value) : 0;
    jump(t, fork->join, value);
    land(t, fork->otherwise, NULL);
    fork->arms[1] = t->graph->block;
    fork->mark.order = t->graph->order + 1;
}

static Node *choose(Translator *t, const Fork *fork, Node *first, Node *second)
{
    return first && second ? node_select(t->graph, fork->condition, first, second) : first ? first : second;
}

static void flatten(Translator *t, Fork *fork)
{
    Graph *graph = t->graph;
    BasicBlock *head = graph->block = fork->mark.block;
    *head = (BasicBlock){head->index,
                         head->nodes,
                         head->before,
                         .dominator = head->dominator,
                         .height = head->height,
                         .loops = head->loops,
                         .heads_loop = head->heads_loop};
    graph->blocks.count = fork->mark.blocks;
    for (int side = 0; side < 2; side++) {
        Node *guard = side ? node_negate(graph, fork->condition) : fork->condition;
        fork->arms[side]->merged_into = head;
        for (size_t i = 0; i < fork->arms[side]->nodes.count; i++) {
            Node *effect = fork->arms[side]->nodes.items[i];
            effect->guard = effect->guard ? node_logic(graph, NODE_AND, guard, effect->guard) : guard;
            LIST_PUSH(t->compiler, head->nodes, effect);
        }
    }
    for (size_t i = 0; i < t->cells.count; i++)
        t->cells.items[i] = choose(t, fork, fork->join->edges.items[0].cells[i], t->cells.items[i]);
}

Node *fork_end(Translator *t, Fork *fork, Node *first, Node *second)
{
    drop_cells(t, fork->mark.cells.count);
    // The library's choices are meant as selections.
    if (fork->is_straight && is_guardable(fork, fork->arms[1], t->graph->block) &&
        ((t->cursor.at->in_library && first) ||
         fork->cost + cost_since(t, &fork->mark, second) <= LONGEST_GUARDED)) {
        flatten(t, fork);
        return choose(t, fork, first, second);
    }
    if (fork->join->edges.count)
        fork->join->edges.items[0].value = first;
    return land(t, fork->join, second);
}
