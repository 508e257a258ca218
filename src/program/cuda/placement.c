// Global code motion, after Click (PLDI 1995): a pure node lies between its inputs and its uses in the tree
// of dominators. It stays where it was written, unless a use elsewhere or fewer loops draw it up.
#include "program/cuda/machine.h"

static void note_use(Node *node, BasicBlock *block)
{
    if (node) {
        node->uses++;
        node->latest = block_common_dominator(node->latest, block);
    }
}

static void find_earliest(Node *node, BasicBlock *entry)
{
    node->earliest = node_is_pinned(node) ? node->block : entry;
    for (uint32_t i = 0; !node_is_pinned(node) && i < node->count; i++)
        if (node->in[i]->earliest->height > node->earliest->height)
            node->earliest = node->in[i]->earliest;
}

static void choose_block(const Graph *graph, Node *node)
{
    BasicBlock *written = node->block;
    while (written && written->merged_into)
        written = written->merged_into;
    bool is_there =
        written && written->index < graph->blocks.count && graph->blocks.items[written->index] == written;
    BasicBlock *block = node->block = is_there && block_dominates(node->earliest, written)
                                          ? block_common_dominator(written, node->latest)
                                          : node->latest;
    for (; block && block->height >= node->earliest->height; block = block->dominator)
        if (block->loops < node->block->loops)
            node->block = block;
}

void place_nodes(MachineCode *machine)
{
    Graph *graph = machine->graph;
    Nodes nodes = machine->nodes = graph_needed(graph, graph_roots(graph, 0, false), 0);
    for (size_t i = 0; i < graph->blocks.count; i++) {
        BasicBlock *block = graph->blocks.items[i];
        for (size_t at = 0; at < block->nodes.count; at++)
            block->nodes.items[at]->block = block;
        block->nodes.count = 0;
        note_use(block->condition, block);
    }
    for (size_t i = 0; i < nodes.count; i++) {
        Node *node = nodes.items[i];
        node->place = (uint32_t)i;
        find_earliest(node, graph->blocks.items[0]);
        for (uint32_t input = 0; node->kind == NODE_PHI && input < node->count; input++)
            note_use(node->in[input], node->block->before.items[input]);
    }
    for (size_t i = nodes.count; i-- > 0;) {
        Node *node = nodes.items[i];
        if (!node_is_pinned(node))
            choose_block(graph, node);
        compiler_spend(machine->compiler, node->origin.token, node->block->height / 8);
        note_use(node->guard, node->block);
        for (uint32_t input = 0; node->kind != NODE_PHI && input < node->count; input++)
            note_use(node->in[input], node->block);
    }
    for (size_t i = 0; i < nodes.count; i++)
        LIST_PUSH(machine->compiler, nodes.items[i]->block->nodes, nodes.items[i]);
}

bool block_only_exits(const BasicBlock *block)
{
    while (block && !block->nodes.count && !block->condition && !block->heads_loop)
        block = block->next[0];
    return !block;
}
