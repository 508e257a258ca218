// Two runs of warps, or profiles, as the two sides of a comparison.
#pragma once

#include "report/profile.h"
#include "workspace/run.h"

// Of a profile with several launches, takes the one that `kernel` picks, else the other side's kernel.
void runs_sides(const Run *a, const Run *b, ProfileSide *first, ProfileSide *second);
