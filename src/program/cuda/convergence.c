// Where the lanes of a warp may part, and where they must wait for each other.
#include "program/cuda/machine.h"

enum { CONVERGENCE_REGISTERS = 16 };

bool region_is_left(const Region *region, BasicBlock *from, const BasicBlock *to)
{
    bool is_inside = from->index >= region->open->index && from->index < region->join->index &&
                     block_dominates(region->open, from);
    return is_inside && (to->index > region->join->index || to->index <= region->open->index) &&
           !block_only_exits(to);
}

static bool is_join(const BasicBlock *block)
{
    return block->dominator && !block->heads_loop && !block_only_exits(block) &&
           (block->before.count > 1 || block->dominator->loops > block->loops);
}

// Lanes that leave the kernel are not waited for.
static bool parts_lanes(const BasicBlock *block)
{
    return block->condition && block->condition->varies && !block_only_exits(block->next[0]) &&
           !block_only_exits(block->next[1]);
}

// `is_apart` marks the branches whose lanes no inner region has brought together again.
static void consider_join(MachineCode *machine, BasicBlock *join, bool *is_apart)
{
    Region region = {join->dominator, join, 0};
    while (region.open->loops > join->loops)
        region.open = region.open->dominator;
    bool is_needed = false, is_left = false;
    compiler_spend(machine->compiler, join->origin.token, join->index - region.open->index);
    for (uint32_t index = region.open->index; index < join->index; index++) {
        BasicBlock *block = machine->graph->blocks.items[index];
        is_needed |= is_apart[index];
        for (int side = 0; side < 2; side++)
            is_left |= block->next[side] && region_is_left(&region, block, block->next[side]);
    }
    if (!is_needed)
        return;
    if (!is_left)
        memset(is_apart + region.open->index, 0, join->index - region.open->index);
    uint32_t taken = 0;
    for (size_t i = machine->regions.count;
         i-- > 0 && machine->regions.items[i].join->index > region.open->index;)
        taken |= 1U << machine->regions.items[i].barrier;
    region.barrier = (unsigned)__builtin_ctz(~taken);
    if (region.barrier < CONVERGENCE_REGISTERS)
        LIST_PUSH(machine->compiler, machine->regions, region);
}

// What differs from lane to lane where they meet: the phis there, and all that a loop they leave one by one
// has made.
static void mark_meeting(const Graph *graph, const Region *region)
{
    for (uint32_t index = region->open->index + 1; index <= region->join->index; index++) {
        const BasicBlock *block = graph->blocks.items[index];
        for (size_t at = 0; (block == region->join || block->heads_loop) && at < block->nodes.count; at++)
            block->nodes.items[at]->is_per_lane |=
                block->nodes.items[at]->kind == NODE_PHI &&
                (block == region->join || block->loops == region->join->loops + 1);
    }
}

static bool spread_variation(const Nodes *nodes)
{
    bool has_spread = false;
    for (size_t i = 0; i < nodes->count; i++) {
        Node *node = nodes->items[i];
        bool varies = node->is_per_lane;
        for (uint32_t input = 0; input < node->count; input++)
            varies |= node->in[input]->varies;
        has_spread |= varies && !node->varies;
        node->varies |= varies;
    }
    return has_spread;
}

void find_regions(MachineCode *machine)
{
    const Blocks *blocks = &machine->graph->blocks;
    bool *is_apart = compiler_allocate(machine->compiler, blocks->count, sizeof *is_apart);
    for (size_t i = 0; i < machine->nodes.count; i++)
        machine->nodes.items[i]->varies = false;
    while (spread_variation(&machine->nodes)) {
        compiler_spend(machine->compiler, NULL, machine->nodes.count);
        machine->regions.count = 0;
        for (size_t i = 0; i < blocks->count; i++) {
            is_apart[i] = parts_lanes(blocks->items[i]);
            if (is_join(blocks->items[i]))
                consider_join(machine, blocks->items[i], is_apart);
        }
        for (size_t i = 0; i < machine->regions.count; i++)
            mark_meeting(machine->graph, &machine->regions.items[i]);
    }
}
