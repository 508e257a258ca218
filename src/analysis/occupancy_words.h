// Occupancy in sentences, for the report and the viewer alike. Each appends to `out`, without line breaks,
// and appends nothing where it has nothing to say.
#pragma once

#include "base/buffer.h"
#include "gpu/occupancy.h"

// "256 threads, 32 registers a thread and 12 KiB shared"
void occupancy_say_needs(const Occupancy *occupancy, Buffer *out);
// "registers and shared memory"
void occupancy_say_limiters(const Occupancy *occupancy, Buffer *out);
// "6 blocks an SM, 48 of 64 warps: 75% occupancy, limited by registers."
void occupancy_say_result(const Occupancy *occupancy, Buffer *out);
// One limit's arithmetic, with each rounding.
void occupancy_say_working(const Occupancy *occupancy, Limit limit, Buffer *out);
// Breaks a working that is wider than `columns` between its steps, and not within one.
void occupancy_break_working(Buffer *working, int columns);
// The textbook's answer and its division, where it differs.
void occupancy_say_plain(const Occupancy *occupancy, Buffer *out);
void occupancy_say_waste(const Occupancy *occupancy, Buffer *out);
// What would win one more block, and a better block size; at full occupancy, how much room is left.
void occupancy_say_advice(const Occupancy *occupancy, Buffer *out);
// What all the SMs hold, and the waves in which a grid of several blocks runs.
void occupancy_say_waves(const Occupancy *occupancy, const Launch *launch, Buffer *out);
