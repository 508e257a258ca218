#include "analysis/profile/profile.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    for (size_t k = 0; k < profile->kernel_count; k++) {
        ProfileKernel *kernel = &profile->kernels[k];
        for (size_t i = 0; i < kernel->instruction_count; i++) {
            free(kernel->instructions[i].text);
            free(kernel->instructions[i].place);
        }
        free(kernel->instructions);
        free(kernel->name);
        free(kernel->gpu);
    }
    free(profile->kernels);
    notes_free(&profile->assumptions);
    free(profile);
}

bool profile_pick(const Profile *profile, const Settings *settings, size_t *index, Error *error)
{
    const char **names = alloc_new(profile->kernel_count, sizeof *names);
    for (size_t i = 0; i < profile->kernel_count; i++)
        names[i] = profile->kernels[i].name;
    bool is_found = settings_pick_kernel(settings, names, profile->kernel_count, index, error);
    free((void *)names);
    return is_found;
}

void profile_list_kernels(const Profile *profile, Notes *labels)
{
    for (size_t i = 0; i < profile->kernel_count; i++) {
        const ProfileKernel *kernel = &profile->kernels[i];
        double duration = kernel->metrics[METRIC_DURATION_NS];
        notes_add(labels, "%.200s (launch %zu%s%s)", kernel->name, i, isnan(duration) ? "" : ", ",
                  isnan(duration) ? "" : units_time(duration).text);
    }
}

static void offer_number(Settings *settings, SettingId id, double value)
{
    if (value >= (double)setting_info(id)->min && value <= (double)setting_info(id)->max)
        settings_set_number(settings, id, llround(value));
}

bool profile_launch_settings(const ProfileKernel *kernel, Settings *settings)
{
    *settings = (Settings){0};
    const char *gpu = machine_name_for_capability(kernel->capability);
    if (gpu)
        settings_set_number(settings, SETTING_GPU, machine_find(gpu));
    offer_number(settings, SETTING_BLOCK, kernel->metrics[METRIC_BLOCK_THREADS]);
    if (kernel->metrics[METRIC_BLOCKS] <= INT32_MAX)
        offer_number(settings, SETTING_GRID, kernel->metrics[METRIC_BLOCKS]);
    offer_number(settings, SETTING_REGS, kernel->metrics[METRIC_REGS]);
    offer_number(settings, SETTING_SMEM, kernel->metrics[METRIC_STATIC_SMEM]);
    offer_number(settings, SETTING_DYNAMIC_SMEM, kernel->metrics[METRIC_DYNAMIC_SMEM]);
    offer_number(settings, SETTING_BARRIERS, kernel->metrics[METRIC_BARRIERS]);
    offer_number(settings, SETTING_SMS, kernel->metrics[METRIC_SMS]);
    return gpu && settings_has(settings, SETTING_BLOCK);
}

ProfileKernel profile_blank_kernel(void)
{
    ProfileKernel kernel = {.states_origin = STATES_UNKNOWN};
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        kernel.metrics[metric] = NAN;
    for (WarpState state = 0; state < STATE_COUNT; state++)
        kernel.states[state] = NAN;
    return kernel;
}

ProfileKernel profile_kernel_of_run(const Metrics *figures)
{
    ProfileKernel kernel = profile_blank_kernel();
    double *metrics = kernel.metrics;
    metrics[METRIC_CYCLES] = (double)figures->cycles;
    metrics[METRIC_INSTRUCTIONS] = figures->has_instructions ? (double)figures->instructions : NAN;
    metrics[METRIC_ACTIVE_WARPS] = figures->active_warps;
    metrics[METRIC_ELIGIBLE_WARPS] = figures->eligible_warps;
    metrics[METRIC_ISSUE_EFFICIENCY] = figures->issue_efficiency;
    metrics[METRIC_BUBBLE_SHARE] = figures->bubble_share;
    metrics[METRIC_OCCUPANCY] = figures->occupancy;
    metrics[METRIC_LANE_UTILISATION] = figures->lane_utilisation;
    metrics[METRIC_SECTORS_PER_REQUEST] = figures->sectors_per_request;
    metrics[METRIC_BANK_CONFLICT_WAYS] = figures->bank_conflict_ways;
    if (figures->issue_efficiency > 0)
        metrics[METRIC_CYCLES_PER_ISSUE] = figures->active_warps / figures->issue_efficiency;
    for (WarpState state = 0; state < STATE_COUNT; state++)
        kernel.states[state] = figures->states[state];
    kernel.states_origin = STATES_AS_SHARES;
    return kernel;
}

WarpState profile_main_stall(const double states[STATE_COUNT])
{
    WarpState worst = STATE_UNUSED;
    for (WarpState state = STATE_STALLED; state < STATE_COUNT; state++)
        if (states[state] > (worst == STATE_UNUSED ? 0 : states[worst]))
            worst = state;
    return worst;
}

size_t profile_hotspots(const ProfileKernel *kernel, size_t *worst, size_t capacity)
{
    size_t count = 0;
    for (size_t i = 0; i < kernel->instruction_count; i++) {
        double samples = kernel->instructions[i].samples;
        if (!(samples > 0))
            continue;
        size_t place = count;
        for (; place > 0 && kernel->instructions[worst[place - 1]].samples < samples; place--)
            if (place < capacity)
                worst[place] = worst[place - 1];
        if (place < capacity)
            worst[place] = i;
        count = MIN(count + 1, capacity);
    }
    return count;
}

uint64_t profile_offset(const ProfileKernel *kernel, size_t instruction)
{
    return kernel->instructions[instruction].address - kernel->instructions[0].address;
}
