// The table of blame, as text and as JSON.
#pragma once

#include "analysis/blame.h"

#include <jansson.h>

// A heading and the worst few lines, or instructions where there are no lines.
void report_add_lines(Buffer *out, const Blame *blame);
// Sets `lines` and `instruction_table`.
void report_set_lines(json_t *report, const Blame *blame);
