// Private to the SASS executor: the state of warps and blocks, and one instruction's view of it.
#pragma once

#include "exec/executor.h"
#include "exec/sass/operation.h"

#define ALL_LANES UINT32_MAX
#define FOR_EACH_LANE(lane, mask)                                                                            \
    for (uint32_t lane##_rest = (mask), lane; lane##_rest && ((lane) = first_lane(lane##_rest), true);       \
         lane##_rest &= lane##_rest - 1)

// `mask` is not 0.
static inline uint32_t first_lane(uint32_t mask)
{
    return (uint32_t)__builtin_ctz(mask);
}

// What the stand-in of an unknown value rests on, from the firmest to the weakest.
enum {
    BASIS_KNOWN,
    BASIS_CHOICE,   // known values, between which unknown data chose: the bounds of a binary search
    BASIS_ORDINARY, // ordinary reals, too, or a guess that two values differ
    BASIS_INDEX,    // integers from memory, too
};
typedef uint8_t Basis;

// One register across the lanes.
typedef struct {
    uint32_t known;  // the lanes whose value is known
    bool is_uniform; // all lanes are alike
    Basis basis;
    uint32_t lanes[WARP_LANES];
} LaneRegister;

// One predicate across the lanes. Where it is not known but `guessed`, `value` is what ordinary data would
// give.
typedef struct {
    uint32_t value, known, guessed;
} Predicate;

typedef enum { WAIT_NOTHING, WAIT_CONVERGENCE, WAIT_WARP, WAIT_BARRIER } PathWait;

// Lanes that run together.
typedef struct {
    uint32_t next; // instruction index
    uint32_t lanes;
    PathWait wait;
    uint32_t barrier; // the register of a convergence barrier, or a block barrier's number
    uint32_t awaited; // WARPSYNC's mask, or a block barrier's thread count
} Path;

enum { GUESS_COUNTERS = 32 };

typedef struct {
    WarpPlace place;
    uint32_t rank; // of its block in the cluster
    uint32_t live;
    uint32_t path_count; // the last path is the one that runs
    Path paths[WARP_LANES];
    Predicate predicates[WARP_PREDICATES];
    Basis predicate_bases[WARP_PREDICATES];
    uint32_t lost_swap;               // lanes whose latest compare-and-swap came second at its address
    uint32_t yields;                  // since paths last met
    uint32_t reductions;              // BAR.RED instructions so far
    uint32_t last_return;             // the instruction after the latest call
    uint32_t guesses[GUESS_COUNTERS]; // by a hash of the branch
    bool local_is_tracked, has_shadow;
    Steering steering;
    LaneRegister registers[];
} SassWarp;

// What BAR.RED gathers. A warp can be one ahead of the slowest, so a block has two.
typedef struct {
    uint32_t number; // the value of `reductions` that it is for
    uint32_t threads, votes;
    bool is_known, needs_all;
} Reduction;

typedef struct {
    uint32_t shared_known_end; // no byte of shared memory from here on is known
    Reduction reductions[2];
} SassBlock;

// Global memory as a whole.
typedef struct {
    uint32_t tracked_pages;
    uint64_t lost_buffers; // bit N % 64: a store to buffer N could not be tracked
    uint64_t lost_extents; // the same for a snapshot

    uint64_t heap_used;
} SassDevice;

typedef struct {
    Executor executor;
    const Program *program;
    const SassCode *code;
    const Launch *launch;
    uint32_t sm;
    uint32_t sm_warp_slots, sm_block_slots; // of one SM of the cluster
    bool reads_global;                      // else what is stored there need not be kept
    RegisterLayout layout;
    uint16_t half_used[REGISTER_UR0], half_used_count; // registers that start as known
    KnownBytes banks[CONSTANT_BANKS];                  // only bank 0 is its own
    SassOperation *operations;
    PageId first_warp, first_shadow, first_block, device;
} SassExecutor;

// One warp's execution of one instruction.
struct SassStep {
    const SassExecutor *executor;
    const SassOperation *operation;
    Pages *pages;
    SassWarp *warp;
    Effect *effect;
    uint64_t cycle;
    uint32_t index;
    uint32_t lanes;    // of the path
    uint32_t enabled;  // those whose guard is true or unknown
    uint32_t doubtful; // those whose guard is unknown
};

// A source or a result across the lanes, up to 64 bits wide.
typedef struct {
    uint32_t known;
    bool is_uniform; // lanes[0] stands for all
    uint64_t lanes[WARP_LANES];
} LaneValues;

static inline Path *running_path(SassWarp *warp)
{
    return &warp->paths[warp->path_count - 1];
}

static inline SassBlock *step_block_in(const SassStep *step, uint32_t block_slot)
{
    return pages_write(step->pages, step->executor->first_block + block_slot);
}

static inline SassBlock *step_block(const SassStep *step)
{
    return step_block_in(step, step->warp->place.block_slot);
}

static inline Predicate condition_read(const SassWarp *warp, PredicateSource condition)
{
    Predicate predicate = warp->predicates[condition.predicate];
    predicate.value ^= condition.invert ? ALL_LANES : 0;
    return predicate;
}

static inline uint32_t source_known(const SassWarp *warp, const Source *source)
{
    if (source->index == NO_REGISTER)
        return source->is_known ? ALL_LANES : 0;
    const LaneRegister *reg = &warp->registers[source->index];
    return source->words == 2 ? reg[0].known & reg[1].known : reg->known;
}

static inline void lanes_fill(uint32_t *lanes, uint32_t value)
{
    for (unsigned i = 0; i < WARP_LANES; i++)
        lanes[i] = value;
}

static inline uint64_t values_lane(const LaneValues *values, uint32_t lane)
{
    return values->lanes[values->is_uniform ? 0 : lane];
}

// Negation and absolute value are applied. Lanes outside `values->known` hold nothing of use.
void source_read(const SassWarp *warp, const Source *source, LaneValues *values);
// Gives every lane its own copy of a uniform value.
void values_spread(LaneValues *values);

// These write the enabled lanes, and leave the doubtful ones unknown.
void step_write_register(const SassStep *step, uint16_t first, unsigned words, const LaneValues *values);
void step_write(const SassStep *step, const LaneValues *values); // to the operation's result
void step_write_uniform(const SassStep *step, uint64_t value, bool is_known);
void step_write_predicate(const SassStep *step, uint8_t index, Predicate value);

// Makes all that the instruction writes unknown.
void step_forget(SassStep *step);

// The place of the block with that rank in the warp's cluster.
uint32_t step_block_slot_of(const SassStep *step, uint32_t rank);
