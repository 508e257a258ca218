// The report on a profile, and a profile set beside another or beside a run of warps.
#pragma once

#include "analysis/profile/profile.h"
#include "base/buffer.h"
#include "gpu/launch.h"

#include <jansson.h>

// Every launch, or with the `kernel` setting that one, which profile_pick has accepted.
void report_profile_text(const Profile *profile, const Settings *settings, const char *title, Buffer *out);
json_t *report_profile_json(const Profile *profile, const Settings *settings);

typedef struct {
    const char *title; // the input's name
    Provenance provenance;
    ProfileKernel kernel; // borrowed from a profile, or from profile_kernel_of_run
} ProfileSide;

// The launch of `profile` to set beside a kernel called `other` (which may be NULL): the one that the
// `kernel` setting picks, else the first of that name, else the first.
ProfileSide profile_side(const Profile *profile, const Settings *settings, const char *title,
                         const char *other);
// `launch` is NULL for a trace.
ProfileSide profile_side_of_run(const Timeline *timeline, const Launch *launch, const char *title);

// Metrics and states in two columns, with the differences.
void report_profile_comparison(const ProfileSide *a, const ProfileSide *b, Buffer *out);
