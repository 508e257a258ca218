// The report on a schedule of stream operations.
#pragma once

#include "base/output.h"
#include "streams/schedule.h"
#include "timeline/facts.h"

#include <jansson.h>

// The verdict, then figures, the critical path, the operations and the assumptions.
void streams_report_text(const Schedule *schedule, Buffer *out);

// The whole object, `format`, `kind`, `source` and `assumptions` included.
json_t *streams_report_json(const Schedule *schedule);
// The same, written an operation at a time, since millions of them do not fit in memory as one object.
bool streams_report_write_json(const Schedule *schedule, Output *output);

// An entry of its `operations`. Times are on the input's own clock.
json_t *streams_operation_json(const Schedule *schedule, int index);

Provenance streams_provenance(const Schedule *schedule);
