// Neighbouring loads or stores become one wide access, where the address is known to be aligned for it.
#include "program/cuda/machine.h"

enum { WIDEST = 16, REACH = 256 }; // bytes; effects that are looked at on either side

// A power of two, up to WIDEST, that divides the value. It takes a loop's phi to be aligned if its start and
// step are.
static uint32_t known_alignment(const Node *node, const Node *phi, int depth)
{
    uint64_t bits = node_is_constant(node)      ? node->value
                    : node->kind == NODE_OBJECT ? node->object->address
                    : node == phi               ? 0
                                                : 1;
    if (depth > 0 && node->arithmetic != ARITHMETIC_REAL && node != phi) {
        bool is_least = node->kind == NODE_ADD || node->kind == NODE_PHI || node->kind == NODE_SELECT ||
                        node->kind == NODE_OR || node->kind == NODE_XOR;
        bits = is_least ? 0 : bits;
        for (uint32_t i = node->kind == NODE_SELECT; is_least && i < node->count; i++)
            bits |= node->count > 3
                        ? 1
                        : known_alignment(node->in[i], node->kind == NODE_PHI ? node : phi, depth - 1);
        if (node->kind == NODE_MULTIPLY || node->kind == NODE_AND) {
            uint32_t a = known_alignment(node->in[0], phi, depth - 1),
                     b = known_alignment(node->in[1], phi, depth - 1);
            bits = node->kind == NODE_AND ? MAX(a, b) : a * b;
        }
    }
    bits |= WIDEST;
    return (uint32_t)(bits & -bits);
}

static uint32_t alignment_of(const Node *access)
{
    if (access->space != SPACE_SHARED && access->space != SPACE_LOCAL)
        return access->alignment;
    uint32_t bits = known_alignment(access->in[0], NULL, 6) |
                    ((uint32_t)access->value + (access->object ? access->object->address : 0));
    return MAX(bits & -bits, access->alignment);
}

// The places in the block of the accesses that fill `width` bytes from the leader's address on.
static bool find_members(const BasicBlock *block, size_t leader, uint32_t width, size_t *members)
{
    const Node *first = block->nodes.items[leader];
    uint32_t count = width / first->size, found = 1;
    members[0] = leader;
    for (size_t distance = 2; distance < 2 * REACH && found + 1 != 1U << count; distance++) {
        size_t index = distance % 2 ? leader - distance / 2 : leader + distance / 2;
        const Node *node = index < block->nodes.count ? block->nodes.items[index] : NULL;
        if (!node || node->kind != first->kind || node->in[0] != first->in[0] ||
            node->object != first->object || node->space != first->space || node->size != first->size ||
            node->guard != first->guard || node->is_volatile || node->count != first->count ||
            node->order % 2)
            continue;
        uint64_t offset = node->value - first->value;
        if (offset < width && offset % first->size == 0 && !(found >> offset / first->size & 1)) {
            found |= 1U << offset / first->size;
            members[offset / first->size] = index;
        }
    }
    return found + 1 == 1U << count;
}

// Loads gather at the first of them, and stores at the last.
static bool can_gather(const BasicBlock *block, const size_t *members, size_t count, size_t *place)
{
    Node *const *nodes = block->nodes.items;
    *place = members[0];
    for (size_t i = 1; i < count; i++)
        *place = nodes[members[0]]->kind == NODE_LOAD ? MIN(*place, members[i]) : MAX(*place, members[i]);
    for (size_t i = 0; i < count; i++)
        for (size_t between = MIN(*place, members[i]) + 1; between < MAX(*place, members[i]); between++)
            if (nodes[between] && effects_conflict(nodes[between], nodes[members[i]]))
                return false;
    return true;
}

static void gather(Compiler *compiler, BasicBlock *block, const size_t *members, size_t count, size_t place)
{
    Node **nodes = block->nodes.items, *wide = compiler_allocate(compiler, 1, sizeof *wide);
    *wide = *nodes[members[0]];
    wide->size = (uint8_t)(wide->size * count);
    wide->words = (uint8_t)MAX(wide->size / 4, 1);
    wide->arithmetic = ARITHMETIC_UNSIGNED;
    wide->order = nodes[place]->order - 1;
    wide->count = wide->kind == NODE_LOAD ? 1 : 1 + (uint32_t)count;
    wide->in = compiler_allocate(compiler, wide->count, sizeof(Node *));
    wide->in[0] = nodes[members[0]]->in[0];
    for (size_t i = 0; i < count; i++) {
        Node *member = nodes[members[i]];
        nodes[members[i]] = NULL;
        if (wide->kind == NODE_STORE) {
            wide->in[1 + i] = member->in[1];
            continue;
        }
        member->kind = NODE_PART;
        member->value = i * member->size;
        member->in[0] = wide;
        member->guard = NULL;
        member->object = NULL;
    }
    nodes[place] = wide;
}

static void widen(Compiler *compiler, BasicBlock *block, uint32_t width)
{
    for (size_t leader = 0, members[WIDEST], place; leader < block->nodes.count; leader++) {
        const Node *node = block->nodes.items[leader];
        if (node && (node->kind == NODE_LOAD || node->kind == NODE_STORE) && node->space != SPACE_CONSTANT &&
            !node->is_volatile && node->size < width && node->order % 2 == 0 &&
            (!node->object || node->object->is_placed) && alignment_of(node) >= width &&
            find_members(block, leader, width, members) &&
            can_gather(block, members, width / node->size, &place))
            gather(compiler, block, members, width / node->size, place);
    }
}

void vectorise(MachineCode *machine)
{
    for (size_t i = 0; i < machine->graph->blocks.count; i++) {
        BasicBlock *block = machine->graph->blocks.items[i];
        size_t kept = 0;
        for (uint32_t width = WIDEST; width > 1; width /= 2)
            widen(machine->compiler, block, width);
        for (size_t at = 0; at < block->nodes.count; at++)
            if (block->nodes.items[at])
                block->nodes.items[kept++] = block->nodes.items[at];
        block->nodes.count = kept;
    }
}
