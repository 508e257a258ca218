// Two launches side by side: profiles, runs of warps, or one of each.
#include "report/profile.h"

#include "analysis/profile/words.h"
#include "report/common.h"

#include <math.h>
#include <string.h>

// "saxpy(int, float *)" is "saxpy": one tool prints the parameters and another does not.
static bool is_same_kernel(const char *a, const char *b)
{
    size_t length = strcspn(a, "(");
    return length == strcspn(b, "(") && strncmp(a, b, length) == 0;
}

ProfileSide profile_side(const Profile *profile, const Settings *settings, const char *title,
                         const char *other)
{
    size_t index = 0;
    if (settings_has(settings, SETTING_KERNEL) || !other)
        profile_pick(profile, settings, &index, NULL);
    else
        for (size_t i = profile->kernel_count; i-- > 0;)
            index = is_same_kernel(profile->kernels[i].name, other) ? i : index;
    return (ProfileSide){title, PROVENANCE_SAMPLED, profile->kernels[index]};
}

ProfileSide profile_side_of_run(const Timeline *timeline, const Launch *launch, const char *title)
{
    Metrics figures = timeline_metrics(timeline);
    ProfileSide side = {title, figures.provenance, profile_kernel_of_run(&figures)};
    side.kernel.name = (char *)timeline_facts(timeline)->kernel;
    if (launch) {
        side.kernel.grid = launch->grid;
        side.kernel.block = launch->block;
    }
    return side;
}

void profile_say_side(const ProfileSide *side, Buffer *out)
{
    bool has_name = side->kernel.name && *side->kernel.name;
    buffer_printf(out, "%s (source: %s)%s%s", side->title, provenance_name(side->provenance),
                  has_name ? ", " : "", has_name ? side->kernel.name : "");
}

static void add_row(const char *label, const char *a, const char *b, const char *change, Buffer *out)
{
    buffer_printf(out, "  %-32s %14s %14s", label, a, b);
    if (*change)
        buffer_printf(out, " %12s", change);
    buffer_add(out, "\n");
}

void report_profile_comparison(const ProfileSide *a, const ProfileSide *b, Buffer *out)
{
    Buffer words = {0};
    profile_say_difference(a, b, &words);
    buffer_add(&words, "\n\nA: ");
    profile_say_side(a, &words);
    buffer_add(&words, "\nB: ");
    profile_say_side(b, &words);
    report_add_paragraph(out, &words);
    buffer_add(out, "\n");
    add_row("", "A", "B", "change", out);
    for (Metric metric = 0; metric < METRIC_SHOWN_COUNT; metric++) {
        double from = a->kernel.metrics[metric], to = b->kernel.metrics[metric];
        if (!isnan(from) || !isnan(to))
            add_row(metric_info(metric)->label, metric_text(metric, from).text, metric_text(metric, to).text,
                    metric_change(metric_info(metric)->style, from, to).text, out);
    }
    WarpState order[STATE_COUNT];
    size_t count = profile_order_states(&a->kernel, &b->kernel, order);
    buffer_add(out, count ? "\nWarp states\n" : "");
    for (size_t i = 0; i < count; i++) {
        double from = a->kernel.states[order[i]], to = b->kernel.states[order[i]];
        add_row(profile_state_label(order[i]).text, units_percent(from).text, units_percent(to).text,
                metric_change(FIGURE_SHARE, from, to).text, out);
    }
    if (a->provenance == PROVENANCE_SAMPLED || b->provenance == PROVENANCE_SAMPLED)
        buffer_add(out, "\nA profile's figures are averages and samples over the whole GPU.\n");
}
