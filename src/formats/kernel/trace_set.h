// The kernels of an Accel-Sim input: one trace, or those that a kernelslist.g names, read as they are picked.
#pragma once

#include "base/host.h"
#include "program/program.h"
#include "settings/settings.h"

typedef struct TraceSet TraceSet;

TraceSet *trace_set_read(Input *input, const Host *host, Progress *progress, Error *error);
Program *trace_set_program(TraceSet *set, const Settings *settings, Notes *kernels, Notes *warnings,
                           Progress *progress, Error *error);
void trace_set_free(TraceSet *set); // accepts NULL
