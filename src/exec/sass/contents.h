// What is known of the contents of global, shared and local memory, byte by byte. Only this cluster's stores
// are seen. Global memory starts as `args` and the module's data describe it; the others start unknown.
#pragma once

#include "exec/sass/warp.h"

// One instruction's way into one space. It remembers the last page, as neighbouring lanes mostly share it.
typedef struct {
    const SassStep *step;
    AccessSpace space;
    uint32_t block_slot; // whose shared memory: at first the warp's own block's
    uint64_t key;
    const uint8_t *page; // NULL if that page was never written
    uint8_t *writable;   // the same page, once it is this fork's own
} Contents;

// Good for this step only.
Contents contents_open(const SassStep *step, AccessSpace space);

// False if nothing near `address` can be known, so that a whole warp's access can skip its lanes.
bool contents_may_know(const Contents *contents, uint64_t address);

// `size` is 1, 2, 4 or 8, and the address is rounded down to it. Reading is false unless all bytes are known.
bool contents_read(Contents *contents, uint32_t lane, uint64_t address, unsigned size, uint64_t *value);
void contents_write(Contents *contents, uint32_t lane, uint64_t address, unsigned size, uint64_t value,
                    bool is_known);

// Reads for each of `lanes`, at `offset` from its address.
void contents_gather(Contents *contents, uint32_t lanes, const Access *access, unsigned offset, unsigned size,
                     LaneValues *values);

// Makes all of a block's shared memory unknown.
void contents_forget_shared(const SassStep *step, uint32_t block_slot);
void contents_forget_range(const SassStep *step, uint32_t block_slot, uint32_t start, uint32_t size);

// Each lane's address, and which of them are known.
void access_read_addresses(const SassWarp *warp, const Address *address, uint64_t *restrict addresses,
                           uint32_t *known);
// Fills in the effect's access for the `which`th address of the instruction, assuming what it must.
// `lanes` are those that may take part.
Access *access_describe(SassStep *step, unsigned which, AccessKind kind, uint32_t lanes);

// Turns to the block whose shared memory that lane of the access reaches.
static inline void contents_follow(Contents *contents, const Access *access, uint32_t lane)
{
    if (access->is_remote)
        contents->block_slot = step_block_slot_of(contents->step, access->ranks[lane]);
}

// What an atomic or a warp reduction makes of the old value and its operand.
uint64_t atomic_combine(const SassOperation *operation, uint64_t old, uint64_t operand);

AccessSpace access_space_of_generic(uint64_t address);
