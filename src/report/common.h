// What the text reports share.
#pragma once

#include "formats/json.h"

enum { REPORT_COLUMNS = 80 };

// Wraps `text` from `column`, where the line already stands, and ends the line. Later lines start there too.
void report_add_hanging(Buffer *out, const char *text, int column);
// Wraps `words` as a paragraph, if there are any, and frees them.
void report_add_paragraph(Buffer *out, Buffer *words);
// A blank line, a heading and the list; nothing if it is empty.
void report_add_assumptions(Buffer *out, const Notes *assumptions);
