#include "report/run_sides.h"

static ProfileSide side_beside(const Run *run, const char *other_kernel)
{
    return run->kind == RUN_PROFILE
               ? profile_side(run->profile, &run->settings, run->name, other_kernel)
               : profile_side_of_run(run->timeline, run->kind == RUN_MODEL ? &run->launch : NULL, run->name);
}

void runs_sides(const Run *a, const Run *b, ProfileSide *first, ProfileSide *second)
{
    // Two launches of one profile are meant to differ.
    bool is_one_profile = a->kind == RUN_PROFILE && a->document == b->document;
    *first = side_beside(a, is_one_profile ? NULL : side_beside(b, NULL).kernel.name);
    *second = side_beside(b, is_one_profile ? NULL : first->kernel.name);
}
