// Jobs on threads.
#pragma once

#include "base/host.h"

// The Host's `run_jobs`.
bool jobs_run(const JobList *jobs, Progress *progress, Error *error);
