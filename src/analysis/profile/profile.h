// What Nsight Compute says of some kernel launches: averages and samples, never a cycle-by-cycle record.
#pragma once

#include "analysis/metrics.h"
#include "base/buffer.h"
#include "gpu/occupancy.h"
#include "gpu/states.h"
#include "settings/settings.h"

// The commands that give a profile with everything in it.
#define NCU_RAW_COMMAND "ncu --set full --csv --page raw --log-file profile.csv ./your-program"
#define NCU_SOURCE_COMMAND "ncu --set full --csv --page source --log-file source.csv ./your-program"

// Shares run from 0 to 1.
typedef enum {
    METRIC_DURATION_NS,
    METRIC_CYCLES,       // active cycles of an SM
    METRIC_INSTRUCTIONS, // warp instructions of an SM
    METRIC_ACTIVE_WARPS, // these two per scheduler and active cycle
    METRIC_ELIGIBLE_WARPS,
    METRIC_ISSUE_EFFICIENCY,
    METRIC_BUBBLE_SHARE,
    METRIC_OCCUPANCY,
    METRIC_THEORETICAL_OCCUPANCY,
    METRIC_LANE_UTILISATION,
    METRIC_SECTORS_PER_REQUEST,
    METRIC_EXCESS_SECTORS, // the share of global sectors that coalescing would save
    METRIC_BANK_CONFLICT_WAYS,
    METRIC_DRAM_THROUGHPUT,   // of its peak, as are the next two
    METRIC_MEMORY_THROUGHPUT, // of the busiest memory unit
    METRIC_COMPUTE_THROUGHPUT,
    METRIC_CYCLES_PER_ISSUE, // of one warp
    METRIC_WAVES,
    METRIC_GRID_INSTRUCTIONS,
    METRIC_SAMPLES,
    METRIC_BUBBLE_SAMPLES, // the share of the samples that were taken while nothing issued
    METRIC_SHOWN_COUNT,    // the rest describe the launch, or are ingredients of the above

    METRIC_BLOCKS = METRIC_SHOWN_COUNT,
    METRIC_BLOCK_THREADS,
    METRIC_REGS,
    METRIC_STATIC_SMEM,
    METRIC_DYNAMIC_SMEM,
    METRIC_BARRIERS,
    METRIC_SMS,
    METRIC_CAPABILITY_MAJOR,
    METRIC_CAPABILITY_MINOR,
    METRIC_BLOCK_LIMIT, // + Limit: the blocks of an SM that it allows
    METRIC_MEAN_CYCLES = METRIC_BLOCK_LIMIT + LIMIT_COUNT,
    METRIC_FP64_PIPE, // of its peak, as is the next
    METRIC_TENSOR_PIPE,
    METRIC_LOAD_REQUESTS,
    METRIC_LOAD_SECTORS,
    METRIC_SHARED_LOADS,
    METRIC_SHARED_MATRIX_LOADS,
    METRIC_SHARED_STORES,
    METRIC_SHARED_LOAD_PASSES,
    METRIC_SHARED_STORE_PASSES,
    METRIC_COUNT
} Metric;

// What a kernel's state shares were worked out from, best first.
typedef enum {
    STATES_PER_ISSUE, // counters: cycles in each state for each issued instruction
    STATES_AS_SHARES, // counters that are shares already
    STATES_SAMPLED,
    STATES_FROM_RULES, // only the one or two that the profiler's advice mentions
    STATES_UNKNOWN,
} StatesOrigin;

// A row of the source page. Counts that it lacks are NaN.
typedef struct {
    char *text;
    char *place; // "file.cu:12", or NULL
    uint64_t address;
    double samples, executed;
    double states[STATE_COUNT]; // samples
    int producer;               // the instruction behind its main stall, or -1
    bool is_producer_guessed;   // no register ties the two: it is the nearest of the right kind
    char awaited[8];            // the register that does tie them, or ""
    double caused_samples;      // of the stalls whose producer this is
} ProfileInstruction;

// A figure or share that the file does not hold is NaN.
typedef struct {
    char *name;
    char *gpu;        // NULL if the file does not say
    int capability;   // 90 for 9.0; 0 if it does not say
    Dim3 grid, block; // all 0 if it does not say
    double metrics[METRIC_COUNT];
    double states[STATE_COUNT]; // shares of the active warp-cycles
    StatesOrigin states_origin;
    ProfileInstruction *instructions;
    size_t instruction_count;
} ProfileKernel;

typedef struct Profile {
    ProfileKernel *kernels; // at least one, a launch each
    size_t kernel_count;
    Notes assumptions;
} Profile;

void profile_free(Profile *profile);

// The launch that the `kernel` setting picks; without it, the first.
bool profile_pick(const Profile *profile, const Settings *settings, size_t *index, Error *error);

// A line for each launch, for a picker.
void profile_list_kernels(const Profile *profile, Notes *labels);

// The launch as settings. False if the file lacks its block size or a known architecture.
bool profile_launch_settings(const ProfileKernel *kernel, Settings *settings);

// A kernel of which nothing is known, without a name.
ProfileKernel profile_blank_kernel(void);

// A run of warps in a profile's terms, to be set beside one. It owns nothing.
ProfileKernel profile_kernel_of_run(const Metrics *figures);

// The stall with the largest of these shares or counts; STATE_UNUSED if there is none.
WarpState profile_main_stall(const double states[STATE_COUNT]);

// Fills in the indices of the instructions with the most samples, most first, and returns how many.
size_t profile_hotspots(const ProfileKernel *kernel, size_t *worst, size_t capacity);

// Bytes from the kernel's first instruction.
uint64_t profile_offset(const ProfileKernel *kernel, size_t instruction);
