// Settings that follow the macros, so that a sweep of TILE can take `--block '{TILE}x{TILE}'` along.
#pragma once

#include "settings/settings.h"

// Gives each setting that has a formula its present value. The formulas stay.
bool formulas_apply(Settings *settings, Error *error);
