#include "model/suppositions.h"

#include "base/alloc.h"
#include "exec/access_shape.h"

#include <stdlib.h>

// Mended global accesses go to copies of their arrays, which lie clear of all other addresses.
enum { ARRAY_BITS = 32, COPY_BITS = 34 };
#define ADDRESS_TRANSPOSED (UINT64_C(1) << 57)
#define ADDRESS_PACKED (UINT64_C(1) << 58)

typedef struct {
    Executor executor;
    Executor *inner;
    const Plan *plan;
    PageId next;
} Supposer;

static unsigned lowest_lane(uint32_t lanes)
{
    return (unsigned)__builtin_ctz(lanes);
}

// From `first` on, in the order of the lanes. With `merges`, lanes on one address stay on one.
static void pack(Access *access, uint64_t first, bool merges)
{
    Access before = *access;
    for (uint32_t rest = access->lanes; rest; first += access->width) {
        uint32_t lane = lowest_lane(rest), alike = merges ? rest : 1U << lane;
        for (; alike; alike &= alike - 1) {
            if (before.addresses[lowest_lane(alike)] == before.addresses[lane]) {
                access->addresses[lowest_lane(alike)] = first;
                rest &= ~(1U << lowest_lane(alike));
            }
        }
    }
}

// Between the first two lanes that are further apart than neighbours; 0 if there are none.
static uint64_t lane_stride(const Access *access)
{
    uint64_t previous = access->addresses[lowest_lane(access->lanes)];
    for (uint32_t rest = access->lanes; rest; rest &= rest - 1) {
        uint64_t address = access->addresses[lowest_lane(rest)],
                 apart = MAX(address, previous) - MIN(address, previous);
        if (apart > access->width)
            return apart;
        previous = address;
    }
    return 0;
}

// Each array as if its rows of `stride` bytes were columns, so that data that was read twice still is.
static void transpose(Access *access, uint64_t stride)
{
    uint64_t pitch = (((UINT64_C(1) << ARRAY_BITS) / stride * access->width) / LINE_BYTES + 1) * LINE_BYTES;
    for (uint32_t rest = access->lanes; rest; rest &= rest - 1) {
        uint64_t *address = &access->addresses[lowest_lane(rest)], offset = (uint32_t)*address;
        *address = ADDRESS_TRANSPOSED + (*address >> ARRAY_BITS << COPY_BITS) +
                   offset % stride / access->width * pitch + offset / stride * access->width;
    }
}

static bool wastes_sectors(const Access *access, Coalescing rule, uint32_t slack)
{
    LineSet lines;
    AccessCost cost = shape_lines(access, rule, 0, &lines);
    return cost.actual > cost.ideal + slack;
}

static void coalesce(Access *access, Coalescing rule)
{
    if (!wastes_sectors(access, rule, 0))
        return;
    uint64_t first = access->addresses[lowest_lane(access->lanes)], stride = lane_stride(access);
    uint64_t run = (uint64_t)WARP_LANES * access->width;
    if (access->space == ACCESS_LOCAL) {
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            access->addresses[lane] = first;
    } else if (stride == 0) {
        pack(access, first / run * run, rule == COALESCE_SECTORS);
    } else {
        Access before = *access;
        transpose(access, MIN(stride, UINT32_MAX));
        if (!wastes_sectors(access, rule, rule == COALESCE_SECTORS))
            return;
        *access = before;
        pack(access, ADDRESS_PACKED + first * WARP_LANES, rule == COALESCE_SECTORS);
    }
}

static bool has_conflicts(const Access *access, uint32_t banks)
{
    AccessCost cost = shape_banks(access, banks, access->kind == ACCESS_ATOMIC);
    return cost.actual > cost.ideal;
}

static void part_lanes(Access *access, uint32_t banks)
{
    uint64_t first = access->addresses[lowest_lane(access->lanes)];
    if (access->space == ACCESS_CONSTANT) {
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            access->addresses[lane] = first;
    } else if (access->space == ACCESS_SHARED) {
        if (has_conflicts(access, banks))
            pack(access, 0, access->kind != ACCESS_ATOMIC);
        if (has_conflicts(access, banks))
            for (unsigned lane = 0; lane < WARP_LANES; lane++)
                access->addresses[lane] = (uint64_t)lane * access->width;
    } else if (access->kind == ACCESS_ATOMIC && shape_collisions(access) > 1) {
        pack(access, ADDRESS_PACKED + first * WARP_LANES, false);
    }
}

static void mend_access(const Plan *plan, const Cost *cost, Access *access)
{
    if (!access->lanes)
        return;
    if (cost_supposes(cost, SUPPOSE_COALESCED) &&
        (access->space == ACCESS_GLOBAL || access->space == ACCESS_LOCAL))
        coalesce(access, plan->timing->array.coalescing);
    if (cost_supposes(cost, SUPPOSE_CONFLICT_FREE))
        part_lanes(access, plan->timing->array.banks);
}

static void mend(const Plan *plan, const Cost *cost, Effect *effect)
{
    if (cost_supposes(cost, SUPPOSE_INSTANT))
        effect->kind = EFFECT_NONE;
    if (effect->kind != EFFECT_ACCESS)
        return;
    mend_access(plan, cost, &effect->access);
    mend_access(plan, cost, &effect->upper);
}

// An executor does not say which instruction it has run, so each slot's next is kept here.
static uint32_t *next_of(const Supposer *supposer, Pages *pages, uint32_t slot)
{
    return (uint32_t *)pages_write(pages, supposer->next) + slot;
}

static uint32_t start(const Executor *base, Pages *pages, const WarpPlace *place)
{
    const Supposer *supposer = (const Supposer *)base;
    uint32_t first = supposer->inner->start(supposer->inner, pages, place);
    return *next_of(supposer, pages, place->slot) = first;
}

static bool execute(const Executor *base, Pages *pages, uint32_t slot, uint64_t cycle, Effect *effect,
                    Error *error)
{
    const Supposer *supposer = (const Supposer *)base;
    if (!supposer->inner->execute(supposer->inner, pages, slot, cycle, effect, error))
        return false;
    uint32_t *next = next_of(supposer, pages, slot);
    const Cost *cost = &supposer->plan->costs[*next];
    *next = effect->next;
    if (cost->supposed)
        mend(supposer->plan, cost, effect);
    return true;
}

static void describe(const Executor *base, const Pages *pages, uint32_t slot, WarpDetail *detail)
{
    const Executor *inner = ((const Supposer *)base)->inner;
    if (inner->describe)
        inner->describe(inner, pages, slot, detail);
}

static void print(const Executor *base, Pages *pages, uint32_t slot, uint32_t lane, Buffer *out)
{
    const Executor *inner = ((const Supposer *)base)->inner;
    inner->print(inner, pages, slot, lane, out);
}

static void deny(const Executor *base, Pages *pages, uint32_t slot, uint32_t instruction)
{
    const Executor *inner = ((const Supposer *)base)->inner;
    inner->deny(inner, pages, slot, instruction);
}

static void release(Executor *base)
{
    Supposer *supposer = (Supposer *)base;
    supposer->inner->free(supposer->inner);
    free(supposer);
}

Executor *suppositions_wrap(const Plan *plan, Pages *pages)
{
    for (size_t index = 0; index < plan->program->instruction_count; index++) {
        if (plan->costs[index].supposed) {
            Supposer supposer = {
                {start, execute, describe, print, release, NULL, plan->executor->deny ? deny : NULL},
                plan->executor,
                plan,
                pages_add(pages, 1, (size_t)plan->cluster_sms * plan->rows * sizeof(uint32_t))};
            return alloc_copy(&supposer, sizeof supposer);
        }
    }
    return plan->executor;
}
