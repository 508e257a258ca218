#include "program/stamp/stamps.h"

#include "base/alloc.h"

#include <stdlib.h>

// The clock has 32 bits, and runs are far shorter than half of that. A warp's start is placed beside the
// first's.
static uint64_t start_of(const Stamps *stamps, uint32_t clock)
{
    if (stamps->warp_count == 0)
        return (UINT64_C(1) << 32) + clock;
    uint64_t first = stamps->warps[0].start;
    return first + (uint64_t)(int32_t)(clock - (uint32_t)first);
}

bool stamps_add_log(Stamps *stamps, const SiteTable *sites, uint64_t block, uint32_t warp,
                    const LogRecord *log, size_t capacity)
{
    StampedWarp added = {
        block, warp, log->start.virtual_id >> 8 & 0x7f, start_of(stamps, log->start.clock), stamps->count,
        0,     0};
    uint64_t cycle = added.start;
    bool has_exited = false;
    for (const LogRecord *record = log + 1; record < log + capacity && record->stamp.word; record++) {
        uint32_t site = (record->stamp.word & STAMP_MAX_SITES) - 1,
                 above = record->stamp.word >> STAMP_SITE_BITS;
        if (site >= sites->count)
            return false;
        has_exited = sites->is_exit[site];
        cycle += has_exited ? record->stamp.exit_clock - (uint32_t)cycle
                            : (above - (uint32_t)cycle) & UINT32_MAX >> STAMP_SITE_BITS;
        added.count++;
        added.dropped = (above - (uint32_t)added.count) & UINT32_MAX >> STAMP_SITE_BITS;
        ARRAY_PUSH(stamps->items, stamps->count, stamps->capacity,
                   (Stamp){cycle, sites->pcs[site], has_exited && added.dropped ? 0 : record->stamp.mask});
    }
    stamps->sm = log->start.sm;
    ARRAY_PUSH(stamps->warps, stamps->warp_count, stamps->warp_capacity, added);
    return log->start.is_written && has_exited;
}

void stamps_finish(Stamps *stamps, const SiteTable *sites)
{
    uint64_t origin = UINT64_MAX;
    for (size_t i = 0; i < stamps->warp_count; i++)
        origin = MIN(origin, stamps->warps[i].start);
    for (size_t i = 0; i < stamps->warp_count; i++)
        stamps->warps[i].start -= origin;
    for (size_t i = 0; i < stamps->count; i++)
        stamps->items[i].cycle -= origin;
    for (uint32_t site = 0; site < sites->count; site++)
        ARRAY_PUSH(stamps->sites, stamps->site_count, stamps->site_capacity, sites->pcs[site]);
}

double stamps_mean_life(const Stamps *stamps)
{
    double sum = 0;
    for (size_t i = 0; i < stamps->warp_count; i++) {
        const StampedWarp *warp = &stamps->warps[i];
        sum += (double)(stamps->items[warp->first + warp->count - 1].cycle - warp->start);
    }
    return sum / (double)MAX(stamps->warp_count, 1U);
}

uint64_t stamps_dropped(const Stamps *stamps)
{
    uint64_t dropped = 0;
    for (size_t i = 0; i < stamps->warp_count; i++)
        dropped += stamps->warps[i].dropped;
    return dropped;
}

void stamps_free(Stamps *stamps)
{
    free(stamps->sites);
    free(stamps->warps);
    free(stamps->items);
    *stamps = (Stamps){0};
}
