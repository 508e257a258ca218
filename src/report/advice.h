// Complete advice, as text and as JSON.
#pragma once

#include "workspace/advice.h"

#include <jansson.h>

void report_advice_text(const Advice *advice, Buffer *out);
json_t *report_advice_json(const Advice *advice);

// Appends a sentence or two on the time and on the best change, or on why there is none.
void report_advice_headline(const Advice *advice, Buffer *out);
// "2.45x"
ShortText report_speedup(double speedup);
