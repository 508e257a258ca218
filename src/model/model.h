// The cycle-level model of one SM, as a source of spans.
#pragma once

#include "exec/executor.h"
#include "gpu/launch.h"
#include "gpu/machine.h"
#include "settings/settings.h"
#include "timeline/source.h"

typedef struct {
    const Program *program; // outlives the model
    const Machine *machine; // copied, as is the launch, which has been resolved
    const Launch *launch;
    const Settings *settings; // for `sm`, `cycles` and the executor; not kept
    ExecutorMaker *make_executor;
} ModelSetup;

// Sets up a run without simulating any of it. The caller owns the source, or hands it to a timeline.
// A deadlock and the `cycles` limit end a run normally and show in its facts.
bool model_open(const ModelSetup *setup, SpanSource *source, Error *error);
