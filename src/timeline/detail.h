// Everything about one warp in one cycle: why it waits, its scoreboard, lanes and registers.
// A plain value without pointers. A trace fills only what its rows tell.
#pragma once

#include "base/buffer.h"
#include "base/units.h"
#include "program/program.h"
#include "timeline/span.h"

enum {
    DETAIL_NAME_SIZE = 24,
    DETAIL_MAX_PENDING = 32,
    DETAIL_MAX_REGISTERS = 96,
    DETAIL_MAX_BLOCK_WARPS = 64,
};

typedef enum Answer { ANSWER_UNKNOWN, ANSWER_YES, ANSWER_NO } Answer;

typedef enum CauseKind {
    CAUSE_UNSTATED, // a trace gives only the state, and perhaps the producer
    CAUSE_READ_AFTER_WRITE,
    CAUSE_WRITE_AFTER_WRITE,
    CAUSE_WRITE_AFTER_READ,
    CAUSE_SCOREBOARD,  // on the compiler's orders, with no register in common
    CAUSE_STALL_COUNT, // likewise
    CAUSE_BRANCH,
    CAUSE_FETCH,
    CAUSE_CONSTANT,
    CAUSE_INDEXED_CONSTANT,
    CAUSE_DRAIN,
    CAUSE_FENCE,
    CAUSE_SLEEP,
    CAUSE_BARRIER,
    CAUSE_UNIT,
    CAUSE_MBARRIER, // its producer is the arrival or copy that ends the phase, once that has issued

    CAUSE_STAMP, // a GPU took longer to get here than all that the model knows of explains
} CauseKind;

// Where a result comes from, or what holds it up most.
typedef enum Served {
    SERVED_NOWHERE,
    SERVED_QUEUE,
    SERVED_BANKS_IN_CONFLICT,
    SERVED_CONSTANT_IN_TURN,
    SERVED_L1,
    SERVED_L1_FILL,
    SERVED_L2,
    SERVED_DRAM,
    SERVED_DRAM_QUEUE,
    SERVED_ATOMIC_IN_TURN,
    SERVED_BEHIND_ATOMICS,
    SERVED_MBARRIER,
    SERVED_REMOTE,
    SERVED_COUNT
} Served;
// Something that a warp waits for, or would if it needed it.
typedef struct Wait {
    CauseKind kind;
    WarpState state;                 // the stall that it causes
    Register reg;                    // of a dependence, or REGISTER_NONE
    char resource[DETAIL_NAME_SIZE]; // to show: "R1", "SB2", "FP64 pipe"; may be empty
    Served served;
    // The issue that causes it: another warp's for a busy unit, and for a barrier that which opens it.
    uint32_t producer; // instruction index, or ID_NONE
    SlotId producer_slot;
    uint32_t remote_block; // 1 + the block of the cluster that issued it, if that is another; else 0
    Cycle issued;          // or CYCLE_NONE
    Cycle ready;           // the first cycle that it no longer holds up, or CYCLE_NONE
} Wait;

typedef enum AccessSpace {
    ACCESS_NONE,
    ACCESS_GLOBAL,
    ACCESS_LOCAL,
    ACCESS_SHARED,
    ACCESS_CONSTANT
} AccessSpace;

// A warp's memory instruction, lane by lane.
typedef struct AccessDetail {
    AccessSpace space;
    uint32_t instruction;
    Cycle issued;
    uint32_t first_lane; // of the 32 that the next three are of
    uint32_t mask;       // lanes that take part
    uint32_t known;      // those whose address is known; the others' are assumed
    uint64_t addresses[WARP_LANES];
    uint32_t bytes; // per lane
    bool is_store;
    bool is_atomic;
    uint32_t banks;        // shared: how many, of 4 bytes each
    uint32_t sector_bytes; // global and local
    uint32_t cost;         // passes (shared, constant) or sectors (global, local)
    uint32_t ideal_cost;   // the least that so many bytes could cost
} AccessDetail;

// Barriers beyond those that code can name.
enum { WARPGROUP_WARPS = 4, MOST_WARPGROUPS = 8 };
enum {
    NUMBERED_BARRIERS = 16,
    BARRIER_OF_CLUSTER = NUMBERED_BARRIERS,
    BARRIER_OF_WARPGROUP,
    BARRIER_COUNT = BARRIER_OF_WARPGROUP + MOST_WARPGROUPS
};

// "barrier 3", "the cluster's barrier".
ShortText barrier_name(uint32_t number);

// The barrier at which warps of this block wait. Bit N of each set is warp N of the block.
typedef struct BarrierDetail {
    bool in_use;
    uint32_t number;
    uint32_t threads_arrived;
    uint32_t threads_expected;
    uint64_t arrived;
    uint64_t late;
    uint64_t exited;
} BarrierDetail;

typedef struct MbarrierDetail {
    bool is_numbered; // as in a sketch; else it goes by its address
    uint32_t address, phase;
    int32_t arrivals, bytes; // that its present phase still lacks
} MbarrierDetail;

// "the mbarrier at 0x400, which lacks 2 arrivals"
void mbarrier_say_lack(const MbarrierDetail *mbarrier, Buffer *out);

typedef struct RegisterDetail {
    char name[8];   // "R4", "P0", "UR6"
    uint32_t known; // lanes whose value is known
    uint32_t values[WARP_LANES];
} RegisterDetail;

typedef struct WarpDetail {
    WarpCell cell;
    Answer conditions[CONDITION_COUNT]; // ANSWER_YES: met, so it does not hold the warp
    Wait waits[CONDITION_COUNT];        // for each that is ANSWER_NO
    Wait cause;                         // the wait that gives a stalled cell its state

    bool has_scoreboard;
    Wait pending[DETAIL_MAX_PENDING]; // results in flight, oldest first
    uint32_t pending_count;

    bool has_lanes;
    LaneMask existing_lanes; // threads that the warp was launched with; 0 (as is the next) for a trace
    LaneMask live_lanes;     // those that have not exited
    LaneMask active_lanes;   // those on the path that runs now

    AccessDetail access; // the latest that it issued, in this cycle or before
    BarrierDetail barrier;
    MbarrierDetail mbarrier; // for CAUSE_MBARRIER

    RegisterDetail registers[DETAIL_MAX_REGISTERS]; // those with a known lane
    uint32_t register_count;
} WarpDetail;

// Nothing known: an unused cell, every index ID_NONE, every cycle CYCLE_NONE.
void detail_clear(WarpDetail *detail);

// A wait with no resource, producer or cycles.
Wait wait_unknown(WarpState state);
