// Constant folding and algebra. Constants rise to the top of a sum, where an access can take them as its
// offset.
#include "program/cuda/graph.h"

#include <math.h>

static Node *make(Graph *graph, NodeKind kind, Arithmetic arithmetic, unsigned words, Node *a, Node *b)
{
    return node_make(graph,
                     &(Node){kind, arithmetic, (uint8_t)words, .in = (Node *[]){a, b}, .count = b ? 2 : 1});
}

static bool has_constant(const Node *node, NodeKind kind)
{
    return node->kind == kind && node->arithmetic != ARITHMETIC_REAL && node_is_constant(node->in[1]);
}

Node *node_split_sum(Node *sum, int64_t *constant)
{
    bool has_term = has_constant(sum, NODE_ADD);
    *constant = has_term ? node_as_signed(sum->in[1]) : node_is_constant(sum) ? node_as_signed(sum) : 0;
    return has_term ? sum->in[0] : node_is_constant(sum) ? NULL : sum;
}

static uint64_t fold_integers(NodeKind kind, bool is_signed, const Node *a, const Node *b)
{
    uint64_t x = a->value, y = b->value, last_bit = 32U * a->words - 1;
    bool is_less = is_signed ? node_as_signed(a) < node_as_signed(b) : x < y;
    switch (kind) {
    case NODE_ADD:
        return x + y;
    case NODE_MULTIPLY:
        return x * y;
    case NODE_AND:
        return x & y;
    case NODE_OR:
        return x | y;
    case NODE_XOR:
        return x ^ y;
    case NODE_LEFT:
        return y > last_bit ? 0 : x << y;
    case NODE_RIGHT:
        return is_signed ? (uint64_t)(node_as_signed(a) >> MIN(y, last_bit)) : y > last_bit ? 0 : x >> y;
    default:
        return is_less == (kind == NODE_MINIMUM) ? x : y;
    }
}

static Node *real_binary(Graph *graph, NodeKind kind, Node *a, Node *b)
{
    double x = node_as_real(a), y = node_is_constant(b) ? node_as_real(b) : (double)NAN;
    if (node_is_constant(a))
        return node_real(graph, a->words,
                         kind == NODE_ADD        ? x + y
                         : kind == NODE_MULTIPLY ? x * y
                         : kind == NODE_MINIMUM  ? fmin(x, y)
                                                 : fmax(x, y));
    if (kind == NODE_MULTIPLY && fabs(y) == 1)
        return y < 0 ? node_negate(graph, a) : a;
    return kind == NODE_ADD && y == 0 && signbit(y) ? a : make(graph, kind, ARITHMETIC_REAL, a->words, a, b);
}

// One IMAD adds such a term, so it stays outside the part of a sum that unrolled passes share.
static bool is_step(const Node *node)
{
    return has_constant(node, NODE_MULTIPLY) && !node->in[0]->varies;
}

static Node *simplify_sum(Graph *graph, Node *a, Node *b)
{
    if (a->kind == NODE_POINTER && b->kind != NODE_POINTER)
        return node_pointer(graph, a->space, a->object,
                            node_add(graph, a->in[0], node_part(graph, ARITHMETIC_UNSIGNED, b, 0, 4)));
    if (has_constant(a, NODE_ADD))
        return node_is_constant(b) ? node_add(graph, a->in[0], node_add(graph, a->in[1], b))
                                   : node_add(graph, node_add(graph, a->in[0], b), a->in[1]);
    if (has_constant(b, NODE_ADD))
        return node_add(graph, node_add(graph, a, b->in[0]), b->in[1]);
    Node *a_base = has_constant(a, NODE_MULTIPLY) ? a->in[0] : a,
         *b_base = has_constant(b, NODE_MULTIPLY) ? b->in[0] : b;
    if (a_base == b_base)
        return node_scale(
            graph, a_base,
            (int64_t)((a_base == a ? 1 : a->in[1]->value) + (b_base == b ? 1 : b->in[1]->value)));
    if (a->kind == NODE_ADD && a->words == 1 && a->arithmetic != ARITHMETIC_REAL && is_step(a->in[1]) &&
        !node_is_constant(b) && !is_step(b) && a->in[0]->kind == NODE_MULTIPLY)
        return make(graph, NODE_ADD, ARITHMETIC_UNSIGNED, 1, node_add(graph, a->in[0], b), a->in[1]);
    return NULL;
}

static Node *simplify_product(Graph *graph, Node *a, Node *b)
{
    if (node_is_constant(b) && has_constant(a, NODE_MULTIPLY))
        return node_scale(graph, a->in[0], (int64_t)(a->in[1]->value * b->value));
    if (has_constant(b, NODE_ADD) && !has_constant(a, NODE_ADD))
        return simplify_product(graph, b, a);
    if (!has_constant(a, NODE_ADD) || !(node_is_constant(b) || (a->words == 1 && !b->varies)))
        return NULL;
    return node_add(graph, node_binary(graph, NODE_MULTIPLY, ARITHMETIC_UNSIGNED, a->in[0], b),
                    node_scale(graph, b, node_as_signed(a->in[1])));
}

static Node *simplify(Graph *graph, NodeKind kind, Node *a, Node *b)
{
    bool is_extreme = kind == NODE_MINIMUM || kind == NODE_MAXIMUM;
    if (node_equals(b, 0) && !is_extreme)
        return kind == NODE_MULTIPLY || kind == NODE_AND ? b : a;
    if (kind == NODE_ADD)
        return simplify_sum(graph, a, b);
    if (kind == NODE_MULTIPLY)
        return node_equals(b, 1) ? a : simplify_product(graph, a, b);
    if (kind == NODE_LEFT && node_is_constant(b))
        return node_scale(graph, a, b->value < 64 ? (int64_t)(UINT64_C(1) << b->value) : 0);
    if (a == b && kind != NODE_LEFT && kind != NODE_RIGHT)
        return kind == NODE_XOR ? node_constant(graph, a->words, 0) : a;
    bool keeps_all = node_is_constant(b) && !(b->value & (b->value + 1)) &&
                     b->value >= (a->words == 1 ? a->most : UINT64_MAX);
    return kind == NODE_AND && keeps_all ? a : NULL;
}

Node *node_binary(Graph *graph, NodeKind kind, Arithmetic arithmetic, Node *a, Node *b)
{
    if (kind < NODE_LEFT && ((node_is_constant(a) && !node_is_constant(b)) ||
                             (b->kind == NODE_POINTER && a->kind != NODE_POINTER)))
        return node_binary(graph, kind, arithmetic, b, a);
    if (arithmetic == ARITHMETIC_REAL)
        return real_binary(graph, kind, a, b);
    if (kind <= NODE_XOR || kind == NODE_LEFT ||
        (kind == NODE_RIGHT && a->words == 1 && a->most <= INT32_MAX))
        arithmetic = ARITHMETIC_UNSIGNED;
    if (node_is_constant(a) && node_is_constant(b))
        return node_constant(graph, a->words, fold_integers(kind, arithmetic == ARITHMETIC_SIGNED, a, b));
    compiler_enter(graph->compiler, graph->origin.token);
    Node *simpler = simplify(graph, kind, a, b);
    compiler_leave(graph->compiler);
    return simpler ? simpler : make(graph, kind, arithmetic, a->words, a, b);
}

Node *node_add(Graph *graph, Node *a, Node *b)
{
    return node_binary(graph, NODE_ADD, ARITHMETIC_UNSIGNED, a, b);
}

Node *node_scale(Graph *graph, Node *a, int64_t factor)
{
    return node_binary(graph, NODE_MULTIPLY, ARITHMETIC_UNSIGNED, a,
                       node_constant(graph, a->words, (uint64_t)factor));
}

Node *node_negate(Graph *graph, Node *a)
{
    if (node_is_constant(a))
        return node_constant(graph, a->words, a->value ^ (a->words ? UINT64_C(1) << (32 * a->words - 1) : 1));
    return a->kind == NODE_NEGATE ? a->in[0] : make(graph, NODE_NEGATE, ARITHMETIC_REAL, a->words, a, NULL);
}

Node *node_absolute(Graph *graph, Node *a)
{
    if (node_is_constant(a))
        return node_real(graph, a->words, fabs(node_as_real(a)));
    return make(graph, NODE_ABSOLUTE, ARITHMETIC_REAL, a->words, a->kind == NODE_NEGATE ? a->in[0] : a, NULL);
}

Node *node_extend(Graph *graph, Arithmetic arithmetic, Node *a)
{
    if (node_is_constant(a))
        return node_constant(graph, 2,
                             arithmetic == ARITHMETIC_SIGNED ? (uint64_t)node_as_signed(a) : a->value);
    if (a->most <= INT32_MAX && has_constant(a, NODE_ADD))
        return node_add(graph, node_extend(graph, arithmetic, a->in[0]),
                        node_extend(graph, arithmetic, a->in[1]));
    return make(graph, NODE_EXTEND, a->most <= INT32_MAX ? ARITHMETIC_UNSIGNED : arithmetic, 2, a, NULL);
}

// The low word of a sum or product of widened numbers needs no high words.
static bool narrows(const Node *node, int depth)
{
    bool is_ring =
        (node->kind == NODE_ADD || node->kind == NODE_MULTIPLY) && node->arithmetic != ARITHMETIC_REAL;
    return node_is_constant(node) || node->kind == NODE_EXTEND ||
           (is_ring && depth > 0 && narrows(node->in[0], depth - 1) && narrows(node->in[1], depth - 1));
}

Node *node_part(Graph *graph, Arithmetic arithmetic, Node *a, unsigned offset, unsigned size)
{
    uint64_t sign = arithmetic == ARITHMETIC_SIGNED ? UINT64_C(1) << (8 * size - 1) : 0,
             mask = UINT64_MAX >> (64 - 8 * size);
    if (node_is_constant(a))
        return node_constant(graph, 1, ((a->value >> 8 * offset & mask) ^ sign) - sign);
    if (a->kind == NODE_PAIR || (a->kind == NODE_EXTEND && offset < 4))
        return node_part(graph, arithmetic, a->in[offset / 4], offset % 4, size);
    if (a->words == 2 && offset == 0 && size == 4 && narrows(a, 3))
        return node_binary(graph, a->kind, arithmetic, node_part(graph, arithmetic, a->in[0], 0, 4),
                           node_part(graph, arithmetic, a->in[1], 0, 4));
    if (a->words == 1 && offset == 0 &&
        (size == 4 || a->most <= (sign ? mask / 2 : mask) ||
         (a->size == size && a->arithmetic == arithmetic)))
        return a;
    return node_make(graph, &(Node){NODE_PART, size == 4 ? ARITHMETIC_UNSIGNED : arithmetic, 1, (uint8_t)size,
                                    .value = offset, .in = &a, .count = 1});
}

Node *node_pair(Graph *graph, Node *low, Node *high)
{
    if (node_is_constant(low) && node_is_constant(high))
        return node_constant(graph, 2, high->value << 32 | low->value);
    return make(graph, NODE_PAIR, ARITHMETIC_UNSIGNED, 2, low, high);
}

Node *node_pointer(Graph *graph, Space space, Object *object, Node *offset)
{
    return node_make(graph, &(Node){NODE_POINTER, .words = 2, .space = space, .object = object, .in = &offset,
                                    .count = 1});
}

Node *node_address_in_space(Graph *graph, Node *pointer)
{
    if (!pointer->object)
        return pointer->in[0];
    return node_add(graph, pointer->in[0],
                    node_make(graph, &(Node){NODE_OBJECT, .words = 1, .object = pointer->object}));
}

Node *node_pure(Graph *graph, const char *format, unsigned words, Node *a)
{
    return node_make(graph, &(Node){NODE_PURE, .words = (uint8_t)words, .format = format, .in = &a,
                                    .count = 1, .has_result = true});
}
