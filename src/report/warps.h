// The report on a run of warps.
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "timeline/timeline.h"

// The verdict, then the figures. `title` names the input.
void report_warps_text(const Timeline *timeline, const char *title, Buffer *out);

// The whole object, from `format` on.
json_t *report_warps_json(const Timeline *timeline);
