// The figures of a run so far. A figure that is not known is NAN, never 0.
#pragma once

#include "timeline/timeline.h"

typedef struct Metrics {
    Provenance provenance;
    uint64_t cycles; // first to last active cycle of the SM
    bool has_instructions;
    uint64_t instructions;
    double issue_efficiency;
    double occupancy;
    double active_warps;   // per scheduler and active cycle
    double eligible_warps; // the same; includes the selected
    double bubble_share;
    double states[STATE_COUNT]; // shares of active warp-cycles
    double lane_utilisation;
    double sectors_per_request;
    double bank_conflict_ways;
    double least_bank_ways; // without conflicts: more than 1 where accesses are wide

    // The working: what the ratios above are made of.
    SchedulerTotals totals; // summed over the schedulers
    uint64_t state_cycles[STATE_COUNT];
    uint64_t sm_active_cycles;
    uint32_t sm_slots;
    uint32_t schedulers_used;
    uint32_t peak_warps; // most resident at once in the SM
    uint64_t inferred_cycles;
    uint64_t bubble_runs;
    uint64_t longest_bubble;
} Metrics;

Metrics timeline_metrics(const Timeline *timeline);

// Lists the states whose share is above 0, largest first, and returns how many.
size_t states_by_share(const double shares[STATE_COUNT], WarpState order[STATE_COUNT]);

// Warp-cycles spent at an instruction: as the next to issue, which is where a profiler puts them.
typedef struct InstructionTotals {
    uint32_t instruction; // for a source line, its first
    uint64_t issues;
    uint64_t state_cycles[STATE_COUNT];
    uint64_t stall_cycles;
    WarpState main_stall;   // STATE_UNUSED if it never stalled
    uint64_t caused_cycles; // stalls of other instructions that waited for this one
} InstructionTotals;

InstructionTotals timeline_instruction_totals(const Timeline *timeline, uint32_t instruction);

// Summed over the instructions of the same source line as this one.
InstructionTotals timeline_line_totals(const Timeline *timeline, uint32_t instruction);

typedef enum HotspotOrder {
    HOTSPOTS_STALLED, // instructions, by stall_cycles
    HOTSPOTS_CAUSES,  // instructions, by caused_cycles
    HOTSPOTS_LINES    // source lines, by stall_cycles
} HotspotOrder;

// Fills in the worst, worst first, leaving out those at 0, and returns how many.
size_t timeline_hotspots(const Timeline *timeline, HotspotOrder order, InstructionTotals *worst,
                         size_t capacity);
