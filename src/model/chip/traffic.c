#include "model/chip/traffic.h"

#include "base/alloc.h"
#include "model/chip/l2.h"
#include "model/chip/latency.h"
#include "model/hash.h"

static uint64_t sector_ticks(double bytes_a_cycle, uint32_t sms)
{
    return bytes_a_cycle > 0 ? (uint64_t)MIN((double)TICKS * SECTOR_BYTES * sms / bytes_a_cycle + 0.5, 1e9)
                             : 0;
}

SectorTicks traffic_rates(const Plan *plan, uint32_t clusters)
{
    const BandwidthTiming *timing = &plan->timing->bandwidth;
    double peak = (double)plan->machine.memory_bandwidth / (double)MAX(plan->machine.clock_hz, 1);
    // L2's rates are those of the SMs that get least of it. Later waves go to whichever SM is free.
    double later_share = 1 - (double)plan->first_wave / (double)MAX(plan->blocks, 1U);
    double even = 1 + later_share * timing->l2_even_percent / HUNDREDTHS;
    return (SectorTicks){
        .in = sector_ticks(clusters == 1 ? timing->lone_read_rate : timing->read_rate, 1),
        .lone_in = sector_ticks(timing->lone_read_rate, 1),
        .out = sector_ticks(timing->write_rate, 1),
        .l2_read = sector_ticks(timing->l2_read_rate * even, clusters),
        .l2_write = sector_ticks(timing->l2_write_rate * even, clusters),
        .l2_miss = sector_ticks(timing->l2_read_rate * even, clusters) * timing->l2_miss_percent / HUNDREDTHS,
        .l2_fill = sector_ticks(timing->l2_fill_rate, clusters),
        .l2_patch =
            sector_ticks((double)timing->l2_fill_rate * timing->l2_patch_percent / HUNDREDTHS, clusters),
        .l2_entry = sector_ticks(timing->l2_entry_rate, clusters),
        .patch = sector_ticks(peak * timing->patch_percent / HUNDREDTHS, clusters),
        .dram = sector_ticks(peak * timing->dram_percent / HUNDREDTHS, clusters),
        .scatter = sector_ticks(peak * timing->scatter_percent / HUNDREDTHS, clusters),
    };
}

static void add_line(const Chip *chip, uint64_t line, unsigned sectors, bool is_far, Traffic *traffic)
{
    traffic->lines++;
    traffic->sectors += sector_count(sectors);
    traffic->packet_sectors += MAX(sector_count(sectors), chip->plan->timing->bandwidth.packet_sectors);
    uint32_t latency = is_far ? latency_of_dram(chip, line, traffic->issued) : latency_of_l2(chip, line);
    traffic->latency = MAX(traffic->latency, latency);
    traffic->waits_for_dram |= is_far;
}

static L2Sectors look_up(Chip *chip, uint64_t line, L2Sectors added, const Traffic *traffic)
{
    L2Sectors before = l2_touch(chip, line, added);
    if (traffic->tensor.bytes && l2_holds_tensor(chip, traffic->tensor, line))
        before = (L2Sectors){added.present, added.dirty, false};
    return before;
}

void traffic_read(Chip *chip, uint64_t line, unsigned sectors, Traffic *traffic)
{
    unsigned atoms = traffic_atoms(chip->plan->timing, sectors);
    L2Sectors before = look_up(chip, line, (L2Sectors){.present = atoms}, traffic);
    bool is_new = (sectors & ~before.present) != 0;
    const Sharing *sharing = &chip->layout->sharing[traffic->instruction];
    // An SM that came first has brought in the whole of an access, so its first line decides.
    if (traffic->lines == 0)
        traffic->is_fresh = hash_draw(line / chip->plan->timing->bandwidth.l2_fate_lines + 1) <
                            (traffic->is_first_wave ? sharing->first_fresh_share : sharing->fresh_share);
    add_line(chip, line, sectors, is_new && traffic->is_fresh, traffic);
    uint32_t fetched = is_new ? sector_count(atoms & ~before.present) : 0;
    traffic->new_sectors += before.is_overdue ? sector_count(atoms) : fetched;
    traffic->fetched_sectors += fetched;
    *(sector_count(sectors) > 1 ? &traffic->dram_sectors : &traffic->scattered_sectors) += fetched;
}

// L2 holds on to written data, so stores cost DRAM's bandwidth only once it has much of that. A sector that
// is written in part must be read first, and both ways take a whole atom.
void traffic_write(Chip *chip, uint64_t line, unsigned sectors, Traffic *traffic)
{
    bool has_gaps = chip->layout->sharing[traffic->instruction].leaves_gaps;
    unsigned moved = has_gaps ? traffic_atoms(chip->plan->timing, sectors) : sectors;
    L2Sectors before = look_up(chip, line, (L2Sectors){.present = moved, .dirty = moved}, traffic);
    if (traffic->access->kind == ACCESS_STORE)
        add_line(chip, line, sectors, false, traffic);
    uint32_t absent = sector_count(moved & ~before.present);
    traffic->new_sectors += before.is_overdue ? sector_count(moved) : absent;
    uint32_t *dram =
        has_gaps && sector_count(sectors) == 1 ? &traffic->patched_sectors : &traffic->scattered_sectors;
    if (has_gaps)
        *dram += absent;
    traffic->awaited_sectors += has_gaps && sector_count(sectors) == 1 && absent > 0;
    traffic->dirtied_sectors += sector_count(moved & ~before.dirty);
    if (l2_writes_back(chip)) {
        *dram += sector_count(moved & ~before.dirty);
        traffic->written_sectors += sector_count(moved & ~before.dirty);
    }
}

void traffic_add_uncached(const Chip *chip, uint32_t sectors, Traffic *traffic)
{
    traffic->lines = (sectors * SECTOR_BYTES + LINE_BYTES - 1) / LINE_BYTES;
    traffic->dram_sectors = sectors;
    traffic->latency = chip->plan->timing->latency.global;
    traffic->waits_for_dram = true;
}

typedef struct {
    Cycle wait;    // until the last of its lines is served
    Cycle overrun; // of that, what the buffer in front of the stage cannot hold
} QueueDelay;

static QueueDelay serve(Channel *channel, Cycle cycle, uint64_t ticks, uint32_t lines,
                        uint32_t buffered_lines)
{
    if (ticks == 0)
        return (QueueDelay){0};
    bool is_at_once = channel->free <= cycle * TICKS && lines == 1;
    channel->free = MAX(channel->free, cycle * TICKS) + ticks;
    channel->busy += ticks;
    if (is_at_once)
        return (QueueDelay){0};
    uint64_t each = ticks / lines;
    Cycle wait = (channel->free - each) / TICKS - cycle;
    Cycle buffered = buffered_lines > 0 ? buffered_lines * each / TICKS : wait;
    return (QueueDelay){wait, wait - MIN(wait, buffered)};
}

// In ticks: what the traffic takes of the SM's share of each stage.
typedef struct {
    uint64_t out, in, l2, l2_entry, dram;
} Demand;

// A read's requests leave by the same port as stores do, one a cycle.
static Demand demand_of_read(const Chip *chip, const Traffic *traffic, const Sharing *sharing)
{
    const SectorTicks *ticks = &chip->layout->ticks;
    Demand demand = {
        .out = traffic->lines * ticks->out,
        .in = traffic->packet_sectors * ticks->in,
        .l2 = traffic->packet_sectors * ticks->l2_read +
              traffic->fetched_sectors * ticks->l2_miss * ONE_SM / sharing->sms,
    };
    if (sharing->merged_sms > ONE_SM && !traffic->is_multicast &&
        traffic->sectors >= traffic->lines * chip->plan->timing->sharing.merging_sectors) {
        demand.l2 = demand.l2 * ONE_SM / sharing->merged_sms;
        demand.in = MAX(demand.in * ONE_SM / sharing->merged_sms, traffic->packet_sectors * ticks->lone_in);
    }
    return demand;
}

// A line whose sectors are written in part takes a mask along, which costs as much as one more sector. One
// that misses holds its place in L2, as an atomic does.
static Demand demand_of_store(const SectorTicks *ticks, const Traffic *traffic, const Sharing *sharing)
{
    const Access *access = traffic->access;
    bool has_masks =
        (uint32_t)__builtin_popcount(access->lanes) * access->width < traffic->sectors * SECTOR_BYTES;
    uint32_t sectors = has_masks ? traffic->sectors + traffic->lines : traffic->packet_sectors;
    return (Demand){.out = sectors * ticks->out,
                    .l2 = sectors * ticks->l2_write +
                          traffic->awaited_sectors * ticks->l2_patch * ONE_SM / sharing->sms};
}

// L2 works on an atomic sector by sector, so padding costs little, but a miss holds its place there.
static Demand demand_of_atomic(const Chip *chip, const Traffic *traffic, const Sharing *sharing)
{
    const SectorTicks *ticks = &chip->layout->ticks;
    uint32_t divisor = chip->plan->timing->atomic.padding_divisor,
             padding = traffic->packet_sectors - traffic->sectors;
    uint64_t work = (divisor * traffic->sectors + padding) * ticks->l2_write / divisor;
    return (Demand){.out = traffic->packet_sectors * ticks->out,
                    .l2 = MAX(work, traffic->fetched_sectors * ticks->l2_fill * ONE_SM / sharing->sms)};
}

static Demand take_shares(Chip *chip, const Traffic *traffic, Cycle cycle)
{
    const ChipLayout *layout = chip->layout;
    const SectorTicks *ticks = &layout->ticks;
    const Sharing *sharing = &chip->layout->sharing[traffic->instruction];
    AccessKind kind = traffic->access->kind;
    Demand demand = kind == ACCESS_STORE    ? demand_of_store(ticks, traffic, sharing)
                    : kind == ACCESS_ATOMIC ? demand_of_atomic(chip, traffic, sharing)
                                            : demand_of_read(chip, traffic, sharing);
    demand.dram = (traffic->dram_sectors * ticks->dram + traffic->scattered_sectors * ticks->scatter +
                   traffic->patched_sectors * ticks->patch) *
                  16 / sharing->sms;
    demand.l2_entry =
        MAX(traffic->fetched_sectors, traffic->dirtied_sectors) * ticks->l2_entry * ONE_SM / sharing->sms;
    uint64_t filled = (uint64_t)traffic->new_sectors * layout->busy_clusters * ONE_SM / sharing->sms;
    chip->state->l2_filled += filled;
    chip->state->l2_dirtied +=
        (uint64_t)traffic->dirtied_sectors * layout->busy_clusters * ONE_SM / sharing->sms;
    if (traffic->tensor.bytes)
        l2_fill_tensor(chip, traffic->tensor, filled, kind != ACCESS_STORE);
    if (layout->busy_clusters > 1)
        latency_add_load(
            chip, cycle,
            (RecentLoad){demand.l2, kind == ACCESS_STORE || kind == ACCESS_ATOMIC ? 0 : demand.l2,
                         demand.dram, traffic->written_sectors * ticks->scatter * ONE_SM / sharing->sms});
    return demand;
}

static void count_traffic(const Chip *chip, const Traffic *traffic, Demand demand)
{
    InstructionCounts *counts = &chip->counts[traffic->instruction];
    uint64_t together = chip->plan->cluster_sms,
             sms = chip->layout->sharing[traffic->instruction].sms * together;
    uint64_t dram = traffic->dram_sectors + traffic->scattered_sectors + traffic->patched_sectors;
    counts->l2_accesses += (uint64_t)traffic->sectors * COUNT_PARTS / together;
    counts->l2_misses +=
        (uint64_t)MIN(traffic->fetched_sectors, traffic->sectors) * COUNT_PARTS * ONE_SM / sms;
    counts->dram += dram * COUNT_PARTS * ONE_SM / sms;
    counts->demand[RESOURCE_PORT_IN] += demand.in / together;
    counts->demand[RESOURCE_PORT_OUT] += demand.out / together;
    counts->demand[RESOURCE_L2] += MAX(demand.l2, demand.l2_entry);
    counts->demand[RESOURCE_DRAM] += demand.dram;
}

// Reads that wait for their data hold no place in the queue by which stores come.
static void overtake_reads(const Chip *chip, QueueDelay *delay)
{
    const RecentLoad *load = &chip->state->load;
    Cycle passed = delay->wait * load->l2_reads / MAX(load->l2, 1U) * HUNDREDTHS /
                   chip->plan->timing->bandwidth.overtaken_percent;
    delay->overrun -= MIN(delay->overrun, passed);
}

Delivery traffic_carry(Chip *chip, SmPort *port, const Traffic *traffic, Cycle cycle)
{
    const Timing *timing = chip->plan->timing;
    ChipState *state = chip->state;
    bool is_read = traffic->access->kind == ACCESS_LOAD || traffic->access->kind == ACCESS_COPY;
    Demand demand = take_shares(chip, traffic, cycle);
    count_traffic(chip, traffic, demand);

    // A load waits in the line of L1 that it will fill; a store waits for DRAM in L2.
    uint32_t lines = traffic->lines, l1_lines = traffic->l1_lines, leaving = timing->lsu.leaving;
    QueueDelay out = serve(&port->out, cycle, demand.out, lines, leaving);
    QueueDelay in = serve(&port->in, cycle, demand.in, lines, l1_lines);
    QueueDelay l2 = serve(&state->l2, cycle, demand.l2, lines, is_read ? l1_lines : leaving);
    QueueDelay entry = serve(&state->l2_entry, cycle, demand.l2_entry, lines, is_read ? l1_lines : leaving);
    entry.wait -=
        is_read ? MIN(entry.wait, traffic->waits_for_dram ? timing->bandwidth.dram_burst : entry.wait) : 0;
    l2 = (QueueDelay){MAX(l2.wait, entry.wait), MAX(l2.overrun, entry.overrun)};
    QueueDelay dram =
        serve(&state->dram, cycle, demand.dram, lines,
              is_read ? l1_lines : l1_lines * timing->bandwidth.write_back_percent / HUNDREDTHS);
    if (!is_read) {
        overtake_reads(chip, &l2);
        overtake_reads(chip, &dram);
    }
    Cycle overrun = MAX(MAX(out.overrun, in.overrun), MAX(l2.overrun, dram.overrun));
    Delivery delivery = {.blocked_until = overrun > 0 ? cycle + overrun : 0};

    dram.wait -= MIN(dram.wait, timing->bandwidth.dram_burst);
    bool queues_notably = dram.wait > traffic->latency / 4;
    delivery.source = !traffic->waits_for_dram ? SERVED_L2 : queues_notably ? SERVED_DRAM_QUEUE : SERVED_DRAM;
    if (cycle < timing->delay.cold_cycles && traffic->waits_for_dram && chip->layout->busy_clusters > 1)
        dram.wait += timing->delay.cold;
    delivery.wait =
        MAX(MAX(out.wait, in.wait), MAX(l2.wait, traffic->waits_for_dram || !is_read ? dram.wait : 0));
    if (is_read && state->atomics_until > cycle + delivery.wait) {
        delivery.wait = state->atomics_until - cycle;
        delivery.source = SERVED_BEHIND_ATOMICS;
    }
    return delivery;
}
