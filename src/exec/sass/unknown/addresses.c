// Where an access goes whose guard or address is unknown.
#include "exec/sass/contents.h"
#include "exec/sass/unknown/unknown.h"

enum { ASSUMED_REGION_BITS = 32, ASSUMED_REGIONS = 251 };

uint32_t unknown_accessing_lanes(SassStep *step, uint32_t lanes)
{
    Predicate guard = condition_read(step->warp, step->operation->guard);
    effect_assume(step->effect, STAKE_SLIGHT,
                  "Whether lanes access memory depends on unknown data; they do, unless "
                  "ordinary values would stop them.");
    return lanes & ~(step->doubtful & guard.guessed & ~guard.value);
}

// Lanes that a mask or a hash of their indices would crowd together or scatter follow on from the first.
static void line_up(uint64_t *addresses, uint32_t lanes, uint32_t width)
{
    uint32_t first = first_lane(lanes), previous = first;
    bool rises = true;
    FOR_EACH_LANE(lane, lanes & (lanes - 1)) {
        rises &= addresses[lane] > addresses[previous] &&
                 !((addresses[lane] ^ addresses[first]) >> BUFFER_ADDRESS_BITS);
        previous = lane;
    }
    FOR_EACH_LANE(lane, rises ? 0 : lanes)
        addresses[lane] = addresses[first] + (uint64_t)(lane - first) * width;
}

// Where the stand-ins lead, if that is into a buffer. Ordinary reals are all alike, so they tell no place.
static bool place_by_stand_ins(SassStep *step, const Address *address, Access *access)
{
    Basis basis;
    const SassWarp *shadow = stand_in_for_address(step, address, access->assumed, &basis);
    if (!shadow || (basis != BASIS_INDEX && basis != BASIS_CHOICE))
        return false;
    uint64_t likely[WARP_LANES];
    uint32_t known;
    access_read_addresses(shadow, address, likely, &known);
    uint64_t buffer = (likely[first_lane(access->assumed)] - ADDRESS_BUFFERS) >> BUFFER_ADDRESS_BITS;
    if (buffer >= step->executor->code->buffer_count)
        return false;
    if (basis == BASIS_INDEX)
        line_up(likely, access->assumed, access->width);
    FOR_EACH_LANE(lane, access->assumed)
        access->addresses[lane] = likely[lane] & ~(uint64_t)(access->width - 1);
    effect_assume(step->effect, STAKE_FAR_ACCESS,
                  basis == BASIS_INDEX
                      ? "An address depends on unknown indices; they are taken to be 0, 1, 2 and so on, "
                        "so that a plain gather is coalesced."
                      : "Unknown data chooses between addresses; all lanes are taken to choose alike.");
    return true;
}

// The best case for each space. In global memory, each instruction and warp has its own stretch.
static void assume_addresses(SassStep *step, Access *access)
{
    const WarpPlace *place = &step->warp->place;
    uint64_t start = 0,
             stride = access->space == ACCESS_GLOBAL || access->space == ACCESS_SHARED ? access->width : 0;
    if (access->space == ACCESS_GLOBAL) {
        uint64_t warp = place->block * (uint64_t)step->executor->launch->block_warps + place->warp;
        start = ADDRESS_ASSUMED + ((uint64_t)(step->index % ASSUMED_REGIONS) << ASSUMED_REGION_BITS) +
                (uint32_t)(warp * WARP_LANES * stride);
    }
    FOR_EACH_LANE(lane, access->assumed)
        access->addresses[lane] = start + lane * stride;
    effect_assume(
        step->effect, access->space == ACCESS_GLOBAL ? STAKE_FAR_ACCESS : STAKE_NEAR_ACCESS,
        access->space == ACCESS_GLOBAL
            ? "An address depends on unknown data; the access is taken to be coalesced."
        : access->space == ACCESS_SHARED
            ? "A shared address depends on unknown data; the access is taken to have no bank conflict."
            : "A local or constant address depends on unknown data; the lanes are taken to agree on it.");
}

void unknown_place_access(SassStep *step, const Address *address, Access *access)
{
    bool may_gather = access->space == ACCESS_GLOBAL && step->operation->instruction->space != SPACE_TEXTURE;
    if (!(may_gather && place_by_stand_ins(step, address, access)))
        assume_addresses(step, access);
}
