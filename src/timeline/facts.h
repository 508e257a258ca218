// What is known of a run apart from its spans.
#pragma once

#include "base/buffer.h"
#include "base/units.h"
#include "program/program.h"
#include "timeline/findings.h"
#include "timeline/gauges.h"
#include "timeline/span.h"

enum { TIMELINE_MAX_SCHEDULERS = 64, TIMELINE_MAX_ROWS = 4096 };

// Where figures come from: the "source" of every screen, report and export.
typedef enum Provenance {
    PROVENANCE_MODEL,
    PROVENANCE_MEASURED,
    PROVENANCE_SAMPLED,
    PROVENANCE_DRAWN,
    PROVENANCE_STAMPED, // measured too, with every issue between the stamps inferred
    PROVENANCE_COUNT
} Provenance;

const char *provenance_name(Provenance provenance);

// False for measured and sampled runs, which see only some of the issues.
bool provenance_sees_every_issue(Provenance provenance);

// Empty for EVIDENCE_UNSTATED.
const char *evidence_name(Evidence evidence);

typedef struct InstructionLabel {
    const char *opcode; // "LDG.E.128", or a trace's label; never NULL
    const char *text;   // the opcode and its operands; never NULL
    const char *file;   // source file, or NULL
    uint32_t line;      // from 1; 0 if not known
    bool has_pc;
    uint8_t short_wait; // from short_wait_family
    uint64_t pc;
} InstructionLabel;

// The StateFamily of an ambiguous stall that this opcode causes; FAMILY_SHARED for the state's own.
uint8_t short_wait_family(const char *mnemonic);

// Sums over the run so far, all uint64_t. A ratio whose divisor is 0 is reported as unknown.
typedef struct RunCounts {
    uint64_t instructions;  // warp instructions issued
    uint64_t lane_issues;   // those of them whose lanes are known
    uint64_t active_lanes;  // summed over lane_issues
    uint64_t load_requests; // global loads
    uint64_t load_sectors;
    uint64_t store_requests, store_sectors;
    uint64_t shared_requests;
    uint64_t shared_passes;
    // What the same bytes would cost at best; 0 if a trace does not say.
    uint64_t least_load_sectors, least_store_sectors, least_shared_passes;
    // Cycles for which each resource was busy: on the scheduler that used it most, and summed over the
    // schedulers.
    uint64_t most_busy[RESOURCE_COUNT], busy[RESOURCE_COUNT];
} RunCounts;

// What the model counts for each instruction, over the run so far. Every field is a uint64_t sum.
typedef struct InstructionCounts {
    uint64_t guarded_lanes; // on the path, but with a false guard
    uint64_t global_requests, sectors, least_sectors;
    uint64_t shared_requests, passes, least_passes;
    uint64_t local_requests;
    uint64_t l1_reads, l1_hits;            // sectors
    uint64_t l2_accesses, l2_misses, dram; // this SM's share of them, in COUNT_PARTS of a sector
    uint64_t latency, queued;              // cycles until its accesses were done; of those, in queues
    uint64_t demand[RESOURCE_COUNT];       // what it took of each, in that resource's own measure
} InstructionCounts;

enum { COUNT_PARTS = 4096 };

// The launch, of which a run shows one SM. All 0 but on the model.
typedef struct LaunchFacts {
    uint64_t cycles; // of the busiest SM; 0 until the launch has ended
    uint32_t busiest_sm;
    double scale; // the launch's work over this SM's
    uint64_t blocks;
    uint32_t sms, busy_sms, blocks_per_sm;
    bool is_uneven; // its blocks do unequal work
    bool is_extrapolated;
    bool has_shared_fp64;                 // see gpu/timing.h
    double clock_hz;                      // 0 for a machine without one
    double dram_bytes_a_cycle;            // at its peak; 0 is no limit
    double flops_a_cycle[RESOURCE_COUNT]; // of each pipe, on all SMs; 0 if it does none
} LaunchFacts;

// Adds `times` more of what a struct of uint64_t sums has gained since it was `then`.
void sums_repeat(void *sums, const void *now, const void *then, size_t bytes, double times);

// Owned by the source. The first group is fixed; the second may grow as the run advances.
typedef struct RunFacts {
    Provenance provenance;
    const char *gpu; // each of these four may be NULL
    const char *kernel;
    const char *policy;
    const char *credit;
    uint32_t sm;
    int warp_size;
    uint32_t schedulers;               // 1 to TIMELINE_MAX_SCHEDULERS
    uint32_t slots;                    // per scheduler; at most TIMELINE_MAX_ROWS in the SM
    uint32_t sm_slots;                 // if not schedulers x slots, as on an invented machine; else 0
    const uint32_t *scheduler_numbers; // what a trace calls each; NULL: its index
    const uint32_t *slot_numbers;
    const InstructionLabel *instructions; // a model's are its program's, index for index
    uint32_t instruction_count;
    const Program *program; // NULL for a trace

    RunCounts counts;
    const InstructionCounts *instruction_counts; // by instruction; NULL for a trace
    LaunchFacts launch;
    const Gauges *gauges; // NULL but on the model, running freely
    double slowdown;      // by which stamps stretched a run of PROVENANCE_STAMPED

    uint64_t repeated_cycles; // that the totals count, but that were not run
    Doubts doubts;
    Notes assumptions;
    Notes warnings;
    Findings findings;
    const char *deadlock; // who waits for what, or NULL; the run's last cycle shows it
    bool hit_cycle_limit; // the `cycles` setting ended the run
    // The unit nearest to its limit ("DRAM bandwidth", "the FP64 pipe"), or NULL if that is not known,
    // and the cycles for which it was busy.
    const char *busiest_unit;
    uint64_t busiest_unit_cycles;
} RunFacts;

// Slots are numbered through the SM as the hardware's warp ids are: round the schedulers.
static inline uint32_t facts_row(const RunFacts *facts, SlotId id)
{
    return id.slot * facts->schedulers + id.scheduler;
}

static inline SlotId facts_slot_of_row(const RunFacts *facts, uint32_t row)
{
    return (SlotId){row % facts->schedulers, row / facts->schedulers};
}

static inline uint32_t facts_row_count(const RunFacts *facts)
{
    return facts->schedulers * facts->slots;
}

// The numbers to show.
uint32_t facts_scheduler_number(const RunFacts *facts, uint32_t scheduler);
uint32_t facts_slot_number(const RunFacts *facts, uint32_t slot);

// NULL for ID_NONE.
const InstructionLabel *facts_instruction(const RunFacts *facts, uint32_t index);
// The opcode without its modifiers, "LDG"; "" for ID_NONE.
ShortText facts_opcode_label(const RunFacts *facts, uint32_t instruction);
// "W3", or "B2 W3" outside block 0; "" where the warp is not known.
ShortText warp_cell_label(const WarpCell *cell);

// The state's family, set right by what the warp waits for.
static inline StateFamily facts_family(const RunFacts *facts, const WarpCell *cell)
{
    StateFamily family = state_family(cell->state);
    if (!state_is_ambiguous(cell->state))
        return family;
    uint32_t cause = cell->state == STATE_SHORT_SCOREBOARD ? cell->waits_for : warp_cell_shown(cell);
    StateFamily own = cause < facts->instruction_count ? facts->instructions[cause].short_wait : family;
    return own == FAMILY_SHARED ? family : own;
}
