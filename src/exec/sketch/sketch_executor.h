// Runs a sketch's loops, conditions and address expressions for the model.
#pragma once

#include "exec/executor.h"

// For a program of kind PROGRAM_SKETCH. It cannot fail.
ExecutorMaker sketch_executor_new;
