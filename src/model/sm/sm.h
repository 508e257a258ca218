// The state of one SM, and the steps that the parts of the model take on it.
//
// When an instruction issues, the model works out at once when its result arrives and when its warp may go
// on. A warp therefore needs attention only at a few cycles, which it books in a timer wheel.
#pragma once

#include "model/guesses.h"
#include "model/mistakes.h"
#include "model/sm/lsu.h"

// What can hold a warp, whatever its scheduler does. Of several, the first gives the state.
typedef enum {
    HOLD_ISSUE, // its own instruction is still in the issue slot
    HOLD_BARRIER,
    HOLD_PAUSE, // asleep, or at a fence
    HOLD_BRANCH_LEAD,
    HOLD_BRANCH,
    HOLD_FETCH,
    HOLD_DRAIN,
    HOLD_STALL_COUNT, // this and the next are the common ones
    HOLD_DEPENDENCY,
    HOLD_CONSTANT,
    HOLD_STAMP, // a GPU issued it no sooner
    HOLD_COUNT
} Hold;

enum {
    NO_BARRIER = 0xff,
    SCOREBOARD_GROUP_MMA = SCOREBOARD_COUNT, // wgmma's groups, which DEPBAR-like waits count too
    SCOREBOARD_HISTORY = 16,
    MBARRIERS = 128, // of a block
    QUEUE_MAX_DEPTH = 64,
    WHEEL_CYCLES = 64,
    WHEEL_SETS = WHEEL_CYCLES + 1,
};

// A result on its way, to a register or a scoreboard.
typedef struct {
    Cycle ready;
    Cycle issued;
    uint32_t producer;
    uint16_t resource; // a register's number in the plan, or REGISTER_COUNT + a scoreboard's
    uint8_t state;     // WarpState
    uint8_t source;    // Served
} Pending;

typedef struct {
    Cycle cycle;
    uint32_t instruction, row;
    uint32_t remote_block; // as Wait has it
} Issue;

// A test of an mbarrier that has yet to be answered, or the last one that was.
typedef struct {
    uint8_t
        awaited[SCOREBOARD_COUNT]; // by the scoreboard that holds the answer: 1 + the mbarrier's index, or 0
    uint8_t last;                  // 1 + the index of the one that it waited for last
    Issue cause;                   // the arrival or copy that ended that wait
    uint8_t arrived_at;            // 1 + the index of the one at which it arrived last
    uint32_t arrived_phase;
    uint32_t failed_test; // 1 + the instruction of its last test, if the answer was no
} MbarrierWaits;

// Where a warp stands among its stamps.
typedef struct {
    uint32_t next, end;  // in the stamps' items
    bool is_cut;         // some before the last were dropped
    bool is_at_stamp;    // the one before `next` is that of its next instruction
    bool has_waited_far; // since its last stamp, at an instruction without one
    // One of the stalls since its last stamp, and how long they all took.
    uint8_t state;
    uint32_t producer;
    Cycle waited;
    Cycle held_until; // by holds of its own, before its next issue
} Pin;

typedef struct {
    WarpCell cell; // as last emitted
    uint32_t next; // instruction, or EXECUTOR_DONE
    uint32_t last; // the one that it issued last, or ID_NONE
    Cycle last_issued;
    uint64_t rank; // the policy prefers the least
    uint64_t issues;
    uint64_t last_issue; // it ends after so many, as the rest of its loop is extrapolated; or 0
    Cycle until[HOLD_COUNT];
    Cycle rare_until; // the latest of all but the common ones
    Cycle wake;       // where its timer is beyond the wheel
    Pending dependency;
    Pending scoreboards[SCOREBOARD_COUNT];
    Cycle deadline; // for its next issue, if it is to reach its next stamp in time; else CYCLE_NONE
    Pin pin;

    Cycle barrier_from; // when its barrier starts to hold it; CYCLE_NONE while that is put off
    Cycle barrier_issued;
    uint32_t barrier_instruction;
    Issue barrier_cause; // the arrival or exit that opened it; until then, its own arrival
    Cycle queued_until;  // when its latest shared access leaves its scheduler's queue
    Cycle copies_done, stores_done, drained;
    Cycle bulk_stores_done;
    MbarrierWaits mbarriers;
    Cycle slot_free; // once it has left
    LaneMask lanes;  // that exist
    uint32_t code_line;
    Cycle next_line_ready;
    uint32_t row, scheduler;
    uint32_t slot; // the executor's
    uint32_t cluster_arrivals;
    uint32_t compiled_clock;       // see retime.c
    uint32_t first_result, timers; // where its own start, in Sm's arrays
    uint64_t row_bit;              // in a set of timers
    uint16_t block_slot;
    uint8_t barrier; // at which it waits, or NO_BARRIER
    uint8_t last_barrier;
    uint8_t pause_state;
    uint8_t unit; // of `next`
    bool is_resident, is_ready, has_exited;
    bool missed_index; // the constant that holds it is one that `last` read by an index
} Warp;

// When the last few increments of each of a warp's scoreboards drop, the latest first.
typedef struct {
    Pending raised[SCOREBOARD_COUNT + 1][SCOREBOARD_HISTORY];
} ScoreboardHistory;

typedef struct {
    Cycle free;
    Cycle issued; // the latest instruction to take it
    uint32_t instruction, row;
} UnitUse;

// When each of the last `depth` entries leaves, in a ring.
typedef struct {
    Cycle leaves[QUEUE_MAX_DEPTH];
    uint32_t oldest;
    Cycle head_free;
} Queue;

typedef struct {
    Cycle wake;       // no pass is needed before this
    Cycle issue_free; // when both the issue slot and the dispatcher are
    Cycle dispatch_free;
    uint32_t first_ready, ready_count; // warps that nothing of their own holds, listed in Sm.ready
    uint32_t last_row;                 // that issued
    uint32_t resident;
    UnitUse units[UNIT_COUNT];
    Cycle fma_lite_free;
    Cycle bank_free[2], port_free;
    Cycle strained_until;                // the latest of those three
    uint32_t tensor_excess;              // hundredths of a cycle still to pay
    Cycle group_mma_end, group_turn_end; // of its wgmmas so far, and of their latest turn at the registers

    Cycle load_sampled;        // when `arithmetic_load` was worked out
    uint64_t port_load;        // of the instructions since then
    uint32_t arithmetic_load;  // in 256ths of the cycles before that
    uint32_t port_delay_carry; // 256ths of a cycle still to pay

    Queue mio, lg, group_mma;
    // It shares these with the next scheduler: the queue behind its own, and the way back from the load/store
    // unit.
    Queue pair_mio;
    Cycle return_free;
    uint64_t busy[UNIT_COUNT]; // cycles
} Scheduler;

typedef struct {
    uint16_t arrived, waiting; // warps
    uint32_t warps;            // that it asks for; 0 for the whole block
    Cycle latest;              // of the arrivals
} Barrier;

// A phase ends, as far as order goes, when the last thing that it waits for issues. Its time may lie later.
typedef struct {
    uint32_t address;
    uint32_t phase; // those that have ended
    uint32_t expected;
    int32_t arrivals, bytes; // still to come
    Cycle latest, ended;     // of what the present phase has had so far; and the end of the last phase
    Issue latest_cause, ended_cause;
} Mbarrier;

typedef struct {
    uint32_t warps, resident, live; // live: not yet exited
    Cycle free;                     // when a new block may take the place
    uint64_t instructions;          // of the warps that have left
    uint32_t mbarrier_count;
    uint32_t rank; // in its cluster
    Barrier barriers[BARRIER_COUNT];
    uint32_t cluster_phases; // that the cluster's barrier has ended
    Cycle cluster_opened;
} Block;

typedef enum { SM_RUNNING, SM_FINISHED, SM_DEADLOCKED, SM_FAILED } SmStatus;

typedef struct {
    Cycle now; // every cycle before it is done
    SmStatus status;
    Cycle end; // of the present sm_run
    uint64_t instructions, idle_lanes;
    RunCounts access_counts;
    uint64_t awake; // bit i: scheduler i may have a ready warp
    uint64_t blocks_started;
    uint64_t ended_blocks, ended_instructions;
    uint64_t instant_instructions; // of `instructions`
    uint64_t draws;                // of work, by any SM of the cluster
    Cycle far_excess; // what the stamps show that waits for far memory take beyond the model's times
    bool has_had_exit;
    uint64_t turns;                   // counts up, to rank warps
    uint64_t stamps_met, stamps_late; // that a warp came to; of those, well after their cycle

    uint32_t resident;
    uint32_t empty_blocks;    // the latest, in a row, that had nothing to issue
    uint32_t first_scheduler; // of the next block
    Cycle next_launch, launch_free;
    uint64_t wheel_used; // bit c % WHEEL_CYCLES: some timer is set for cycle c
    Cycle next_far;      // the earliest timer beyond the wheel
    Cycle barrier_free;
    Cycle bulk_free;
    uint64_t bulk_assumed_bytes;
    bool has_timed_out; // every wait for an mbarrier has, and no phase has ended since

    Cycle code_free;
    uint64_t code_lines_taken;
    Queue lg;
} SmState;

// A line of instructions.
typedef struct {
    Cycle ready;
    uint64_t stamp; // how many lines the cache had taken in, with this one; 0 if it never held it
} CodeLine;

typedef struct {
    Access access;
    AccessCost cost;
    uint32_t instruction;
    Cycle issued;
} AccessRecord;

// Where the SM's state lies among the pages.
typedef struct {
    PageId state, schedulers, warps, blocks, ready, timers, results, stamps, history, accesses, code,
        mbarriers;
    LsuLayout lsu;
} SmLayout;

// A handle on one fork of the state.
typedef struct Sm Sm;
struct Sm {
    uint32_t id;
    // Those that run together. The first is the one that is shown, and it speaks for all: it takes their
    // blocks from the chip, and ends the run.
    Sm *cluster;
    const SmLayout *layout;
    Chip *chip;
    const Plan *plan; // the chip's, as are the pages
    Pages *pages;
    const Executor *executor; // the plan's, as are the costs
    const Cost *costs;
    const Pins *pins; // and these, for the first of the cluster
    InstructionCounts *counts;
    Census *census; // in a rehearsal
    ChangeSink *sink;
    Guesses *guesses; // these four are NULL in a replay
    Gauges *gauges;
    Checker *checker;
    Findings *findings;
    Error *error;

    SmState *state;
    Scheduler *schedulers;
    Warp *warps; // by row
    Block *blocks;
    uint16_t *ready; // rows: `slots` for each scheduler
    // For 64 rows at a time: a set for each cycle of the wheel, and one for beyond.
    uint64_t *timers;
    uint32_t set_words;
    LaneMask all_lanes;
    Effect effect;    // between issues, it has no kind, assumption or assumed lanes
    Pending *results; // for each row, the latest result of each register
    AccessRecord *accesses;
    CodeLine *code;
    Lsu lsu;
};

// sm.c
SmLayout sm_add_pages(const Plan *plan, Pages *pages);
// Points a handle that has its `id`, `cluster`, `layout` and `counts` into the chip's pages. Needed again
// after each fork of them.
void sm_attach(Sm *sm, Chip *chip);
// Makes fresh pages into an empty SM at cycle 0.
void sm_reset(Sm *sm);
// Runs the cycles before `end` on all SMs of its cluster, but stops between cycles once about so many
// instructions have issued, and after the first exit, which is the time to get the deal of blocks ready.
void sm_run(Sm *sm, Cycle end, uint64_t instruction_limit);
// False once all that is left is for warps to leave.
bool sm_has_more_to_issue(const Sm *sm);
RunCounts sm_counts(const Sm *sm);

// scheduler.c
// Issues one ready warp if it can, or several where they take no cycles, and emits the states of the other
// ready ones. Sets `wake` to when that may next come out differently.
void scheduler_step(Sm *sm, Scheduler *scheduler);
// For a warp that starts now.
uint64_t scheduler_first_rank(Sm *sm, uint32_t warp_in_block);
// For a warp that jumps. Without `block_turns`, this and the next do nothing.
void warp_yield_turn(Sm *sm, Warp *warp);
// For one that has filled the load/store queue: the warps that wait for room there take turns.
void warp_give_way(Sm *sm, Warp *warp);
// The stall that the scheduler's own state gives a ready warp, or STATE_NOT_SELECTED.
WarpState scheduler_obstacle(const Sm *sm, const Scheduler *scheduler, const Warp *warp, Cycle cycle);

// dispatch.c
// The instruction that the warp has just issued keeps the scheduler from its next for so many cycles.
void scheduler_stall_dispatch(Sm *sm, Scheduler *scheduler, const Warp *warp, Cycle cycles);
// While a wgmma runs: if it is that one's turn at the register file, closes the units that need it.
void scheduler_yield_ports(const Sm *sm, Scheduler *scheduler);
// How much of `most_cycles` the scheduler's recent arithmetic costs an instruction that yields to it.
uint32_t scheduler_port_delay(const Sm *sm, Scheduler *scheduler, uint32_t most_cycles);

// effects.c
// Finishes an issue that has executed and taken its unit: times its results, applies and clears `sm->effect`,
// sets what holds the warp's next instruction, emits the issue and books the warp's next visit.
void warp_follow_issue(Sm *sm, Warp *warp, const Cost *cost);

// retime.c
// For a warp that has issued and noted its results: fits the wait of its next instruction to the latencies.
void warp_retime(Sm *sm, Warp *warp);

// pinned.c: for a run that is held to a GPU's stamps.
void warp_start_pin(Warp *warp, const StampedWarp *stamped);

// When a warp that has exited leaves: as modelled, but in time for the next that had its slot.
Cycle warp_pinned_drain(const Sm *sm, const Warp *warp, Cycle modelled);
// Whether the GPU's warp ended long ago.
bool warp_is_lost(const Sm *sm, const Warp *warp);
// Fits the holds of a prepared warp to its next stamp, and steers it there.
void warp_pin(Sm *sm, Warp *warp);
// Emits an issue with its evidence.
void warp_emit_pinned_issue(Sm *sm, Warp *warp, Cycle due);
// As it issues, and before its holds change. Returns the cycle of this instruction's stamp, or CYCLE_NONE.
Cycle warp_pass_pin(Sm *sm, Warp *warp);

// queues.c
// Adds an entry, and returns when the queue next has room.
Cycle queue_push(Queue *queue, uint32_t depth, Cycle leaves);
// Takes the instruction that the row has just issued through the queues and the load/store unit.
Service queue_take(Sm *sm, uint32_t row, const Cost *cost, const Effect *effect);

// fetch.c: these hold a warp until it has its next instruction, which lies in another line.
void fetch_onward(Sm *sm, Warp *warp);
void fetch_jump(Sm *sm, Warp *warp, Cycle asked);

// barrier.c
// When the barrier unit deals with an arrival that reaches it at `cycle`.
Cycle barrier_take_turn(Sm *sm, Cycle cycle);
// Counts the row in, holds it unless it only arrives, and opens the barrier if it was the last.
void barrier_arrive(Sm *sm, uint32_t row, const Effect *effect, Cycle arrival);
// For a warp that its barrier has yet to hold, once its next instruction is known.
void barrier_end_deferral(Sm *sm, Warp *warp);
// Barriers no longer wait for this warp, which may open some.
void barrier_note_exit(Sm *sm, Warp *warp);
uint32_t barrier_warps_needed(const Block *block, const Barrier *barrier);
// Its counts. For the cluster's, `waiting` is of this block alone.
Barrier barrier_as_seen(const Sm *sm, uint32_t block_slot, uint32_t number);
// Who waits for what, in a sentence that the caller frees.
char *barrier_describe_deadlock(const Sm *sm);
// Holds the warp, which has just issued, at that barrier.
void barrier_hold(Sm *sm, Warp *warp, uint32_t number);
// Lets the block's warps there go on at `opens`.
void barrier_release(Sm *sm, uint32_t block_slot, uint32_t number, Cycle opens, Issue cause);

// cluster.c
// The SM that runs the block of that rank in the warp's cluster, in the same block slot.
Sm *cluster_sm_of(const Sm *sm, const Warp *warp, uint32_t rank);
// The warp's last issue, as a warp of `viewer` sees it.
Issue cluster_issue_of(const Sm *sm, const Warp *warp, const Sm *viewer);
void cluster_arrive(Sm *sm, Warp *warp);
void cluster_wait(Sm *sm, Warp *warp);
// Ends the phase of the cluster's barrier if no other warp is still to arrive.
void cluster_try_opening(Sm *sm, const Warp *opener);
// Counts the warps of the cluster that have not exited, and those of them that have arrived.
void cluster_count(const Sm *sm, uint32_t block_slot, uint32_t *live, uint32_t *arrived);

// mbarrier.c
// Applies the effect. A test's answer comes at `service->done`, which is CYCLE_NONE while that is not known.
void mbarrier_apply(Sm *sm, Warp *warp, const Effect *effect, Service *service);
// For a bulk load by the warp, which lands in `target` at `cycle`.
void mbarrier_deliver(Sm *sm, Warp *warp, const BulkCopy *copy, Sm *target, Cycle cycle);
// What it still expects, or 0.
uint32_t mbarrier_bytes_due(Sm *sm, const Warp *warp, uint32_t address);
// When nothing else is left to happen: lets waits time out. False if that leads nowhere.
bool mbarrier_break_deadlock(Sm *sm);
// The one whose answer the warp's next instruction waits for, or NULL.
const Mbarrier *mbarrier_awaited(const Sm *sm, const Warp *warp);

// async.c
void bulk_start(Sm *sm, Warp *warp, const BulkCopy *given, const Service *service);
void group_mma_start(Sm *sm, Warp *warp, const Cost *cost, Service *service);

// blocks.c
// Takes from the chip and starts as many clusters as can start in this cycle. Sets `next_launch`.
void blocks_launch(Sm *sm);
// Empties the slot of a warp that has exited and drained. The last warp of the last block ends the run.
void warp_leave(Sm *sm, uint32_t row);

// busy.c: sets `busy` and `most_busy`.
void sm_count_busy(const Sm *sm, RunCounts *counts);
// Closes the open step of its gauges.
void sm_read_gauges(const Sm *sm);

// explain.c: for the cycle that has just run.
void sm_explain(const Sm *sm, uint32_t row, Cycle cycle, WarpDetail *detail);

// For all but the common holds.
static inline void warp_hold_until(Warp *warp, Hold hold, Cycle cycle)
{
    warp->until[hold] = cycle;
    if (cycle > warp->rare_until)
        warp->rare_until = cycle;
}

// Has the warp looked at again in `cycle`, which is after the present one.
static inline void sm_set_timer(Sm *sm, Warp *warp, Cycle cycle)
{
    SmState *state = sm->state;
    if (cycle - state->now < WHEEL_CYCLES) {
        state->wheel_used |= 1ULL << cycle % WHEEL_CYCLES;
        sm->timers[warp->timers + cycle % WHEEL_CYCLES] |= warp->row_bit;
    } else {
        // A warp has one far timer. It keeps the earlier, and books the other when that fires.
        uint64_t *far = &sm->timers[warp->timers + WHEEL_CYCLES];
        if (!(*far & warp->row_bit) || cycle < warp->wake)
            warp->wake = cycle;
        state->next_far = cycle < state->next_far ? cycle : state->next_far;
        *far |= warp->row_bit;
    }
}

// Ends the run with the present cycle.
static inline void sm_stop(Sm *sm, SmStatus status)
{
    sm->cluster->state->status = sm->state->status = status;
    sm->cluster->state->end = sm->state->now + 1;
}

static inline void warp_emit_issue(Sm *sm, Warp *warp)
{
    warp->cell.state = STATE_SELECTED;
    warp->cell.instruction = warp->last;
    warp->cell.waits_for = ID_NONE;
    sm->sink->change(sm->sink, sm->state->now, warp->row, &warp->cell);
}

// Emits a state other than `selected`, unless nothing has changed.
static inline void warp_emit(Sm *sm, Warp *warp, WarpState state, uint32_t waits_for)
{
    if (warp->cell.state == state && warp->cell.waits_for == waits_for)
        return;
    warp->cell.state = (uint8_t)state;
    warp->cell.waits_for = waits_for;
    warp->cell.instruction = warp->next == EXECUTOR_DONE ? warp->last : warp->next;
    sm->sink->change(sm->sink, sm->state->now, warp->row, &warp->cell);
}

static inline Pending *warp_results(const Sm *sm, uint32_t row)
{
    return &sm->results[sm->warps[row].first_result];
}
