// How long a line takes to come from L2 or DRAM while the SM keeps within its share of their bandwidth.
#pragma once

#include "model/chip/chip.h"

uint32_t latency_of_l2(const Chip *chip, uint64_t line);
uint32_t latency_of_dram(const Chip *chip, uint64_t line, Cycle cycle);

// The other SMs are taken to do as this one does, so its own work shows how busy the queues are.
void latency_add_load(Chip *chip, Cycle cycle, RecentLoad added);
