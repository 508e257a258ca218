// What lies beyond L1: the SM's port, and its shares of L2 and DRAM.
#pragma once

#include "model/sm/lsu.h"

// What one access asks of them. Starts as `{.request = request}`.
typedef struct {
    const MemoryRequest *request;
    uint32_t lines;
    uint32_t sectors, packet_sectors; // that it moves, and with the padding of their packets
    uint32_t fetched_sectors;         // that a read or an atomic misses in L2
    uint32_t patched_sectors;         // DRAM's reads and writes for lone sectors that are written in part
    uint32_t dram_sectors, scattered_sectors; // in whole lines, and not
    uint32_t written_sectors;                 // of all those, the ones that DRAM writes
    uint32_t new_sectors;                     // that enter L2
    uint32_t latency;                         // of its slowest line
    bool is_fresh;                            // no other SM has read it yet
    bool waits_for_dram;
} Traffic;

void traffic_set_rates(const Plan *plan, MemoryLayout *layout);

// The sectors that DRAM moves along with these.
static inline unsigned traffic_atoms(const Memory *memory, unsigned sectors)
{
    if (memory->plan->timing->memory.dram_atom_bytes <= SECTOR_BYTES)
        return sectors;
    return sectors | (sectors & 0x5) << 1 | (sectors & 0xa) >> 1;
}

void traffic_read(Memory *memory, uint64_t line, unsigned sectors, Traffic *traffic);
void traffic_write(Memory *memory, uint64_t line, unsigned sectors, Traffic *traffic);

// Books the stages, and moves the completion on by their queues and the latency. A long queue backs up
// into L1 and holds the accesses behind this one.
void traffic_carry(Memory *memory, const Traffic *traffic, Completion *completion);
