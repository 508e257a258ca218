#include "model/sm/constants.h"

#include "base/alloc.h"

enum { BANK_BYTES = 1 << 16 }; // bank 0 holds the parameters

// The caches are runs of these in one page.
typedef struct {
    uint32_t line; // + 1; 0 if empty
    Cycle ready;   // 0 until first read
} ConstantLine;

// Where each cache starts.
typedef struct {
    uint32_t parameters, near, indexed, end;
} ConstantPlaces;

// The far cache comes first. Each scheduler's indexed cache has an entry more, for when it is next free.
static ConstantPlaces places_of(const Plan *plan)
{
    const ConstantTiming *timing = &plan->timing->constant;
    uint32_t parameters = BANK_BYTES / timing->far_line_bytes;
    uint32_t near = parameters + CONSTANT_PATH_COUNT * timing->parameter_lines;
    uint32_t indexed = near + CONSTANT_PATH_COUNT * timing->near_lines;
    return (ConstantPlaces){parameters, near, indexed,
                            indexed + plan->schedulers * (timing->indexed_lines + 1)};
}

PageId constants_add_page(const Plan *plan, Pages *pages)
{
    return pages_add(pages, 1, places_of(plan).end * sizeof(ConstantLine));
}

static Cycle read_far(const Timing *timing, ConstantLine *lines, uint32_t address, Cycle cycle)
{
    Cycle *ready = &lines[address % BANK_BYTES / timing->constant.far_line_bytes].ready;
    if (*ready == 0)
        *ready = cycle + timing->latency.global;
    return MAX(*ready, cycle + timing->constant.miss);
}

// The first parameters come by the same way as the start of the code, and behind it. On an H100 the wait for
// them grows with the code's length.
static Cycle code_loaded(const Plan *plan)
{
    const FetchTiming *timing = &plan->timing->fetch;
    size_t bytes = MIN(plan->program->instruction_count * INSTRUCTION_BYTES, timing->leading_bytes);
    return timing->cold_start + bytes / timing->line_bytes * timing->leading_line;
}

Cycle constants_read(Lsu *lsu, ConstantPath path, uint32_t address, Cycle cycle)
{
    const ConstantTiming *timing = &lsu->plan->timing->constant;
    if (!lsu->plan->timing->has.constant_caches)
        return 0;
    ConstantLine *lines = pages_write(lsu->pages, lsu->layout->constants);
    ConstantPlaces places = places_of(lsu->plan);
    uint32_t line = address / timing->near_line_bytes;
    if (address < BANK_BYTES) {
        ConstantLine *own =
            &lines[places.parameters + path * timing->parameter_lines + line % timing->parameter_lines];
        if (own->ready == 0)
            own->ready = MAX(cycle, code_loaded(lsu->plan)) + timing->parameter_miss;
        return own->ready;
    }
    ConstantLine *near = &lines[places.near + path * timing->near_lines + line % timing->near_lines];
    if (near->line != line + 1)
        *near = (ConstantLine){line + 1, read_far(lsu->plan->timing, lines, address, cycle)};
    return near->ready;
}

Cycle constants_read_indexed(Lsu *lsu, uint32_t scheduler, uint32_t address, Cycle cycle)
{
    const ConstantTiming *timing = &lsu->plan->timing->constant;
    if (!lsu->plan->timing->has.constant_caches)
        return 0;
    ConstantLine *lines = pages_write(lsu->pages, lsu->layout->constants);
    // The most recently used first.
    ConstantLine *ways = &lines[places_of(lsu->plan).indexed + scheduler * (timing->indexed_lines + 1)];
    Cycle *free = &ways[timing->indexed_lines].ready;
    uint32_t line = address / timing->near_line_bytes, way = 0;
    while (way < timing->indexed_lines - 1 && ways[way].line != line + 1)
        way++;
    ConstantLine found = ways[way];
    if (found.line != line + 1) {
        // A line that is evicted before it has arrived must be fetched once more.
        Cycle start = MAX(*free, cycle) + (found.ready > cycle ? timing->miss : 0);
        *free = start + timing->miss;
        found.line = line + 1;
        found.ready = address < BANK_BYTES ? *free : read_far(lsu->plan->timing, lines, address, start);
    }
    for (; way > 0; way--)
        ways[way] = ways[way - 1];
    ways[0] = found;
    return found.ready;
}
