// Picks one kernel of a listing, and links it with its CUDA source.
#pragma once

#include "formats/kernel/toolchain.h"
#include "program/cuda/cuda.h"
#include "settings/settings.h"

// Among the kernels of the architecture that suits the request; their names are added to `kernels`. `unit`
// says how the source launches them, and may be NULL.
Program *listing_choose_program(Listing *listing, const CodeFile *code, const CudaUnit *unit,
                                const ListingRequest *request, Notes *kernels, Error *error);

// The same with the built-in compiler's code.
Program *unit_choose_program(CudaUnit *unit, const CodeFile *code, const Settings *settings, Notes *kernels,
                             Notes *warnings, Error *error);

// Whether the `kernel` setting picks one of its functions.
bool listing_has_kernel(const Listing *listing, const Settings *settings);
