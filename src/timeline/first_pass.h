// The one pass over a whole run: its totals, those of each instruction, and the pyramid.
#pragma once

#include "timeline/lateness.h"
#include "timeline/pyramid.h"

// The sums of a row's scheduler and block, as they were when it was last counted.
typedef struct RowCharges {
    uint64_t bubble_parts, lateness;
    BlockWait *block; // of its warp, or of its last
} RowCharges;

// What a later `repeat` counts from.
typedef struct PassMark {
    RunTotals run;
    InstructionTally *instructions;
} PassMark;

typedef struct FirstPass {
    ChangeSink sink; // first, so that the sink is the first pass
    Tally tally;
    Pyramid pyramid;
    InstructionTally *instructions; // see first_pass_instruction
    uint32_t instruction_count;
    ChangeSet changed; // since the last milestone
    uint64_t changes;
    RowCharges *charges; // by row
    BlockWait *blocks;
    uint8_t charge_of[STATE_COUNT];
    PassMark marks[MARK_LEVELS];
    RunTotals repeated;

    // The model is costly to replay, so its milestones stand on round cycles, where columns end. A stored
    // run may be dense here and empty for 10^12 cycles there, so its milestones go by changes.
    bool spaced_by_changes;
    uint64_t spacing;
    Cycle due_cycle;
    uint64_t due_changes;

    Cycle start; // the first active cycle; only once the pyramid has a milestone
    uint32_t resident;
    Cycle resident_since;
    Cycle last_active_end;
    uint64_t sm_active_cycles;
    uint32_t peak_warps;
    uint64_t longest_bubble;
    uint32_t slots_used[TIMELINE_MAX_SCHEDULERS];
} FirstPass;

// The first pass must stay where it is.
void first_pass_init(FirstPass *pass, const RunFacts *facts, bool stored);
void first_pass_free(FirstPass *pass);

// Brings every total up to `cycle`, before which all changes have been emitted.
void first_pass_settle(FirstPass *pass, Cycle cycle);

RunTotals first_pass_totals(const FirstPass *pass);

// Settles, and ends the runs of bubbles that are still open.
void first_pass_finish(FirstPass *pass, Cycle end);

// ID_NONE is -1: an entry before the first stands for cells without an instruction.
static inline InstructionTally *first_pass_instruction(const FirstPass *pass, uint32_t instruction)
{
    return &pass->instructions[(int32_t)instruction];
}
