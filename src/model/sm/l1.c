#include "model/sm/l1.h"

#include "base/alloc.h"
#include "model/hash.h"

enum {
    L1_WAYS = 8, // as many as `order` can rank
    FIRST_ORDER = 0x76543210,
};

typedef struct {
    uint64_t tags[L1_WAYS]; // line + 1; 0 if empty
    L1Line lines[L1_WAYS];
    uint32_t order; // the ways, four bits each from the most recently used, XOR FIRST_ORDER so that 0 will do
} L1Set;

// The driver gives shared memory the smallest step of the array that holds all the blocks that fit.
static uint32_t l1_bytes(const Plan *plan)
{
    const ArrayTiming *timing = &plan->timing->array;
    const Launch *launch = &plan->launch;
    if (!plan->timing->has.unified_l1)
        return timing->bytes;
    int64_t block_bytes = launch->smem + launch->dynamic_smem + plan->machine.sm.reserved_smem;
    int64_t needed = launch->blocks_per_sm * (block_bytes + timing->spare_bytes);
    size_t step = 0;
    while (step + 1 < CARVE_OUT_STEPS && timing->carve_out_kib[step] * KIB < needed)
        step++;
    return timing->bytes - MIN(timing->carve_out_kib[step] * KIB, timing->bytes - timing->least_l1_bytes);
}

void l1_add_page(const Plan *plan, Pages *pages, LsuLayout *layout)
{
    layout->l1_sets = l1_bytes(plan) / LINE_BYTES / L1_WAYS;
    layout->l1_lines = layout->l1_sets * L1_WAYS;
    layout->l1 = pages_add(pages, 1, layout->l1_sets * sizeof(L1Set));
}

static unsigned way_at(uint32_t order, unsigned rank)
{
    return order >> 4 * rank & 0xf;
}

static uint32_t move_up(uint32_t order, unsigned from, unsigned to)
{
    uint32_t passed = ((1U << 4 * from) - 1) & ~((1U << 4 * to) - 1);
    return (order & ~(passed | 0xfU << 4 * from)) | (order & passed) << 4 | way_at(order, from) << 4 * to;
}

L1Line *l1_find(Lsu *lsu, uint64_t line, bool evicts_first)
{
    // A run of lines spreads evenly over the sets, and runs far apart start at unrelated ones.
    uint32_t sets = lsu->layout->l1_sets, low = (uint32_t)(line % (1U << 20));
    uint32_t number = (low + hash_bits(line >> 20, 20) + low / sets * 7) % sets;
    L1Set *set = (L1Set *)pages_write(lsu->pages, lsu->layout->l1) + number;
    unsigned way = 0;
    while (way < L1_WAYS && set->tags[way] != line + 1)
        way++;
    uint32_t order = set->order ^ FIRST_ORDER;
    unsigned from = L1_WAYS - 1, to = 0;
    if (way < L1_WAYS) {
        for (from = 0; way_at(order, from) != way;)
            from++;
    } else {
        while (evicts_first && to < from && set->tags[way_at(order, to)] != 0)
            to++;
        way = way_at(order, from);
        set->tags[way] = line + 1;
        set->lines[way] = (L1Line){0};
    }
    set->order = move_up(order, from, to) ^ FIRST_ORDER;
    return &set->lines[way];
}
