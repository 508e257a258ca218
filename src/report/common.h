// What the reports share.
#pragma once

#include "analysis/metrics.h"
#include "formats/json.h"

enum { REPORT_COLUMNS = 80 };

// Wraps `text` from `column`, where the line already stands, and ends the line. Later lines start there too.
void report_add_hanging(Buffer *out, const char *text, int column);
// Wraps `words` as a paragraph, if there are any, and frees them.
void report_add_paragraph(Buffer *out, Buffer *words);
// A blank line, a heading and the list; nothing if it is empty.
void report_add_assumptions(Buffer *out, const Notes *assumptions);

// A row for each listed metric: its label, its value, and its meaning or the counts that it is made of.
void report_add_metrics(Buffer *out, const Metrics *metrics);
// One such row. `working` may be NULL.
void report_add_metric(Buffer *out, const Metrics *metrics, Metric metric, const char *working);
// A label, a share and its bar, without the end of the line.
void report_add_bar(Buffer *out, const char *label, double share);
// A row with a bar for each state that occurs.
void report_add_states(Buffer *out, const Metrics *metrics);
// Sets `verdict`, and the metrics under their keys. `deadlock` is as verdict_explanation takes it.
void report_set_metrics(json_t *report, const Metrics *metrics, const char *deadlock);

// Sets `confidence`, `doubts` and `extrapolated`. `facts` may be of a trace, which gets nulls.
void report_set_trust(json_t *report, const RunFacts *facts);
