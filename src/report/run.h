// The report on a run of any kind, and on two runs side by side.
#pragma once

#include "workspace/run.h"

#include <jansson.h>

void run_report_text(const Run *run, Buffer *out);
json_t *run_report_json(const Run *run);

// Warps and profiles compare with each other, and streams with streams.
bool runs_check_comparable(const Run *a, const Run *b, Error *error);
void runs_comparison_text(const Run *a, const Run *b, Buffer *out);
json_t *runs_comparison_json(const Run *a, const Run *b);
