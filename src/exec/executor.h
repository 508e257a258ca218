// What instructions do, apart from when they do it. The model decides when a warp issues; an executor
// says what follows from the issue. There is one for sketches, one for SASS and one for Accel-Sim's
// instruction traces.
//
// All that changes during a run lives in the Pages, so an executor is constant once made. The model
// replays from forks, and to learn which data blocks share it also runs other SMs' blocks on a fork,
// warp by warp and without regard to barriers.
#pragma once

#include "base/error.h"
#include "exec/pages.h"
#include "gpu/launch.h"
#include "program/program.h"
#include "settings/settings.h"
#include "timeline/detail.h"

enum { EXECUTOR_LANES = 32 };

// Above its offset, a shared address has the rank of a block of the cluster.
enum { SHARED_RANK_SHIFT = 24, SHARED_OFFSET_MASK = (1 << SHARED_RANK_SHIFT) - 1 };

// In place of an instruction's index: every thread of the warp has ended.
#define EXECUTOR_DONE UINT32_MAX

// What an executor is made for. All of it outlives the executor.
typedef struct {
    const Program *program;
    const Launch *launch;
    Pages *pages; // where the executor adds its pages
    // The SMs of a cluster each have an equal run of these, and its blocks take the same place in each run.
    uint32_t warp_slots;  // WarpPlace.slot is below this
    uint32_t block_slots; // and WarpPlace.block_slot below this
    uint32_t sm, sm_count;
} ExecutorSetup;

typedef struct {
    uint32_t slot;       // in the first SM, this is %warpid
    uint32_t block_slot; // which of the resident blocks' places its block has
    uint64_t block;      // in the grid, x fastest
    uint32_t warp;       // in the block
    LaneMask lanes;      // the mask of the threads that exist
} WarpPlace;

typedef enum {
    EFFECT_NONE,
    EFFECT_JUMP,   // control leaves the straight line: a taken branch, call, return or change of path
    EFFECT_ACCESS, // a load, store or atomic, or a constant load with an address in a register
    EFFECT_INDEXED_CONSTANT, // a uniform instruction reads the constant whose offset is in `access`
    EFFECT_BARRIER,          // arrives at a block barrier and waits there
    EFFECT_BARRIER_ARRIVE,   // arrives and goes on
    EFFECT_CLUSTER_ARRIVE,
    EFFECT_CLUSTER_WAIT, // until all warps of the cluster have arrived as often as this one
    EFFECT_SLEEP,
    EFFECT_PRINT,    // the lanes in `access` call printf
    EFFECT_MBARRIER, // each lane in `access` does `mbarrier` to the one at its address
    EFFECT_BULK_COPY,
} EffectKind;

typedef enum {
    ACCESS_LOAD,
    ACCESS_STORE,
    ACCESS_ATOMIC,
    ACCESS_COPY, // cp.async, from these global addresses to shared memory
} AccessKind;

typedef struct {
    // For a generic address, the space that it falls in. Local addresses are offsets in the thread's own
    // memory; the model interleaves the lanes.
    AccessSpace space;
    AccessKind kind;
    bool is_remote;     // some lane reaches the shared memory of another block of the cluster
    uint8_t first_lane; // of the warp, which is lane 0 here
    uint32_t width;     // bytes a lane: 1 to 16
    uint32_t lanes;     // those that access memory (ldmatrix: those that give a row of 16)
    uint32_t assumed;   // those whose address is not known; the model clears it before each call
    uint64_t addresses[EXECUTOR_LANES]; // valid for `lanes`; where one is unknown, what the executor assumes
    uint8_t ranks[EXECUTOR_LANES];      // of those blocks, if it is remote
} Access;

typedef enum {
    MBARRIER_INIT,
    MBARRIER_DECLARE, // the same, unless it is in use already
    MBARRIER_ARRIVE,
    MBARRIER_ARRIVE_WITH_COPIES, // once the warp's cp.async so far are done
    MBARRIER_TEST,               // the executor answers yes, and the model takes that back if it is wrong
    MBARRIER_WAIT,
} MbarrierAction;

enum { PARITY_UNKNOWN = 2 };

typedef struct {
    MbarrierAction action;
    uint32_t arrivals;  // or those that it is to expect
    int32_t bytes;      // more that it is to expect
    bool drops;         // later phases expect so many arrivals fewer
    uint8_t parity;     // of the phase that is waited for, or of the first
    bool may_be_remote; // its address names the block
} MbarrierUse;

enum { BULK_OUTER_SIDES = 4 };

typedef struct {
    uint64_t address, bytes;
} Tensor;

// Rows of global memory that the tensor memory accelerator moves, without those that lie outside their
// tensor.
typedef struct {
    AccessKind kind; // ACCESS_COPY for a load, and ACCESS_LOAD for a prefetch
    uint64_t address;
    uint32_t row_bytes;
    uint32_t counts[BULK_OUTER_SIDES];
    uint64_t strides[BULK_OUTER_SIDES];
    Tensor tensor;      // that it is a part of, if it has a map
    uint32_t most_rows; // it ends after so many, unless this is 0
    uint32_t bytes;     // in shared memory; 0 if unknown
    uint32_t mbarrier;  // of a load
    uint32_t ranks;     // the blocks of the cluster that get it, unless it `stays` in its own
    bool stays;
    bool arrives; // it also counts as an arrival, which expects its bytes
} BulkCopy;

// Before each call the model sets `kind` to EFFECT_NONE, and clears `assumption` and `guarded_off`.
typedef struct {
    uint32_t next; // the instruction that the warp issues next, or EXECUTOR_DONE
    LaneMask mask; // the lanes on the path that issued, whatever their guard predicate says
    EffectKind kind;
    // A sentence on what had to be assumed, or is undefined, here. It lasts as long as the executor; the
    // model lists each once, behind the place of the first instruction that gave it.
    const char *assumption;
    uint32_t stake;           // about how many instructions' worth of time rides on it
    uint32_t guarded_off;     // lanes of `mask` whose guard is false
    uint32_t barrier;         // below BARRIER_COUNT
    uint32_t barrier_threads; // how many it waits for; 0: all of the block that have not exited
    uint32_t sleep_ns;
    bool draws_work; // from a counter that all SMs share; the model clears this
    Access access;
    Access target; // of an ACCESS_COPY, in shared memory; without lanes if the executor cannot say
    MbarrierUse mbarrier;
    BulkCopy bulk;
    Access upper; // of the lanes from 32 on, in a warp that has them
} Effect;

enum {
    STAKE_NONE = 0, // it is nearly always right, or costs the same either way
    STAKE_SLIGHT = 1,
    STAKE_NEAR_ACCESS = 8,     // the passes that a conflict could add
    STAKE_FAR_ACCESS = 64,     // and scattered sectors
    STAKE_DECISIVE = INT32_MAX // a loop's length, or a mechanism that the model leaves out
};

static inline void effect_assume(Effect *effect, uint32_t stake, const char *sentence)
{
    effect->assumption = sentence;
    effect->stake = stake;
}

// Which way a GPU was seen to go at a branch or an exit.
typedef enum { STEER_FREELY, STEER_TAKEN, STEER_STRAIGHT_ON } Steering;

typedef struct Executor Executor;

// The first member of each executor's own struct.
struct Executor {
    // Starts a warp, and returns its first instruction's index in the Program, or EXECUTOR_DONE.
    // A block's warps start in order, so warp 0 resets what belongs to the block.
    uint32_t (*start)(const Executor *executor, Pages *pages, const WarpPlace *place);
    // Executes the instruction that the last call for this slot named. `cycle` is what the clock reads.
    // False, with `error` set, ends the run: a division by zero in a sketch, or a misaligned address.
    bool (*execute)(const Executor *executor, Pages *pages, uint32_t slot, uint64_t cycle, Effect *effect,
                    Error *error);
    // Adds what only the executor knows of a resident warp, such as its known registers. May be NULL.
    void (*describe)(const Executor *executor, const Pages *pages, uint32_t slot, WarpDetail *detail);
    // Appends what a lane prints, straight after an EFFECT_PRINT.
    void (*print)(const Executor *executor, Pages *pages, uint32_t slot, uint32_t lane, Buffer *out);
    void (*free)(Executor *executor);
    // For the instruction that the warp issues next. May be NULL.
    void (*steer)(const Executor *executor, Pages *pages, uint32_t slot, Steering steering);
    // Makes a test of an mbarrier, whose result the warp has not used yet, answer no. May be NULL.
    void (*deny)(const Executor *executor, Pages *pages, uint32_t slot, uint32_t instruction);
};

// Makes the executor for a program; `settings` holds its `args` and lets. NULL, with `error` set, on failure.
typedef Executor *ExecutorMaker(const ExecutorSetup *setup, const Settings *settings, Error *error);
