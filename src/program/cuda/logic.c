// Folding of predicates and choices.
#include "program/cuda/graph.h"

enum { DEEPEST_LOGIC = 3 }; // each level may hold a predicate register

static unsigned relation_of(Arithmetic arithmetic, const Node *a, const Node *b)
{
    if (arithmetic == ARITHMETIC_REAL) {
        double x = node_as_real(a), y = node_as_real(b);
        return x < y    ? RELATION_LESS
               : x > y  ? RELATION_GREATER
               : x == y ? RELATION_EQUAL
                        : RELATION_UNORDERED;
    }
    bool is_less =
        arithmetic == ARITHMETIC_SIGNED ? node_as_signed(a) < node_as_signed(b) : a->value < b->value;
    return a->value == b->value ? RELATION_EQUAL : is_less ? RELATION_LESS : RELATION_GREATER;
}

// The relations in which two integers can stand.
static unsigned possible_relations(Arithmetic arithmetic, const Node *a, const Node *b)
{
    unsigned all = RELATION_LESS | RELATION_EQUAL | RELATION_GREATER;
    if (a == b)
        return RELATION_EQUAL;
    if (a->kind == NODE_POINTER && node_equals(b, 0))
        return RELATION_GREATER;
    if (a->words != 1 || !node_is_constant(b) ||
        (arithmetic == ARITHMETIC_SIGNED && MAX(a->most, b->most) > INT32_MAX))
        return all;
    return a->most < b->value ? RELATION_LESS : b->value == 0 ? all & ~(unsigned)RELATION_LESS : all;
}

Node *node_compare(Graph *graph, Arithmetic arithmetic, unsigned relation, Node *a, Node *b)
{
    if (node_is_constant(a) && node_is_constant(b))
        return node_constant(graph, 0, (relation & relation_of(arithmetic, a, b)) != 0);
    if (node_is_constant(a))
        return node_compare(
            graph, arithmetic,
            (relation & ~5U) | (relation & RELATION_LESS) << 2 | (relation & RELATION_GREATER) >> 2, b, a);
    if (a->kind == NODE_POINTER && b->kind == NODE_POINTER && a->object && a->object == b->object)
        return node_compare(graph, ARITHMETIC_SIGNED, relation, a->in[0], b->in[0]);
    if (a->kind == NODE_SELECT && node_is_constant(b) && node_is_constant(a->in[1]) &&
        node_is_constant(a->in[2])) {
        bool if_true = relation & relation_of(arithmetic, a->in[1], b),
             if_false = relation & relation_of(arithmetic, a->in[2], b);
        return if_true == if_false ? node_constant(graph, 0, if_true)
               : if_true           ? a->in[0]
                                   : node_negate(graph, a->in[0]);
    }
    unsigned possible = arithmetic == ARITHMETIC_REAL ? 15 : possible_relations(arithmetic, a, b);
    if (!(relation & possible) || !(~relation & possible))
        return node_constant(graph, 0, (relation & possible) != 0);
    return node_make(
        graph, &(Node){NODE_COMPARE, arithmetic, .value = relation, .in = (Node *[]){a, b}, .count = 2});
}

// A chain of comparisons needs one register, however long it is.
static unsigned logic_depth(const Node *node)
{
    node = node->kind == NODE_NEGATE ? node->in[0] : node;
    return node->kind == NODE_AND || node->kind == NODE_OR ? (unsigned)node->value : 0;
}

static Node *within_depth(Graph *graph, Node *predicate)
{
    if (logic_depth(predicate) < 4 * DEEPEST_LOGIC)
        return predicate;
    Node *number = node_pure(graph, "MOV %, %", 1, node_of_predicate(graph, predicate));
    return node_compare(graph, ARITHMETIC_UNSIGNED, RELATION_LESS | RELATION_GREATER, number,
                        node_constant(graph, 1, 0));
}

// `value` counts a quarter of a level for each link of a chain, and a whole one where two chains meet.
Node *node_logic(Graph *graph, NodeKind kind, Node *a, Node *b)
{
    if (node_is_constant(a) || node_is_constant(b)) {
        const Node *constant = node_is_constant(a) ? a : b;
        return (constant->value == (kind == NODE_OR)) == (constant == a) ? a : b;
    }
    if (a == b)
        return a;
    a = within_depth(graph, a);
    b = within_depth(graph, b);
    unsigned depth = MAX(logic_depth(a), logic_depth(b)) + (logic_depth(b) ? 4 : 1);
    return node_make(graph, &(Node){kind, .value = depth, .in = (Node *[]){a, b}, .count = 2});
}

static Node *predicate_behind(Graph *graph, Node *number)
{
    if (node_is_constant(number))
        return number->value <= 1 ? node_constant(graph, 0, number->value) : NULL;
    return number->kind == NODE_SELECT && node_equals(number->in[1], 1) && node_equals(number->in[2], 0)
               ? number->in[0]
               : NULL;
}

Node *node_of_predicate(Graph *graph, Node *predicate)
{
    if (node_is_constant(predicate))
        return node_constant(graph, 1, predicate->value);
    Node *inputs[] = {predicate, node_constant(graph, 1, 1), node_constant(graph, 1, 0)};
    return node_make(graph, &(Node){NODE_SELECT, .words = 1, .in = inputs, .count = 3});
}

Node *node_select(Graph *graph, Node *condition, Node *a, Node *b)
{
    if (node_is_constant(condition) || a == b)
        return node_equals(condition, 0) ? b : a;
    if (a->kind == NODE_POINTER && b->kind == NODE_POINTER && a->space == b->space &&
        (a->object == b->object || a->space != SPACE_GLOBAL))
        return a->object == b->object
                   ? node_pointer(graph, a->space, a->object,
                                  node_select(graph, condition, a->in[0], b->in[0]))
                   : node_pointer(graph, a->space, NULL,
                                  node_select(graph, condition, node_address_in_space(graph, a),
                                              node_address_in_space(graph, b)));
    Node *first = a->words == 1 ? predicate_behind(graph, a) : NULL,
         *second = first ? predicate_behind(graph, b) : NULL;
    if (second && node_is_constant(second))
        return node_of_predicate(graph, second->value
                                            ? node_logic(graph, NODE_OR, node_negate(graph, condition), first)
                                            : node_logic(graph, NODE_AND, condition, first));
    if (second && node_is_constant(first))
        return node_of_predicate(
            graph, first->value ? node_logic(graph, NODE_OR, condition, second)
                                : node_logic(graph, NODE_AND, node_negate(graph, condition), second));
    // An inner `if` that was flattened first.
    if (a->kind == NODE_SELECT && a->in[2] == b)
        return node_select(graph, node_logic(graph, NODE_AND, condition, a->in[0]), a->in[1], b);
    return node_make(graph,
                     &(Node){NODE_SELECT, .words = a->words, .in = (Node *[]){condition, a, b}, .count = 3});
}
