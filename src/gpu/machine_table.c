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
// occupancy spreadsheet, second-hand. Schedulers, and the rows 3.0, 3.7, 7.2 and 10.1, are unverified.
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
    {"sm_87", 87, 48, 16, 64, 164, 4, "rtx3090"},   {"sm_89", 89, 48, 24, 64, 100, 4, "rtx4090"},
    {"sm_90", 90, 64, 32, 64, 228, 4, "h100"},      {"sm_100", 100, 64, 32, 64, 228, 4, "b200"},
    {"sm_101", 101, 48, 24, 64, 228, 4, "b200"},    {"sm_103", 103, 64, 32, 64, 228, 4, "b200"},
    {"sm_110", 110, 48, 24, 64, 228, 4, "b200"},    {"sm_120", 120, 48, 24, 64, 100, 4, "rtx5090"},
    {"sm_121", 121, 48, 24, 64, 100, 4, "rtx5090"},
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
    {"gtx980", "GTX 980", 52, 16, 1216, 224, 2 * MIB, 2, 12},
    {"p100", "P100", 60, 56, 1480, 732, 4 * MIB, 2, 12},
    {"gtx1080", "GTX 1080", 61, 20, 1733, 320, 2 * MIB, 2, 12},
    {"v100", "V100", 70, 80, 1530, 900, 6 * MIB, 2, 12},
    {"t4", "T4", 75, 40, 1590, 320, 4 * MIB, 3, 12},
    {"a100", "A100", 80, 108, 1410, 1555, 40 * MIB, 3, 25},
    {"rtx3090", "RTX 3090", 86, 82, 1695, 936, 6 * MIB, 2, 25},
    {"rtx4090", "RTX 4090", 89, 128, 2520, 1008, 72 * MIB, 2, 25},
    {"h100", "H100", 90, 132, 1980, 3352, 50 * MIB, 3, 50},
    {"h200", "H200", 90, 132, 1980, 4800, 50 * MIB, 3, 50},
    {"b200", "B200", 100, 148, 1965, 8000, 126 * MIB, 4, 50},
    {"rtx5090", "RTX 5090", 120, 170, 2407, 1792, 96 * MIB, 2, 50},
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

// The queues: Harris, "How to Overlap Data Transfers in CUDA C/C++" (NVIDIA, 2012). The numbers of concurrent
// kernels and the host's times are unverified.
static StreamFeatures streams_of(const Gpu *gpu, int capability)
{
    StreamFeatures streams = {.copy_engines = gpu->copy_engines,
                              .link_bandwidth = gpu->link_gb_per_s * INT64_C(1000000000)};
    if (capability == 0)
        return streams;
    streams.concurrent_kernels = capability < 20 ? 1 : capability < 35 ? 16 : capability < 60 ? 32 : 128;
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

Machine machine_as_built(int index)
{
    static const SmLimits toy = {.schedulers = 1, .max_warps = 64, .max_block_threads = 64 * WARP_LANES};
    bool is_gpu = index < GPU_COUNT;
    const Architecture *architecture =
        is_gpu ? architecture_of(gpus[index].capability) : &architectures[index - GPU_COUNT];
    const Gpu *gpu = is_gpu ? &gpus[index] : gpu_named(architecture->like);
    int capability = architecture ? architecture->capability : 0;
    return (Machine){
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
}
