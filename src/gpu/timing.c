#include "gpu/timing.h"

#include "base/units.h"

// Only Hopper's row was measured for this project; docs/model.md gives the method. The others take published
// figures where a source is named, all of them unverified here, and otherwise borrow Hopper's.
//
//   Wong10   Wong et al., "Demystifying GPU Microarchitecture through Microbenchmarking", ISPASS 2010
//   Jia18/19 Jia et al., arXiv 1804.06826 and 1903.07486
//   Luo24    Luo et al., arXiv 2402.13499
//   BPG      the CUDA C++ Best Practices Guide's table of instruction throughput: all pipe intervals

// The whiteboard machine: round numbers, and no cost or limit that a pencil would leave out.
const Timing timing_toy = {
    .latency = {.alu = 4, .sfu = 16, .shared = 24, .tensor = 24, .global = 200, .fp64 = 4, .constant = 24},
    .issue_cycles = 1,
    .array = {.banks = 32},
    .memory = {.dram_percent = 100, .scatter_percent = 100, .lane_tenths = 10, .real_lane_tenths = 10},
};

// Wong10 for latencies; 8 lanes and 2 SFUs an SM, and half-warp rules, from the CUDA 2.3 Programming Guide.
#define TESLA(rule, fp64_interval)                                                                           \
    {                                                                                                        \
        .latency =                                                                                           \
            {.alu = 24, .sfu = 28, .shared = 38, .tensor = 24, .global = 440, .fp64 = 48, .constant = 56},   \
        .interval = {.sfu = 16, .fp64 = (fp64_interval), .lsu = 4}, .issue_cycles = 4,                       \
        .array = {.banks = 16, .coalescing = (rule), .pass_cycles = 2, .constant_cycles = 4},                \
        .memory = {                                                                                          \
            .dram_percent = 85, .scatter_percent = 85, .lane_tenths = 1000, .real_lane_tenths = 1000},       \
    }

const Timing timing_g80 = TESLA(COALESCE_HALF_ORDERED, 4);
const Timing timing_gt200 = TESLA(COALESCE_HALF_SEGMENT, 32);

#define OLDER_MEMORY(pass, l1_kib, atomic_cycles)                                                            \
    .array = {.banks = 32, .pass_cycles = (pass), .tags = 1, .bytes = (l1_kib)*KIB, .constant_cycles = 2},   \
    .memory = {.lone_read_rate = 32,                                                                         \
               .read_rate = 32,                                                                              \
               .write_rate = 32,                                                                             \
               .l2_kept_percent = 100,                                                                       \
               .dram_percent = 85,                                                                           \
               .scatter_percent = 75,                                                                        \
               .patch_percent = 75,                                                                          \
               .sector_tenths = 10 * (atomic_cycles),                                                        \
               .lane_tenths = 10 * (atomic_cycles),                                                          \
               .real_lane_tenths = 10 * (atomic_cycles)}

// Latencies recalled from Volkov, "Understanding Latency Hiding on GPUs" (2016). A warp takes 16 lanes twice.
const Timing timing_fermi = {
    .latency = {.alu = 18,
                .sfu = 22,
                .shared = 50,
                .tensor = 24,
                .global = 600,
                .fp64 = 22,
                .constant = 46,
                .l1 = 45,
                .l2 = 310},
    .interval = {.sfu = 16, .fp64 = 4, .lsu = 4},
    .issue_cycles = 2,
    OLDER_MEMORY(2, 16, 9),
};

// Jia19. Dual issue is left out, here and on Maxwell.
const Timing timing_kepler = {
    .latency = {.alu = 9,
                .sfu = 18,
                .shared = 26,
                .tensor = 24,
                .global = 350,
                .fp64 = 10,
                .constant = 30,
                .l1 = 35,
                .l2 = 200},
    .interval = {.sfu = 4, .fp64 = 2, .lsu = 4},
    .issue_cycles = 1,
    OLDER_MEMORY(1, 16, 1),
};

// Jia18.
const Timing timing_maxwell = {
    .latency = {.alu = 6,
                .sfu = 14,
                .shared = 24,
                .tensor = 24,
                .global = 375,
                .fp64 = 48,
                .constant = 25,
                .l1 = 82,
                .l2 = 207},
    .interval = {.sfu = 4, .fp64 = 32, .lsu = 4},
    .issue_cycles = 1,
    OLDER_MEMORY(1, 24, 1),
};

// From Volta on, SMs are alike enough to share what was measured on the H100. Most figures are read straight
// off a kernel in tests/accuracy/probes, and `dram_spread`, the refresh and `first_interval` off
// tests/accuracy/clocks. The queues' depths, the queueing, `l2_spread`, `l2_miss_percent`, `dram_burst`,
// `cold_latency`, `long_dispatch`, `busy_refetch`, the ports and the share of L2 that is kept were fitted to
// all the tuning sets, and `read_tenths`, `l2_fill_rate` and `patch_percent` each to one or two probes.
// `l2_even_percent` is by how much the slowest SM lags the mean in the probes that L2 bounds.
// `barrier_cycles` is from Nsight Compute's count of L1's wavefronts. No kernel tells `near_bytes` or
// `sm_miss`, which are unverified.
// clang-format off
#define MODERN_SM(pass, l1_kib, l2_rate, l2_percent) \
    .issue_cycles = 1, .fp16_interval = 2, .wide_freeze = 2, .long_dispatch = 2, \
    .control = {.branch_lead = 5, .branch_resolve = 3, .indirect_resolve = 31, .exit_resolve = 8, \
                .barrier = 12, .barrier_interval = 2, .barrier_defer = 5}, \
    .fetch = {.refetch = 2, .busy_refetch = 2, .next_line = 3, .near_bytes = 4 * KIB, .near_miss = 20, \
              .sm_bytes = 32 * KIB, .sm_miss = 50, .cluster_bytes = 128 * KIB, .cluster_line = 18, \
              .l2_line = 45, .dram_line = 125, .preloaded_bytes = 64 * KIB, .cold_start = 230, \
              .parameter_miss = 90, .constant_miss = 45}, \
    .queue = {.mio = 8, .lg = 8, .pair_mio = 12, .shared_lg = 48, .leaving = 32, .merging = 5}, \
    .port = {.address = 2, .result = 3, .wide = 1}, \
    .array = {.banks = 32, .pass_cycles = (pass), .return_cycles = 2, .tags = 4, .bytes = (l1_kib) * KIB, \
              .is_unified = true, .constant_cycles = 2, .barrier_cycles = 2}, \
    .memory = {.lone_read_rate = 116, .read_rate = 50, .write_rate = 32, .l2_read_rate = (l2_rate), \
               .l2_write_rate = (l2_rate) / 2, .l2_kept_percent = (l2_percent), .l2_spread = 30, \
               .l2_miss_percent = 70, .l2_queueing = 45, .dram_queueing = 80, .write_queueing = 100, \
               .dram_spread = 95, .refresh = 440, .refresh_period = 4400, .dram_burst = 200, .dram_atom_bytes = 64, \
               .dram_percent = 93, .scatter_percent = 84, .ordered_latency = 190, .cold_latency = 450, \
               .sector_tenths = 22, .lane_tenths = 13, .real_lane_tenths = 31, .read_tenths = 3, \
               .l2_fill_rate = (l2_rate) * 3 / 20, .patch_percent = 68, .l2_even_percent = 8}, \
    .block = {.first_interval = 20, .block_interval = 157, .warp_interval = 1, .turnaround = 280, \
              .first_fetch = 4, .exit_drain = 13, .store_drain = 34}
// clang-format on

// Jia18.
const Timing timing_volta = {
    .latency = {.alu = 4,
                .sfu = 18,
                .shared = 19,
                .tensor = 32,
                .global = 375,
                .fp64 = 8,
                .constant = 27,
                .l1 = 28,
                .l2 = 193},
    .interval = {.fp32 = 2, .integer = 2, .sfu = 8, .fp64 = 4, .lsu = 2, .tensor = 16},
    MODERN_SM(1, 128, 1560, 100),
};

// Jia19.
const Timing timing_turing = {
    .latency = {.alu = 4,
                .sfu = 15,
                .shared = 23,
                .tensor = 32,
                .global = 430,
                .fp64 = 48,
                .constant = 26,
                .l1 = 32,
                .l2 = 188},
    .interval = {.fp32 = 2, .integer = 2, .sfu = 8, .fp64 = 64, .lsu = 4, .tensor = 16},
    MODERN_SM(2, 96, 800, 100),
};

// Luo24; ptxas encodes the tensor latency.
const Timing timing_a100 = {
    .latency = {.alu = 4,
                .sfu = 18,
                .shared = 23,
                .tensor = 24,
                .global = 466,
                .fp64 = 8,
                .constant = 26,
                .l1 = 33,
                .l2 = 230},
    .interval = {.fp32 = 2, .integer = 2, .sfu = 8, .fp64 = 4, .lsu = 2, .tensor = 8},
    MODERN_SM(1, 192, 2800, 52),
};

// Huerta et al., arXiv 2503.20481, for the SM; the A100's figures beyond it.
const Timing timing_ampere = {
    .latency = {.alu = 4,
                .sfu = 18,
                .shared = 24,
                .tensor = 32,
                .global = 466,
                .fp64 = 64,
                .constant = 26,
                .l1 = 32,
                .l2 = 230},
    .interval = {.fp32 = 1, .integer = 2, .sfu = 8, .fp64 = 64, .lsu = 2, .tensor = 16},
    .has_split_fma = true,
    MODERN_SM(1, 128, 1400, 100),
};

// Luo24.
const Timing timing_ada = {
    .latency = {.alu = 4,
                .sfu = 18,
                .shared = 24,
                .tensor = 32,
                .global = 541,
                .fp64 = 64,
                .constant = 26,
                .l1 = 35,
                .l2 = 285},
    .interval = {.fp32 = 1, .integer = 2, .sfu = 8, .fp64 = 64, .lsu = 2, .tensor = 16},
    .has_split_fma = true,
    MODERN_SM(1, 128, 2000, 100),
};

// Measured on an H100 SXM by the kernels of tests/accuracy.
const Timing timing_hopper = {
    .latency = {.alu = 4,
                .sfu = 17,
                .shared = 23,
                .tensor = 24,
                .global = 688,
                .fp64 = 8,
                .constant = 30,
                .l1 = 32,
                .l2 = 288},
    .interval = {.fp32 = 1, .integer = 2, .sfu = 8, .fp64 = 2, .lsu = 2, .tensor = 6},
    .has_split_fma = true,
    .tensor_excess = 4,
    MODERN_SM(1, 256, 4000, 52),
};

// Nothing published was at hand: Hopper's figures.
const Timing timing_blackwell = {
    .latency = {.alu = 4,
                .sfu = 17,
                .shared = 23,
                .tensor = 24,
                .global = 688,
                .fp64 = 8,
                .constant = 30,
                .l1 = 32,
                .l2 = 288},
    .interval = {.fp32 = 1, .integer = 2, .sfu = 8, .fp64 = 2, .lsu = 2, .tensor = 8},
    .has_split_fma = true,
    MODERN_SM(1, 256, 5000, 52),
};

// arXiv 2507.10789 for L2 and DRAM; ptxas encodes the FP64 latency.
const Timing timing_blackwell_rtx = {
    .latency = {.alu = 4,
                .sfu = 18,
                .shared = 24,
                .tensor = 32,
                .global = 877,
                .fp64 = 64,
                .constant = 26,
                .l1 = 35,
                .l2 = 358},
    .interval = {.fp32 = 1, .integer = 2, .sfu = 8, .fp64 = 64, .lsu = 2, .tensor = 16},
    .has_split_fma = true,
    MODERN_SM(1, 128, 3000, 100),
};
