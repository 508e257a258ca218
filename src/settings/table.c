// The one list of settings.
#include "settings/settings.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/units.h"
#include "gpu/launch.h"
#include "gpu/machine.h"

enum {
    MAX_SMEM = 512 * KIB * KIB,
    MAX_LATENCY = 100000,
    MAX_INTERVAL = 1024,
    MAX_SLOTS = 256,
};

#define MAX_BANDWIDTH INT64_C(1000000000000000)

// clang-format off
#define LATENCY(name, help) \
    {name, "Latencies", "CYCLES", help, VALUE_INTEGER, SCOPE_MODEL, 1, MAX_LATENCY, .step = 0}
#define INTERVAL(name, help) \
    {name, "Rates", "CYCLES", help, VALUE_INTEGER, SCOPE_MODEL, 0, MAX_INTERVAL, .step = 0}
// clang-format on

// A block may be asked for that no GPU runs, so that `occupancy` can say which limit it breaks.
static const SettingInfo table[SETTING_COUNT] = {
    [SETTING_WARPS] = {"warps", "Launch", "N", "this many warps, resident together on one SM", VALUE_INTEGER,
                       SCOPE_MODEL, 1, MAX_SLOTS, .step = 1},
    [SETTING_BLOCK] = {"block", "Launch", "SHAPE", "threads of a block: 256, 16x16 or 8x8x4", VALUE_SHAPE,
                       SCOPE_MODEL, 1, 1 << 20, .step = WARP_LANES},
    [SETTING_GRID] = {"grid", "Launch", "SHAPE", "blocks of the grid: 1024 or 50x38", VALUE_SHAPE,
                      SCOPE_MODEL, 1, INT64_C(1) << 40, .step = 0},
    [SETTING_THREADS] = {"threads", "Launch", "SHAPE", "threads in all; the grid then follows the block",
                         VALUE_SHAPE, SCOPE_MODEL, 1, INT64_C(1) << 40, 0, .yields_to_let = true},
    [SETTING_CLUSTER] = {"cluster", "Launch", "SHAPE", "blocks of a cluster: 2 or 2x2", VALUE_SHAPE,
                         SCOPE_LISTING, 1, LAUNCH_MAX_CLUSTER, 1, .yields_to_let = true},
    [SETTING_REGS] = {"regs", "Launch", "N", "registers of a thread", VALUE_INTEGER, SCOPE_MODEL, 0, 1 << 16,
                      .step = 1},
    [SETTING_SMEM] = {"smem", "Launch", "SIZE", "static shared memory of a block: 4096 or 48KiB", VALUE_BYTES,
                      SCOPE_MODEL, 0, MAX_SMEM, .step = KIB},
    [SETTING_DYNAMIC_SMEM] = {"dynamic-smem", "Launch", "SIZE",
                              "shared memory of a block, asked for at launch", VALUE_BYTES, SCOPE_MODEL, 0,
                              MAX_SMEM, .step = KIB},
    [SETTING_BARRIERS] = {"barriers", "Launch", "N", "named barriers of a block", VALUE_INTEGER, SCOPE_MODEL,
                          0, 16, .step = 1},
    [SETTING_KERNEL] = {"kernel", "Launch", "NAME", "which kernel or launch: a name, or an index from 0",
                        VALUE_TEXT, SCOPE_LISTING | SCOPE_TRACE | SCOPE_PROFILE, 0, 0, .step = 0},
    [SETTING_ARGS] = {"args", "Launch", "LIST", "the kernel's arguments: 'ptr ptr:zeros i32:1024'",
                      VALUE_TEXT, SCOPE_LISTING, 0, 0, .step = 0},
    [SETTING_COMPILER] = {"compiler", "Launch", "NAME",
                          "for CUDA source: nvcc, where it is found, or builtin", VALUE_CHOICE, SCOPE_LISTING,
                          0, 0, 1, .yields_to_let = true},
    [SETTING_SOURCE] = {"source", "Run", "WHICH", "of a recorded launch: measured or model", VALUE_CHOICE,
                        SCOPE_RECORDED, 0, 0, 1, .yields_to_let = true},
    [SETTING_GPU] = {"gpu", "Run", "NAME", "the machine: toy, a GPU's name, or sm_XX", VALUE_CHOICE,
                     SCOPE_MODEL | SCOPE_STREAMS, 0, 0, .step = 1},
    [SETTING_POLICY] = {"policy", "Run", "NAME", "how a scheduler picks among eligible warps", VALUE_CHOICE,
                        SCOPE_MODEL, 0, 0, .step = 1},
    [SETTING_CYCLES] = {"cycles", "Run", "N", "stop the run after this many cycles", VALUE_INTEGER,
                        SCOPE_MODEL, 1, INT64_C(1000000000000), .step = 0},
    [SETTING_SM] = {"sm", "Run", "ID", "the SM to show and report; default: the lowest", VALUE_INTEGER,
                    SCOPE_MODEL | SCOPE_TRACE, 0, INT32_MAX, .step = 1},
    [SETTING_SUPPOSE] = {"suppose", "Run", "FIXES", "run as if mended: 'coalesced at 12, instant at 15'",
                         VALUE_TEXT, SCOPE_MODEL, 0, 0, 0, .yields_to_let = true},
    [SETTING_LATENCY_ALU] = LATENCY("latency-alu", "of integer and FP32 arithmetic"),
    [SETTING_LATENCY_SFU] = LATENCY("latency-sfu", "of special functions (MUFU)"),
    [SETTING_LATENCY_SHARED] = LATENCY("latency-shared", "of a load from shared memory"),
    [SETTING_LATENCY_GLOBAL] = LATENCY("latency-global", "of a load from global memory that reaches DRAM"),
    [SETTING_LATENCY_TENSOR] = LATENCY("latency-tensor", "of a tensor instruction"),
    [SETTING_LATENCY_FP64] = LATENCY("latency-fp64", "of FP64 arithmetic"),
    [SETTING_LATENCY_CONSTANT] = LATENCY("latency-constant", "of a load from constant memory"),
    [SETTING_LATENCY_L1] = LATENCY("latency-l1", "of a load that hits in L1, on a GPU with one"),
    [SETTING_LATENCY_L2] = LATENCY("latency-l2", "of a load that hits in L2, on a GPU with one"),
    [SETTING_ISSUE_CYCLES] = INTERVAL("issue-cycles", "for which an instruction holds the issue slot"),
    [SETTING_ISSUE_CYCLES_LOAD] = INTERVAL("issue-cycles-load", "for which a load holds the issue slot"),
    [SETTING_INTERVAL_FP32] = INTERVAL("interval-fp32", "between FP32 issues of a scheduler; 0: no limit"),
    [SETTING_INTERVAL_INT] = INTERVAL("interval-int", "between integer issues of a scheduler"),
    [SETTING_INTERVAL_SFU] = INTERVAL("interval-sfu", "between special-function issues of a scheduler"),
    [SETTING_INTERVAL_FP64] = INTERVAL("interval-fp64", "between FP64 issues of a scheduler"),
    [SETTING_INTERVAL_LSU] = INTERVAL("interval-lsu", "between loads or stores of a scheduler"),
    [SETTING_INTERVAL_TENSOR] = INTERVAL("interval-tensor", "between tensor issues of a scheduler"),
    [SETTING_MEMORY_BANDWIDTH] = {"memory-bandwidth", "Rates", "RATE",
                                  "of DRAM, for all SMs together: 900GB/s", VALUE_BANDWIDTH,
                                  SCOPE_MODEL | SCOPE_STREAMS, 1000000, MAX_BANDWIDTH, .step = 0},
    [SETTING_CLOCK_MHZ] = {"clock-mhz", "Rates", "N", "an SM's clock, which turns cycles into time",
                           VALUE_INTEGER, SCOPE_MODEL, 1, 100000, .step = 0},
    [SETTING_PEAK_FLOPS] = {"peak-flops", "Rates", "RATE", "of FP32, which sets the clock: 1.5TFLOP/s",
                            VALUE_FLOP_RATE, SCOPE_MODEL, 1000000, MAX_BANDWIDTH, 0, .yields_to_let = true},
    [SETTING_SMS] = {"sms", "Machine", "N", "SMs of the GPU", VALUE_INTEGER, SCOPE_MODEL, 1, 4096, .step = 1},
    [SETTING_L2_SIZE] = {"l2-size", "Machine", "SIZE", "of the L2 cache, on a GPU with one: 50MiB",
                         VALUE_BYTES, SCOPE_MODEL, 64 * KIB, INT32_MAX, .step = 0},
    [SETTING_SCHEDULERS] = {"schedulers", "Machine", "N", "warp schedulers of an SM", VALUE_INTEGER,
                            SCOPE_MODEL, 1, MACHINE_MAX_SCHEDULERS, .step = 1},
    [SETTING_WARP_SIZE] = {"warp-size", "Machine", "N", "lanes of a warp, for a sketch", VALUE_INTEGER,
                           SCOPE_MODEL, 1, MOST_WARP_LANES, 0, .yields_to_let = true},
    [SETTING_MAX_WARPS] = {"max-warps", "Machine", "N", "warp slots of an SM", VALUE_INTEGER, SCOPE_MODEL, 1,
                           MAX_SLOTS, .step = 1},
    [SETTING_MAX_THREADS] = {"max-threads", "Machine", "N", "threads of an SM: max-warps x warp-size",
                             VALUE_INTEGER, SCOPE_MODEL, 1, (int64_t)MAX_SLOTS *MOST_WARP_LANES,
                             .step = WARP_LANES},
    [SETTING_MAX_BLOCKS] = {"max-blocks", "Machine", "N", "resident blocks of an SM", VALUE_INTEGER,
                            SCOPE_MODEL, 1, MAX_SLOTS, .step = 1},
    [SETTING_MAX_REGS] = {"max-regs", "Machine", "N", "registers of an SM", VALUE_INTEGER, SCOPE_MODEL,
                          WARP_LANES, 1 << 24, .step = 4096},
    [SETTING_MAX_SMEM] = {"max-smem", "Machine", "SIZE", "shared memory of an SM", VALUE_BYTES, SCOPE_MODEL,
                          1, MAX_SMEM, .step = 4096},
    [SETTING_MAX_BLOCK_THREADS] = {"max-block-threads", "Machine", "N", "threads of the largest block",
                                   VALUE_INTEGER, SCOPE_MODEL, 1, (int64_t)MAX_SLOTS *MOST_WARP_LANES,
                                   .step = WARP_LANES},
    [SETTING_DEFAULT_STREAM] = {"default-stream", "Streams", "KIND", "legacy or per-thread", VALUE_CHOICE,
                                SCOPE_STREAMS, 0, 0, .step = 1},
    [SETTING_COPY_ENGINES] = {"copy-engines", "Streams", "N", "1 serves both ways; with 0 no copy overlaps",
                              VALUE_INTEGER, SCOPE_STREAMS, 0, 8, .step = 1},
    [SETTING_LINK_BANDWIDTH] = {"link-bandwidth", "Streams", "RATE", "between host and GPU, each way: 50GB/s",
                                VALUE_BANDWIDTH, SCOPE_STREAMS, 1000, MAX_BANDWIDTH, .step = 0},
    [SETTING_LAUNCH_NS] = {"launch-ns", "Streams", "NS", "the host's time in a launch or copy call",
                           VALUE_INTEGER, SCOPE_STREAMS, 0, 1000000000, .step = 0},
    [SETTING_CREATE_NS] = {"create-ns", "Streams", "NS", "the host's time in creating a stream",
                           VALUE_INTEGER, SCOPE_STREAMS, 0, 1000000000, .step = 0},
};

static const char *const policies[POLICY_COUNT] = {
    [POLICY_GREEDY_FAIR] = "greedy-fair",
    [POLICY_GREEDY_OLDEST] = "greedy-oldest",
    [POLICY_GREEDY_YOUNGEST] = "greedy-youngest",
    [POLICY_ROUND_ROBIN] = "round-robin",
    [POLICY_TWO_LEVEL] = "two-level",
};

static const char *const default_streams[] = {
    [DEFAULT_STREAM_LEGACY] = "legacy",
    [DEFAULT_STREAM_PER_THREAD] = "per-thread",
};

const SettingInfo *setting_info(SettingId id)
{
    return &table[id];
}

SettingId setting_find(const char *name)
{
    SettingId id = 0;
    while (id < SETTING_COUNT && !text_same_name(table[id].name, name))
        id++;
    return id;
}

const char *setting_choice(SettingId id, int index)
{
    if (index < 0)
        return NULL;
    if (id == SETTING_GPU)
        return machine_name(index);
    if (id == SETTING_COMPILER && index < COMPILER_COUNT)
        return index == COMPILER_NVCC ? "nvcc" : "builtin";
    if (id == SETTING_SOURCE && index < FROM_COUNT)
        return index == FROM_MODEL ? "model" : "measured";
    if (id == SETTING_POLICY && index < POLICY_COUNT)
        return policies[index];
    if (id == SETTING_DEFAULT_STREAM && index < (int)COUNT_OF(default_streams))
        return default_streams[index];
    return NULL;
}

const char *settings_suggest(const Settings *declared, const char *name)
{
    // What people call these elsewhere.
    static const struct {
        const char *other;
        SettingId id;
    } synonyms[] = {
        {"registers", SETTING_REGS},
        {"shared", SETTING_SMEM},
        {"shared-memory", SETTING_SMEM},
        {"shmem", SETTING_SMEM},

        {"block-size", SETTING_BLOCK},
        {"grid-size", SETTING_GRID},
        {"blocks", SETTING_GRID},
        {"arch", SETTING_GPU},
        {"latency", SETTING_LATENCY_GLOBAL},
        {"latency-dram", SETTING_LATENCY_GLOBAL},
        {"bandwidth", SETTING_MEMORY_BANDWIDTH},
        {"slots", SETTING_MAX_WARPS},
    };
    Suggestion suggestion = {.typed = name};
    for (int i = 0; declared && i < declared->let_count; i++)
        suggestion_offer(&suggestion, declared->lets[i].name);
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        suggestion_offer(&suggestion, table[id].name);
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        suggestion_offer(&suggestion, synonyms[i].other);
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (suggestion.best == synonyms[i].other)
            return table[synonyms[i].id].name;
    return suggestion.best;
}
