// From the profiler's counters to warpstep's figures. Whatever is made from an unknown stays unknown.
#include "formats/ncu/reader.h"

#include <math.h>

// No GPU has fewer reasons than this, so a shorter list was picked with --metrics.
enum { FEWEST_REASONS = 12 };

static void offer(double *figure, double value)
{
    if (isnan(*figure) && isfinite(value))
        *figure = value;
}

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

// The warp-cycles, in the origin's own unit, of which its states are shares; NaN if that is not known.
static double whole_of(const ProfileKernel *kernel, const Draft *draft, StatesOrigin origin,
                       Notes *assumptions)
{
    const double *states = draft->states[origin];
    double sum = draft->strange_states[origin];
    int count = 0;
    for (WarpState state = 0; state < STATE_COUNT; state++) {
        sum += or_zero(states[state]);
        count += !isnan(states[state]);
    }
    if (count == 0)
        return NAN;
    if (origin == STATES_AS_SHARES || origin == STATES_FROM_RULES)
        return 1;
    // The reasons come from different passes, and their sum misses the profiler's own total by a little.
    if (count >= FEWEST_REASONS)
        return sum;
    double total = kernel->metrics[origin == STATES_SAMPLED ? METRIC_SAMPLES : METRIC_CYCLES_PER_ISSUE];
    if (!isnan(total))
        return fmax(total, sum);
    notes_add(assumptions,
              "The file holds only %d of the warp states and no total, so the shares are of those "
              "states alone.",
              count);
    return sum;
}

static void derive_states(ProfileKernel *kernel, const Draft *draft, Notes *assumptions)
{
    for (StatesOrigin origin = 0; origin < STATES_UNKNOWN; origin++) {
        double whole = whole_of(kernel, draft, origin, assumptions);
        if (!(whole > 0))
            continue;
        kernel->states_origin = origin;
        for (WarpState state = 0; state < STATE_COUNT; state++)
            kernel->states[state] = draft->states[origin][state] / whole;
        if (draft->strange_states[origin] > 0) {
            kernel->states[STATE_MISC] =
                or_zero(kernel->states[STATE_MISC]) + draft->strange_states[origin] / whole;
            notes_add(assumptions, "Stall reasons that warpstep has no name for count as misc.");
        }
        return;
    }
}

static void derive_launch(ProfileKernel *kernel)
{
    double *metrics = kernel->metrics;
    if (kernel->grid.x)
        offer(&metrics[METRIC_BLOCKS], (double)dim3_count(kernel->grid));
    if (kernel->block.x)
        offer(&metrics[METRIC_BLOCK_THREADS], (double)dim3_count(kernel->block));
    if (!kernel->grid.x && metrics[METRIC_BLOCKS] >= 1 && metrics[METRIC_BLOCKS] <= INT32_MAX)
        kernel->grid = (Dim3){(uint32_t)metrics[METRIC_BLOCKS], 1, 1};
    if (!kernel->block.x && metrics[METRIC_BLOCK_THREADS] >= 1 && metrics[METRIC_BLOCK_THREADS] <= INT32_MAX)
        kernel->block = (Dim3){(uint32_t)metrics[METRIC_BLOCK_THREADS], 1, 1};
    double capability = metrics[METRIC_CAPABILITY_MAJOR] * 10 + metrics[METRIC_CAPABILITY_MINOR];
    if (!kernel->capability && capability < 1000)
        kernel->capability = (int)lround(capability);
}

static void derive_cycles(ProfileKernel *kernel, Notes *assumptions)
{
    double *metrics = kernel->metrics;
    bool has_idle_sms = metrics[METRIC_BLOCKS] < metrics[METRIC_SMS];
    double busy_sms = metrics[has_idle_sms ? METRIC_BLOCKS : METRIC_SMS];
    if (!isnan(metrics[METRIC_CYCLES]))
        notes_add(assumptions, "Cycles are the active cycles of the busiest SM.");
    else if (!isnan(metrics[METRIC_MEAN_CYCLES]))
        notes_add(assumptions, has_idle_sms
                                   ? "Where a grid leaves SMs idle, cycles are the file's mean over all "
                                     "SMs, scaled to those that got a block."
                                   : "Cycles are the mean of the SMs' active cycles.");
    offer(&metrics[METRIC_CYCLES],
          metrics[METRIC_MEAN_CYCLES] * (has_idle_sms ? metrics[METRIC_SMS] / busy_sms : 1));
    offer(&metrics[METRIC_INSTRUCTIONS], metrics[METRIC_GRID_INSTRUCTIONS] / busy_sms);
    if (!isnan(metrics[METRIC_INSTRUCTIONS]))
        notes_add(assumptions,
                  "An SM's instructions are the grid's, divided among the SMs that got a block.");
}

void profile_derive(ProfileKernel *kernel, const Draft *draft, Notes *assumptions)
{
    double *metrics = kernel->metrics;
    const double *source = draft->source_sums;
    offer(&metrics[METRIC_SAMPLES], source[SUM_SAMPLES]);
    offer(&metrics[METRIC_BUBBLE_SAMPLES], source[SUM_IDLE_SAMPLES] / source[SUM_SAMPLES]);
    offer(&metrics[METRIC_GRID_INSTRUCTIONS], source[SUM_EXECUTED]);
    offer(&metrics[METRIC_LANE_UTILISATION], source[SUM_THREADS] / source[SUM_EXECUTED] / WARP_LANES);
    offer(&metrics[METRIC_ISSUE_EFFICIENCY], 1 - metrics[METRIC_BUBBLE_SHARE]);
    offer(&metrics[METRIC_BUBBLE_SHARE], 1 - metrics[METRIC_ISSUE_EFFICIENCY]);
    offer(&metrics[METRIC_CYCLES_PER_ISSUE], metrics[METRIC_ACTIVE_WARPS] / metrics[METRIC_ISSUE_EFFICIENCY]);
    offer(&metrics[METRIC_SECTORS_PER_REQUEST], metrics[METRIC_LOAD_SECTORS] / metrics[METRIC_LOAD_REQUESTS]);
    offer(&metrics[METRIC_SECTORS_PER_REQUEST], source[SUM_SECTORS] / source[SUM_LOADS]);
    offer(&metrics[METRIC_BANK_CONFLICT_WAYS],
          (metrics[METRIC_SHARED_LOAD_PASSES] + metrics[METRIC_SHARED_STORE_PASSES]) /
              (metrics[METRIC_SHARED_LOADS] + metrics[METRIC_SHARED_STORES] +
               or_zero(metrics[METRIC_SHARED_MATRIX_LOADS])));
    offer(&metrics[METRIC_EXCESS_SECTORS], source[SUM_EXCESS_SECTORS] / source[SUM_ALL_SECTORS]);
    derive_launch(kernel);
    derive_cycles(kernel, assumptions);
    derive_states(kernel, draft, assumptions);
}
