// The way of an access from an SM's L1 to L2 and DRAM. The SM gathers its lines into a Traffic, and then has
// the chip carry that.
#pragma once

#include "exec/access_shape.h"
#include "model/chip/chip.h"

// An SM's link to L2. The SM keeps it.
typedef struct {
    Channel in, out;
} SmPort;

typedef struct {
    // The SM sets these, and leaves the rest 0.
    const Access *access;
    uint32_t instruction;
    Cycle issued;
    bool is_first_wave;
    Tensor tensor; // of a bulk copy
    bool is_multicast;
    uint32_t l1_lines; // in which loads can wait for their data

    uint32_t lines;
    uint32_t sectors, packet_sectors; // that it moves, and with the padding of their packets
    uint32_t fetched_sectors;         // that a read or an atomic misses in L2
    uint32_t patched_sectors;         // DRAM's reads and writes for lone sectors that are written in part
    uint32_t dram_sectors, scattered_sectors; // in whole lines, and not
    uint32_t written_sectors;                 // of all those, the ones that DRAM writes
    uint32_t new_sectors;                     // that enter L2
    uint32_t dirtied_sectors;                 // that it is the first to write there
    uint32_t awaited_sectors; // lone ones that DRAM must bring before they are written in part
    uint32_t latency;         // of its slowest line
    bool is_fresh;            // no other SM has read it yet
    bool waits_for_dram;
} Traffic;

typedef struct {
    Cycle wait;          // in queues, before its latency starts
    Cycle blocked_until; // a long queue backs up, and the SM's L1 takes no access before this; else 0
    Served source;
} Delivery;

SectorTicks traffic_rates(const Plan *plan, uint32_t busy_clusters);

// The sectors that DRAM moves along with these.
static inline unsigned traffic_atoms(const Timing *timing, unsigned sectors)
{
    if (timing->bandwidth.dram_atom_bytes <= SECTOR_BYTES)
        return sectors;
    return sectors | (sectors & 0x5) << 1 | (sectors & 0xa) >> 1;
}

// Each looks up some sectors of a line in L2, leaves them there, and adds what they cost to `traffic`. An
// atomic is a read and then a write. Neither takes any bandwidth yet.
void traffic_read(Chip *chip, uint64_t line, unsigned sectors, Traffic *traffic);
void traffic_write(Chip *chip, uint64_t line, unsigned sectors, Traffic *traffic);

// In their place, for all the sectors of an access on a GPU without caches.
void traffic_add_uncached(const Chip *chip, uint32_t sectors, Traffic *traffic);

// Books the port, L2 and DRAM for traffic of at least one line that leaves L1 at `cycle`.
Delivery traffic_carry(Chip *chip, SmPort *port, const Traffic *traffic, Cycle cycle);
