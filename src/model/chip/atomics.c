#include "model/chip/atomics.h"

#include "base/alloc.h"
#include "model/hash.h"

enum { UNIT_TABLE_BITS = 8 }; // the model remembers only the units that were used lately

typedef struct {
    uint64_t number;
    uint64_t free; // in tenths of a cycle
} AtomicUnit;

PageId atomics_add_page(Pages *pages)
{
    return pages_add(pages, 1, sizeof(AtomicUnit) << UNIT_TABLE_BITS);
}

// How long work that arrives at `cycle` waits for the line's unit. The work and the wait are in tenths.
static uint64_t book_unit(Chip *chip, uint64_t line, Cycle cycle, uint64_t work)
{
    AtomicUnit *units = pages_write(chip->pages, chip->layout->atomic_units);
    uint64_t number = line / chip->plan->timing->atomic.unit_lines, now = cycle * TENTHS;
    AtomicUnit *unit = &units[hash_bits(number, UNIT_TABLE_BITS)];
    uint64_t start = unit->number == number ? MAX(unit->free, now) : now;
    *unit = (AtomicUnit){number, start + work};
    return start - now;
}

Cycle atomics_delay_read(Chip *chip, const Traffic *traffic, const LineSet *lines, Cycle cycle)
{
    const Timing *timing = chip->plan->timing;
    uint32_t sms = chip->layout->sharing[traffic->instruction].sms, packet = timing->bandwidth.packet_sectors;
    uint64_t packet_work = (uint64_t)timing->atomic.read_tenths * sms / ONE_SM, wait = 0;
    for (uint32_t at = 0; at < lines->count; at++) {
        uint32_t packets = (sector_count(lines->sectors[at]) + packet - 1) / packet;
        uint64_t own = book_unit(chip, lines->lines[at], cycle, packets * packet_work);
        wait = MAX(wait, own);
    }
    return wait / TENTHS;
}

// The SMs whose atomics take turns with this one's. A unit also waits for the other busy units in its slice
// of L2; with more units than slices, L2's bandwidth stands for the rest.
static uint64_t contenders(const AtomicTiming *timing, const Sharing *sharing)
{
    uint64_t units = sharing->grid_sectors / (timing->unit_lines * LINE_BYTES / SECTOR_BYTES);
    return sharing->sms + (sharing->sms - ONE_SM) * (CLAMP(units, 1, timing->slices) - 1) / timing->slices;
}

Delivery atomics_run(Chip *chip, const Traffic *traffic, const LineSet *lines, Cycle cycle)
{
    const Plan *plan = chip->plan;
    const AtomicTiming *timing = &plan->timing->atomic;
    bool adds_reals = plan->program->instructions[traffic->instruction].modifiers.adds_reals;
    uint64_t in_turn = (uint64_t)(shape_collisions(traffic->access) - 1) *
                       (adds_reals ? timing->real_lane_tenths : timing->lane_tenths);
    uint64_t sms = contenders(timing, &chip->layout->sharing[traffic->instruction]);
    uint64_t wait = 0, held = 0, most_work = 0;
    for (uint32_t at = 0; at < lines->count; at++) {
        uint64_t work = sector_count(lines->sectors[at]) * timing->sector_tenths + in_turn / lines->count;
        work = work * sms / ONE_SM;
        uint64_t own = book_unit(chip, lines->lines[at], cycle, work);
        wait = MAX(wait, own);
        held = MAX(held, own + work);
        most_work = MAX(most_work, work);
        chip->counts[traffic->instruction].demand[RESOURCE_ATOMICS] += work;
    }
    Delivery delivery = {.wait = (wait + in_turn) / TENTHS, .source = SERVED_ATOMIC_IN_TURN};
    uint64_t backlog = (uint64_t)timing->backlog * TENTHS;
    if (!plan->timing->has.lsu_queues || held <= backlog)
        return delivery;
    // The queue backs up: loads wait behind it, and in the end L1 takes nothing more.
    ChipState *state = chip->state;
    Cycle through = cycle + (held - backlog) / TENTHS;
    delivery.blocked_until = through - MIN(through, timing->buffered * most_work / TENTHS);
    state->atomics_cycles += through - CLAMP(state->atomics_until, cycle, through);
    state->atomics_until = MAX(state->atomics_until, through);
    return delivery;
}
