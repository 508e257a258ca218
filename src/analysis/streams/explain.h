// A schedule in words, for the screen, reports and figures alike. Those that take `out` append to it.
#pragma once

#include "base/buffer.h"
#include "base/units.h"
#include "streams/schedule.h"
#include "timeline/facts.h"

Provenance streams_provenance(const Schedule *schedule);

// A kernel's name without its return type and parameters, cut to a length that suits a sentence.
void explain_short_name(const Operation *operation, Buffer *out);

// "scale on stream a"
void explain_operation(const Schedule *schedule, int operation, Buffer *out);

// A point in time, with the digits that it takes to tell it from one `detail_ns` away: "2.499985 s".
ShortText explain_instant(int64_t ns, int64_t detail_ns);

// "1.28 ms, 64 MB at 50 GB/s, pageable"
void explain_details(const Operation *operation, Buffer *out);

// One sentence on what it waited for. False, with nothing added, if there was nothing or it is not known.
bool explain_wait(const Schedule *schedule, int index, Buffer *out);

// As a stream program would spell it: "sync a", "record e on a".
void explain_call_name(const Schedule *schedule, int index, Buffer *out);

// One sentence on what the call did, or what held it.
void explain_call(const Schedule *schedule, int index, Buffer *out);

// "host", "stream a", "copy in"; with the GPU's number where there are several.
void explain_track(const Schedule *schedule, const Track *track, Buffer *out);
