// What every report shares.
#pragma once

#include "base/buffer.h"
#include "timeline/facts.h"

#include <jansson.h>

enum { REPORT_COLUMNS = 80 };

// An object with `format`, `kind`, `source` and `assumptions`.
json_t *report_json_start(const char *kind, Provenance source, const Notes *assumptions);
// Users' text, with invalid UTF-8 replaced; null for NULL.
json_t *report_json_text(const char *text);
// null for NaN.
json_t *report_json_real(double value);
// Takes over the value. ASCII alone, so that no control character in a name reaches a terminal, and none is
// lost.
void report_add_json(Buffer *out, json_t *json, size_t flags);

// Wraps `text` from `column`, where the line already stands, and ends the line. Later lines start there too.
void report_add_hanging(Buffer *out, const char *text, int column);
// Wraps `words` as a paragraph, if there are any, and frees them.
void report_add_paragraph(Buffer *out, Buffer *words);
// A blank line, a heading and the list; nothing if it is empty.
void report_add_assumptions(Buffer *out, const Notes *assumptions);
