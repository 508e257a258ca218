#include "model/sm/constants.h"

#include "base/alloc.h"

// Sizes from Jia et al., arXiv 1804.06826 (unverified); the H100's costs fit them.
enum {
    BANK_BYTES = 1 << 16,
    NEAR_LINE_BYTES = 64,
    NEAR_LINES = 32,
    FAR_LINE_BYTES = 256,
    INDEXED_LINES = 4,    // measured on an H100
    PARAMETER_LINES = 80, // 4 KiB, behind what the driver keeps
};

typedef struct {
    uint32_t line; // + 1; 0 if empty
    Cycle ready;
} NearLine;

typedef struct {
    NearLine lines[INDEXED_LINES]; // the most recently used first
    Cycle free;
} IndexedCache;

typedef struct {
    Cycle parameters[CONSTANT_PATH_COUNT][PARAMETER_LINES]; // 0 until first read
    NearLine near[CONSTANT_PATH_COUNT][NEAR_LINES];
    IndexedCache indexed[TIMELINE_MAX_SCHEDULERS];
    Cycle far[BANK_BYTES / FAR_LINE_BYTES];
} Constants;

PageId constants_add_page(Pages *pages)
{
    return pages_add(pages, 1, sizeof(Constants));
}

static Cycle read_far(const Memory *memory, Constants *constants, uint32_t address, Cycle cycle)
{
    Cycle *far = &constants->far[address % BANK_BYTES / FAR_LINE_BYTES];
    if (*far == 0)
        *far = cycle + memory->plan->machine.latency.global;
    return MAX(*far, cycle + memory->plan->timing->fetch.constant_miss);
}

Cycle constants_read(Memory *memory, ConstantPath path, uint32_t address, Cycle cycle)
{
    const FetchTiming *timing = &memory->plan->timing->fetch;
    if (!memory->plan->is_compiled || timing->constant_miss == 0)
        return 0;
    Constants *constants = pages_write(memory->pages, memory->layout->constants);
    uint32_t line = address / NEAR_LINE_BYTES;
    if (address < BANK_BYTES) {
        Cycle *ready = &constants->parameters[path][line % PARAMETER_LINES];
        if (*ready == 0)
            *ready = cycle + timing->parameter_miss;
        return *ready;
    }
    NearLine *near = &constants->near[path][line % NEAR_LINES];
    if (near->line != line + 1)
        *near = (NearLine){line + 1, read_far(memory, constants, address, cycle)};
    return near->ready;
}

Cycle constants_read_indexed(Memory *memory, uint32_t scheduler, uint32_t address, Cycle cycle)
{
    uint32_t miss = memory->plan->timing->fetch.constant_miss, line = address / NEAR_LINE_BYTES;
    if (miss == 0)
        return 0;
    Constants *constants = pages_write(memory->pages, memory->layout->constants);
    IndexedCache *cache = &constants->indexed[scheduler];
    unsigned way = 0;
    while (way < INDEXED_LINES - 1 && cache->lines[way].line != line + 1)
        way++;
    NearLine found = cache->lines[way];
    if (found.line != line + 1) {
        // A line that is evicted before it has arrived must be fetched once more.
        Cycle start = MAX(cache->free, cycle) + (found.ready > cycle ? miss : 0);
        cache->free = start + miss;
        found = (NearLine){line + 1,
                           address < BANK_BYTES ? cache->free : read_far(memory, constants, address, start)};
    }
    for (; way > 0; way--)
        cache->lines[way] = cache->lines[way - 1];
    cache->lines[0] = found;
    return found.ready;
}
