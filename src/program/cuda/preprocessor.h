// Directives: the library, the source and its headers become one list of tokens.
#pragma once

#include "program/cuda/compiler.h"
#include "program/cuda/cuda.h"

// Adds the paths of the headers that were read, and a warning for each of the user's that is missing.
Tokens preprocess(Compiler *compiler, const CudaSource *source, Notes *headers, Notes *warnings);
