#pragma once

#include "formats/json.h"
#include "streams/schedule.h"

// An entry of a report's `operations`, and the arguments of a slice in Perfetto. Times are on the input's
// clock.
json_t *streams_operation_json(const Schedule *schedule, int index);
