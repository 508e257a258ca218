#include "model/sm/cache.h"

#include "base/alloc.h"

enum {
    L2_WAYS = 4,
    L2_PAGE_SETS = 256,
    L2_MAX_PAGES = 512, // half a million lines: 64 MiB
    STAMP_SECTORS = 64,
    STAMP_MASK = (1 << 24) - 1,
};

enum { FIRST_ORDER = 0x76543210 };

typedef struct {
    uint64_t tags[L1_WAYS]; // line + 1; 0 if empty
    L1Line lines[L1_WAYS];
    uint32_t order; // the ways, four bits each from the most recently used, XOR FIRST_ORDER so that 0 will do
} L1Set;

// Other SMs fill L2 too, so a line's life is told by how much the whole GPU has put in since its last use.
typedef struct {
    uint32_t tag;
    uint32_t stamp : 24;
    uint32_t dirty : 4;
    uint32_t sectors : 4;
} L2Line;

// The driver gives shared memory the smallest step of the array that holds all the blocks that fit, with
// about 3 KiB a block to spare (launch__shared_mem_config_size in Nsight Compute, on an H100). The steps are
// those of cc 9.0 in cuda_occupancy.h.
static uint32_t l1_bytes(const Plan *plan)
{
    static const uint32_t steps_kib[] = {8, 16, 32, 64, 100, 132, 164, 196, 228};
    const ArrayTiming *timing = &plan->timing->array;
    const Launch *launch = &plan->launch;
    if (!timing->is_unified)
        return timing->bytes;
    int64_t needed = (int64_t)launch->blocks_per_sm *
                     (launch->smem + launch->dynamic_smem + plan->machine.sm.reserved_smem + 3 * 1024);
    size_t step = 0;
    while (step + 1 < COUNT_OF(steps_kib) && steps_kib[step] * 1024 < needed)
        step++;
    return timing->bytes - MIN(steps_kib[step] * 1024, timing->bytes - 28 * 1024);
}

uint64_t l2_kept_bytes(const Plan *plan)
{
    return (uint64_t)plan->machine.l2_bytes / 100 * plan->timing->memory.l2_kept_percent;
}

void cache_add_pages(const Plan *plan, Pages *pages, MemoryLayout *layout)
{
    const Machine *machine = &plan->machine;
    if (machine->latency.l1 > 0)
        layout->l1_sets = MAX(l1_bytes(plan), 16U * 1024) / LINE_BYTES / L1_WAYS;
    layout->l1 = pages_add(pages, 1, layout->l1_sets * sizeof(L1Set));
    if (machine->latency.l2 > 0 && machine->l2_bytes > 0) {
        uint64_t kept_bytes = l2_kept_bytes(plan);
        layout->l2_kept_sectors = kept_bytes / SECTOR_BYTES;
        layout->l2_pages = 1;
        while (layout->l2_pages < L2_MAX_PAGES &&
               (uint64_t)layout->l2_pages * L2_PAGE_SETS * L2_WAYS * LINE_BYTES < 2 * kept_bytes)
            layout->l2_pages *= 2;
    }
    layout->l2 = pages_add(pages, layout->l2_pages, sizeof(L2Line[L2_PAGE_SETS][L2_WAYS]));
}

static uint32_t scramble(uint64_t value)
{
    return (uint32_t)(value * 0x9e3779b97f4a7c15U >> 32);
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

L1Line *l1_find(Memory *memory, uint64_t line, bool is_brief)
{
    // A run of lines spreads evenly over the sets, and runs far apart start at unrelated ones.
    uint32_t sets = memory->layout->l1_sets, low = (uint32_t)(line % (1U << 20));
    uint32_t number = (low + (scramble(line >> 20) >> 12) + low / sets * 7) % sets;
    L1Set *set = (L1Set *)pages_write(memory->pages, memory->layout->l1) + number;
    unsigned way = 0;
    while (way < L1_WAYS && set->tags[way] != line + 1)
        way++;
    uint32_t order = set->order ^ FIRST_ORDER;
    unsigned from = L1_WAYS - 1, to = 0;
    if (way < L1_WAYS) {
        for (from = 0; way_at(order, from) != way;)
            from++;
    } else {
        while (is_brief && to < from && set->tags[way_at(order, to)] != 0)
            to++;
        way = way_at(order, from);
        set->tags[way] = line + 1;
        set->lines[way] = (L1Line){0};
    }
    set->order = move_up(order, from, to) ^ FIRST_ORDER;
    return &set->lines[way];
}

// Neighbouring lines share their luck, so that a warp's access mostly hits or misses as a whole.
static bool is_kept(const MemoryLayout *layout, uint64_t line, uint64_t passed_sectors)
{
    if (passed_sectors < layout->l2_kept_sectors)
        return true;
    double kept = (double)layout->l2_kept_sectors / (double)passed_sectors;
    return scramble(line / 8) < kept * kept * UINT32_MAX;
}

L2Sectors l2_touch(Memory *memory, uint64_t line, L2Sectors added)
{
    const MemoryLayout *layout = memory->layout;
    if (layout->l2_pages == 0)
        return (L2Sectors){0};
    // Neighbouring lines share a page, so that a stream dirties few pages between checkpoints.
    uint32_t region = scramble(line / L2_PAGE_SETS);
    L2Line *ways =
        pages_write(memory->pages, layout->l2 + (PageId)((uint64_t)region * layout->l2_pages >> 32));
    ways += (line + region) % L2_PAGE_SETS * L2_WAYS;
    uint32_t tag = (uint32_t)(line / L2_PAGE_SETS ^ line >> 40);
    uint32_t now = memory->servers->l2_filled / STAMP_SECTORS & STAMP_MASK;
    unsigned way = 0;
    while (way < L2_WAYS - 1 && ways[way].tag != tag)
        way++;
    uint64_t age = (now - (uint32_t)ways[way].stamp) & STAMP_MASK;
    L2Sectors before = {0};
    if (ways[way].tag == tag && is_kept(layout, line, age * STAMP_SECTORS))
        before =
            (L2Sectors){ways[way].sectors, ways[way].dirty, age * STAMP_SECTORS >= layout->l2_kept_sectors};
    for (; way > 0; way--)
        ways[way] = ways[way - 1];
    ways[0] = (L2Line){tag, now & STAMP_MASK, (before.dirty | added.dirty) & 0xf,
                       (before.present | added.present) & 0xf};
    return before;
}
