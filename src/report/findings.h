// A kernel's mistakes and its printed output, in a report.
#pragma once

#include "base/buffer.h"
#include "timeline/facts.h"

#include <jansson.h>

void report_add_mistakes(Buffer *out, const Findings *findings);
void report_add_printed(Buffer *out, const Findings *findings);

// Sets `races`, `mistakes`, `output` and `compiler`.
void report_set_findings(json_t *report, const RunFacts *facts);
