// Runs a sketch's loops, conditions and address expressions for the model.
#pragma once

#include "exec/executor.h"
#include "settings/settings.h"

// The ExecutorMaker for a program of kind PROGRAM_SKETCH. It cannot fail.
Executor *sketch_executor_new(const ExecutorSetup *setup, const Settings *settings, Error *error);
