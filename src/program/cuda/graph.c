#include "program/cuda/graph.h"

#include <stdlib.h>

static size_t bucket_of(const Node *node)
{
    uint64_t hash = node->value * 31 + node->kind + (uintptr_t)node->object + (uintptr_t)node->format;
    for (uint32_t i = 0; i < node->count; i++)
        hash = hash * 1000003 + node->in[i]->order;
    return (size_t)(hash * UINT64_C(0x9e3779b97f4a7c15) >> 32) % GRAPH_BUCKETS;
}

static bool are_alike(const Node *a, const Node *b)
{
    return a->kind == b->kind && a->value == b->value && a->arithmetic == b->arithmetic &&
           a->words == b->words && a->size == b->size && a->space == b->space && a->format == b->format &&
           a->object == b->object && a->count == b->count &&
           (!a->count || memcmp(a->in, b->in, a->count * sizeof(Node *)) == 0);
}

// Knowing that a number is not negative makes its division, and its widening, cheaper.
static uint32_t upper_bound(const Node *node)
{
    uint64_t a = node->count > 0 ? node->in[0]->most : 0, b = node->count > 1 ? node->in[1]->most : 0,
             most = UINT32_MAX;
    bool is_plain = node->words == 1 && (node->arithmetic == ARITHMETIC_UNSIGNED ||
                                         (node->arithmetic == ARITHMETIC_SIGNED && MAX(a, b) <= INT32_MAX));
    switch (is_plain ? node->kind : NODE_UNKNOWN) {
    case NODE_CONSTANT:
        return (uint32_t)node->value;
    case NODE_ADD:
    case NODE_OR:
    case NODE_XOR:
        return (uint32_t)MIN(a + b, most);
    case NODE_MULTIPLY:
        return (uint32_t)MIN(a * b, most);
    case NODE_AND:
    case NODE_MINIMUM:
        return (uint32_t)MIN(a, b);
    case NODE_RIGHT:
        return (uint32_t)(node_is_constant(node->in[1]) ? a >> b % 32 : a);
    case NODE_SELECT:
        return (uint32_t)MAX(b, node->in[2]->most);
    case NODE_PART:
    case NODE_LOAD:
        return node->size < 4 && node->arithmetic == ARITHMETIC_UNSIGNED ? (1U << 8 * node->size) - 1
                                                                         : UINT32_MAX;
    default:
        return node->most ? node->most : UINT32_MAX;
    }
}

Node *node_make(Graph *graph, const Node *model)
{
    Node **bucket = node_is_pinned(model) ? NULL : &graph->buckets[bucket_of(model)];
    for (Node *known = bucket ? *bucket : NULL; known; known = known->next_alike)
        if (are_alike(known, model))
            return known;
    Node *node = compiler_allocate(graph->compiler, 1, sizeof *node);
    *node = *model;
    node->varies = node->is_per_lane || node->kind == NODE_PHI;
    node->in = compiler_allocate(graph->compiler, node->count, sizeof(Node *));
    for (uint32_t i = 0; i < node->count; i++) {
        node->in[i] = model->in[i];
        node->varies |= node->in[i]->varies;
    }
    node->most = upper_bound(node);
    node->block = graph->block;
    node->origin = graph->origin;
    node->order = graph->order += 2;
    if (bucket) {
        node->next_alike = *bucket;
        *bucket = node;
        LIST_PUSH(graph->compiler, graph->pure, node);
    }
    return node;
}

Node *node_append(Graph *graph, const Node *model)
{
    Node *node = node_make(graph, model);
    if (graph->block)
        LIST_PUSH(graph->compiler, graph->block->nodes, node);
    return node;
}

void graph_forget(Graph *graph, size_t count)
{
    for (; graph->pure.count > count; graph->pure.count--)
        graph->buckets[bucket_of(LIST_LAST(graph->pure))] = LIST_LAST(graph->pure)->next_alike;
}

Node *node_constant(Graph *graph, unsigned words, uint64_t value)
{
    return node_make(graph, &(Node){NODE_CONSTANT, .words = (uint8_t)words,
                                    .value = words == 2 ? value : (uint32_t)value});
}

Node *node_real(Graph *graph, unsigned words, double value)
{
    float single = (float)value;
    uint64_t bits = 0;
    memcpy(&bits, words == 2 ? (void *)&value : (void *)&single, 4 * words);
    return node_constant(graph, words, bits);
}

double node_as_real(const Node *constant)
{
    float single;
    double value;
    memcpy(&single, &constant->value, sizeof single);
    memcpy(&value, &constant->value, sizeof value);
    return constant->words == 2 ? value : (double)single;
}

int64_t node_as_signed(const Node *constant)
{
    return constant->words == 2 ? (int64_t)constant->value : (int32_t)constant->value;
}

static int by_order(const void *one, const void *other)
{
    const Node *a = *(Node *const *)one, *b = *(Node *const *)other;
    return (a->order > b->order) - (a->order < b->order);
}

static void reach(Graph *graph, Nodes *found, Node *node, uint32_t order)
{
    if (node && node->order >= order && node->visit != graph->visit) {
        node->visit = graph->visit;
        LIST_PUSH(graph->compiler, *found, node);
    }
}

Nodes graph_needed(Graph *graph, Nodes roots, uint32_t order)
{
    Nodes found = {0};
    graph->visit++;
    for (size_t i = 0; i < roots.count; i++)
        reach(graph, &found, roots.items[i], order);
    for (size_t i = 0; i < found.count; i++) {
        const Node *node = found.items[i];
        reach(graph, &found, node->guard, order);
        for (uint32_t input = 0; input < node->count; input++)
            reach(graph, &found, node->in[input], order);
    }
    compiler_spend(graph->compiler, graph->origin.token, found.count);
    if (found.count)
        qsort(found.items, found.count, sizeof(Node *), by_order);
    return found;
}

Nodes graph_roots(Graph *graph, size_t first, bool with_loads)
{
    Nodes roots = {0};
    for (size_t i = first; i < graph->blocks.count; i++) {
        const BasicBlock *block = graph->blocks.items[i];
        LIST_PUSH(graph->compiler, roots, block->condition);
        for (size_t at = 0; at < block->nodes.count; at++) {
            Node *node = block->nodes.items[at];
            if (node->kind == NODE_STORE || node->is_volatile || (node->kind == NODE_LOAD && with_loads))
                LIST_PUSH(graph->compiler, roots, node);
        }
    }
    return roots;
}

BasicBlock *block_common_dominator(BasicBlock *a, BasicBlock *b)
{
    while (a && b && a != b) {
        if (a->height > b->height)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a ? a : b;
}
