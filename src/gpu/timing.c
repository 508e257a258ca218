#include "gpu/timing.h"

#include "base/alloc.h"
#include "base/units.h"

// Only the H100 was measured for this project. Each of its figures names its source:
//   probes      read off a kernel of tests/accuracy/probes
//   mechanisms  read off a kernel of tests/accuracy/recorded/mechanisms.cu
//   bandwidths  read off a kernel of tests/accuracy/recorded/bandwidths.cu
//   clocks      read off the clock readings in tests/accuracy/clocks
//   fitted      chosen to lessen the error over the tuning sets, or over a few probes where it says so
//   assumed     part of the model's form; no measurement singles it out
//   unverified  taken from the source named, if any, and not checked here
// Huerta is Huerta et al., arXiv 2503.20481; Jia18 and Jia19 are Jia et al., arXiv 1804.06826 and 1903.07486;
// Luo24 is Luo et al., arXiv 2402.13499. Fields that are absent here come from `generations`.
// clang-format off
static const Timing h100 = {
    .has = {.control_bits = true, .block_turns = true, .fp16_pipe = true, .lsu_queues = true,
            .sfu_in_mio = true, .barriers_in_adu = true, .instruction_caches = true, .constant_caches = true,
            .data_caches = true, .unified_l1 = true, .l2_reads_in_turn = true, .uneven_latency = true,
            .exit_drain = true, .early_slot_release = true, .first_warp_rotation = true},
    .pipe = {.fp16_interval = 2, .wide_intervals = 2, .wide_freeze = 2, // probes
             .operand_read = 3,                                         // Huerta, section 5.3
             .long_dispatch = 2},                                       // fitted
    .tensor = {.halves = 16, .tf32 = 32, .narrow = 8, // measured; of the narrow types, for 8-bit integers
               .bits = 1,                             // unverified: the data sheet
               .group_rate_percent = 150},            // unverified: Luo24
    .control = {.branch_lead = 5, .branch_resolve = 3, .indirect_resolve = 31, .exit_resolve = 8, // probes
                .barrier = 12, .barrier_interval = 2, .barrier_defer = 5,                         // probes
                .fence_percent = 228,                                                             // mechanisms
                .indirect_lookup = 4},                                                            // assumed
    .fetch = {.refetch = 2, .next_line = 3, .near_miss = 20, .sm_bytes = 32 * KIB,  // probes
              .outer_bytes = 128 * KIB, .outer_line = 18, .l2_line = 45,            // probes
              .dram_line = 125, .preloaded_bytes = 64 * KIB, .cold_start = 230,     // probes
              .busy_refetch = 2, .leading_bytes = 16 * KIB, .leading_line = 3,      // fitted
              .line_bytes = 128, .prefetch_lines = 2,                               // assumed
              .near_bytes = 4 * KIB, .sm_miss = 50},                                // unverified
    .constant = {.indexed_lines = 4, .parameter_miss = 90, .miss = 45,           // probes
                 .near_lines = 32, .near_line_bytes = 64, .far_line_bytes = 256, // unverified: Jia18
                 .parameter_lines = 80}, // 4 KiB of parameters, behind what the driver keeps
    .lsu = {.mio = 8, .lg = 8, .pair_mio = 12, .shared_lg = 48, .leaving = 32, .merging = 5, // fitted
            .merging_limit = 13, // fitted: an H100 merges 5 of 6 lines, 4 of 9 and none of 32
            .source_read = 8, .lg_intervals = 2, .store_word = 2, // Huerta, section 5.4
            .bypass = 150,                                        // fitted
            .merging_distance = 8},                               // assumed
    .port = {.address = 2, .result = 3, .wide = 1, // fitted
             .load_window = 32},                   // assumed
    .array = {.banks = 32, .constant_cycles = 2, .return_cycles = 2, .tags = 4, // probes
              .barrier_cycles = 2, // Nsight Compute's count of L1's wavefronts
              .carve_out_kib = {8, 16, 32, 64, 100, 132, 164, 196, 228}, // cuda_occupancy.h, for 9.0
              .least_l1_bytes = 28 * KIB,                                // what the largest of them leaves
              .spare_bytes = 3 * KIB}, // Nsight Compute's launch__shared_mem_config_size
    .bandwidth = {.lone_read_rate = 116, .read_rate = 50, .write_rate = 32,        // probes
                  .dram_atom_bytes = 64, .dram_percent = 93, .scatter_percent = 84, // probes
                  .l2_even_percent = 8, // by how much the slowest SM lags the mean in probes that L2 bounds
                  .patch_percent = 68,  // fitted to a few probes
                  .packet_sectors = 2, .l2_miss_percent = 70, .write_back_percent = 40, // fitted
                  .dram_burst = 200, .overtaken_percent = 60, .l2_clean_percent = 36,   // fitted
                  .l2_dirty_percent = 41, .l2_patch_percent = 67,                       // bandwidths
                  .l2_fate_lines = 8},                                                  // assumed
    .delay = {.side_spread = 95, .side_lines = 32, .slice_spread = 25, .slice_lines = 4, // clocks
              .refresh = 440, .refresh_period = 4400,                                    // clocks
              .ordered = 190,                                                            // probes
              .l2_spread = 30, .refresh_groups = 8, .channel_lines = 8,                  // fitted
              .l2_queueing = 45, .dram_queueing = 80, .write_queueing = 100,             // fitted
              .queue_lines = 16, .load_window = 2048, .max_load = 196, .max_write_load = 32, // fitted
              .slowest_sm_percent = 30, .cold = 450, .cold_cycles = 1200,                // fitted
              .l2_spread_lines = 2},                                                     // assumed
    .atomic = {.unit_lines = 2, .sector_tenths = 22, .lane_tenths = 13, .real_lane_tenths = 31, // probes
               .read_tenths = 3,                     // fitted to a few probes
               .slices = 80,                         // unverified
               .padding_divisor = 3, .buffered = 8}, // assumed
    .sharing = {.first_followers_wait = 0.85, .later_followers_wait = 0.5, // fitted
                .in_step_instructions = 40, .merging_blocks = 8, .max_merged_sms = 3, // assumed
                .merging_sectors = 2,                                                 // bandwidths
                .filled_share = 0.75},                                                // assumed
    .block = {.first_interval = 20,                                                           // clocks
              .block_interval = 157, .warp_interval = 1, .turnaround = 280, .release_blocks = 3, // probes
              .first_fetch = 4, .exit_drain = 13, .store_drain = 34,                          // probes
              // The sizes that give what cudaOccupancyMaxActiveClusters answers for clusters of 1 to 8 and 16.
              .gpc_sms = {18, 18, 16, 16, 16, 16, 16, 8, 2, 2, 2, 2}},
    .async = {.mbarrier_wake = 16, .group_tail = 43, .remote = 150,                // mechanisms
              .cluster_barrier = 51, .texture_interval = 8, .texture_latency = 95, // mechanisms
              .remote_arrival = 77, .bulk_rate = 128,                              // mechanisms
              .group_port_turn = 6, .group_queue = 12, .group_array_lead = 128,    // fitted to recorded products
              .bulk_interval = 32, .mbarrier_timeout = 1941},                      // assumed
};

typedef struct {
    int capability; // from this one on
    Latencies latency;
    PipeIntervals interval;
    uint32_t issue_cycles, pass_cycles, l1_kib, l2_read_rate, l2_kept_percent;
} Generation;

// The H100's row is from the probes, but for the share of L2 that is kept, which is fitted. The others are
// unverified. Their intervals are from the table of throughput in the CUDA C++ Best Practices Guide, and their
// latencies from the source above each row. Dual issue is left out.
static const Generation generations[] = {
    //     alu sfu shared tensor global fp64 constant l1 l2  fp32 int sfu fp64 lsu tensor
    // The whiteboard machine has round numbers.
    {0,   {4,  16, 24, 24, 200, 4,  24, 0,  0},   {0, 0, 0,  0,  0, 0},  1, 0, 0,   0,    0},
    // Wong et al., "Demystifying GPU Microarchitecture through Microbenchmarking", ISPASS 2010.
    {10,  {24, 28, 38, 24, 440, 48, 56, 0,  0},   {0, 0, 16, 4,  4, 0},  4, 2, 0,   0,    0},
    {12,  {24, 28, 38, 24, 440, 48, 56, 0,  0},   {0, 0, 16, 32, 4, 0},  4, 2, 0,   0,    0},
    // Recalled from Volkov, "Understanding Latency Hiding on GPUs" (2016).
    {20,  {18, 22, 50, 24, 600, 22, 46, 45, 310}, {0, 0, 16, 4,  4, 0},  2, 2, 16,  0,    100},
    // Jia19, Jia18, Jia18 and Jia19.
    {30,  {9,  18, 26, 24, 350, 10, 30, 35, 200}, {0, 0, 4,  2,  4, 0},  1, 1, 16,  0,    100},
    {50,  {6,  14, 24, 24, 375, 48, 25, 82, 207}, {0, 0, 4,  32, 4, 0},  1, 1, 24,  0,    100},
    {70,  {4,  18, 19, 32, 375, 8,  27, 28, 193}, {2, 2, 8,  4,  2, 16}, 1, 1, 128, 1560, 100},
    {75,  {4,  15, 23, 32, 430, 48, 26, 32, 188}, {2, 2, 8,  64, 4, 16}, 1, 2, 96,  800,  100},
    // Luo24; ptxas encodes the tensor latency.
    {80,  {4,  18, 23, 24, 466, 8,  26, 33, 230}, {2, 2, 8,  4,  2, 8},  1, 1, 192, 2800, 52},
    // Huerta for the SM, and the A100's latencies beyond it.
    {86,  {4,  18, 24, 32, 466, 64, 26, 32, 230}, {1, 2, 8,  64, 2, 16}, 1, 1, 128, 1400, 100},
    // Luo24.
    {89,  {4,  18, 24, 32, 541, 64, 26, 35, 285}, {1, 2, 8,  64, 2, 16}, 1, 1, 128, 2000, 100},
    // The H100, and its latencies again for want of published ones.
    {90,  {4,  17, 23, 24, 688, 8,  30, 32, 288}, {1, 2, 8,  2,  2, 6},  1, 1, 256, 4000, 52},
    {100, {4,  17, 23, 24, 688, 8,  30, 32, 288}, {1, 2, 8,  2,  2, 8},  1, 1, 256, 5000, 52},
    // arXiv 2507.10789 for L2 and DRAM; ptxas encodes the FP64 latency.
    {120, {4,  18, 24, 32, 877, 64, 26, 35, 358}, {1, 2, 8,  64, 2, 16}, 1, 1, 128, 3000, 100},
};
// clang-format on

// From Volta on, SMs are alike enough to borrow what was measured on the H100. Older ones go without its
// mechanisms and their costs. The figures put in their place are unverified.
static void take_back_to(Timing *timing, int capability)
{
    bool is_toy = capability == 0, has_caches = capability >= 20;
    timing->has = (Features){.data_caches = has_caches, .passes_at_lsu_rate = is_toy, .exit_drain = true};
    timing->pipe =
        (PipeTiming){.operand_read = h100.pipe.operand_read, .long_dispatch = 1, .wide_intervals = 1};
    timing->control = (ControlTiming){.fence_percent = HUNDREDTHS};
    timing->lsu = (LsuTiming){0};
    timing->port = (PortTiming){.load_window = h100.port.load_window};
    timing->block = (BlockTiming){0};
    timing->async =
        (AsyncTiming){.mbarrier_timeout = h100.async.mbarrier_timeout, .group_queue = h100.async.group_queue};
    // Half-warps: the CUDA 2.3 Programming Guide.
    timing->array = (ArrayTiming){
        .banks = is_toy || has_caches ? 32 : 16,
        .coalescing = is_toy || has_caches ? COALESCE_SECTORS
                      : capability < 12    ? COALESCE_HALF_ORDERED
                                           : COALESCE_HALF_SEGMENT,
        .constant_cycles = has_caches ? 2 : 4,
    };
    BandwidthTiming *bandwidth = &timing->bandwidth;
    bandwidth->lone_read_rate = bandwidth->read_rate = bandwidth->write_rate = has_caches ? 32 : 0;
    bandwidth->dram_burst = 0;
    bandwidth->dram_atom_bytes = 32;
    bandwidth->dram_percent = is_toy ? HUNDREDTHS : 85;
    bandwidth->scatter_percent = bandwidth->patch_percent = has_caches ? 75 : bandwidth->dram_percent;
    DelayTiming *delay = &timing->delay;
    delay->l2_queueing = delay->dram_queueing = delay->write_queueing = delay->ordered = delay->cold = 0;
    uint32_t atomic_cycles = is_toy || capability >= 30 ? 1 : has_caches ? 9 : 100;
    timing->atomic.lane_tenths = timing->atomic.real_lane_tenths = atomic_cycles * TENTHS;
    timing->atomic.sector_tenths = has_caches ? atomic_cycles * TENTHS : 0;
}

// Chips of one generation differ most in this. The CUDA C++ Programming Guide's table of throughput gives an
// SM's FP64 results a cycle: 8 on 3.0; 32 on 6.0, which has two schedulers; 2 on 10.3 and 11.0, once
// called 10.1.
static uint32_t fp64_interval(const Generation *row, int capability)
{
    if (capability == 101 || capability == 103 || capability == 110)
        return 64;
    return capability == 30 ? 16 : capability == 60 ? 2 : row->interval.fp64;
}

Timing timing_of(int capability)
{
    const Generation *row = generations + COUNT_OF(generations) - 1;
    while (row->capability > capability)
        row--;
    Timing timing = h100;
    if (capability < 70)
        take_back_to(&timing, capability);
    timing.has.split_fma = capability >= 86;
    timing.latency = row->latency;
    timing.interval = row->interval;
    timing.interval.fp64 = fp64_interval(row, capability);
    // Nsight Compute's manual, on its pipelines. A rare unit takes the latency of the others of its kind;
    // unverified.
    timing.has.shared_fp64 = capability >= 50 && timing.interval.fp64 >= 32;
    if (timing.has.shared_fp64 != (capability >= 50 && row->interval.fp64 >= 32))
        timing.latency.fp64 = timing.has.shared_fp64 ? 64 : 8;
    timing.has.double_width_banks = capability >= 30 && capability < 50; // the Programming Guide, on 3.x
    timing.issue_cycles = timing.issue_cycles_load = row->issue_cycles;
    timing.array.pass_cycles = row->pass_cycles;
    timing.array.bytes = row->l1_kib * KIB;
    timing.bandwidth.l2_kept_percent = row->l2_kept_percent;
    timing.bandwidth.l2_read_rate = row->l2_read_rate;
    timing.bandwidth.l2_write_rate = row->l2_read_rate / 2;       // probes
    timing.bandwidth.l2_entry_rate = capability == 90 ? 1950 : 0; // bandwidths, for the slowest SM
    timing.bandwidth.l2_fill_rate = row->l2_read_rate * 3 / 20;   // fitted to a few probes
    // The data sheets: 128 and 64 multiply-adds a cycle and SM.
    timing.tensor.fp64 = capability == 90 ? 171 : 256;
    timing.tensor.clock_permille = capability == 90 ? 900 : 0;    // the median of the recorded products
    timing.pipe.tensor_excess_percent = capability == 90 ? 4 : 0; // probes
    // These are assumed equal to a figure that a setting can change, and stay as they are when it does.
    timing.pipe.uniform_interval = row->interval.integer;
    timing.lsu.special_latency = row->latency.shared;
    timing.lsu.adu_latency = row->latency.constant;
    timing.atomic.backlog = row->latency.global;
    return timing;
}
