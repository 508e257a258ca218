// What an instruction asks of the SM, worked out once from the program and the machine.
#pragma once

#include "gpu/states.h"
#include "gpu/timing.h"
#include "program/program.h"

// What a scheduler must find free before it issues: a pipe, or room in a queue.
typedef enum {
    UNIT_NONE,
    UNIT_FP32, // where the pipe is split: the half that is free first
    UNIT_FMA_HEAVY,
    UNIT_INTEGER,
    UNIT_FP16,
    UNIT_FP64,
    UNIT_TENSOR,
    UNIT_GROUP_MMA, // the queue of wgmmas in front of the tensor pipe
    UNIT_UNIFORM,

    UNIT_SFU,
    UNIT_MIO,
    UNIT_LG,
    UNIT_COUNT
} Unit;

// Code without control bits waits for an mbarrier through this one.
enum { SCOREBOARD_MBARRIER = SCOREBOARD_COUNT - 1 };

enum { COST_FEW_REGISTERS = 3, COST_MAX_REGISTERS = 48 };

typedef struct {
    uint32_t latency;
    int32_t latency_change; // from the one that the compiler built into the stall counts
    uint32_t interval;      // for which it keeps its unit
    uint32_t issue_cycles;
    uint16_t excess;       // hundredths of a cycle on top of `interval`
    uint16_t array_cycles; // for which a wgmma reads shared memory

    uint8_t dispatch;  // cycles of the dispatch port
    uint8_t freeze;    // cycles for which it stops its scheduler's pipeline
    uint8_t port_load; // half-cycles for which its arithmetic keeps the register ports busy

    uint8_t resolve;          // cycles that it takes to resolve, if it is a branch
    uint8_t pipe;             // Pipe
    uint8_t class;            // OpcodeClass
    uint8_t unit;             // Unit
    uint8_t throttle;         // WarpState while that unit is busy
    uint8_t result_state;     // WarpState of a warp that waits for its result
    uint8_t wait_mask;        // scoreboards, by the control bits
    uint8_t stall;            // cycles until its warp's next issue, by the control bits
    uint8_t compiled_stall;   // the same, but for a supposition
    uint8_t bank_reads[2][2]; // of each register bank: after another warp's issue, and after its own warp's
    uint32_t code_line;
    bool strains_dispatch; // it takes more than a cycle of the port or a bank
    bool takes_half;       // of a split FP32 pipe
    bool raises_scoreboards;
    bool is_simple; // plain, in one issue cycle, writing one or two registers and raising no scoreboard
    bool waits_for_registers; // it has some, and no control bits speak for them
    bool waits_for_more;      // than those, or a few registers
    bool is_plain;            // arithmetic of a fixed latency
    bool is_queued;           // it goes through the queues of the load/store unit
    bool is_indirect;         // a branch to a target in a register
    bool has_own_latency;     // an override gave `latency`, so no cache or queue beyond the SM adds to it
    bool skips_l1;
    uint8_t supposed; // a bit for each SuppositionKind
    uint8_t write_count, register_count;
    // Those written, then those only read; padded to a few with the first.
    uint16_t registers[COST_MAX_REGISTERS];
    uint64_t read_mask; // bit i: it reads `registers[i]`
} Cost;

static inline bool cost_supposes(const Cost *cost, SuppositionKind kind)
{
    return cost->supposed >> kind & 1;
}

// The cost of each instruction of the program under `timing`, with the program's overrides applied. The
// caller frees the array. `capability` is the machine's, whose own timing tells what the settings changed.
Cost *costs_new(const Program *program, const Timing *timing, int capability);

// "FP64 pipe", "MIO queue".
const char *unit_name(Unit unit);
