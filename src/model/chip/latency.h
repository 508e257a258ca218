// How long a line takes to come from L2 or DRAM while the SM keeps within its share of their bandwidth.
#pragma once

#include "model/sm/lsu.h"

// From 0 to 255, the same for the same number.
static inline uint32_t chance(uint64_t number)
{
    number *= 0x9e3779b97f4a7c15U;
    return (uint32_t)((number ^ number >> 29) * 0xbf58476d1ce4e5b9U >> 56);
}

// A sketch keeps to the mean, so that its figures can be worked out.
uint32_t latency_of_l2(const Memory *memory, uint64_t line);
uint32_t latency_of_dram(const Memory *memory, uint64_t line, Cycle cycle);

// The other SMs are taken to do as this one does, so its own work tells how busy the queues are.
void latency_add_load(Memory *memory, Cycle cycle, Load added);
