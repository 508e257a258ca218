// The report on a launch's occupancy, and on every kernel of a ptxas log.
#pragma once

#include "base/buffer.h"
#include "formats/ptxas.h"
#include "gpu/occupancy.h"

#include <jansson.h>

typedef struct {
    const char *kernel; // may be NULL
    Machine machine;
    Launch launch;
    Occupancy occupancy;
    Notes assumptions;
} OccupancyCase;

// Works it out, whether or not the launch fits. Fails only for a machine that cannot be.
bool occupancy_case_init(OccupancyCase *subject, const Settings *settings, Error *error);
// The same for a kernel of a log, which names no block size: 256 threads are assumed unless `flags` do.
bool occupancy_case_init_logged(OccupancyCase *subject, const PtxasKernel *kernel, const Settings *flags,
                                Error *error);
void occupancy_case_free(OccupancyCase *subject);

// The answer, each limit's arithmetic, the advice, and the steps of the three curves.
void report_occupancy_text(const OccupancyCase *subject, Buffer *out);
json_t *report_occupancy_json(const OccupancyCase *subject);

// A row for each kernel of the log: a table, and an array.
bool report_log_text(const PtxasLog *log, const Settings *flags, Buffer *out, Error *error);
json_t *report_log_json(const PtxasLog *log, const Settings *flags, Error *error);
