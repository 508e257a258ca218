// The tags of L2.
#pragma once

#include "model/chip/chip.h"

// What L2 holds before it evicts.
uint64_t l2_kept_bytes(const Plan *plan);

// L2 does not evict strictly by age. This is the share of lines that are left once `passed` has gone through
// it, in the unit of `kept`.
double l2_surviving_share(double kept, double passed);

void l2_add_pages(const Plan *plan, Pages *pages, ChipLayout *layout);

typedef struct {
    unsigned present, dirty;
    bool is_overdue; // L2 has kept it past its turn, and now evicts another line in its place
} L2Sectors;

// Adds to what L2 holds of the line, and returns what it held before.
L2Sectors l2_touch(Chip *chip, uint64_t line, L2Sectors added);

// Whether written data now pushes older out to DRAM.
bool l2_writes_back(const Chip *chip);

// Other SMs bring in parts of a tensor too. Once they have together fetched as much as it holds, all of it is
// there, as far as L2 has room for the tensors that are read.
void l2_fill_tensor(Chip *chip, Tensor tensor, uint64_t sectors, bool is_read);
bool l2_holds_tensor(const Chip *chip, Tensor tensor, uint64_t line);
