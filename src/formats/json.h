// What every JSON report and export shares.
#pragma once

#include "base/buffer.h"
#include "timeline/facts.h"

#include <jansson.h>

// An object with `format`, `kind`, `source` and `assumptions`.
json_t *report_json_start(const char *kind, Provenance source, const Notes *assumptions);
// Users' text, with invalid UTF-8 replaced; null for NULL.
json_t *report_json_text(const char *text);
// null for NaN.
json_t *report_json_real(double value);
// Takes over the value. ASCII alone, so that no control character in a name reaches a terminal, and none is
// lost.
void report_add_json(Buffer *out, json_t *json, size_t flags);

// The value at a dotted path, in any case. NULL, with a suggestion in `error`, if there is no such name.
const json_t *report_json_at(const json_t *values, const char *path, Error *error);
