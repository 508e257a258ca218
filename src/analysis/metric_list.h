// Every metric, as X(ID, key, label, format, listing, meaning); see analysis/metrics.h.
//
// The key names the field of Metrics, and the metric in JSON, CSV and lessons. Reports and views list the
// metrics in this order, which is also that of a sweep's CSV columns. A label has at most 21 characters.
#pragma once

// clang-format off
#define METRIC_LIST(X)                                                                                       \
    X(DURATION_NS, duration_ns, "duration", TIME, FOR_PROFILES, "of the whole launch")                       \
    X(CYCLES, cycles, "cycles", WHOLE, ALWAYS, "in which an SM is active")                                   \
    X(INSTRUCTIONS, instructions, "instructions", WHOLE, IF_KNOWN, "warp instructions of an SM")             \
    X(ISSUE_EFFICIENCY, issue_efficiency, "issue efficiency", SHARE, ALWAYS,                                 \
      "of a scheduler's active cycles")                                                                      \
    X(OCCUPANCY, occupancy, "occupancy", SHARE, ALWAYS, "of the SM's slots, on average")                     \
    X(ACTIVE_WARPS, active_warps, "active warps", REAL, ALWAYS, "per scheduler and active cycle")            \
    X(ELIGIBLE_WARPS, eligible_warps, "eligible warps", REAL, ALWAYS, "the same; includes the selected")     \
    X(BUBBLE_SHARE, bubble_share, "bubbles", SHARE, ALWAYS, "of a scheduler's active cycles")                \
    X(LANE_UTILISATION, lane_utilisation, "lane utilisation", SHARE, IF_KNOWN, "of the lanes of an issue")   \
    X(SECTORS_PER_REQUEST, sectors_per_request, "sectors per request", REAL, IF_KNOWN, "of global loads")    \
    X(BANK_CONFLICT_WAYS, bank_conflict_ways, "bank conflict ways", REAL, IF_KNOWN,                          \
      "passes per shared access")                                                                            \
    X(THEORETICAL_OCCUPANCY, theoretical_occupancy, "theoretical occupancy", SHARE, FOR_PROFILES,            \
      "what the launch's needs allow")                                                                       \
    X(EXCESS_SECTORS, excess_sectors, "sectors in excess", SHARE, FOR_PROFILES,                              \
      "that coalescing would save")                                                                          \
    X(DRAM_THROUGHPUT, dram_throughput, "DRAM throughput", SHARE, FOR_PROFILES, "of its peak")               \
    X(MEMORY_THROUGHPUT, memory_throughput, "busiest memory unit", SHARE, FOR_PROFILES, "of its peak")       \
    X(COMPUTE_THROUGHPUT, compute_throughput, "busiest SM unit", SHARE, FOR_PROFILES, "of its peak")         \
    X(CYCLES_PER_ISSUE, cycles_per_issue, "cycles per issue", REAL, FOR_PROFILES, "of one warp")             \
    X(WAVES, waves, "waves", REAL, FOR_LAUNCHES, "the grid / the blocks that the GPU holds")                 \
    X(GRID_INSTRUCTIONS, grid_instructions, "grid instructions", WHOLE, FOR_PROFILES,                        \
      "warp instructions of all SMs")                                                                        \
    X(SAMPLES, samples, "samples", WHOLE, FOR_PROFILES, "of a warp's state")                                 \
    X(BUBBLE_SAMPLES, bubble_samples, "samples with no issue", SHARE, FOR_PROFILES, "of all samples")       \
    X(GPU_CYCLES, gpu_cycles, "GPU cycles", WHOLE, FOR_LAUNCHES, "of its busiest SM")                        \
    X(TIME_NS, time_ns, "time", TIME, FOR_LAUNCHES, "without the host's cost of a launch")                   \
    X(IDLE_SMS, idle_sms, "idle SMs", WHOLE, FOR_LAUNCHES, "that get no block")                              \
    X(FLOPS, flops, "FLOPs", WHOLE, FOR_LAUNCHES, "a fused multiply-add counts two")                         \
    X(DRAM_BYTES, dram_bytes, "DRAM traffic", BYTES, FOR_LAUNCHES, "read, and written back from L2")         \
    X(L1_HIT_RATE, l1_hit_rate, "L1 hit rate", SHARE, FOR_LAUNCHES, "of the sectors that loads ask for")     \
    X(L2_HIT_RATE, l2_hit_rate, "L2 hit rate", SHARE, FOR_LAUNCHES, "of the sectors that reach it")
// clang-format on
