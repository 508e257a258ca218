// Turning a setting up or down, as the what-if keys do.
#pragma once

#include "gpu/launch.h"
#include "gpu/machine.h"
#include "settings/settings.h"

// Fills `in_force` with `given` and, for what that leaves open, the values of the machine and the launch
// (which may be NULL). It is for showing and stepping, not for resolving again. A limit that the machine
// lacks stays not given.
void settings_in_force(const Settings *given, const Machine *machine, const Launch *launch,
                       Settings *in_force);

// Moves the setting or let called `name` a step up (direction > 0) or down from its value in `in_force`,
// and records that in `changes`. False at the end of its range, and for text.
bool settings_step(Settings *changes, const Settings *in_force, const char *name, int direction);
