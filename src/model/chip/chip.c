#include "model/chip/chip.h"

#include "base/alloc.h"
#include "model/chip/atomics.h"
#include "model/chip/l2.h"

ChipLayout chip_lay_out(const Plan *plan, Pages *pages)
{
    ChipLayout layout = {.busy_clusters = (uint32_t)MIN(plan->clusters.blocks, plan->clusters.sms)};
    layout.ticks = traffic_rates(plan, layout.busy_clusters);
    layout.state = pages_add(pages, 1, sizeof(ChipState));
    layout.blocks_dealt = pages_add(pages, 1, (size_t)plan->launch.sms * sizeof(int64_t));
    layout.atomic_units = atomics_add_page(pages);
    l2_add_pages(plan, pages, &layout);
    return layout;
}

Chip chip_attach(const Plan *plan, const ChipLayout *layout, Pages *pages)
{
    return (Chip){.plan = plan,
                  .layout = layout,
                  .pages = pages,
                  .state = pages_write(pages, layout->state),
                  .only_cluster = -1};
}

bool chip_has_block(const Chip *chip, uint32_t sm)
{
    const int64_t *dealt = pages_read(chip->pages, chip->layout->blocks_dealt);
    const Pins *pins = chip->plan->pins;
    if (chip->only_cluster >= 0)
        return dealt[sm] == 0;
    return pins ? (size_t)dealt[sm] < pins->block_count : deal_has_block(chip->layout->deal, sm, dealt[sm]);
}

int64_t chip_deal_block(Chip *chip, uint32_t sm)
{
    int64_t *dealt = pages_write(chip->pages, chip->layout->blocks_dealt);
    const Pins *pins = chip->plan->pins;
    int64_t n = dealt[sm]++;
    if (pins && chip->only_cluster < 0)
        return (int64_t)pins->blocks[n].warps->block;
    int64_t cluster = chip->only_cluster < 0 ? deal_cluster(chip->layout->deal, sm, n) : chip->only_cluster;
    return launch_block_of_cluster(&chip->plan->launch, cluster, (int)(sm % chip->plan->cluster_sms));
}

void chip_skip_blocks(Chip *chip, uint32_t sm, int64_t count)
{
    ((int64_t *)pages_write(chip->pages, chip->layout->blocks_dealt))[sm] += count;
}
