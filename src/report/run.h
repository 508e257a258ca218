// The report on a run of any kind, and on two runs side by side. Text is appended to `out`, wrapped for a
// terminal. JSON is the whole object, from `format` on, and is the caller's to release.
#pragma once

#include "analysis/comparison.h"
#include "base/output.h"
#include "workspace/run.h"

#include <jansson.h>

void run_report_text(const Run *run, Buffer *out);
json_t *run_report_json(const Run *run);

// Warps and profiles compare with each other, and streams with streams.
bool runs_check_comparable(const Run *a, const Run *b, Error *error);
// Not for streams. Of a profile's launches it takes the one that the `kernel` setting picks, else the first
// with the name of the other run's kernel, else the first.
Comparison runs_compare(const Run *a, const Run *b);
void runs_comparison_text(const Run *a, const Run *b, Buffer *out);
json_t *runs_comparison_json(const Run *a, const Run *b);

// The reports of each kind. `title` names the input.
void report_warps_text(const Timeline *timeline, const char *title, Buffer *out);
json_t *report_warps_json(const Timeline *timeline);
// Every launch, or with the `kernel` setting that one, which profile_pick has accepted.
void report_profile_text(const Profile *profile, const Settings *settings, const char *title, Buffer *out);
json_t *report_profile_json(const Profile *profile, const Settings *settings);
void streams_report_text(const Schedule *schedule, Buffer *out);
json_t *streams_report_json(const Schedule *schedule);
// The same, written an operation at a time, since millions of them do not fit in memory as one object.
bool streams_report_write_json(const Schedule *schedule, Output *output);
