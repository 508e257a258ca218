// The launch against the GPU's two peaks: the FLOPs of a pipe, and the bytes of DRAM.
#pragma once

#include "analysis/metrics.h"

// Rates are a second, or a cycle on a machine without a clock.
typedef struct Roofline {
    const char *flop_unit, *byte_unit; // "FLOP/s", "B/s"
    double peak_flops, peak_bytes;     // the second is infinite where there is no limit
    double flops, bytes;               // that the launch reaches
    double intensity;                  // FLOPs a byte; infinite if it moves none
    double ridge;                      // the intensity at which the two peaks meet
    double roof;                       // the most FLOPs at the launch's intensity
} Roofline;

typedef struct UnitShare {
    const char *key, *label;
    double share;
} UnitShare;

enum { UNIT_SHARE_COUNT = RESOURCE_COUNT + 2 };

// False until the launch has ended, and for one that does no FLOPs.
bool roofline_of(const Metrics *metrics, Roofline *roofline);
void roofline_say(const Metrics *metrics, const Roofline *roofline, Buffer *out);

// Each unit's share of its peak over the whole launch, the busiest first.
void units_by_share(const Metrics *metrics, UnitShare units[UNIT_SHARE_COUNT]);

// Appends sentences on the waves, their tail and any extrapolation; nothing where there is nothing to say.
void launch_say(const Metrics *metrics, Buffer *out);
