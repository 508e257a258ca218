#include "program/stamp/encoding.h"

enum { STALL_BIT = 41, STAYS_BIT = 45, WRITE_BIT = 46, READ_BIT = 49, WAIT_BIT = 52, REUSE_BIT = 58 };
enum { GUARD_BIT = 12, ZERO_REGISTER = 255, LONG_STALL = 12 };

static uint64_t with_field(uint64_t word, unsigned first, unsigned bits, uint64_t value)
{
    uint64_t mask = ((UINT64_C(1) << bits) - 1) << first;
    return (word & ~mask) | (value << first & mask);
}

Encoding encoding_guarded(Encoding encoding, unsigned guard)
{
    return (Encoding){with_field(encoding.low, GUARD_BIT, 4, guard), encoding.high};
}

// A long count is legal only with a yield.
Encoding encoding_stalling(Encoding encoding, unsigned cycles)
{
    uint64_t high = with_field(encoding.high, STALL_BIT, 4, cycles);
    return (Encoding){encoding.low, with_field(high, STAYS_BIT, 1, cycles < LONG_STALL)};
}

Encoding encoding_waiting(Encoding encoding, unsigned scoreboards)
{
    return (Encoding){encoding.low, with_field(encoding.high, WAIT_BIT, SCOREBOARD_COUNT, scoreboards)};
}

Encoding encoding_raising(Encoding encoding, unsigned write_scoreboard, unsigned read_scoreboard)
{
    uint64_t high = with_field(encoding.high, WRITE_BIT, 3, write_scoreboard);
    return (Encoding){encoding.low, with_field(high, READ_BIT, 3, read_scoreboard)};
}

Encoding encoding_without_reuse(Encoding encoding)
{
    return (Encoding){encoding.low, with_field(encoding.high, REUSE_BIT, 4, 0)};
}

static Encoding encode(uint64_t opcode, uint64_t result, uint64_t first, uint64_t second, uint64_t high)
{
    Encoding encoding = {opcode | result << 16 | first << 24 | second << 32, high};
    encoding = encoding_raising(encoding_guarded(encoding, GUARD_ALWAYS), SCOREBOARD_NONE, SCOREBOARD_NONE);
    return encoding_stalling(encoding, 1);
}

Encoding encode_nop(void)
{
    return encode(0x918, 0, 0, 0, 0);
}

Encoding encode_clock(unsigned to)
{
    return encode(0x805, to, 0, 0, 0x5000);
}

Encoding encode_special(unsigned to, unsigned special)
{
    return encode(0x919, to, 0, 0, special << 8);
}

Encoding encode_active_lanes(unsigned to)
{
    return encode(0x806, to, 0, 0, 0x038e0100);
}

Encoding encode_move(unsigned to, uint32_t value)
{
    return encode(0x802, to, 0, value, 0xf00);
}

Encoding encode_multiply_add(unsigned to, unsigned from, uint32_t factor, unsigned addend)
{
    return encode(0x824, to, from, factor, 0x078e0200 | addend);
}

Encoding encode_shift_add(unsigned to, unsigned from, unsigned shift, uint32_t addend)
{
    return encode(0x811, to, from, addend, 0x078e00ff | shift << 11);
}

Encoding encode_shift_right(unsigned to, unsigned from, unsigned shift)
{
    return encode(0x819, to, ZERO_REGISTER, shift, 0x11600 | from);
}

Encoding encode_is_zero(unsigned predicate, unsigned from)
{
    return encode(0x20c, 0, from, ZERO_REGISTER, 0x03f02270 | predicate << 17);
}

Encoding encode_from_uniform(unsigned to, unsigned uniform)
{
    return encode(0xc02, to, 0, uniform, 0x08000f00);
}

Encoding encode_to_uniform(unsigned architecture, unsigned uniform, unsigned from)
{
    return encode(architecture >= 90 ? 0x2ca : 0x3c2, uniform, from, 0, 0xe0000);
}

Encoding encode_uniform_move(unsigned uniform, uint32_t value)
{
    return encode(0x882, uniform, 0, value, 0);
}

Encoding encode_uniform_add(unsigned uniform, uint32_t addend)
{
    return encode(0x890, uniform, uniform, addend, 0x0fffe03f);
}

Encoding encode_uniform_is_below(unsigned predicate, unsigned uniform, uint32_t limit)
{
    return encode(0x88c, 0, uniform, limit, 0x0bf01070 | predicate << 17);
}

Encoding encode_store(unsigned architecture, unsigned uniform, uint32_t offset, unsigned from, unsigned words)
{
    uint64_t form = architecture >= 90 ? 0x08100100 : architecture >= 80 ? 0x0c100100 : 0x0c10e100;
    uint64_t size = words == 4 ? 6 : words == 2 ? 5 : 4;
    return encode(0x986, 0, ZERO_REGISTER, from | offset << 8, form | size << 9 | uniform);
}

Encoding encode_branch(void)
{
    return encoding_stalling(encode(0x947, 0, 0, 0, 0x03800000), 5);
}

// A distance counts words of four bytes. It takes bits 34 to 81; on sm_90 its low byte is in bits 16 to 23.
int64_t encoding_distance(unsigned architecture, Opcode opcode, Encoding encoding)
{
    if (opcode == OP_BSSY)
        return (int32_t)(encoding.low >> 32) & ~3;
    int64_t words = (int64_t)((encoding.high << 30 | encoding.low >> 34) << 16) >> 16;
    return 4 * (architecture >= 90 ? (int32_t)words * INT64_C(256) + (uint8_t)(encoding.low >> 16) : words);
}

Encoding encoding_at_distance(unsigned architecture, Opcode opcode, Encoding encoding, int64_t bytes)
{
    int64_t words = bytes / 4;
    if (opcode != OP_BSSY && architecture >= 90) {
        encoding.low = with_field(encoding.low, 16, 8, (uint64_t)words);
        words >>= 8;
    }
    encoding.low = with_field(encoding.low, 34, 30, (uint64_t)words);
    if (opcode != OP_BSSY)
        encoding.high = with_field(encoding.high, 0, 18, (uint64_t)(words >> 30));
    return encoding;
}
