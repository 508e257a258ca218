#include "model/chip/l2.h"

#include "base/alloc.h"
#include "exec/access_shape.h"
#include "model/hash.h"

// The table is twice as large as what L2 keeps, so that age evicts a line before a lack of ways does.
enum {
    L2_WAYS = 4,
    L2_PAGE_SETS = 256,
    L2_MAX_PAGES = 512, // half a million lines: 64 MiB
    STAMP_SECTORS = 64,
    STAMP_MASK = (1 << 24) - 1,
};

// Other SMs fill L2 too, so a line's age is how much the whole GPU has put in since its last use.
typedef struct {
    uint32_t tag;
    uint32_t stamp : 24;
    uint32_t dirty : 4;
    uint32_t sectors : 4;
} L2Line;

uint64_t l2_kept_bytes(const Plan *plan)
{
    return (uint64_t)plan->machine.l2_bytes / HUNDREDTHS * plan->timing->bandwidth.l2_kept_percent;
}

// The square was fitted to an H100 at 32 and 64 MiB.
double l2_surviving_share(double kept, double passed)
{
    double ratio = passed > kept ? kept / passed : 1;
    return ratio * ratio;
}

void l2_add_pages(const Plan *plan, Pages *pages, ChipLayout *layout)
{
    uint64_t kept_bytes = l2_kept_bytes(plan);
    layout->l2_kept_sectors = kept_bytes / SECTOR_BYTES;
    layout->l2_dirty_sectors = (uint64_t)plan->machine.l2_bytes / HUNDREDTHS *
                               plan->timing->bandwidth.l2_dirty_percent / SECTOR_BYTES;
    layout->l2_pages = 1;
    while (layout->l2_pages < L2_MAX_PAGES &&
           (uint64_t)layout->l2_pages * L2_PAGE_SETS * L2_WAYS * LINE_BYTES < 2 * kept_bytes)
        layout->l2_pages *= 2;
    layout->l2 = pages_add(pages, layout->l2_pages, sizeof(L2Line[L2_PAGE_SETS][L2_WAYS]));
}

static bool survives(const Chip *chip, uint64_t line, uint64_t passed_sectors)
{
    double share = l2_surviving_share((double)chip->layout->l2_kept_sectors, (double)passed_sectors);
    return hash_bits(line / chip->plan->timing->bandwidth.l2_fate_lines, 32) <= share * UINT32_MAX;
}

L2Sectors l2_touch(Chip *chip, uint64_t line, L2Sectors added)
{
    const ChipLayout *layout = chip->layout;
    // Neighbouring lines share a page, so that a stream dirties few pages between checkpoints.
    uint32_t region = hash_bits(line / L2_PAGE_SETS, 32);
    L2Line *ways = pages_write(chip->pages, layout->l2 + (PageId)((uint64_t)region * layout->l2_pages >> 32));
    ways += (line + region) % L2_PAGE_SETS * L2_WAYS;
    uint32_t tag = (uint32_t)(line / L2_PAGE_SETS ^ line >> 40);
    uint32_t now = chip->state->l2_filled / STAMP_SECTORS & STAMP_MASK;
    unsigned way = 0;
    while (way < L2_WAYS - 1 && ways[way].tag != tag)
        way++;
    uint64_t passed = (uint64_t)((now - (uint32_t)ways[way].stamp) & STAMP_MASK) * STAMP_SECTORS;
    bool is_overdue = passed >= layout->l2_kept_sectors;
    L2Sectors before = {0};
    if (ways[way].tag == tag && (!is_overdue || survives(chip, line, passed)))
        before = (L2Sectors){ways[way].sectors, ways[way].dirty, is_overdue};
    for (; way > 0; way--)
        ways[way] = ways[way - 1];
    ways[0] = (L2Line){tag, now & STAMP_MASK, (before.dirty | added.dirty) & 0xf,
                       (before.present | added.present) & 0xf};
    return before;
}

// An H100 has 22 MB yet to write at the end of a kernel that only writes, and less the more it also reads.
bool l2_writes_back(const Chip *chip)
{
    uint64_t dirty = chip->state->l2_dirtied,
             clean = chip->state->l2_filled - MIN(chip->state->l2_filled, dirty);
    return dirty + clean * chip->plan->timing->bandwidth.l2_clean_percent / HUNDREDTHS >=
           chip->layout->l2_dirty_sectors;
}

void l2_fill_tensor(Chip *chip, Tensor tensor, uint64_t sectors, bool is_read)
{
    for (TensorFill *fill = chip->state->tensors; fill < chip->state->tensors + MOST_TENSORS; fill++) {
        if (fill->tensor.bytes == 0 || fill->tensor.address == tensor.address) {
            *fill = (TensorFill){tensor, fill->sectors + sectors, fill->is_read || is_read};
            return;
        }
    }
}

bool l2_holds_tensor(const Chip *chip, Tensor tensor, uint64_t line)
{
    uint64_t read_bytes = 0;
    bool is_whole = false;
    for (const TensorFill *fill = chip->state->tensors;
         fill < chip->state->tensors + MOST_TENSORS && fill->tensor.bytes; fill++) {
        read_bytes += fill->is_read ? fill->tensor.bytes : 0;
        is_whole |= fill->is_read && fill->tensor.address == tensor.address &&
                    fill->sectors * SECTOR_BYTES >= tensor.bytes;
    }
    return is_whole && survives(chip, line, read_bytes / SECTOR_BYTES);
}
