// Special registers.
#include "base/alloc.h"
#include "base/text.h"
#include "exec/sass/handlers.h"
#include "program/sass/resources.h"

// clang-format off
#define SPECIAL_LIST(X)                                                                                      \
    X(TID_X, "SR_TID.X") X(TID_Y, "SR_TID.Y") X(TID_Z, "SR_TID.Z") X(LANE, "SR_LANEID")                       \
    X(EQUAL_MASK, "SR_EQMASK") X(LESS_MASK, "SR_LTMASK") X(LESS_EQUAL_MASK, "SR_LEMASK")                      \
    X(GREATER_MASK, "SR_GTMASK") X(GREATER_EQUAL_MASK, "SR_GEMASK") X(PLACE, "SR_VIRTID")                     \
    X(ZERO, "SRZ") X(BLOCK_X, "SR_CTAID.X") X(BLOCK_Y, "SR_CTAID.Y") X(BLOCK_Z, "SR_CTAID.Z")                 \
    X(BLOCK_THREADS, "SR_NTID") X(CLUSTER_RANK, "SR_CgaCtaId") X(SM, "SR_VIRTUALSMID")                        \
    X(CLOCK, "SR_CLOCKLO") X(CLOCK_HIGH, "SR_CLOCKHI") X(SHARED_WINDOW, "SR_SWINHI")                          \
    X(LOCAL_WINDOW, "SR_LWINHI") X(STACK_LIMIT, "SR_LMEMHIOFF") X(SHARED_BYTES, "SR_SMEMSZ")
// clang-format on

// Those before SPECIAL_ZERO differ from lane to lane.
typedef enum {
#define SPECIAL_ENUM(id, name) SPECIAL_##id,
    SPECIAL_LIST(SPECIAL_ENUM) SPECIAL_OTHER
} Special;

uint32_t special_find(const char *name)
{
#define SPECIAL_NAME(id, name) name,
    static const char *const NAMES[] = {SPECIAL_LIST(SPECIAL_NAME)};
    uint32_t special = 0;
    while (special < SPECIAL_OTHER && !text_same(name, NAMES[special]))
        special++;
    return special;
}

static uint32_t coordinate(Dim3 position, unsigned axis)
{
    return axis == 0 ? position.x : axis == 1 ? position.y : position.z;
}

static void read_thread_index(const SassStep *step, unsigned axis, LaneValues *values)
{
    Dim3 shape = step->executor->launch->block;
    Dim3 at = dim3_position(shape, step->warp->place.warp * WARP_LANES);
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        values->lanes[lane] = coordinate(at, axis);
        if (++at.x < shape.x)
            continue;
        at.x = 0;
        at.y = at.y + 1 < shape.y ? at.y + 1 : 0;
        at.z += at.y == 0;
    }
}

static uint32_t sm_of(const SassStep *step)
{
    const SassExecutor *executor = step->executor;
    uint32_t size = (uint32_t)launch_cluster_size(executor->launch);
    return executor->sm / size * size +
           (executor->sm + step->warp->place.slot / executor->sm_warp_slots) % size;
}

static uint32_t lane_value(const SassStep *step, Special special, uint32_t lane)
{
    uint32_t own = 1u << lane, below = own - 1;
    switch (special) {
    case SPECIAL_EQUAL_MASK:
        return own;
    case SPECIAL_LESS_MASK:
        return below;
    case SPECIAL_LESS_EQUAL_MASK:
        return below | own;
    case SPECIAL_GREATER_MASK:
        return ~(below | own);
    case SPECIAL_GREATER_EQUAL_MASK:
        return ~below;
    case SPECIAL_PLACE: // where compiled code looks for %warpid and %smid
        return lane | step->warp->place.slot % step->executor->sm_warp_slots << 8 | sm_of(step) << 20;
    default:
        return lane;
    }
}

static uint64_t warp_value(const SassStep *step, Special special)
{
    const Launch *launch = step->executor->launch;
    switch (special) {
    case SPECIAL_BLOCK_X:
    case SPECIAL_BLOCK_Y:
    case SPECIAL_BLOCK_Z:
        return coordinate(dim3_position(launch->grid, (int64_t)step->warp->place.block),
                          special - SPECIAL_BLOCK_X);
    case SPECIAL_BLOCK_THREADS:
        return (uint64_t)launch->block_threads;
    case SPECIAL_CLUSTER_RANK:
        return step->warp->rank;
    case SPECIAL_SHARED_BYTES:
        return (uint64_t)(launch->smem + launch->dynamic_smem) +
               resources_reserved_shared(step->executor->program->architecture);
    case SPECIAL_SM:
        return sm_of(step);
    case SPECIAL_CLOCK:
        return step->cycle;
    case SPECIAL_CLOCK_HIGH:
        return step->cycle >> 32;
    case SPECIAL_SHARED_WINDOW:
        return ADDRESS_SHARED_WINDOW >> 32;
    case SPECIAL_LOCAL_WINDOW:
        return ADDRESS_LOCAL_WINDOW >> 32;
    default:
        return 0;
    }
}

void special_read(SassStep *step)
{
    Special special = (Special)step->operation->parameter;
    if (special >= SPECIAL_ZERO) {
        step_write_uniform(step, warp_value(step, special), special != SPECIAL_OTHER);
        return;
    }
    LaneValues values;
    if (special <= SPECIAL_TID_Z)
        read_thread_index(step, special - SPECIAL_TID_X, &values);
    for (uint32_t lane = 0; special > SPECIAL_TID_Z && lane < WARP_LANES; lane++)
        values.lanes[lane] = lane_value(step, special, lane);
    values.known = ALL_LANES;
    values.is_uniform = false;
    step_write(step, &values);
}
