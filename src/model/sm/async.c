// Work that goes on after its issue without holding a register: bulk copies, and wgmma.
#include "exec/bulk_rows.h"
#include "model/chip/traffic.h"
#include "model/sm/sm.h"

enum { LINES_A_BATCH = 16 };
#define ADDRESS_UNKNOWN_BULK (UINT64_C(1) << 59)

typedef struct {
    uint32_t sectors; // 0 past the copy's end
    Cycle wait, latency;
} Batch;

static Batch carry(Sm *sm, const Warp *warp, const BulkCopy *copy, BulkCursor *cursor)
{
    Access access = {
        .space = ACCESS_GLOBAL, .kind = copy->kind, .width = LINE_BYTES * LINES_A_BATCH, .lanes = 1};
    Traffic traffic = {.access = &access,
                       .instruction = warp->last,
                       .issued = sm->state->now,
                       .tensor = copy->tensor,
                       .is_multicast = copy->ranks & (copy->ranks - 1),
                       .is_first_wave = sm->state->blocks_started <= sm->plan->first_wave};
    bool has_caches = sm->plan->timing->has.data_caches;
    uint64_t line;
    unsigned sectors;
    uint32_t moved = 0;
    for (unsigned count = 0; count < LINES_A_BATCH && bulk_next_line(copy, cursor, &line, &sectors);
         count++) {
        moved += sector_count(sectors);
        if (has_caches && copy->kind != ACCESS_STORE)
            traffic_read(sm->chip, line, sectors, &traffic);
        if (has_caches && (copy->kind == ACCESS_STORE || copy->kind == ACCESS_ATOMIC))
            traffic_write(sm->chip, line, sectors, &traffic);
    }
    if (!moved)
        return (Batch){0};
    if (!has_caches)
        traffic_add_uncached(sm->chip, moved, &traffic);
    Cycle wait = traffic_carry(sm->chip, &sm->lsu.state->port, &traffic, sm->state->now).wait;
    return (Batch){moved, wait, traffic.latency};
}

void bulk_start(Sm *sm, Warp *warp, const BulkCopy *given, const Service *service)
{
    SmState *state = sm->state;
    const Timing *timing = sm->plan->timing;
    const Cost *cost = &sm->costs[warp->last];
    if (sm->census && !census_see(sm->census, warp->last, given))
        sm_stop(sm, SM_FINISHED);
    BulkCopy copy = *given;
    if (copy.kind == ACCESS_COPY && !copy.stays && !copy.ranks)
        return;
    if (!copy.bytes && copy.kind == ACCESS_COPY) {
        copy = bulk_straight(ACCESS_COPY, ADDRESS_UNKNOWN_BULK + state->bulk_assumed_bytes,
                             mbarrier_bytes_due(sm, warp, given->mbarrier));
        copy.mbarrier = given->mbarrier;
        copy.ranks = given->ranks;
        copy.stays = given->stays;
        state->bulk_assumed_bytes += copy.bytes;
    }
    Cycle start = MAX(service->turn, state->bulk_free), done = start + timing->async.remote;
    uint64_t bytes = 0;
    BulkCursor cursor = {0};
    // A copy ends when its share of the bandwidth has carried it, or a latency after its first lines had
    // their turn and all were asked for. The two overlap, since the SMs of a real GPU do not start their
    // copies together.
    Cycle first_turn = CYCLE_NONE, last_turn = 0, latency = 0;
    for (Batch batch; (batch = carry(sm, warp, &copy, &cursor)).sectors > 0;) {
        bytes += (uint64_t)batch.sectors * SECTOR_BYTES;
        first_turn = MIN(first_turn, state->now + batch.wait);
        latency = MAX(latency, batch.latency);
        last_turn = MAX(last_turn, state->now + batch.wait);
    }
    Cycle asking = timing->async.bulk_rate ? bytes / timing->async.bulk_rate : 0;
    state->bulk_free = start + MAX(asking, timing->async.bulk_interval);
    done = MAX(MAX(done, last_turn),
               bytes ? MAX(first_turn + asking, state->bulk_free) + latency : state->bulk_free);
    done = cost->has_own_latency ? state->now + cost->latency : done;
    sm->counts[warp->last].latency += done - state->now;
    if (copy.kind == ACCESS_COPY) {
        for (uint32_t ranks = copy.stays ? 1U << sm->blocks[warp->block_slot].rank : copy.ranks; ranks;
             ranks &= ranks - 1) {
            Sm *target = cluster_sm_of(sm, warp, (uint32_t)__builtin_ctz(ranks));
            target->lsu.state->array.busy += (uint64_t)copy.bytes / LINE_BYTES * timing->array.pass_cycles;
            mbarrier_deliver(sm, warp, &copy, target, done);
        }
        if (sm->gauges)
            gauges_add_load(sm->gauges, state->now, done);
    } else if (copy.kind != ACCESS_LOAD) {
        // Its source is free once the last line has left.
        warp->bulk_stores_done = MAX(warp->bulk_stores_done, MAX(last_turn, state->bulk_free));
        warp->drained = MAX(warp->drained, warp->bulk_stores_done);
    }
}

// Each scheduler's tensor core takes its warps' wgmmas in order, and each reads its share of shared memory.
void group_mma_start(Sm *sm, Warp *warp, const Cost *cost, Service *service)
{
    Scheduler *scheduler = &sm->schedulers[warp->scheduler];
    LsuState *lsu = sm->lsu.state;
    Cycle now = sm->state->now, start = MAX(now, scheduler->units[UNIT_TENSOR].free);
    lsu->array_shared_free = MAX(lsu->array_shared_free, MAX(lsu->array.free, now)) + cost->array_cycles;
    lsu->array.busy += cost->array_cycles;
    sm->counts[warp->last].demand[RESOURCE_ARRAY] += cost->array_cycles;
    Cycle end = MAX(start + cost->interval, lsu->array_shared_free);
    scheduler->units[UNIT_TENSOR] = (UnitUse){end, now, warp->last, warp->row};
    scheduler->group_mma_end = end;
    scheduler->busy[UNIT_TENSOR] += cost->interval;
    scheduler->units[UNIT_GROUP_MMA].free =
        queue_push(&scheduler->group_mma, sm->plan->timing->async.group_queue, end);
    service->done = end + cost->latency;
    service->sources_read = end;
}
