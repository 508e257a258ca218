#include "model/sm/global.h"

#include "base/alloc.h"
#include "model/chip/atomics.h"
#include "model/sm/l1.h"

static void back_up(Lsu *lsu, Delivery delivery, Service *service)
{
    service->busy_until = MAX(service->busy_until, delivery.blocked_until);
    lsu->state->tags_free = MAX(lsu->state->tags_free, delivery.blocked_until);
}

static void carry(Lsu *lsu, const Traffic *traffic, Service *service)
{
    Delivery delivery = traffic_carry(lsu->chip, &lsu->state->port, traffic, service->turn);
    back_up(lsu, delivery, service);
    service->source = delivery.source;
    service->queued += delivery.wait;
    service->done = MAX(service->done, service->turn + delivery.wait) + traffic->latency;
}

static void load(Lsu *lsu, const LineSet *lines, Traffic *traffic, Service *service)
{
    const Timing *timing = lsu->plan->timing;
    bool uses_l1 = !lsu->plan->costs[traffic->instruction].skips_l1;
    InstructionCounts *counts = &lsu->counts[traffic->instruction];
    L1Line *missed[SHAPE_MAX_LINES];
    uint32_t miss_count = 0;
    Cycle filled = 0;
    for (uint32_t at = 0; at < lines->count; at++) {
        L1Line *line = uses_l1 ? l1_find(lsu, lines->lines[at], false) : NULL;
        unsigned missing = lines->sectors[at] & ~(line ? line->sectors : 0U);
        counts->l1_reads += sector_count(lines->sectors[at]);
        counts->l1_hits += sector_count(lines->sectors[at] & ~missing);

        // A sector is no sooner there than the one that DRAM is bringing with it.
        if (line && line->pending && line->pending & traffic_atoms(timing, lines->sectors[at]))
            filled = MAX(filled, line->ready);
        if (missing)
            traffic_read(lsu->chip, lines->lines[at], missing, traffic);
        if (missing && line) {
            line->sectors |= missing;
            line->pending = (line->ready > service->turn ? line->pending : 0) | missing;
            missed[miss_count++] = line;
        }
    }
    if (traffic->lines > 0) {
        if (!uses_l1 && timing->has.l2_reads_in_turn)
            service->done += atomics_delay_read(lsu->chip, traffic, lines, service->turn);
        carry(lsu, traffic, service);
    } else {
        service->done += timing->latency.l1;
        service->source = filled > service->done ? SERVED_L1_FILL : SERVED_L1;
    }
    for (uint32_t at = 0; at < miss_count; at++)
        missed[at]->ready = MAX(missed[at]->ready, service->done);
    service->done = MAX(service->done, filled);
}

// The lines of the store before this one that have yet to leave L1. A store of many pushes its own out.
static void find_open_lines(const LsuTiming *timing, const LsuRequest *request, LineSet *open)
{
    open->count = 0;
    if (request->store_before)
        shape_lines(request->store_before, COALESCE_SECTORS, request->row, open);
    uint32_t room = timing->merging_limit - MIN(open->count, timing->merging_limit);
    open->count = MIN(MIN(open->count, timing->merging), room);
}

// L1 keeps what is stored, and passes it on. Sectors that are still on their way out take the new bytes
// along.
static void store(Lsu *lsu, const LsuRequest *request, const LineSet *lines, Traffic *traffic,
                  Service *service)
{
    LineSet open;
    find_open_lines(&lsu->plan->timing->lsu, request, &open);
    for (uint32_t at = 0; at < lines->count; at++) {
        unsigned sectors = lines->sectors[at];
        l1_find(lsu, lines->lines[at], request->access->space != ACCESS_LOCAL)->sectors |= sectors;
        for (uint32_t other = 0; other < open.count; other++)
            if (open.lines[other] == lines->lines[at])
                sectors &= ~(unsigned)open.sectors[other];
        if (sectors)
            traffic_write(lsu->chip, lines->lines[at], sectors, traffic);
    }
    if (traffic->lines > 0)
        carry(lsu, traffic, service);
    else
        service->done += lsu->plan->timing->latency.l2;
}

static void atomic(Lsu *lsu, const LineSet *lines, Traffic *traffic, Service *service)
{
    for (uint32_t at = 0; at < lines->count; at++) {
        traffic_read(lsu->chip, lines->lines[at], lines->sectors[at], traffic);
        traffic_write(lsu->chip, lines->lines[at], lines->sectors[at], traffic);
    }
    carry(lsu, traffic, service);
}

// A machine without L1 is taken to have one as quick as its shared memory.
static void hit(Lsu *lsu, const LsuRequest *request, uint32_t sectors, Service *service)
{
    const Timing *timing = lsu->plan->timing;
    InstructionCounts *counts = &lsu->counts[request->instruction];
    service->done +=
        timing->has.data_caches ? timing->latency.l1 : MIN(timing->latency.shared, timing->latency.global);
    service->source = SERVED_L1;
    counts->l1_reads += sectors;
    counts->l1_hits += sectors;
}

static void uncached(Lsu *lsu, uint32_t sectors, Traffic *traffic, Service *service)
{
    traffic_add_uncached(lsu->chip, sectors, traffic);
    service->done = service->turn;
    carry(lsu, traffic, service);
    if (service->source == SERVED_DRAM)
        service->source = SERVED_NOWHERE;
}

void global_access(Lsu *lsu, const LsuRequest *request, const LineSet *lines, uint32_t sectors,
                   Service *service)
{
    const Cost *cost = &lsu->plan->costs[request->instruction];
    AccessKind kind = request->access->kind;
    Traffic traffic = {.access = request->access,
                       .instruction = request->instruction,
                       .issued = request->issued,
                       .is_first_wave = request->is_first_wave,
                       .l1_lines = lsu->layout->l1_lines};
    if (cost_supposes(cost, SUPPOSE_CACHED))
        hit(lsu, request, sectors, service);
    else if (!lsu->plan->timing->has.data_caches)
        uncached(lsu, sectors, &traffic, service);
    else if (kind == ACCESS_STORE)
        store(lsu, request, lines, &traffic, service);
    else if (kind == ACCESS_ATOMIC)
        atomic(lsu, lines, &traffic, service);
    else
        load(lsu, lines, &traffic, service);
    if (kind == ACCESS_STORE || kind == ACCESS_ATOMIC)
        service->done += lsu->plan->timing->delay.ordered;
    if (cost->has_own_latency) {
        service->done = service->turn + cost->latency;
        service->source = SERVED_NOWHERE;
    }
    if (kind == ACCESS_ATOMIC) {
        Delivery turns = atomics_run(lsu->chip, &traffic, lines, service->turn);
        back_up(lsu, turns, service);
        service->done += turns.wait;
        service->queued += turns.wait;
        service->source = turns.wait > 0 ? turns.source : service->source;
    }
}
