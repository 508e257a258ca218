// The lines of global memory that a bulk copy touches.
#pragma once

#include "base/alloc.h"
#include "exec/access_shape.h"

#include <string.h>

// `BulkCursor cursor = {0}` is at the start.
typedef struct {
    uint64_t row, offset;
} BulkCursor;

// Gives the next line, and which of its sectors; false at the end.
static inline bool bulk_next_line(const BulkCopy *copy, BulkCursor *cursor, uint64_t *line, unsigned *sectors)
{
    uint64_t address = copy->address + cursor->offset, rest = cursor->row;
    for (unsigned side = 0; side < BULK_OUTER_SIDES && copy->row_bytes; side++) {
        address += rest % copy->counts[side] * copy->strides[side];
        rest /= copy->counts[side];
    }
    if (rest > 0 || !copy->row_bytes || (copy->most_rows && cursor->row == copy->most_rows))
        return false;
    uint64_t first = address % LINE_BYTES, bytes = MIN(LINE_BYTES - first, copy->row_bytes - cursor->offset);
    *line = address / LINE_BYTES;
    *sectors = (2U << (first + bytes - 1) / SECTOR_BYTES) - (1U << first / SECTOR_BYTES);
    *cursor = cursor->offset + bytes < copy->row_bytes ? (BulkCursor){cursor->row, cursor->offset + bytes}
                                                       : (BulkCursor){cursor->row + 1, 0};
    return true;
}

static inline BulkCopy bulk_straight(AccessKind kind, uint64_t address, uint32_t bytes)
{
    return (BulkCopy){kind, address, bytes, {1, 1, 1, 1}, .bytes = bytes, .stays = true};
}

static inline AccessKind bulk_kind_of(const Instruction *instruction)
{
    switch (instruction->opcode) {
    case OP_UTMALDG:
        return ACCESS_COPY;
    case OP_UTMAPF:
    case OP_UBLKPF:
        return ACCESS_LOAD;
    case OP_UBLKCP:
        return strstr(instruction->mnemonic, ".G.S") ? ACCESS_STORE : ACCESS_COPY;
    case OP_UBLKRED:
        return strstr(instruction->mnemonic, ".G.S") ? ACCESS_ATOMIC : ACCESS_COPY;
    case OP_UTMAREDG:
        return ACCESS_ATOMIC;
    default:
        return ACCESS_STORE;
    }
}
