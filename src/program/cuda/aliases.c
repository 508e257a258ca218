// Which accesses may touch the same bytes, and what that says of a load's value.
#include "program/cuda/graph.h"

enum { LARGEST_OFFSET = 1 << 23, LOOK_BACK = 400 }; // an instruction holds an offset of 24 bits

// The kernel's parameter that an address is counted from, if that is plain to see.
static const Node *parameter_behind(const Node *address, int depth)
{
    if (address->kind != NODE_ADD || depth == 0)
        return address->is_pointer ? address : NULL;
    const Node *first = parameter_behind(address->in[0], depth - 1),
               *second = parameter_behind(address->in[1], depth - 1);
    return first && second ? NULL : first ? first : second;
}

void access_aim(Graph *graph, Node *access, Node *pointer)
{
    bool is_known = pointer->kind == NODE_POINTER;
    Node *address = is_known ? pointer->in[0] : pointer;
    int64_t offset;
    Node *rest = node_split_sum(address, &offset);
    if (offset > -LARGEST_OFFSET && offset < LARGEST_OFFSET)
        address = rest ? rest : node_constant(graph, address->words, 0);
    else
        offset = 0;
    access->value = (uint64_t)offset;
    access->space = is_known ? pointer->space : parameter_behind(pointer, 6) ? SPACE_GLOBAL : SPACE_GENERIC;
    access->object = is_known ? pointer->object : NULL;
    access->in[0] = is_known && pointer->space == SPACE_GLOBAL
                        ? node_pointer(graph, SPACE_GLOBAL, pointer->object, address)
                        : address;
}

static bool have_one_base(const Node *a, const Node *b)
{
    return a->in[0] == b->in[0] && a->object == b->object && a->space == b->space;
}

static bool may_overlap(const Node *a, const Node *b)
{
    if (a->space != b->space)
        return (a->space == SPACE_GENERIC || b->space == SPACE_GENERIC) && a->space != SPACE_CONSTANT &&
               b->space != SPACE_CONSTANT;
    if (have_one_base(a, b))
        return (int64_t)a->value < (int64_t)b->value + b->size &&
               (int64_t)b->value < (int64_t)a->value + a->size;
    if (a->object && b->object)
        return a->object == b->object || (a->object->is_dynamic && b->object->is_dynamic);
    const Node *first = parameter_behind(a->in[0], 6), *second = parameter_behind(b->in[0], 6);
    return !first || !second || first == second || !(first->is_restrict || second->is_restrict);
}

bool effects_conflict(const Node *a, const Node *b)
{
    if (a->kind == NODE_PHI || b->kind == NODE_PHI)
        return false;
    if (a->kind == NODE_EFFECT || b->kind == NODE_EFFECT) {
        const Node *other = a->kind == NODE_EFFECT ? b : a, *effect = other == b ? a : b;
        // An exchange between lanes is not volatile, and touches no memory.
        return other->kind == NODE_EFFECT ? a->is_volatile || b->is_volatile
                                          : effect->is_volatile && other->space != SPACE_CONSTANT;
    }
    if (a->is_volatile && b->is_volatile)
        return true;
    return (a->kind != NODE_LOAD || b->kind != NODE_LOAD) && may_overlap(a, b);
}

// Every way here lies among the blocks before this one, up to the head of a loop, whose end is not yet
// written.
Node *load_known_value(Graph *graph, const Node *load)
{
    size_t budget = graph->block && !load->is_volatile ? LOOK_BACK : 0;
    for (size_t index = budget ? graph->block->index + 1 : 0; index-- > 0 && budget-- > 0;) {
        BasicBlock *block = graph->blocks.items[index];
        for (size_t at = block->nodes.count; at-- > 0 && budget > 0; budget--) {
            Node *earlier = block->nodes.items[at];
            bool is_twin = (earlier->kind == NODE_LOAD || earlier->kind == NODE_STORE) && !earlier->guard &&
                           !earlier->is_volatile && have_one_base(earlier, load) &&
                           earlier->value == load->value && earlier->size == load->size;
            Node *value = earlier->kind == NODE_STORE ? earlier->in[1] : earlier;
            if (is_twin && block_dominates(block, graph->block))
                return load->size < 4 ? node_part(graph, load->arithmetic, value, 0, load->size) : value;
            if (effects_conflict(earlier, load))
                return NULL;
        }
        if (block->heads_loop)
            break;
    }
    return NULL;
}
