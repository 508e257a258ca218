// Atomics on neighbouring lines run one at a time in a unit of L2, whichever lane or SM they come from.
#pragma once

#include "model/chip/traffic.h"

PageId atomics_add_page(Pages *pages);

// Books the units for an atomic that leaves L1 at `cycle`. Its `wait` comes on top of the traffic's own.
Delivery atomics_run(Chip *chip, const Traffic *traffic, const LineSet *lines, Cycle cycle);

// The same for a read that skips L1, which goes through those units too. Returns its wait.
Cycle atomics_delay_read(Chip *chip, const Traffic *traffic, const LineSet *lines, Cycle cycle);
