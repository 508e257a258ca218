// The cycle-level model of one SM, as a source of spans.
#pragma once

#include "exec/executor.h"
#include "gpu/launch.h"
#include "gpu/machine.h"
#include "program/stamp/stamps.h"
#include "settings/settings.h"
#include "timeline/source.h"

typedef struct {
    const Program *program; // outlives the model
    const Machine *machine; // copied, as is the launch, which has been resolved
    const Launch *launch;
    const Settings *settings; // for `sm`, `cycles`, `totals_only` and the executor; copied
    ExecutorMaker *make_executor;
    bool times_launch;    // where another SM ends later, that one is run too
    const Stamps *stamps; // a GPU's, to which the run is held; or NULL. They outlive the model
} ModelSetup;

// Sets up a run without simulating any of it. The caller owns the source, or hands it to a timeline.
// A deadlock and the `cycles` limit end a run normally and show in its facts. With `totals_only` it cannot be
// replayed.
bool model_open(const ModelSetup *setup, SpanSource *source, Error *error);
