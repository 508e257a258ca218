#include "report/run.h"

#include "analysis/profile/profile.h"
#include "analysis/verdict.h"
#include "base/alloc.h"
#include "base/text.h"
#include "base/unicode.h"
#include "report/common.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_IN_FULL = 5, MOST_LISTED = 100, MOST_HOTSPOTS = 5, MOST_JSON_HOTSPOTS = 20 };

// The launches to report: all of them, or the one that the `kernel` setting picks.
static void choose(const Profile *profile, const Settings *settings, size_t *first, size_t *end)
{
    *first = 0;
    *end = profile->kernel_count;
    if (settings_has(settings, SETTING_KERNEL) && profile_pick(profile, settings, first, NULL))
        *end = *first + 1;
}

static void add_hotspots(const ProfileKernel *kernel, Buffer *out)
{
    size_t worst[MOST_HOTSPOTS];
    size_t count = profile_hotspots(kernel, worst, MOST_HOTSPOTS);
    if (count)
        buffer_add(out, "\nStalls by instruction (sampled)\n");
    for (size_t i = 0; i < count; i++) {
        const ProfileInstruction *instruction = &kernel->instructions[worst[i]];
        buffer_printf(out, "  %6s  0x%04" PRIx64 "  %s%s%s\n",
                      units_percent(instruction->samples / kernel->metrics[METRIC_SAMPLES]).text,
                      profile_offset(kernel, worst[i]), instruction->text, instruction->place ? "  // " : "",
                      instruction->place ? instruction->place : "");
        Buffer words = {0};
        profile_say_instruction(kernel, worst[i], &words);
        unicode_add_wrapped(out, buffer_text(&words), 10, REPORT_COLUMNS);
        buffer_free(&words);
    }
}

static void add_kernel(const ProfileKernel *kernel, size_t index, Buffer *out)
{
    Buffer words = {0};
    buffer_printf(&words, "Launch %zu: %s\n", index, kernel->name);
    profile_say_launch(kernel, &words);
    report_add_paragraph(out, &words);
    buffer_add(out, "\n");
    Metrics metrics = profile_metrics(kernel);
    verdict_headline(&metrics, &words);
    verdict_explanation(&metrics, NULL, &words);
    report_add_paragraph(out, &words);
    buffer_add(out, "\n");
    report_add_metrics(out, &metrics);
    if (kernel->states_origin != STATES_UNKNOWN)
        buffer_printf(out, "\nWarp states (%s)\n", profile_states_origin(kernel));
    report_add_states(out, &metrics);
    add_hotspots(kernel, out);
}

static void add_overview(const Profile *profile, Buffer *out)
{
    buffer_printf(out, "\n%4s  %-26s %10s %7s %9s  %s\n", "#", "kernel", "duration", "issue", "occupancy",
                  "main stall");
    for (size_t i = 0; i < MIN(profile->kernel_count, (size_t)MOST_LISTED); i++) {
        const ProfileKernel *kernel = &profile->kernels[i];
        Metrics metrics = profile_metrics(kernel);
        WarpState stall = states_main_stall(kernel->states);
        char name[128];
        text_assign(name, MIN(sizeof name, unicode_fit(kernel->name, 26) + 1), kernel->name);
        buffer_printf(out, "%4zu  ", i);
        unicode_add_padded(out, name, 26);
        buffer_printf(out, " %10s %7s %9s  %s\n", metric_text(&metrics, METRIC_DURATION_NS).text,
                      metric_text(&metrics, METRIC_ISSUE_EFFICIENCY).text,
                      metric_text(&metrics, METRIC_OCCUPANCY).text,
                      stall == STATE_UNUSED ? "unknown" : state_name(stall));
    }
    if (profile->kernel_count > MOST_LISTED)
        buffer_printf(out, "      and %zu more, which --json lists\n", profile->kernel_count - MOST_LISTED);
    if (profile->kernel_count > MOST_IN_FULL)
        buffer_printf(out, "The first %d follow in full; --kernel picks any other.\n", MOST_IN_FULL);
}

void report_profile_text(const Profile *profile, const Settings *settings, const char *title, Buffer *out)
{
    size_t first, end;
    choose(profile, settings, &first, &end);
    Buffer words = {0};
    buffer_printf(&words, "%s: %s's averages and samples of %zu launch%s (source: %s)", title,
                  profile->profiler, profile->kernel_count, profile->kernel_count == 1 ? "" : "es",
                  provenance_name(PROVENANCE_SAMPLED));
    report_add_paragraph(out, &words);
    if (end - first > 1)
        add_overview(profile, out);
    for (size_t i = first; i < MIN(end, first + MOST_IN_FULL); i++) {
        buffer_add(out, "\n");
        add_kernel(&profile->kernels[i], i, out);
    }
    const char *command = profile_say_missing(&profile->kernels[first], &words);
    buffer_add(out, command ? "\n" : "");
    report_add_paragraph(out, &words);
    if (command)
        buffer_printf(out, "  %s\n", command);
    report_add_assumptions(out, &profile->assumptions);
}

static json_t *json_count(double count)
{
    return count < 1e18 ? json_integer(llround(count)) : report_json_real(count);
}

// Counts that are not 0, or shares that are known.
static json_t *json_states(const double states[STATE_COUNT], bool are_counts)
{
    json_t *json = json_object();
    for (WarpState state = 0; state < STATE_COUNT; state++)
        if (are_counts ? states[state] > 0 : !isnan(states[state]))
            json_object_set_new(json, state_name(state),
                                (are_counts ? json_count : report_json_real)(states[state]));
    return json;
}

static json_t *json_instruction(const ProfileKernel *kernel, size_t index)
{
    const ProfileInstruction *instruction = &kernel->instructions[index];
    return json_pack("{s:I, s:o, s:o}", "offset", (json_int_t)profile_offset(kernel, index), "instruction",
                     report_json_text(instruction->text), "line", report_json_text(instruction->place));
}

static json_t *json_hotspots(const ProfileKernel *kernel)
{
    size_t worst[MOST_JSON_HOTSPOTS];
    size_t count = profile_hotspots(kernel, worst, MOST_JSON_HOTSPOTS);
    json_t *hotspots = kernel->instruction_count ? json_array() : json_null();
    for (size_t i = 0; i < count; i++) {
        const ProfileInstruction *waiting = &kernel->instructions[worst[i]];
        json_t *producer =
            waiting->producer < 0 ? json_null() : json_instruction(kernel, (size_t)waiting->producer);
        if (waiting->producer >= 0)
            json_object_update_new(producer, json_pack("{s:s?, s:b}", "register",
                                                       *waiting->awaited ? waiting->awaited : NULL, "guessed",
                                                       waiting->is_producer_guessed));
        json_t *hotspot = json_instruction(kernel, worst[i]);
        json_object_update_new(hotspot,
                               json_pack("{s:o, s:o, s:o}", "samples", json_count(waiting->samples), "states",
                                         json_states(waiting->states, true), "producer", producer));
        json_array_append_new(hotspots, hotspot);
    }
    return hotspots;
}

static json_t *json_shape(Dim3 shape)
{
    return shape.x ? json_string(dim3_text(shape).text) : json_null();
}

static json_t *json_kernel(const ProfileKernel *kernel, size_t index)
{
    json_t *json = json_pack("{s:o, s:I, s:o, s:o, s:o}", "name", report_json_text(kernel->name), "launch",
                             (json_int_t)index, "grid", json_shape(kernel->grid), "block",
                             json_shape(kernel->block), "regs", json_count(kernel->metrics[NCU_REGS]));
    Metrics metrics = profile_metrics(kernel);
    report_set_metrics(json, &metrics, NULL);
    json_object_set_new(json, "states",
                        kernel->states_origin < STATES_FROM_RULES ? json_states(kernel->states, false)
                                                                  : json_null());
    if (kernel->states_origin == STATES_FROM_RULES)
        json_object_set_new(json, "advised_states", json_states(kernel->states, false));
    json_object_set_new(json, "hotspots", json_hotspots(kernel));
    return json;
}

json_t *report_profile_json(const Profile *profile, const Settings *settings)
{
    size_t first, end;
    choose(profile, settings, &first, &end);
    json_t *json = report_json_start("profile", PROVENANCE_SAMPLED, &profile->assumptions);
    json_t *kernels = json_array();
    for (size_t i = first; i < end; i++)
        json_array_append_new(kernels, json_kernel(&profile->kernels[i], i));
    json_object_set_new(json, "kernels", kernels);
    Buffer advice = {0};
    const char *command = profile_say_missing(&profile->kernels[first], &advice);
    buffer_printf(&advice, " %s", command ? command : "");
    json_object_set_new(json, "advice", report_json_text(command ? advice.data : NULL));
    buffer_free(&advice);
    return json;
}
