#include "analysis/profile/words.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

static const MetricInfo metrics[METRIC_SHOWN_COUNT] = {
    [METRIC_DURATION_NS] = {"duration_ns", "duration", FIGURE_TIME, false},
    [METRIC_CYCLES] = {"cycles", "cycles of an SM", FIGURE_COUNTED, true},
    [METRIC_INSTRUCTIONS] = {"instructions", "instructions of an SM", FIGURE_COUNTED, false},
    [METRIC_ACTIVE_WARPS] = {"active_warps", "active warps a scheduler", FIGURE_REAL, true},
    [METRIC_ELIGIBLE_WARPS] = {"eligible_warps", "eligible warps a scheduler", FIGURE_REAL, true},
    [METRIC_ISSUE_EFFICIENCY] = {"issue_efficiency", "issue efficiency", FIGURE_SHARE, true},
    [METRIC_BUBBLE_SHARE] = {"bubble_share", "bubbles", FIGURE_SHARE, false},
    [METRIC_OCCUPANCY] = {"occupancy", "occupancy", FIGURE_SHARE, true},
    [METRIC_THEORETICAL_OCCUPANCY] = {"theoretical_occupancy", "theoretical occupancy", FIGURE_SHARE, false},
    [METRIC_LANE_UTILISATION] = {"lane_utilisation", "lane utilisation", FIGURE_SHARE, false},
    [METRIC_SECTORS_PER_REQUEST] = {"sectors_per_request", "sectors a global load", FIGURE_REAL, false},
    [METRIC_EXCESS_SECTORS] = {"excess_sectors", "sectors in excess", FIGURE_SHARE, false},
    [METRIC_BANK_CONFLICT_WAYS] = {"bank_conflict_ways", "passes a shared access", FIGURE_REAL, false},
    [METRIC_DRAM_THROUGHPUT] = {"dram_throughput", "DRAM, of its peak", FIGURE_SHARE, false},
    [METRIC_MEMORY_THROUGHPUT] = {"memory_throughput", "busiest memory unit", FIGURE_SHARE, false},
    [METRIC_COMPUTE_THROUGHPUT] = {"compute_throughput", "busiest SM unit", FIGURE_SHARE, false},
    [METRIC_CYCLES_PER_ISSUE] = {"cycles_per_issue", "a warp's cycles an issue", FIGURE_REAL, false},
    [METRIC_WAVES] = {"waves", "waves of blocks", FIGURE_REAL, false},
    [METRIC_GRID_INSTRUCTIONS] = {"grid_instructions", "instructions of the grid", FIGURE_COUNTED, false},
    [METRIC_SAMPLES] = {"samples", "samples", FIGURE_COUNTED, false},
    [METRIC_BUBBLE_SAMPLES] = {"bubble_samples", "samples with no issue", FIGURE_SHARE, false},
};

const MetricInfo *metric_info(Metric metric)
{
    return &metrics[metric];
}

ShortText metric_text(Metric metric, double value)
{
    FigureStyle style = metrics[metric].style;
    if (style == FIGURE_SHARE)
        return units_percent(value);
    if (style == FIGURE_REAL || !(value < 1e18))
        return units_real(value);
    return style == FIGURE_TIME ? units_time(value) : units_count(llround(value));
}

ShortText metric_change(FigureStyle style, double from, double to)
{
    ShortText out = {""};
    double change = style == FIGURE_SHARE || from == to ? (to - from) * 100 : (to / from - 1) * 100;
    if (!isfinite(change))
        return out;
    if (fabs(change) < 0.05)
        return (ShortText){"same"};
    text_print(out.text, sizeof out.text, style == FIGURE_SHARE ? "%+.1f pt" : "%+.1f%%", change);
    return out;
}

ShortText profile_state_label(WarpState state)
{
    ShortText out;
    const char *family = family_name(state_family(state));
    if (text_same(family, state_name(state)))
        text_assign(out.text, sizeof out.text, family);
    else
        text_print(out.text, sizeof out.text, "%s (%s)", family, state_name(state));
    return out;
}

StallWords profile_stall_words(WarpState stall)
{
    StallWords out;
    const char *plain = state_table[stall].plain;
    if (text_ends(plain, state_name(stall)))
        text_assign(out.text, sizeof out.text, plain);
    else
        text_print(out.text, sizeof out.text, "%s (%s)", plain, state_name(stall));
    return out;
}

size_t profile_order_states(const ProfileKernel *a, const ProfileKernel *b, WarpState order[STATE_COUNT])
{
    double larger[STATE_COUNT];
    for (WarpState state = 0; state < STATE_COUNT; state++)
        larger[state] = fmax(0, fmax(a->states[state], b ? b->states[state] : 0));
    return states_by_share(larger, order);
}

void profile_say_launch(const ProfileKernel *kernel, Buffer *out)
{
    size_t start = out->length;
    if (kernel->grid.x && kernel->block.x)
        buffer_printf(out, "%s block%s of %s threads", dim3_text(kernel->grid).text,
                      text_plural(dim3_count(kernel->grid)), dim3_text(kernel->block).text);
    if (!isnan(kernel->metrics[METRIC_REGS]))
        buffer_printf(out, "%s%.0f registers", out->length > start ? ", " : "", kernel->metrics[METRIC_REGS]);
    double smem = kernel->metrics[METRIC_STATIC_SMEM] + kernel->metrics[METRIC_DYNAMIC_SMEM];
    if (smem > 0 && smem < 1e15)
        buffer_printf(out, "%s%s shared", out->length > start ? ", " : "", units_bytes(llround(smem)).text);
    if (kernel->gpu || kernel->capability)
        buffer_add(out, out->length > start ? ", on " : "on ");
    if (kernel->gpu)
        buffer_add(out, kernel->gpu);
    else if (kernel->capability)
        buffer_printf(out, "sm_%d", kernel->capability);
}

const char *profile_say_missing(const ProfileKernel *kernel, Buffer *out)
{
    bool lacks_schedulers = isnan(kernel->metrics[METRIC_ISSUE_EFFICIENCY]);
    bool lacks_states = kernel->states_origin >= STATES_FROM_RULES;
    if (lacks_schedulers && lacks_states)
        buffer_add(out, "This export has neither the scheduler statistics nor the warp states. For both:");
    else if (lacks_schedulers)
        buffer_add(out,
                   "This export does not hold the warps per scheduler or the issue efficiency. For those:");
    else if (lacks_states)
        buffer_add(out,
                   "This export has no stall reasons of its own: the details page needs --print-details all "
                   "for them. The raw page always has them:");
    else if (!kernel->instruction_count)
        buffer_add(out, "For the stalls of each instruction, open the source page:");
    else
        return NULL;
    return lacks_schedulers || lacks_states ? NCU_RAW_COMMAND : NCU_SOURCE_COMMAND;
}

static void say_place(const ProfileKernel *kernel, size_t index, Buffer *out)
{
    const ProfileInstruction *instruction = &kernel->instructions[index];
    buffer_printf(out, "%s at 0x%04" PRIx64, instruction->text, profile_offset(kernel, index));
    if (instruction->place)
        buffer_printf(out, " (%s)", instruction->place);
}

void profile_say_instruction(const ProfileKernel *kernel, size_t index, Buffer *out)
{
    const ProfileInstruction *instruction = &kernel->instructions[index];
    double total = kernel->metrics[METRIC_SAMPLES];
    WarpState stall = profile_main_stall(instruction->states);
    if (instruction->caused_samples > instruction->samples) {
        buffer_printf(out, "%s of all samples are of warps that wait for this instruction.",
                      units_percent(instruction->caused_samples / total).text);
        return;
    }
    if (stall == STATE_UNUSED) {
        buffer_add(out, instruction->samples > 0 ? "No sample here names a stall." : "No sample fell here.");
        return;
    }
    buffer_printf(out, "%s of all samples are stalled here on %s",
                  units_percent(instruction->states[stall] / total).text, profile_stall_words(stall).text);
    if (instruction->producer < 0) {
        buffer_printf(out, ": the warp is %s.", state_table[stall].meaning);
        return;
    }
    if (*instruction->awaited)
        buffer_printf(out, ", waiting for %s from ", instruction->awaited);
    else
        buffer_add(out, instruction->is_producer_guessed ? ", probably after " : ", after ");
    say_place(kernel, (size_t)instruction->producer, out);
    buffer_add(out, ".");
}

static void say_amount(const ProfileKernel *a, const ProfileKernel *b, Buffer *out)
{
    bool has_times = a->metrics[METRIC_DURATION_NS] > 0 && b->metrics[METRIC_DURATION_NS] > 0;
    Metric metric = has_times ? METRIC_DURATION_NS : METRIC_CYCLES;
    double change = b->metrics[metric] / a->metrics[metric] - 1;
    if (!isfinite(change))
        buffer_add(out, "Only one of the two, or neither, says how long it took.");
    else if (change == 0)
        buffer_printf(out, "B takes %s as A.", has_times ? "as long" : "as many cycles");
    else
        buffer_printf(out, "B takes %s %s %s than A.", units_percent(fabs(change)).text,
                      change > 0 ? "more" : (has_times ? "less" : "fewer"), has_times ? "time" : "cycles");
}

// The model runs one block of 32 unless it is told otherwise, which says little of a profiled launch.
static void say_if_launch_differs(const ProfileSide *profile, const ProfileSide *model, Buffer *out)
{
    const ProfileKernel *real = &profile->kernel, *run = &model->kernel;
    if (profile->provenance != PROVENANCE_SAMPLED || model->provenance != PROVENANCE_MODEL || !real->grid.x ||
        !real->block.x || !run->grid.x ||
        (dim3_count(real->grid) == dim3_count(run->grid) &&
         dim3_count(real->block) == dim3_count(run->block)))
        return;
    buffer_printf(out,
                  "The model did not run the launch that was profiled; for that, give --grid %s --block %s "
                  "and the kernel's --args. ",
                  dim3_text(real->grid).text, dim3_text(real->block).text);
}

void profile_say_difference(const ProfileSide *a, const ProfileSide *b, Buffer *out)
{
    say_if_launch_differs(a, b, out);
    say_if_launch_differs(b, a, out);
    say_amount(&a->kernel, &b->kernel, out);
    WarpState moved = STATE_UNUSED;
    double most = 0.005;
    for (WarpState state = STATE_STALLED; state < STATE_COUNT; state++) {
        double change = fabs(b->kernel.states[state] - a->kernel.states[state]);
        if (change > most) {
            most = change;
            moved = state;
        }
    }
    if (moved != STATE_UNUSED)
        buffer_printf(out, " Stalls on %s differ most: %s of the warps' time in A, %s in B.",
                      profile_stall_words(moved).text, units_percent(a->kernel.states[moved]).text,
                      units_percent(b->kernel.states[moved]).text);
}
