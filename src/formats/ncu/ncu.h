// Nsight Compute's exports: the details, raw and source pages as CSV, and its own reports.
#pragma once

#include "analysis/profile/profile.h"
#include "base/input.h"

enum { NCU_MAX_LAUNCHES = 200000, NCU_MAX_INSTRUCTIONS = 2000000 };

// A page saved with --csv. A file may hold several pages, one after another. NULL on failure.
bool ncu_detect(const char *head, size_t length);
Profile *ncu_read(Input *input, Notes *warnings, Progress *progress, Error *error);

// What ncu leaves when there is nothing to read: an error, or banners alone.
// Ask after the other formats, whose text may quote these. Its reader always fails, with the advice.
bool ncu_failure_detect(const char *head, size_t length);
Profile *ncu_failure_read(Input *input, Notes *warnings, Progress *progress, Error *error);

// Forms that formats/converted.h turns into others. Each takes over the input.
// The details and raw pages without --csv.
bool ncu_printed_details_detect(const char *head, size_t length);
Input *ncu_printed_details_convert(Input *input);
// The source page without --csv. It quotes code, so ask before the formats of code.
bool ncu_printed_source_detect(const char *head, size_t length);
Input *ncu_printed_source_convert(Input *input);
// A source page that has no samples.
bool ncu_bare_source_detect(const char *head, size_t length);
Input *ncu_bare_source_convert(Input *input);
// What nvprof, the tool before Nsight Compute, prints for --metrics.
#define NCU_BY_NVPROF "# profiler: nvprof"
bool nvprof_metrics_detect(const char *head, size_t length);
Input *nvprof_metrics_convert(Input *input);

// A .ncu-rep or .ncu-repz file, which the user's own ncu turns into pages.
bool ncu_report_detect(const char *head, size_t length);
Profile *ncu_report_read(Input *input, Notes *warnings, Progress *progress, Error *error);
