// The machine and the launch that a set of settings describes.
#pragma once

#include "gpu/launch.h"
#include "settings/settings.h"

// The machine that `gpu` names (default: toy), with the other settings applied. Fails if they contradict.
bool machine_resolve(const Settings *settings, Machine *machine, Error *error);

// The machine's value for a setting. False for a setting that is not the machine's.
bool machine_setting(const Machine *machine, SettingId id, int64_t *value);

// The launch that the settings ask for (default: one block of 32), whether or not it fits.
// What the code itself says of registers, shared memory and barriers goes in as settings, under the user's.
void launch_describe(const Settings *settings, const Machine *machine, Launch *launch);

// The same, but fails, naming the limit, if it cannot run on the machine or `sm` names an SM without a block.
bool launch_resolve(const Settings *settings, const Machine *machine, Launch *launch, Error *error);
