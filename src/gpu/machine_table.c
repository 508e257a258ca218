// Every architecture and GPU, with where its figures come from.
#include "gpu/machine_table.h"

#include "base/alloc.h"
#include "base/units.h"

#include <string.h>

typedef struct {
    const char *name;
    int capability;
    int warps, blocks, regs_k, smem_kib, schedulers;
    const char *like; // the GPU whose SM count, clock and memory `sm_XX` borrows
} Architecture;

// Blocks an SM and the allocation rules of 3.0 and later: cuda_occupancy.h, CUDA 13.0. Warps, registers and
// shared memory of 5.0 and later: Nsight Compute 2026.1's ncu_occupancy module. Older rows: NVIDIA's
// occupancy spreadsheet, second-hand. Schedulers, and the rows 3.0, 3.7, 7.2, 8.8 and 10.1, are unverified.
static const Architecture architectures[] = {
    {"sm_10", 10, 24, 8, 8, 16, 1, "g80"},          {"sm_11", 11, 24, 8, 8, 16, 1, "g80"},
    {"sm_12", 12, 32, 8, 16, 16, 1, "gt200"},       {"sm_13", 13, 32, 8, 16, 16, 1, "gt200"},
    {"sm_20", 20, 48, 8, 32, 48, 2, "c2050"},       {"sm_21", 21, 48, 8, 32, 48, 2, "c2050"},
    {"sm_30", 30, 64, 16, 64, 48, 4, "k20"},        {"sm_35", 35, 64, 16, 64, 48, 4, "k20"},
    {"sm_37", 37, 64, 16, 128, 112, 4, "k20"},      {"sm_50", 50, 64, 32, 64, 64, 4, "gtx980"},
    {"sm_52", 52, 64, 32, 64, 96, 4, "gtx980"},     {"sm_53", 53, 64, 32, 64, 64, 4, "gtx980"},
    {"sm_60", 60, 64, 32, 64, 64, 2, "p100"},       {"sm_61", 61, 64, 32, 64, 96, 4, "gtx1080"},
    {"sm_62", 62, 64, 32, 64, 64, 4, "gtx1080"},    {"sm_70", 70, 64, 32, 64, 96, 4, "v100"},
    {"sm_72", 72, 64, 32, 64, 96, 4, "v100"},       {"sm_75", 75, 32, 16, 64, 64, 4, "t4"},
    {"sm_80", 80, 64, 32, 64, 164, 4, "a100"},      {"sm_86", 86, 48, 16, 64, 100, 4, "rtx3090"},
    {"sm_87", 87, 48, 16, 64, 164, 4, "orin"},      {"sm_88", 88, 48, 16, 64, 100, 4, "rtx3090"},
    {"sm_89", 89, 48, 24, 64, 100, 4, "rtx4090"},   {"sm_90", 90, 64, 32, 64, 228, 4, "h100"},
    {"sm_100", 100, 64, 32, 64, 228, 4, "b200"},    {"sm_101", 101, 48, 24, 64, 228, 4, "b200"},
    {"sm_103", 103, 64, 32, 64, 228, 4, "b300"},    {"sm_110", 110, 48, 24, 64, 228, 4, "b200"},
    {"sm_120", 120, 48, 24, 64, 100, 4, "rtx5090"}, {"sm_121", 121, 48, 24, 64, 100, 4, "gb10"},
};

typedef struct {
    const char *name, *title;
    int capability, sms, clock_mhz, memory_gb_per_s, l2_bytes, copy_engines, link_gb_per_s;
} Gpu;

// The H100's SMs, clock and copy engines were read from an H100 80GB HBM3. All else is NVIDIA's nominal
// figure for the part, unverified; the link's is what its PCIe generation sustains, rounded.
static const Gpu gpus[] = {
    {"toy", "toy", 0, 1, 1000, 0, 0, 2, 50},
    {"g80", "G80", 10, 16, 1350, 86, 0, 0, 3},
    {"gt200", "GT200", 13, 30, 1296, 142, 0, 1, 6},
    {"c1060", "Tesla C1060", 13, 30, 1296, 102, 0, 1, 6},
    {"c2050", "Tesla C2050", 20, 14, 1150, 144, 768 * KIB, 2, 6},
    {"k20", "Tesla K20", 35, 13, 706, 208, 1280 * KIB, 2, 6},
    {"k80", "Tesla K80", 37, 13, 875, 240, 1536 * KIB, 2, 12},
    {"gtx980", "GTX 980", 52, 16, 1216, 224, 2 * MIB, 2, 12},
    {"p100", "P100", 60, 56, 1480, 732, 4 * MIB, 2, 12},
    {"gtx1050", "GTX 1050", 61, 5, 1455, 112, 1 * MIB, 2, 12},
    {"gtx1050ti", "GTX 1050 Ti", 61, 6, 1392, 112, 1 * MIB, 2, 12},
    {"gtx1060", "GTX 1060", 61, 10, 1708, 192, 1536 * KIB, 2, 12},
    {"gtx1070", "GTX 1070", 61, 15, 1683, 256, 2 * MIB, 2, 12},
    {"gtx1080", "GTX 1080", 61, 20, 1733, 320, 2 * MIB, 2, 12},
    {"gtx1080ti", "GTX 1080 Ti", 61, 28, 1582, 484, 2816 * KIB, 2, 12},
    {"v100", "V100", 70, 80, 1530, 900, 6 * MIB, 2, 12},
    {"t4", "T4", 75, 40, 1590, 320, 4 * MIB, 3, 12},
    {"gtx1650", "GTX 1650", 75, 14, 1665, 128, 1 * MIB, 2, 12},
    {"gtx1660", "GTX 1660", 75, 22, 1785, 192, 1536 * KIB, 2, 12},
    {"gtx1660ti", "GTX 1660 Ti", 75, 24, 1770, 288, 1536 * KIB, 2, 12},
    {"rtx2060", "RTX 2060", 75, 30, 1680, 336, 3 * MIB, 2, 12},
    {"rtx2070", "RTX 2070", 75, 36, 1620, 448, 4 * MIB, 2, 12},
    {"rtx2080", "RTX 2080", 75, 46, 1710, 448, 4 * MIB, 2, 12},
    {"rtx2080ti", "RTX 2080 Ti", 75, 68, 1545, 616, 5632 * KIB, 2, 12},
    {"a100", "A100", 80, 108, 1410, 1555, 40 * MIB, 3, 25},
    {"a30", "A30", 80, 56, 1440, 933, 24 * MIB, 3, 25},
    {"a10", "A10", 86, 72, 1695, 600, 6 * MIB, 2, 25},
    {"a10g", "A10G", 86, 80, 1710, 600, 6 * MIB, 2, 25},
    {"a40", "A40", 86, 84, 1740, 696, 6 * MIB, 2, 25},
    {"a6000", "RTX A6000", 86, 84, 1800, 768, 6 * MIB, 2, 25},
    {"rtx3050", "RTX 3050", 86, 20, 1777, 224, 2 * MIB, 2, 12},
    {"rtx3060", "RTX 3060", 86, 28, 1777, 360, 3 * MIB, 2, 25},
    {"rtx3060ti", "RTX 3060 Ti", 86, 38, 1665, 448, 4 * MIB, 2, 25},
    {"rtx3070", "RTX 3070", 86, 46, 1725, 448, 4 * MIB, 2, 25},
    {"rtx3080", "RTX 3080", 86, 68, 1710, 760, 5 * MIB, 2, 25},
    {"rtx3090", "RTX 3090", 86, 82, 1695, 936, 6 * MIB, 2, 25},
    {"orin", "Jetson AGX Orin", 87, 16, 1300, 205, 4 * MIB, 2, 25},
    {"l4", "L4", 89, 58, 2040, 300, 48 * MIB, 2, 25},
    {"l40", "L40", 89, 142, 2490, 864, 96 * MIB, 2, 25},
    {"l40s", "L40S", 89, 142, 2520, 864, 96 * MIB, 2, 25},
    {"rtx4060", "RTX 4060", 89, 24, 2460, 272, 24 * MIB, 2, 12},
    {"rtx4060ti", "RTX 4060 Ti", 89, 34, 2535, 288, 32 * MIB, 2, 12},
    {"rtx4070", "RTX 4070", 89, 46, 2475, 504, 36 * MIB, 2, 25},
    {"rtx4080", "RTX 4080", 89, 76, 2505, 717, 64 * MIB, 2, 25},
    {"rtx4090", "RTX 4090", 89, 128, 2520, 1008, 72 * MIB, 2, 25},
    {"h100", "H100", 90, 132, 1980, 3352, 50 * MIB, 3, 50},
    {"h100-pcie", "H100 PCIe", 90, 114, 1755, 2000, 50 * MIB, 3, 50},
    {"h200", "H200", 90, 132, 1980, 4800, 50 * MIB, 3, 50},
    {"b200", "B200", 100, 148, 1965, 8000, 126 * MIB, 4, 50},
    {"b300", "B300", 103, 160, 2032, 8000, 126 * MIB, 4, 50},
    {"rtx5050", "RTX 5050", 120, 20, 2572, 320, 24 * MIB, 2, 25},
    {"rtx5060", "RTX 5060", 120, 30, 2497, 448, 32 * MIB, 2, 25},
    {"rtx5060ti", "RTX 5060 Ti", 120, 36, 2572, 448, 32 * MIB, 2, 25},
    {"rtx5070", "RTX 5070", 120, 48, 2512, 672, 48 * MIB, 2, 50},
    {"rtx5080", "RTX 5080", 120, 84, 2617, 960, 64 * MIB, 2, 50},
    {"rtx5090", "RTX 5090", 120, 170, 2407, 1792, 96 * MIB, 2, 50},
    {"gb10", "GB10", 121, 48, 2418, 273, 24 * MIB, 2, 50},
};

enum { GPU_COUNT = COUNT_OF(gpus), NAME_COUNT = GPU_COUNT + COUNT_OF(architectures) };

const char *machine_name(int index)
{
    if (index < 0 || index >= NAME_COUNT)
        return NULL;
    return index < GPU_COUNT ? gpus[index].name : architectures[index - GPU_COUNT].name;
}

static const Architecture *architecture_of(int capability)
{
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (architectures[i].capability == capability)
            return &architectures[i];
    return NULL;
}

const char *machine_name_for_capability(int capability)
{
    const Architecture *architecture = architecture_of(capability);
    return architecture ? architecture->name : NULL;
}

// Compute capability 1.x also keeps a kernel's arguments in shared memory, but its compiler counts them in
// the kernel's own figure, so nothing is reserved here.
static void add_early_rules(SmLimits *sm, int capability)
{
    bool is_fermi = capability >= 20;
    sm->max_block_threads = is_fermi ? 1024 : 512;
    sm->max_thread_regs = is_fermi ? 63 : 124;
    sm->allocation = is_fermi ? ALLOCATE_BY_WARP : ALLOCATE_BY_BLOCK;
    sm->reg_unit = is_fermi ? 64 : capability >= 12 ? 512 : 256;
    sm->warp_granularity = 2;
    sm->block_warp_multiple = 2;
    sm->smem_unit = is_fermi ? 128 : 512;
}

static SmLimits limits_of(const Architecture *architecture)
{
    int capability = architecture->capability;
    SmLimits sm = {
        .warp_size = WARP_LANES,
        .schedulers = architecture->schedulers,
        .max_warps = architecture->warps,
        .max_blocks = architecture->blocks,
        .max_block_threads = 1024,
        .max_regs = architecture->regs_k * KIB,
        .max_block_regs =
            capability == 53 || capability == 62 ? 32 * KIB : MIN(architecture->regs_k, 64) * KIB,
        .max_thread_regs = 255, // as cuda_occupancy.h has it, though 3.0 can name only 63
        .counts_zero_register = capability >= 70,
        .allocation = ALLOCATE_BY_WARP,
        .reg_unit = 256,
        .warp_granularity = capability == 60 ? 2 : 4,
        .block_warp_multiple = 4, // 6.0 too, so that what runs on one Pascal runs on all
        .max_smem = architecture->smem_kib * KIB,
        .smem_unit = capability >= 80 ? 128 : 256,
        .reserved_smem = capability >= 80 ? KIB : 0,
    };
    sm.max_block_smem = capability >= 70 ? sm.max_smem - sm.reserved_smem : MIN(sm.max_smem, 48 * KIB);
    // cuda_occupancy.h lists pools for older parts too, but applies them only from 9.0 on.
    if (capability >= 90)
        sm.max_barriers = sm.max_blocks * (sm.max_blocks == 32 ? 2 : 1);
    if (capability < 30)
        add_early_rules(&sm, capability);
    return sm;
}

// Greedy, then youngest: Huerta et al., "Dissecting and Modeling the Architecture of Modern GPU Cores"
// (2025), on Turing, Ampere and Blackwell. The policies of older parts are unverified.
static Policy policy_of(int capability)
{
    if (capability >= 70)
        return POLICY_GREEDY_YOUNGEST;
    return capability >= 30 ? POLICY_GREEDY_OLDEST : POLICY_ROUND_ROBIN;
}

// The queues: Harris, "How to Overlap Data Transfers in CUDA C/C++" (NVIDIA, 2012). Concurrent kernels: the
// Programming Guide's technical specifications. The host's times are unverified.
static StreamFeatures streams_of(const Gpu *gpu, int capability)
{
    StreamFeatures streams = {.copy_engines = gpu->copy_engines,
                              .link_bandwidth = gpu->link_gb_per_s * INT64_C(1000000000)};
    if (capability == 0)
        return streams;
    bool is_embedded = capability == 53 || capability == 62 || capability == 72;
    streams.concurrent_kernels = capability < 20                       ? 1
                                 : capability < 35 || is_embedded      ? 16
                                 : capability < 60 || capability == 61 ? 32
                                                                       : 128;
    // The older parts stand in textbook problems, which leave the host's time out.
    streams.launch_ns = capability > 35 ? 4000 : 0;
    streams.create_ns = capability > 35 ? 10000 : 0;
    streams.in_order_queues = capability < 35;
    streams.late_kernel_signals = capability >= 20 && capability < 35;
    return streams;
}

static const Gpu *gpu_named(const char *name)
{
    const Gpu *gpu = gpus;
    while (strcmp(gpu->name, name) != 0)
        gpu++;
    return gpu;
}

// The timing table has L2's rates for one chip of each generation. Another's are taken to follow its SMs.
static void scale_l2_rates(Machine *machine)
{
    static const char *const tabled[] = {"v100",    "t4",   "a100", "rtx3090",
                                         "rtx4090", "h100", "b200", "rtx5090"};
    const Gpu *measure = NULL;
    for (size_t i = 0; i < COUNT_OF(tabled) && gpu_named(tabled[i])->capability <= machine->capability; i++)
        measure = gpu_named(tabled[i]);
    BandwidthTiming *rates = &machine->timing.bandwidth;
    uint32_t *scaled[] = {&rates->l2_read_rate, &rates->l2_write_rate, &rates->l2_fill_rate,
                          &rates->l2_entry_rate};
    for (size_t i = 0; measure && i < COUNT_OF(scaled); i++)
        *scaled[i] = *scaled[i] * (uint32_t)machine->sms / (uint32_t)measure->sms;
    // Data enters L2 by its slices, of which Nsight Compute counts 80 on an H100 and 94 on an H200.
    if (strcmp(machine->name, "h200") == 0)
        rates->l2_entry_rate = rates->l2_entry_rate * 94 / 80;
}

Machine machine_as_built(int index)
{
    static const SmLimits toy = {
        .schedulers = 1, .max_warps = 64, .max_block_threads = 64 * WARP_LANES, .warp_size = WARP_LANES};
    bool is_gpu = index < GPU_COUNT;
    const Architecture *architecture =
        is_gpu ? architecture_of(gpus[index].capability) : &architectures[index - GPU_COUNT];
    const Gpu *gpu = is_gpu ? &gpus[index] : gpu_named(architecture->like);
    int capability = architecture ? architecture->capability : 0;
    Machine machine = {
        .name = machine_name(index),
        .title = is_gpu ? gpu->title : architecture->name,
        .like = is_gpu ? NULL : gpu->title,
        .capability = capability,
        .validated = strcmp(gpu->name, "h100") == 0,
        .sms = gpu->sms,
        .clock_hz = (int64_t)gpu->clock_mhz * HZ_PER_MHZ,
        .memory_bandwidth = gpu->memory_gb_per_s * INT64_C(1000000000),
        .l2_bytes = gpu->l2_bytes,
        .policy = architecture ? policy_of(capability) : POLICY_GREEDY_FAIR,
        .sm = architecture ? limits_of(architecture) : toy,
        .streams = streams_of(gpu, capability),
        .timing = timing_of(capability),
    };
    scale_l2_rates(&machine);
    return machine;
}
