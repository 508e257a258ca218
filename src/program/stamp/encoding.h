// The few SASS instructions that stamps are made of, for sm_75 to sm_90. NVIDIA publishes no encodings: these
// were read off ptxas's output, and every use of them is checked against nvdisasm.
#pragma once

#include "program/program.h"

typedef struct {
    uint64_t low, high;
} Encoding;

enum {
    SPECIAL_VIRTUAL_ID = 0x03,
    SPECIAL_THREAD_X = 0x21,
    SPECIAL_GRID_BLOCK_X = 0x25,
    SPECIAL_SM_ID = 0x43
};
enum { GUARD_ALWAYS = 7, GUARD_NOT = 8 };

// Registers are plain numbers within their file. Each instruction comes with a stall count of 1.
Encoding encode_nop(void);
Encoding encode_clock(unsigned to);
Encoding encode_special(unsigned to, unsigned special);
Encoding encode_active_lanes(unsigned to);
Encoding encode_move(unsigned to, uint32_t value);
Encoding encode_multiply_add(unsigned to, unsigned from, uint32_t factor, unsigned addend);
Encoding encode_shift_add(unsigned to, unsigned from, unsigned shift, uint32_t addend);
Encoding encode_shift_right(unsigned to, unsigned from, unsigned shift);
Encoding encode_is_zero(unsigned predicate, unsigned from);
Encoding encode_from_uniform(unsigned to, unsigned uniform);
Encoding encode_to_uniform(unsigned architecture, unsigned uniform, unsigned from);
Encoding encode_uniform_move(unsigned uniform, uint32_t value);
Encoding encode_uniform_add(unsigned uniform, uint32_t addend);
Encoding encode_uniform_is_below(unsigned predicate, unsigned uniform, uint32_t limit);
// To the address in a pair of uniform registers. `words` is 1, 2 or 4.
Encoding encode_store(unsigned architecture, unsigned uniform, uint32_t offset, unsigned from,
                      unsigned words);
// Without a target yet.
Encoding encode_branch(void);

Encoding encoding_guarded(Encoding encoding, unsigned guard);
Encoding encoding_stalling(Encoding encoding, unsigned cycles);
Encoding encoding_waiting(Encoding encoding, unsigned scoreboards);
Encoding encoding_raising(Encoding encoding, unsigned write_scoreboard, unsigned read_scoreboard);
Encoding encoding_without_reuse(Encoding encoding);

// For an instruction whose target, or whose base for a register, is so many bytes from the next one.
int64_t encoding_distance(unsigned architecture, Opcode opcode, Encoding encoding);
Encoding encoding_at_distance(unsigned architecture, Opcode opcode, Encoding encoding, int64_t bytes);
