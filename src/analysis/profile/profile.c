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
    offer_number(settings, SETTING_BLOCK, kernel->metrics[NCU_BLOCK_THREADS]);
    if (kernel->metrics[NCU_BLOCKS] <= INT32_MAX)
        offer_number(settings, SETTING_GRID, kernel->metrics[NCU_BLOCKS]);
    offer_number(settings, SETTING_REGS, kernel->metrics[NCU_REGS]);
    offer_number(settings, SETTING_SMEM, kernel->metrics[NCU_STATIC_SMEM]);
    offer_number(settings, SETTING_DYNAMIC_SMEM, kernel->metrics[NCU_DYNAMIC_SMEM]);
    offer_number(settings, SETTING_BARRIERS, kernel->metrics[NCU_BARRIERS]);
    offer_number(settings, SETTING_SMS, kernel->metrics[NCU_SMS]);
    return gpu && settings_has(settings, SETTING_BLOCK);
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
