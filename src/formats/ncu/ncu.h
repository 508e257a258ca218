// Nsight Compute's exports: the details, raw and source pages as CSV, and its own reports.
#pragma once

#include "analysis/profile/profile.h"
#include "base/input.h"

enum { NCU_MAX_LAUNCHES = 200000, NCU_MAX_INSTRUCTIONS = 2000000 };

// A page saved with --csv. A file may hold several pages, one after another. NULL on failure.
bool ncu_detect(const char *head, size_t length);
Profile *ncu_read(Input *input, Notes *warnings, Progress *progress, Error *error);

// What ncu leaves when there is nothing to read: an error, banners alone, or tables saved without --csv.
// Ask after the other formats, whose text may quote these. Its reader always fails, with the advice.
bool ncu_failure_detect(const char *head, size_t length);
// A source page saved without --csv quotes code itself, so ask this before the formats of code.
bool ncu_source_table_detect(const char *head, size_t length);
Profile *ncu_failure_read(Input *input, Notes *warnings, Progress *progress, Error *error);

// A .ncu-rep or .ncu-repz file, which the user's own ncu turns into pages.
bool ncu_report_detect(const char *head, size_t length);
Profile *ncu_report_read(Input *input, Notes *warnings, Progress *progress, Error *error);
