// The numbers that describe a run of warps, whether it was modelled, captured, drawn or profiled. One that is
// not known is NaN, never 0. Shares run from 0 to 1.
//
// A new metric is a row of metric_list.h, and a line in timeline_metrics or profile_derive that computes it.
#pragma once

#include "analysis/metric_list.h"
#include "base/units.h"
#include "timeline/timeline.h"

#define METRIC_ID(id, ...) METRIC_##id,
typedef enum Metric { METRIC_LIST(METRIC_ID) METRIC_COUNT } Metric;

typedef enum MetricFormat {
    METRIC_AS_WHOLE,
    METRIC_AS_REAL,
    METRIC_AS_SHARE,
    METRIC_AS_TIME,
    METRIC_AS_BYTES
} MetricFormat;

// The last kind is only in profiles' reports and in comparisons. The others are in every report's JSON.
typedef enum MetricListing {
    LISTED_ALWAYS,
    LISTED_IF_KNOWN,
    LISTED_FOR_LAUNCHES,
    LISTED_FOR_PROFILES
} MetricListing;

typedef struct MetricInfo {
    const char *key, *label;
    MetricFormat format;
    MetricListing listing;
    const char *meaning; // reads after the value
} MetricInfo;

extern const MetricInfo metric_table[METRIC_COUNT];

#define DRAM_UNIT "DRAM bandwidth" // as the model and traces name it

enum { WORD_SECTORS = 4 }; // of a warp that moves 4 bytes a lane, coalesced

#define METRIC_FIELD(id, key, ...) double key;

// Plain data: it may outlive the run that it describes.
typedef struct Metrics {
    Provenance provenance;
    bool is_profile; // averages over a launch, not a timeline
    union {
        double values[METRIC_COUNT];
        struct {
            METRIC_LIST(METRIC_FIELD)
        };
    };
    double states[STATE_COUNT]; // shares of the active warp-cycles

    // What else the verdict weighs. An unknown text is empty.
    bool is_deadlocked, hit_cycle_limit;
    MistakeKind mistake_kind;
    char mistake[400];            // a sentence on the first
    bool has_only_advised_states; // of a profile, the one or two that its advice names
    bool has_idle_sms;
    uint32_t idle_schedulers;
    double peak_occupancy;
    double peak_scheduler_warps, scheduler_slots; // of a scheduler that has warps
    char occupancy_cap[24];                       // what sets theoretical_occupancy: "registers"
    char busiest_unit[96];                        // "DRAM bandwidth"
    double busiest_unit_share;                    // of its peak
    char most_awaited[96];                        // of a profile: "LDG on line 3"
    char culprit[320];                            // a sentence on the line with most blame
    const char *remedy;                           // for that line, or NULL
    char waste[400];          // sentences on other lines whose accesses cost more than they need
    bool has_lines_waste;     // so the means over all accesses need no mention
    bool lacks_shared_memory; // so a wait that could be for it is for something else
    bool awaits_products;     // most of its time at barriers is for wgmma, whose wait has that name
    bool uses_shared_fp64;    // whose waits have the names of other units'
    Confidence confidence;
    char doubts[600]; // those that make it low, or the first that makes it medium
    double store_sectors_per_request;
    double least_load_sectors, least_store_sectors, least_bank_ways; // what the same bytes would cost at best

    // Of the whole launch, on the model.
    LaunchFacts launch;
    uint32_t sm;
    double units[RESOURCE_COUNT], issue_share, shared_memory_share; // of each one's peak, on all SMs
    Resource main_pipe;                                             // which does most of the FLOPs

    // A timeline's counts, of which its metrics are made. All 0 for a profile.
    bool has_instructions;                     // whether it shows every issue
    uint64_t exact_cycles, exact_instructions; // a trace's may be too large for a double
    SchedulerTotals totals;                    // summed over the schedulers
    uint64_t state_cycles[STATE_COUNT];
    uint64_t sm_active_cycles, inferred_cycles;
    uint64_t bubble_runs, longest_bubble;
    uint32_t sm_slots, schedulers_used;
    uint32_t peak_warps; // most resident at once in the SM
    int warp_size;
} Metrics;

Metrics metrics_unknown(Provenance provenance);

// Of the cycles that are known so far. A profile's come from profile_metrics.
Metrics timeline_metrics(const Timeline *timeline);
// The part of that which is about the whole launch, for a run on the model that has `cycles` already.
void launch_metrics(const Timeline *timeline, Metrics *metrics);

// Whether a list of these metrics has a row for this one.
bool metric_is_listed(const Metrics *metrics, Metric metric);
// Its value as a whole number. False if it is unknown, or of another format.
bool metric_count(const Metrics *metrics, Metric metric, uint64_t *count);
// "12,288", "93.8%" or "unknown".
ShortText metric_text(const Metrics *metrics, Metric metric);
ShortText metric_value_text(MetricFormat format, double value);
ShortText count_text(uint64_t count);

// False where bubbles are only the cycles in which every warp is known to be stalled, or are unknown.
bool metrics_see_issues(const Metrics *metrics);

// Lists the states whose share is above 0, largest first, and returns how many.
size_t states_by_share(const double shares[STATE_COUNT], WarpState order[STATE_COUNT]);
// The stall with the largest of these shares or counts; STATE_UNUSED if there is none.
WarpState states_main_stall(const double shares[STATE_COUNT]);
// The same among the stalls at a full unit or queue.
WarpState states_main_queue(const double shares[STATE_COUNT]);
// Reads after "stalled on": "memory (long scoreboard)".
void state_say_stall(WarpState stall, Buffer *out);
// The same in a run that may be known to have no shared memory.
const char *metrics_awaited(const Metrics *metrics, WarpState stall);
void metrics_say_stall(const Metrics *metrics, WarpState stall, Buffer *out);
// For a table: "memory (long_scoreboard)".
ShortText state_with_family(WarpState state);

// Warp-cycles spent at an instruction: as the next to issue, which is where a profiler puts them.
typedef struct InstructionTotals {
    uint32_t instruction;
    uint64_t issues;
    uint64_t state_cycles[STATE_COUNT];
    uint64_t stall_cycles;
    WarpState main_stall;   // STATE_UNUSED if it never stalled
    uint64_t caused_cycles; // stalls of other instructions that waited for this one
} InstructionTotals;

InstructionTotals timeline_instruction_totals(const Timeline *timeline, uint32_t instruction);

typedef enum HotspotOrder {
    HOTSPOTS_STALLED, // instructions, by stall_cycles
    HOTSPOTS_CAUSES,  // instructions, by caused_cycles
} HotspotOrder;

// Fills in the worst, worst first, leaving out those at 0, and returns how many.
size_t timeline_hotspots(const Timeline *timeline, HotspotOrder order, InstructionTotals *worst,
                         size_t capacity);
