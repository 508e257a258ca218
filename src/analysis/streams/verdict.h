// What a schedule comes to.
#pragma once

#include "base/buffer.h"
#include "streams/schedule.h"

// From the first start to the last end.
int64_t schedule_span_ns(const Schedule *schedule);

// How many times as fast as its operations would run back to back; NaN for a span of 0.
double schedule_speedup(const Schedule *schedule);

// By engine, the time in which it runs at least one operation. The caller frees the array.
int64_t *schedule_engine_busy_ns(const Schedule *schedule);

// One sentence on the span and the overlap, and a few on what bounds it.
void schedule_headline(const Schedule *schedule, Buffer *out);
void schedule_advice(const Schedule *schedule, Buffer *out);
