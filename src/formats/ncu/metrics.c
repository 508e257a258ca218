// The names under which Nsight Compute has printed each metric, from 2019 on, and a few of nvprof's.
#include "formats/ncu/reader.h"

#include "base/alloc.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

typedef enum { AS_IS, PERCENT, LANES, TIME, BYTES } CounterUnit;

// For one metric the better name comes first: "Issued Warp Per Scheduler" has only two decimals.
static const struct {
    const char *name;
    int metric;
    CounterUnit scale;
} names[] = {
    {"gpu__time_duration.sum", METRIC_DURATION_NS, TIME},
    {"gpu__time_duration.avg", METRIC_DURATION_NS, TIME},
    {"gpu__time_duration", METRIC_DURATION_NS, TIME},
    {"Duration", METRIC_DURATION_NS, TIME},
    {"sm__cycles_active.max", METRIC_CYCLES, AS_IS},
    {"sm__cycles_active.avg", NCU_MEAN_CYCLES, AS_IS},
    {"sm__active_cycles_avg", NCU_MEAN_CYCLES, AS_IS},
    {"SM Active Cycles", NCU_MEAN_CYCLES, AS_IS},
    {"smsp__warps_active.avg.per_cycle_active", METRIC_ACTIVE_WARPS, AS_IS},
    {"smsp__active_warps_avg_per_active_cycle", METRIC_ACTIVE_WARPS, AS_IS},
    {"Active Warps Per Scheduler", METRIC_ACTIVE_WARPS, AS_IS},
    {"smsp__warps_eligible.avg.per_cycle_active", METRIC_ELIGIBLE_WARPS, AS_IS},
    {"smsp__eligible_warps_avg_per_active_cycle", METRIC_ELIGIBLE_WARPS, AS_IS},
    {"Eligible Warps Per Scheduler", METRIC_ELIGIBLE_WARPS, AS_IS},
    {"smsp__issue_active.avg.pct_of_peak_sustained_active", METRIC_ISSUE_EFFICIENCY, PERCENT},
    {"smsp__issue_active_per_active_cycle_pct", METRIC_ISSUE_EFFICIENCY, PERCENT},
    {"One or More Eligible", METRIC_ISSUE_EFFICIENCY, PERCENT},
    {"smsp__issue_active.avg.per_cycle_active", METRIC_ISSUE_EFFICIENCY, AS_IS},
    {"smsp__issue_active_avg_per_active_cycle", METRIC_ISSUE_EFFICIENCY, AS_IS},
    {"Issued Warp Per Scheduler", METRIC_ISSUE_EFFICIENCY, AS_IS},
    {"issue_slot_utilization", METRIC_ISSUE_EFFICIENCY, PERCENT},
    {"smsp__issue_inst0.avg.pct_of_peak_sustained_active", METRIC_BUBBLE_SHARE, PERCENT},
    {"No Eligible", METRIC_BUBBLE_SHARE, PERCENT},
    {"sm__warps_active.avg.pct_of_peak_sustained_active", METRIC_OCCUPANCY, PERCENT},
    {"sm__active_warps_avg_per_active_cycle_pct", METRIC_OCCUPANCY, PERCENT},
    {"Achieved Occupancy", METRIC_OCCUPANCY, PERCENT},
    {"achieved_occupancy", METRIC_OCCUPANCY, AS_IS},
    {"sm__maximum_warps_per_active_cycle_pct", METRIC_THEORETICAL_OCCUPANCY, PERCENT},
    {"Theoretical Occupancy", METRIC_THEORETICAL_OCCUPANCY, PERCENT},
    {"smsp__thread_inst_executed_per_inst_executed.ratio", METRIC_LANE_UTILISATION, LANES},
    {"smsp__thread_inst_executed_per_inst_executed", METRIC_LANE_UTILISATION, LANES},
    {"Avg. Active Threads Per Warp", METRIC_LANE_UTILISATION, LANES},
    {"warp_execution_efficiency", METRIC_LANE_UTILISATION, PERCENT},
    {"l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_ld.ratio", METRIC_SECTORS_PER_REQUEST,
     AS_IS},
    {"gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", METRIC_DRAM_THROUGHPUT, PERCENT},
    {"dram__throughput.avg.pct_of_peak_sustained_elapsed", METRIC_DRAM_THROUGHPUT, PERCENT},
    {"DRAM Throughput", METRIC_DRAM_THROUGHPUT, PERCENT},
    {"SOL DRAM", METRIC_DRAM_THROUGHPUT, PERCENT},
    {"SOL FB", METRIC_DRAM_THROUGHPUT, PERCENT},
    {"gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", METRIC_MEMORY_THROUGHPUT, PERCENT},
    {"gpu__compute_memory_sol_pct", METRIC_MEMORY_THROUGHPUT, PERCENT},
    {"Memory Throughput", METRIC_MEMORY_THROUGHPUT, PERCENT},
    {"Memory [%]", METRIC_MEMORY_THROUGHPUT, PERCENT},
    {"sm__throughput.avg.pct_of_peak_sustained_elapsed", METRIC_COMPUTE_THROUGHPUT, PERCENT},
    {"sm__sol_pct", METRIC_COMPUTE_THROUGHPUT, PERCENT},
    {"Compute (SM) Throughput", METRIC_COMPUTE_THROUGHPUT, PERCENT},
    {"Compute (SM) [%]", METRIC_COMPUTE_THROUGHPUT, PERCENT},
    {"SM [%]", METRIC_COMPUTE_THROUGHPUT, PERCENT},
    {"sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active", NCU_FP64_PIPE, PERCENT},
    {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active", NCU_TENSOR_PIPE, PERCENT},
    {"smsp__average_warp_latency_per_inst_issued.ratio", METRIC_CYCLES_PER_ISSUE, AS_IS},
    {"smsp__warp_cycles_per_issue_active", METRIC_CYCLES_PER_ISSUE, AS_IS},
    {"Warp Cycles Per Issued Instruction", METRIC_CYCLES_PER_ISSUE, AS_IS},
    {"launch__waves_per_multiprocessor", METRIC_WAVES, AS_IS},
    {"Waves Per SM", METRIC_WAVES, AS_IS},
    {"smsp__inst_executed.sum", METRIC_GRID_INSTRUCTIONS, AS_IS},
    {"sm__inst_executed.sum", METRIC_GRID_INSTRUCTIONS, AS_IS},
    {"smsp__inst_executed_sum", METRIC_GRID_INSTRUCTIONS, AS_IS},
    {"Executed Instructions", METRIC_GRID_INSTRUCTIONS, AS_IS},
    {"inst_executed", METRIC_GRID_INSTRUCTIONS, AS_IS},
    {"launch__grid_size", NCU_BLOCKS, AS_IS},
    {"Grid Size", NCU_BLOCKS, AS_IS},
    {"launch__block_size", NCU_BLOCK_THREADS, AS_IS},
    {"Block Size", NCU_BLOCK_THREADS, AS_IS},
    {"launch__registers_per_thread", NCU_REGS, AS_IS},
    {"Registers Per Thread", NCU_REGS, AS_IS},
    {"launch__shared_mem_per_block_static", NCU_STATIC_SMEM, BYTES},
    {"Static Shared Memory Per Block", NCU_STATIC_SMEM, BYTES},
    {"launch__shared_mem_per_block_dynamic", NCU_DYNAMIC_SMEM, BYTES},
    {"Dynamic Shared Memory Per Block", NCU_DYNAMIC_SMEM, BYTES},
    {"launch__barrier_count", NCU_BARRIERS, AS_IS},
    {"launch__sm_count", NCU_SMS, AS_IS},
    {"device__attribute_multiprocessor_count", NCU_SMS, AS_IS},
    {"# SMs", NCU_SMS, AS_IS},
    {"device__attribute_compute_capability_major", NCU_CAPABILITY_MAJOR, AS_IS},
    {"device__attribute_compute_capability_minor", NCU_CAPABILITY_MINOR, AS_IS},
    {"launch__occupancy_limit_warps", NCU_BLOCK_LIMIT + LIMIT_WARPS, AS_IS},
    {"Block Limit Warps", NCU_BLOCK_LIMIT + LIMIT_WARPS, AS_IS},
    {"launch__occupancy_limit_blocks", NCU_BLOCK_LIMIT + LIMIT_BLOCKS, AS_IS},
    {"Block Limit SM", NCU_BLOCK_LIMIT + LIMIT_BLOCKS, AS_IS},
    {"launch__occupancy_limit_registers", NCU_BLOCK_LIMIT + LIMIT_REGISTERS, AS_IS},
    {"Block Limit Registers", NCU_BLOCK_LIMIT + LIMIT_REGISTERS, AS_IS},
    {"launch__occupancy_limit_shared_mem", NCU_BLOCK_LIMIT + LIMIT_SHARED_MEMORY, AS_IS},
    {"Block Limit Shared Mem", NCU_BLOCK_LIMIT + LIMIT_SHARED_MEMORY, AS_IS},
    {"launch__occupancy_limit_barriers", NCU_BLOCK_LIMIT + LIMIT_BARRIERS, AS_IS},
    {"Block Limit Barriers", NCU_BLOCK_LIMIT + LIMIT_BARRIERS, AS_IS},
    {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", NCU_LOAD_REQUESTS, AS_IS},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", NCU_LOAD_SECTORS, AS_IS},
    {"smsp__sass_inst_executed_op_shared_ld.sum", NCU_SHARED_LOADS, AS_IS},
    {"smsp__inst_executed_op_shared_ld.sum", NCU_SHARED_LOADS, AS_IS},
    {"sass__inst_executed_shared_loads", NCU_SHARED_LOADS, AS_IS},
    {"smsp__sass_inst_executed_op_shared_st.sum", NCU_SHARED_STORES, AS_IS},
    {"smsp__inst_executed_op_shared_st.sum", NCU_SHARED_STORES, AS_IS},
    {"sass__inst_executed_shared_stores", NCU_SHARED_STORES, AS_IS},
    {"smsp__sass_inst_executed_op_ldsm.sum", NCU_SHARED_MATRIX_LOADS, AS_IS},
    {"smsp__inst_executed_op_ldsm.sum", NCU_SHARED_MATRIX_LOADS, AS_IS},
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", NCU_SHARED_LOAD_PASSES, AS_IS},
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", NCU_SHARED_STORE_PASSES, AS_IS},
};

// A stall reason stands between a prefix and a suffix.
static const struct {
    const char *prefix, *suffix;
    StatesOrigin origin;
    double scale;
} state_names[] = {
    {"smsp__average_warps_issue_stalled_", "_per_issue_active.ratio", STATES_PER_ISSUE, 1},
    {"smsp__warp_cycles_per_issue_stall_", "", STATES_PER_ISSUE, 1},
    {"Stall ", "", STATES_PER_ISSUE, 1},
    {"smsp__warp_issue_stalled_", "_per_warp_active.pct", STATES_AS_SHARES, 0.01},
    {"smsp__warp_issue_stalled_", "_per_warp_active.ratio", STATES_AS_SHARES, 1},
    {"smsp__pcsamp_warps_issue_stalled_", "", STATES_SAMPLED, 1},
    {"smsp__pcsamp_warp_stall_", "", STATES_SAMPLED, 1},
};

// As "Kbyte/block", which is 1000 bytes.
static double bytes_in(const char *unit)
{
    char size[16];
    text_assign(size, MIN(sizeof size, strcspn(unit, "/") + 1), unit);
    return units_bytes_in(size, 1000);
}

// 0 where the unit shows that the name means something else here, as "Memory Throughput" in bytes a second.
static bool scale_of(CounterUnit scale, const char *name, const char *unit, double *factor, Error *error)
{
    if (scale == AS_IS || scale == LANES) {
        *factor = scale == LANES ? 1.0 / WARP_LANES : 1;
        return true;
    }
    if (scale == PERCENT) {
        *factor = !unit || !*unit || strcmp(unit, "%") == 0 ? 0.01 : 0;
        return true;
    }
    *factor = !unit ? 0 : scale == TIME ? units_ns_in(unit) : bytes_in(unit);
    return *factor != 0 || !unit || !*unit ||
           error_set(error, "%s: '%.40s' is not a unit of %s", name, unit, scale == TIME ? "time" : "size");
}

static MetricSlot find_state(const char *name)
{
    if (text_same(name, "Selected"))
        return (MetricSlot){SLOT_STATE, STATE_SELECTED, STATES_PER_ISSUE, 1, 1};
    for (size_t i = 0; i < COUNT_OF(state_names); i++) {
        size_t start = strlen(state_names[i].prefix);
        size_t affixes = start + strlen(state_names[i].suffix);
        if (!text_starts(name, state_names[i].prefix) || !text_ends(name, state_names[i].suffix) ||
            strlen(name) <= affixes)
            continue;
        // These are parts of other reasons, and must not be added to them.
        if (text_find(name, "not_issued") || strchr(name, '(') || text_find(name, "_pipe_l1tex") ||
            text_find(name, "_pipe_mio"))
            break;
        WarpState state;
        bool is_known = state_parse(name + start, strlen(name) - affixes, &state);
        return (MetricSlot){SLOT_STATE, is_known ? (int)state : STATE_COUNT, state_names[i].origin, 1,
                            state_names[i].scale};
    }
    return (MetricSlot){0};
}

// A raw page repeats some metrics under the name of their group, as in "SM_A.TriageAC.sm__cycles_active.avg".
static const char *without_group(const char *name)
{
    const char *group = text_find(name, ".Triage");
    const char *end = group ? strchr(group + 1, '.') : NULL;
    return end ? end + 1 : name;
}

static bool find_plain(const char *name, const char *unit, MetricSlot *slot, Error *error)
{
    *slot = text_same(name, "device__attribute_display_name") ? (MetricSlot){.kind = SLOT_DEVICE_NAME}
                                                              : find_state(name);
    const char *plain = without_group(name);
    for (size_t i = 0; i < COUNT_OF(names) && slot->kind == SLOT_NONE; i++) {
        double scale = 0;
        uint8_t rank = plain == name ? (uint8_t)(COUNT_OF(names) + 1 - i) : 1;
        if (!text_same(names[i].name, plain))
            continue;
        if (!scale_of(names[i].scale, name, unit, &scale, error))
            return false;
        if (scale != 0)
            *slot = (MetricSlot){SLOT_METRIC, names[i].metric, 0, rank, scale};
    }
    return true;
}

// --print-metric-name label-name gives "Duration (gpu__time_duration.sum)", of which either may be known.
bool metric_find(const char *name, const char *unit, MetricSlot *slot, Error *error)
{
    char label[256];
    text_assign(label, sizeof label, name);
    text_straighten(label);
    char *inner = strrchr(label, '(');
    if (inner && strstr(inner, "__")) {
        *inner++ = '\0';
        inner[strcspn(inner, ")")] = '\0';
        if (!find_plain(inner, unit, slot, error))
            return false;
        if (slot->kind != SLOT_NONE || strstr(inner, "_not_issued"))
            return true;
    }
    return find_plain(text_trim(label), unit, slot, error);
}

// The details page prints 2048 bytes as 2.05 Kbyte, and 2050 would be allocated a unit more.
static double unrounded_bytes(double bytes)
{
    double whole = round(bytes / 128) * 128;
    return fmod(round(bytes), 10) == 0 && fabs(whole - bytes) <= 5 ? whole : round(bytes);
}

bool metric_store(NcuReader *reader, size_t kernel, MetricSlot slot, const char *name, const char *text,
                  int64_t line)
{
    ProfileKernel *target = &reader->profile->kernels[kernel];
    Draft *draft = &reader->drafts[kernel];
    if (slot.kind == SLOT_DEVICE_NAME && !target->gpu && *text)
        target->gpu = text_copy(text);
    if (slot.kind == SLOT_NONE || slot.kind == SLOT_DEVICE_NAME ||
        (slot.kind == SLOT_METRIC && slot.rank <= draft->ranks[slot.index]))
        return true;
    double value = 0;
    if (!reader_number(reader, text, name, line, &value))
        return false;
    if (isnan(value))
        return true;
    // No launch takes under a microsecond: 70.688 ns has a German locale's mark between its thousands.
    if (slot.kind == SLOT_METRIC && slot.index == METRIC_DURATION_NS && slot.scale == 1 && value < 1000 &&
        strlen(text + strcspn(text, ".,")) == 4)
        value = round(value * 1000);
    value *= slot.scale;
    if (slot.kind == SLOT_METRIC && (slot.index == NCU_STATIC_SMEM || slot.index == NCU_DYNAMIC_SMEM) &&
        slot.scale > 1)
        value = unrounded_bytes(value);
    if (slot.kind == SLOT_METRIC) {
        target->metrics[slot.index] = value;
        draft->ranks[slot.index] = slot.rank;
    } else if (slot.index == STATE_COUNT) {
        draft->sums.strange_states[slot.origin] += value;
    } else {
        draft->sums.states[slot.origin][slot.index] = value;
    }
    return true;
}
