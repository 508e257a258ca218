#include "model/chip/traffic.h"

#include "base/alloc.h"
#include "model/chip/latency.h"
#include "model/sm/cache.h"

// Fitted to the H100's measurements, and used for every GPU that has the cost in question.
enum {
    COLD_CYCLES = 1200,      // of a launch: its first reads
    MIN_PACKET_SECTORS = 2,  // a request for one sector costs as much as one for two
    WRITE_BACK_PERCENT = 40, // of L1's lines: how many of an SM's stores can wait for DRAM in L2
};

static uint64_t sector_ticks(double bytes_a_cycle, uint32_t sms)
{
    return bytes_a_cycle > 0 ? (uint64_t)MIN((double)TICKS * SECTOR_BYTES * sms / bytes_a_cycle + 0.5, 1e9)
                             : 0;
}

void traffic_set_rates(const Plan *plan, MemoryLayout *layout)
{
    const MemoryTiming *timing = &plan->timing->memory;
    double peak = (double)plan->machine.memory_bandwidth / (double)MAX(plan->machine.clock_hz, 1);
    uint32_t sms = layout->busy_sms = (uint32_t)MIN(plan->launch.blocks, plan->launch.sms);
    // L2's rates are those of the SMs that get least of it. Later waves go to whichever SM is free.
    double later_share = 1 - (double)plan->first_wave / (double)MAX(plan->blocks, 1U);
    double even = 1 + later_share * timing->l2_even_percent / 100;
    layout->ticks = (SectorTicks){
        .in = sector_ticks(sms == 1 ? timing->lone_read_rate : timing->read_rate, 1),
        .lone_in = sector_ticks(timing->lone_read_rate, 1),
        .out = sector_ticks(timing->write_rate, 1),
        .l2_read = sector_ticks(timing->l2_read_rate * even, sms),
        .l2_write = sector_ticks(timing->l2_write_rate * even, sms),
        .l2_miss = sector_ticks(timing->l2_read_rate * even, sms) * timing->l2_miss_percent / 100,
        .l2_fill = sector_ticks(timing->l2_fill_rate, sms),
        .patch = sector_ticks(peak * timing->patch_percent / 100, sms),
        .dram = sector_ticks(peak * timing->dram_percent / 100, sms),
        .scatter = sector_ticks(peak * timing->scatter_percent / 100, sms),
    };
}

static void add_line(const Memory *memory, uint64_t line, unsigned sectors, bool is_far, Traffic *traffic)
{
    traffic->lines++;
    traffic->sectors += sector_count(sectors);
    traffic->packet_sectors += MAX(sector_count(sectors), (uint32_t)MIN_PACKET_SECTORS);
    uint32_t latency =
        is_far ? latency_of_dram(memory, line, traffic->request->issued) : latency_of_l2(memory, line);
    traffic->latency = MAX(traffic->latency, latency);
    traffic->waits_for_dram |= is_far;
}

void traffic_read(Memory *memory, uint64_t line, unsigned sectors, Traffic *traffic)
{
    const MemoryRequest *request = traffic->request;
    unsigned atoms = traffic_atoms(memory, sectors);
    L2Sectors before = l2_touch(memory, line, (L2Sectors){.present = atoms});
    bool is_new = (sectors & ~before.present) != 0;
    const Sharing *sharing = &memory->plan->sharing[request->instruction];
    // An SM that came first has brought in the whole of an access, so its first line decides.
    if (traffic->lines == 0)
        traffic->is_fresh = chance(line / 8 + 1) <
                            (request->is_first_wave ? sharing->first_fresh_share : sharing->fresh_share);
    add_line(memory, line, sectors, is_new && traffic->is_fresh, traffic);
    uint32_t fetched = is_new ? sector_count(atoms & ~before.present) : 0;
    traffic->new_sectors += before.is_overdue ? sector_count(atoms) : fetched;
    traffic->fetched_sectors += fetched;
    *(sector_count(sectors) > 1 ? &traffic->dram_sectors : &traffic->scattered_sectors) += fetched;
}

// L2 writes back what it evicts, so stores cost DRAM's bandwidth only once it is full. A sector that is
// written in part must be read first, and both ways take a whole atom.
void traffic_write(Memory *memory, uint64_t line, unsigned sectors, Traffic *traffic)
{
    bool has_gaps = memory->plan->sharing[traffic->request->instruction].leaves_gaps;
    unsigned moved = has_gaps ? traffic_atoms(memory, sectors) : sectors;
    L2Sectors before = l2_touch(memory, line, (L2Sectors){.present = moved, .dirty = moved});
    if (traffic->request->access->kind == ACCESS_STORE)
        add_line(memory, line, sectors, false, traffic);
    uint32_t absent = sector_count(moved & ~before.present);
    traffic->new_sectors += before.is_overdue ? sector_count(moved) : absent;
    uint32_t *dram =
        has_gaps && sector_count(sectors) == 1 ? &traffic->patched_sectors : &traffic->scattered_sectors;
    if (has_gaps)
        *dram += absent;
    if (memory->servers->l2_filled >= memory->layout->l2_kept_sectors) {
        *dram += sector_count(moved & ~before.dirty);
        traffic->written_sectors += sector_count(moved & ~before.dirty);
    }
}

typedef struct {
    Cycle wait;    // until the last of its lines is served
    Cycle overrun; // of that, what the buffer in front of the stage cannot hold
} Delay;

static Delay serve(uint64_t *free, Cycle cycle, uint64_t ticks, uint32_t lines, uint32_t buffered_lines)
{
    if (ticks == 0)
        return (Delay){0};
    bool is_at_once = *free <= cycle * TICKS && lines == 1;
    *free = MAX(*free, cycle * TICKS) + ticks;
    if (is_at_once)
        return (Delay){0};
    uint64_t each = ticks / lines;
    Cycle wait = (*free - each) / TICKS - cycle;
    Cycle buffered = buffered_lines > 0 ? buffered_lines * each / TICKS : wait;
    return (Delay){wait, wait - MIN(wait, buffered)};
}

// In ticks: what the traffic takes of the SM's share of each stage.
typedef struct {
    uint64_t out, in, l2, dram;
} Demand;

// A read's requests leave by the same port as stores do, one a cycle.
static Demand demand_of_read(const SectorTicks *ticks, const Traffic *traffic, const Sharing *sharing)
{
    Demand demand = {
        .out = traffic->lines * ticks->out,
        .in = traffic->packet_sectors * ticks->in,
        .l2 = traffic->packet_sectors * ticks->l2_read +
              traffic->fetched_sectors * ticks->l2_miss * 16 / sharing->sms,
    };
    if (sharing->merged_sms > 16) {
        demand.l2 = demand.l2 * 16 / sharing->merged_sms;
        demand.in = MAX(demand.in * 16 / sharing->merged_sms, traffic->packet_sectors * ticks->lone_in);
    }
    return demand;
}

// A line whose sectors are written in part takes a mask along, which costs as much as one more sector.
static Demand demand_of_store(const SectorTicks *ticks, const Traffic *traffic)
{
    const Access *access = traffic->request->access;
    bool has_masks =
        (uint32_t)__builtin_popcount(access->lanes) * access->width < traffic->sectors * SECTOR_BYTES;
    uint32_t sectors = has_masks ? traffic->sectors + traffic->lines : traffic->packet_sectors;
    return (Demand){.out = sectors * ticks->out, .l2 = sectors * ticks->l2_write};
}

// L2 works on an atomic sector by sector, so padding costs little, but a miss holds its place there.
static Demand demand_of_atomic(const SectorTicks *ticks, const Traffic *traffic, const Sharing *sharing)
{
    uint64_t work = (2 * traffic->sectors + traffic->packet_sectors) * ticks->l2_write / 3;
    return (Demand){.out = traffic->packet_sectors * ticks->out,
                    .l2 = MAX(work, traffic->fetched_sectors * ticks->l2_fill * 16 / sharing->sms)};
}

static Demand take_shares(Memory *memory, const Traffic *traffic, Cycle cycle)
{
    const MemoryLayout *layout = memory->layout;
    const SectorTicks *ticks = &layout->ticks;
    const Sharing *sharing = &memory->plan->sharing[traffic->request->instruction];
    AccessKind kind = traffic->request->access->kind;
    Demand demand = kind == ACCESS_STORE    ? demand_of_store(ticks, traffic)
                    : kind == ACCESS_ATOMIC ? demand_of_atomic(ticks, traffic, sharing)
                                            : demand_of_read(ticks, traffic, sharing);
    demand.dram = (traffic->dram_sectors * ticks->dram + traffic->scattered_sectors * ticks->scatter +
                   traffic->patched_sectors * ticks->patch) *
                  16 / sharing->sms;
    Servers *servers = memory->servers;
    servers->busy[BUSY_PORT_OUT] += demand.out;
    servers->busy[BUSY_PORT_IN] += demand.in;
    servers->busy[BUSY_L2] += demand.l2;
    servers->busy[BUSY_DRAM] += demand.dram;
    servers->l2_filled += (uint64_t)traffic->new_sectors * layout->busy_sms * 16 / sharing->sms;
    if (layout->busy_sms > 1)
        latency_add_load(
            memory, cycle,
            (Load){demand.l2, demand.dram, traffic->written_sectors * ticks->scatter * 16 / sharing->sms});
    return demand;
}

void traffic_carry(Memory *memory, const Traffic *traffic, Completion *completion)
{
    const MemoryLayout *layout = memory->layout;
    const Timing *timing = memory->plan->timing;
    Servers *servers = memory->servers;
    AccessKind kind = traffic->request->access->kind;
    bool is_read = kind == ACCESS_LOAD || kind == ACCESS_COPY;
    Cycle cycle = completion->turn;
    Demand demand = take_shares(memory, traffic, cycle);

    // A load waits in the line of L1 that it will fill; a store waits for DRAM in L2.
    uint32_t lines = traffic->lines, l1_lines = layout->l1_sets * L1_WAYS, leaving = timing->queue.leaving;
    Delay out = serve(&servers->out_free, cycle, demand.out, lines, leaving);
    Delay in = serve(&servers->in_free, cycle, demand.in, lines, l1_lines);
    Delay l2 = serve(&servers->l2_free, cycle, demand.l2, lines, is_read ? l1_lines : leaving);
    Delay dram = serve(&servers->dram_free, cycle, demand.dram, lines,
                       is_read ? l1_lines : l1_lines * WRITE_BACK_PERCENT / 100);
    Cycle overrun = MAX(MAX(out.overrun, in.overrun), MAX(l2.overrun, dram.overrun));
    if (overrun > 0) {
        completion->busy_until = MAX(completion->busy_until, cycle + overrun);
        servers->tags_free = MAX(servers->tags_free, cycle + overrun);
    }

    dram.wait -= MIN(dram.wait, timing->memory.dram_burst);
    completion->source = !traffic->waits_for_dram           ? SERVED_L2
                         : dram.wait > traffic->latency / 4 ? SERVED_DRAM_QUEUE
                                                            : SERVED_DRAM;
    if (cycle < COLD_CYCLES && traffic->waits_for_dram && layout->busy_sms > 1 && memory->plan->is_compiled)
        dram.wait += timing->memory.cold_latency;
    Cycle wait =
        MAX(MAX(out.wait, in.wait), MAX(l2.wait, traffic->waits_for_dram || !is_read ? dram.wait : 0));
    if (is_read && servers->atomics_until > cycle + wait) {
        wait = servers->atomics_until - cycle;
        completion->source = SERVED_BEHIND_ATOMICS;
    }
    completion->done = MAX(completion->done, cycle + wait) + traffic->latency;
}
