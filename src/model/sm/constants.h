// The SM's two small constant caches, and the larger one behind them.
#pragma once

#include "model/sm/lsu.h"

typedef enum {
    CONSTANT_OPERAND, // c[bank][offset] in an instruction
    CONSTANT_LOAD,    // LDC
    CONSTANT_PATH_COUNT
} ConstantPath;

PageId constants_add_page(const Plan *plan, Pages *pages);

// `bank << 16 | offset`, for the offset that the instruction has worked out from a register.
static inline uint32_t constants_address(const Instruction *instruction, uint64_t offset)
{
    return (instruction->constant_address & ~0xffffU) | (uint16_t)offset;
}

// When the constant at `bank << 16 | offset`, asked for at `cycle`, is in that path's cache. The answer may
// lie in the past. Without constant caches it is 0.
Cycle constants_read(Lsu *lsu, ConstantPath path, uint32_t address, Cycle cycle);

// The same for c[bank][UR + offset] in a uniform instruction. Each scheduler has a few lines for these, and
// thrashes when its warps read more.
Cycle constants_read_indexed(Lsu *lsu, uint32_t scheduler, uint32_t address, Cycle cycle);
