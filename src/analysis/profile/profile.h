// What Nsight Compute says of some kernel launches: averages and samples, never a cycle-by-cycle record.
#pragma once

#include "analysis/metrics.h"
#include "gpu/occupancy.h"
#include "settings/settings.h"

// The commands that give a profile with everything in it.
#define NCU_RAW_COMMAND "ncu --set full --csv --page raw --log-file profile.csv ./your-program"
#define NCU_SOURCE_COMMAND "ncu --set full --csv --page source --log-file source.csv ./your-program"

// What else a file holds of a launch. These follow the Metric values in ProfileKernel.metrics.
enum {
    NCU_BLOCKS = METRIC_COUNT,
    NCU_BLOCK_THREADS,
    NCU_REGS,
    NCU_STATIC_SMEM,
    NCU_DYNAMIC_SMEM,
    NCU_BARRIERS,
    NCU_SMS,
    NCU_CAPABILITY_MAJOR,
    NCU_CAPABILITY_MINOR,
    NCU_BLOCK_LIMIT, // + Limit: the blocks of an SM that it allows
    NCU_MEAN_CYCLES = NCU_BLOCK_LIMIT + LIMIT_COUNT,
    NCU_FP64_PIPE, // of its peak, as is the next
    NCU_TENSOR_PIPE,
    NCU_LOAD_REQUESTS,
    NCU_LOAD_SECTORS,
    NCU_SHARED_LOADS,
    NCU_SHARED_MATRIX_LOADS,
    NCU_SHARED_STORES,
    NCU_SHARED_LOAD_PASSES,
    NCU_SHARED_STORE_PASSES,
    NCU_VALUE_COUNT
};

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

// A number that the file does not hold is NaN.
typedef struct {
    char *name;
    char *gpu;        // NULL if the file does not say
    int capability;   // 90 for 9.0; 0 if it does not say
    Dim3 grid, block; // all 0 if it does not say
    double metrics[NCU_VALUE_COUNT];
    double states[STATE_COUNT]; // shares of the active warp-cycles
    StatesOrigin states_origin;
    ProfileInstruction *instructions;
    size_t instruction_count;
} ProfileKernel;

typedef struct Profile {
    ProfileKernel *kernels; // at least one, a launch each
    size_t kernel_count;
    const char *profiler; // the tool's name
    Notes assumptions;
} Profile;

void profile_free(Profile *profile);

// The launch that the `kernel` setting picks; without it, the first.
bool profile_pick(const Profile *profile, const Settings *settings, size_t *index, Error *error);

Metrics profile_metrics(const ProfileKernel *kernel);

// The launch as settings. False if the file lacks its block size or a known architecture.
bool profile_launch_settings(const ProfileKernel *kernel, Settings *settings);

// Fills in the indices of the instructions with the most samples, most first, and returns how many.
size_t profile_hotspots(const ProfileKernel *kernel, size_t *worst, size_t capacity);

// Bytes from the kernel's first instruction.
uint64_t profile_offset(const ProfileKernel *kernel, size_t instruction);

// --- For a reader, once it has stored what the file says ---

// The columns of the source page that are added up. The last two count only global loads.
enum {
    SUM_SAMPLES,
    SUM_IDLE_SAMPLES,
    SUM_EXECUTED,
    SUM_THREADS,
    SUM_ALL_SECTORS,
    SUM_EXCESS_SECTORS,
    SUM_SECTORS,
    SUM_LOADS,
    SUM_COUNT
};

typedef struct {
    double states[STATES_UNKNOWN][STATE_COUNT]; // by origin; NaN where the file has none
    double strange_states[STATES_UNKNOWN];      // reasons without a name of their own here
    double source_sums[SUM_COUNT];
} ProfileSums;

// Works out the metrics and state shares that follow from what was read.
void profile_derive(ProfileKernel *kernel, const ProfileSums *sums, Notes *assumptions);

// Puts the instructions in order of address, words their targets as offsets, and finds what each stalled one
// waits for. False if cancelled.
bool profile_find_producers(ProfileKernel *kernel, Progress *progress);

// --- In words. These append plain sentences without line breaks. ---

// "1024 blocks of 16x16 threads, 32 registers, on sm_90"; nothing where the file does not say.
void profile_say_launch(const ProfileKernel *kernel, Buffer *out);
// What the export lacks. Returns the command that gives it, or NULL if nothing was said.
const char *profile_say_missing(const ProfileKernel *kernel, Buffer *out);
// What an instruction waits for, or what waits for it.
void profile_say_instruction(const ProfileKernel *kernel, size_t index, Buffer *out);
// Where its state shares come from: "sampled".
const char *profile_states_origin(const ProfileKernel *kernel);
