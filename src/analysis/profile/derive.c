// From the profiler's counters to warpstep's metrics. Whatever is made from an unknown stays unknown.
#include "analysis/profile/profile.h"

#include "base/text.h"
#include "gpu/machine_table.h"

#include <math.h>
#include <string.h>

// No GPU has fewer reasons than this, so a shorter list was picked with --metrics.
enum { FEWEST_REASONS = 12 };

static void offer(double *metric, double value)
{
    if (isnan(*metric) && isfinite(value))
        *metric = value;
}

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

// The warp-cycles, in the origin's own unit, of which its states are shares; NaN if that is not known.
static double whole_of(const ProfileKernel *kernel, const ProfileSums *sums, StatesOrigin origin,
                       Notes *assumptions)
{
    const double *states = sums->states[origin];
    double sum = sums->strange_states[origin];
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

static void derive_states(ProfileKernel *kernel, const ProfileSums *sums, Notes *assumptions)
{
    for (StatesOrigin origin = 0; origin < STATES_UNKNOWN; origin++) {
        double whole = whole_of(kernel, sums, origin, assumptions);
        if (!(whole > 0))
            continue;
        kernel->states_origin = origin;
        for (WarpState state = 0; state < STATE_COUNT; state++)
            kernel->states[state] = sums->states[origin][state] / whole;
        if (sums->strange_states[origin] > 0) {
            kernel->states[STATE_MISC] =
                or_zero(kernel->states[STATE_MISC]) + sums->strange_states[origin] / whole;
            notes_add(assumptions, "Stall reasons that warpstep has no name for count as misc.");
        }
        return;
    }
}

static void derive_launch(ProfileKernel *kernel)
{
    double *metrics = kernel->metrics;
    if (kernel->grid.x)
        offer(&metrics[NCU_BLOCKS], (double)dim3_count(kernel->grid));
    if (kernel->block.x)
        offer(&metrics[NCU_BLOCK_THREADS], (double)dim3_count(kernel->block));
    if (!kernel->grid.x && metrics[NCU_BLOCKS] >= 1 && metrics[NCU_BLOCKS] <= INT32_MAX)
        kernel->grid = (Dim3){(uint32_t)metrics[NCU_BLOCKS], 1, 1};
    if (!kernel->block.x && metrics[NCU_BLOCK_THREADS] >= 1 && metrics[NCU_BLOCK_THREADS] <= INT32_MAX)
        kernel->block = (Dim3){(uint32_t)metrics[NCU_BLOCK_THREADS], 1, 1};
    double capability = metrics[NCU_CAPABILITY_MAJOR] * 10 + metrics[NCU_CAPABILITY_MINOR];
    if (!kernel->capability && capability < 1000)
        kernel->capability = (int)lround(capability);
}

static void derive_cycles(ProfileKernel *kernel, Notes *assumptions)
{
    double *metrics = kernel->metrics;
    bool has_idle_sms = metrics[NCU_BLOCKS] < metrics[NCU_SMS];
    double busy_sms = metrics[has_idle_sms ? NCU_BLOCKS : NCU_SMS];
    if (!isnan(metrics[METRIC_CYCLES]))
        notes_add(assumptions, "Cycles are the active cycles of the busiest SM.");
    else if (!isnan(metrics[NCU_MEAN_CYCLES]))
        notes_add(assumptions, has_idle_sms
                                   ? "Where a grid leaves SMs idle, cycles are the file's mean over all "
                                     "SMs, scaled to those that got a block."
                                   : "Cycles are the mean of the SMs' active cycles.");
    offer(&metrics[METRIC_CYCLES],
          metrics[NCU_MEAN_CYCLES] * (has_idle_sms ? metrics[NCU_SMS] / busy_sms : 1));
    offer(&metrics[METRIC_INSTRUCTIONS], metrics[METRIC_GRID_INSTRUCTIONS] / busy_sms);
    if (!isnan(metrics[METRIC_INSTRUCTIONS]))
        notes_add(assumptions,
                  "An SM's instructions are the grid's, divided among the SMs that got a block.");
}

void profile_derive(ProfileKernel *kernel, const ProfileSums *sums, Notes *assumptions)
{
    double *metrics = kernel->metrics;
    const double *source = sums->source_sums;
    offer(&metrics[METRIC_SAMPLES], source[SUM_SAMPLES]);
    offer(&metrics[METRIC_BUBBLE_SAMPLES], source[SUM_IDLE_SAMPLES] / source[SUM_SAMPLES]);
    offer(&metrics[METRIC_GRID_INSTRUCTIONS], source[SUM_EXECUTED]);
    offer(&metrics[METRIC_LANE_UTILISATION], source[SUM_THREADS] / source[SUM_EXECUTED] / WARP_LANES);
    offer(&metrics[METRIC_ISSUE_EFFICIENCY], 1 - metrics[METRIC_BUBBLE_SHARE]);
    offer(&metrics[METRIC_BUBBLE_SHARE], 1 - metrics[METRIC_ISSUE_EFFICIENCY]);
    offer(&metrics[METRIC_CYCLES_PER_ISSUE], metrics[METRIC_ACTIVE_WARPS] / metrics[METRIC_ISSUE_EFFICIENCY]);
    offer(&metrics[METRIC_SECTORS_PER_REQUEST], metrics[NCU_LOAD_SECTORS] / metrics[NCU_LOAD_REQUESTS]);
    offer(&metrics[METRIC_SECTORS_PER_REQUEST], source[SUM_SECTORS] / source[SUM_LOADS]);
    offer(&metrics[METRIC_BANK_CONFLICT_WAYS],
          (metrics[NCU_SHARED_LOAD_PASSES] + metrics[NCU_SHARED_STORE_PASSES]) /
              (metrics[NCU_SHARED_LOADS] + metrics[NCU_SHARED_STORES] +
               or_zero(metrics[NCU_SHARED_MATRIX_LOADS])));
    offer(&metrics[METRIC_EXCESS_SECTORS], source[SUM_EXCESS_SECTORS] / source[SUM_ALL_SECTORS]);
    derive_launch(kernel);
    derive_cycles(kernel, assumptions);
    derive_states(kernel, sums, assumptions);
}

static void offer_unit(Metrics *metrics, const char *name, double share)
{
    if (share > fmax(metrics->busiest_unit_share, 0)) {
        text_assign(metrics->busiest_unit, sizeof metrics->busiest_unit, name);
        metrics->busiest_unit_share = fmin(share, 1);
    }
}

// The profiler's two overall throughputs name no unit. One counts only if it stands clear of the named units
// and of the issue rate, which it includes.
static void find_busiest_unit(const ProfileKernel *kernel, Metrics *metrics)
{
    const double margin = 0.02;
    offer_unit(metrics, DRAM_UNIT, metrics->dram_throughput);
    offer_unit(metrics, "the FP64 pipe", kernel->metrics[NCU_FP64_PIPE]);
    offer_unit(metrics, "the tensor pipe", kernel->metrics[NCU_TENSOR_PIPE]);
    if (!(metrics->memory_throughput < metrics->busiest_unit_share + margin))
        offer_unit(metrics, "the busiest memory unit", metrics->memory_throughput);
    if (!(metrics->compute_throughput <
          fmax(metrics->busiest_unit_share, metrics->issue_efficiency) + margin))
        offer_unit(metrics, "the busiest SM unit", metrics->compute_throughput);
}

static const char *tightest_limit(const double limits[LIMIT_COUNT])
{
    Limit tightest = LIMIT_COUNT;
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (limits[limit] < (tightest == LIMIT_COUNT ? INFINITY : limits[tightest]))
            tightest = limit;
    if (tightest == LIMIT_WARPS || tightest == LIMIT_BLOCKS)
        return "the block size";
    return tightest == LIMIT_COUNT ? "the launch's needs" : limit_words(tightest);
}

static void find_room(const ProfileKernel *kernel, Metrics *metrics)
{
    metrics->has_idle_sms = kernel->metrics[NCU_BLOCKS] < kernel->metrics[NCU_SMS];
    metrics->peak_occupancy =
        fmax(metrics->theoretical_occupancy * fmin(metrics->waves, 1), metrics->occupancy);
    text_assign(metrics->occupancy_cap, sizeof metrics->occupancy_cap,
                tightest_limit(&kernel->metrics[NCU_BLOCK_LIMIT]));
    const char *gpu = machine_name_for_capability(kernel->capability);
    if (!gpu)
        return;
    SmLimits sm = machine_as_built(machine_find(gpu)).sm;
    metrics->scheduler_slots = (double)sm.max_warps / sm.schedulers;
    metrics->peak_scheduler_warps = round(metrics->peak_occupancy * sm.max_warps) / sm.schedulers;
}

Metrics profile_metrics(const ProfileKernel *kernel)
{
    Metrics metrics = metrics_unknown(PROVENANCE_SAMPLED);
    metrics.is_profile = true;
    memcpy(metrics.values, kernel->metrics, sizeof metrics.values);
    memcpy(metrics.states, kernel->states, sizeof metrics.states);
    metrics.has_only_advised_states = kernel->states_origin == STATES_FROM_RULES;
    find_busiest_unit(kernel, &metrics);
    find_room(kernel, &metrics);
    return metrics;
}
