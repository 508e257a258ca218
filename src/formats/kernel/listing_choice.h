// Picks one kernel of a listing, and links it with its CUDA source.
#pragma once

#include "formats/kernel/toolchain.h"
#include "settings/settings.h"

// Among the kernels of the architecture that suits `capability`; their names are added to `kernels`.
Program *listing_choose_program(Listing *listing, const CodeFile *code, unsigned capability,
                                const Settings *settings, Notes *kernels, Error *error);

// Whether the `kernel` setting picks one of its functions.
bool listing_has_kernel(const Listing *listing, const Settings *settings);
