#include "model/sm/global.h"

#include "base/alloc.h"
#include "model/chip/traffic.h"
#include "model/sm/cache.h"

enum {
    L2_PARTS = 256,
    BUFFERED_ATOMICS = 8,
    MOST_MERGING_LINES = 13, // an H100 merges 5 of 6 lines, 4 of 9 and none of 32
    L2_SLICES = 80,          // an H100's 50 MiB (unverified), and used for every GPU
    PART_LINES = 2,          // atomics on 256 neighbouring bytes take turns (measured on an H100)
};

// A part of L2 that has lately done atomics, or reads that pass L1 by.
typedef struct {
    uint64_t number;
    uint64_t free; // in tenths of a cycle
} L2Part;

void global_add_pages(const Plan *plan, Pages *pages, MemoryLayout *layout)
{
    traffic_set_rates(plan, layout);
    layout->l2_parts = pages_add(pages, 1, L2_PARTS * sizeof(L2Part));
    cache_add_pages(plan, pages, layout);
}

// When the line's part of L2 can start on work that arrives at `now`. All three are in tenths of a cycle.
static uint64_t book_part(Memory *memory, uint64_t line, uint64_t now, uint64_t tenths)
{
    L2Part *parts = pages_write(memory->pages, memory->layout->l2_parts);
    uint64_t number = line / PART_LINES;
    L2Part *part = &parts[number * 0x9e3779b97f4a7c15U >> 56];
    uint64_t start = part->number == number ? MAX(part->free, now) : now;
    *part = (L2Part){number, start + tenths};
    return start;
}

// Without L1, every read of a line goes to the one part of L2 that holds it, from all the SMs that share it.
static Cycle wait_for_parts(Memory *memory, const MemoryRequest *request, const LineSet *lines, Cycle cycle)
{
    const Plan *plan = memory->plan;
    uint64_t packet_tenths =
        (uint64_t)plan->timing->memory.read_tenths * plan->sharing[request->instruction].sms / 16;
    uint64_t start = cycle * 10;
    for (uint32_t at = 0; at < lines->count; at++) {
        uint64_t tenths = (sector_count(lines->sectors[at]) + 1) / 2 * packet_tenths;
        uint64_t own = book_part(memory, lines->lines[at], cycle * 10, tenths);
        start = MAX(start, own);
    }
    return start / 10 - cycle;
}

static void load(Memory *memory, const MemoryRequest *request, const LineSet *lines, Completion *completion)
{
    const Latencies *latency = &memory->plan->machine.latency;
    bool uses_l1 = memory->layout->l1_sets > 0 && !memory->plan->costs[request->instruction].skips_l1;
    Traffic traffic = {.request = request};
    L1Line *missed[SHAPE_MAX_LINES];
    uint32_t miss_count = 0;
    Cycle filled = 0;
    for (uint32_t at = 0; at < lines->count; at++) {
        L1Line *line = uses_l1 ? l1_find(memory, lines->lines[at], false) : NULL;
        unsigned missing = lines->sectors[at] & ~(line ? line->sectors : 0U);

        // A sector is no sooner there than the one that DRAM is bringing with it.
        if (line && line->pending && line->pending & traffic_atoms(memory, lines->sectors[at]))
            filled = MAX(filled, line->ready);
        if (missing)
            traffic_read(memory, lines->lines[at], missing, &traffic);
        if (missing && line) {
            line->sectors |= missing;
            line->pending = (line->ready > completion->turn ? line->pending : 0) | missing;
            missed[miss_count++] = line;
        }
    }
    if (traffic.lines > 0) {
        if (!uses_l1 && memory->plan->timing->memory.read_tenths > 0)
            completion->done += wait_for_parts(memory, request, lines, completion->turn);
        traffic_carry(memory, &traffic, completion);
    } else {
        completion->done += MIN(latency->l1, latency->global);
        completion->source = filled > completion->done ? SERVED_L1_FILL : SERVED_L1;
    }
    for (uint32_t at = 0; at < miss_count; at++)
        missed[at]->ready = MAX(missed[at]->ready, completion->done);
    completion->done = MAX(completion->done, filled);
}

// The lines of the store before this one that have yet to leave L1. A store of many pushes its own out.
static void find_open_lines(const Memory *memory, const MemoryRequest *request, LineSet *open)
{
    uint32_t depth = memory->plan->timing->queue.merging;
    open->count = 0;
    if (request->store_before && depth > 0)
        shape_lines(request->store_before, COALESCE_SECTORS, request->row, open);
    open->count = MIN(MIN(open->count, depth), MOST_MERGING_LINES - MIN(open->count, MOST_MERGING_LINES));
}

// L1 keeps what is stored, and passes it on. Sectors that are still on their way out take the new bytes
// along.
static void store(Memory *memory, const MemoryRequest *request, const LineSet *lines, Completion *completion)
{
    Traffic traffic = {.request = request};
    LineSet open;
    find_open_lines(memory, request, &open);
    for (uint32_t at = 0; at < lines->count; at++) {
        unsigned sectors = lines->sectors[at];
        if (memory->layout->l1_sets > 0)
            l1_find(memory, lines->lines[at], request->access->space != ACCESS_LOCAL)->sectors |= sectors;
        for (uint32_t other = 0; other < open.count; other++)
            if (open.lines[other] == lines->lines[at])
                sectors &= ~(unsigned)open.sectors[other];
        if (sectors)
            traffic_write(memory, lines->lines[at], sectors, &traffic);
    }
    if (traffic.lines > 0)
        traffic_carry(memory, &traffic, completion);
    else
        completion->done += memory->plan->machine.latency.l2;
}

static void atomic(Memory *memory, const MemoryRequest *request, const LineSet *lines, Completion *completion)
{
    Traffic traffic = {.request = request};
    for (uint32_t at = 0; at < lines->count; at++) {
        traffic_read(memory, lines->lines[at], lines->sectors[at], &traffic);
        traffic_write(memory, lines->lines[at], lines->sectors[at], &traffic);
    }
    traffic_carry(memory, &traffic, completion);
}

// In sixteenths, the SMs whose atomics take turns with this one's. A part also waits for the other busy parts
// in its slice of L2; with more parts than slices, L2's bandwidth stands for the rest.
static uint64_t contenders(const Sharing *sharing)
{
    uint64_t parts = sharing->grid_sectors / (PART_LINES * LINE_BYTES / SECTOR_BYTES);
    return sharing->sms + (sharing->sms - 16ULL) * (CLAMP(parts, 1, L2_SLICES) - 1) / L2_SLICES;
}

// Lanes on one address take turns, and so do all the SMs that share its part of L2.
static void take_turns(Memory *memory, const MemoryRequest *request, const LineSet *lines,
                       Completion *completion)
{
    const Plan *plan = memory->plan;
    const MemoryTiming *timing = &plan->timing->memory;
    uint64_t lane_tenths =
        plan->costs[request->instruction].adds_reals ? timing->real_lane_tenths : timing->lane_tenths;
    uint64_t in_turn = (shape_collisions(request->access) - 1) * lane_tenths;
    uint64_t now = completion->turn * 10, wait = 0, held = 0, taken = 0;
    for (uint32_t at = 0; at < lines->count; at++) {
        uint64_t tenths = sector_count(lines->sectors[at]) * timing->sector_tenths + in_turn / lines->count;
        tenths = tenths * contenders(&plan->sharing[request->instruction]) / 16;
        uint64_t start = book_part(memory, lines->lines[at], now, tenths);
        wait = MAX(wait, start - now);
        held = MAX(held, start + tenths - now);
        taken = MAX(taken, tenths);
    }
    if (wait + in_turn >= 10)
        completion->source = SERVED_ATOMIC_IN_TURN;
    completion->done += (wait + in_turn) / 10;
    uint64_t buffered = 10ULL * plan->machine.latency.global;
    if (plan->timing->queue.leaving == 0 || held <= buffered)
        return;
    // The queue backs up: loads wait behind it, and in the end L1 takes nothing more and the warp cannot
    // leave.
    Servers *servers = memory->servers;
    Cycle through = completion->turn + (held - buffered) / 10;
    Cycle accepted = through - MIN(through, BUFFERED_ATOMICS * taken / 10);
    completion->busy_until = MAX(completion->busy_until, accepted);
    servers->tags_free = MAX(servers->tags_free, accepted);
    servers->busy[BUSY_ATOMIC] +=
        (through - CLAMP(servers->atomics_until, completion->turn, through)) * TICKS;
    servers->atomics_until = MAX(servers->atomics_until, through);
}

static void uncached(Memory *memory, const MemoryRequest *request, uint32_t sectors, Completion *completion)
{
    Traffic traffic = {.request = request,
                       .lines = (sectors + 3) / 4,
                       .dram_sectors = sectors,
                       .latency = memory->plan->machine.latency.global,
                       .waits_for_dram = true};
    completion->done = completion->turn;
    traffic_carry(memory, &traffic, completion);
    if (completion->source == SERVED_DRAM)
        completion->source = SERVED_NOWHERE;
}

void global_access(Memory *memory, const MemoryRequest *request, const LineSet *lines, uint32_t sectors,
                   Completion *completion)
{
    AccessKind kind = request->access->kind;
    if (memory->layout->l1_sets == 0 && memory->layout->l2_pages == 0)
        uncached(memory, request, sectors, completion);
    else if (kind == ACCESS_STORE)
        store(memory, request, lines, completion);
    else if (kind == ACCESS_ATOMIC)
        atomic(memory, request, lines, completion);
    else
        load(memory, request, lines, completion);
    if (kind == ACCESS_STORE || kind == ACCESS_ATOMIC)
        completion->done += memory->plan->timing->memory.ordered_latency;
    uint32_t own_latency = memory->plan->program->instructions[request->instruction].latency_cycles;
    if (own_latency > 0) {
        completion->done = completion->turn + own_latency;
        completion->source = SERVED_NOWHERE;
    }
    if (kind == ACCESS_ATOMIC)
        take_turns(memory, request, lines, completion);
}
