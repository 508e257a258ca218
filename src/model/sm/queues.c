// The queues in front of the load/store unit.
#include "model/sm/sm.h"

#include "base/alloc.h"

Cycle queue_push(Queue *queue, uint32_t depth, Cycle leaves)
{
    queue->leaves[queue->oldest] = leaves;
    queue->oldest = queue->oldest + 1 < depth ? queue->oldest + 1 : 0;
    return queue->leaves[queue->oldest];
}

static bool follows_store(const Sm *sm, const Warp *warp, const AccessRecord *before, const Access *access)
{
    return access->kind == ACCESS_STORE && before->access.lanes && before->access.kind == ACCESS_STORE &&
           before->access.space == access->space && warp->last > before->instruction &&
           warp->last - before->instruction <= sm->plan->timing->lsu.merging_distance;
}

static void count_access(Sm *sm, InstructionCounts *own, const Access *access, AccessCost cost)
{
    RunCounts *counts = &sm->state->access_counts;
    own->local_requests += access->space == ACCESS_LOCAL;
    if (access->space == ACCESS_GLOBAL) {
        own->global_requests++;
        own->sectors += cost.actual;
        own->least_sectors += cost.ideal;
    }
    if (access->space == ACCESS_SHARED) {
        // With 16 banks each half of a warp makes a request of its own.
        bool has_two_halves =
            sm->plan->timing->array.banks < WARP_LANES && access->lanes >> 16 && access->lanes << 16;
        counts->shared_requests += has_two_halves ? 2 : 1;
        counts->shared_passes += cost.actual;
        counts->least_shared_passes += cost.ideal;
        own->shared_requests += has_two_halves ? 2 : 1;
        own->passes += cost.actual;
        own->least_passes += cost.ideal;
    } else if (access->space == ACCESS_GLOBAL && access->kind == ACCESS_LOAD) {
        counts->load_requests++;
        counts->load_sectors += cost.actual;
        counts->least_load_sectors += cost.ideal;
    } else if (access->space == ACCESS_GLOBAL && access->kind == ACCESS_STORE) {
        counts->store_requests++;
        counts->store_sectors += cost.actual;
        counts->least_store_sectors += cost.ideal;
    }
}

static Service access_memory(Sm *sm, uint32_t row, const Access *access, Cycle arrival)
{
    Warp *warp = &sm->warps[row];
    AccessRecord *record = &sm->accesses[row];
    LsuRequest request = {
        .access = access,
        .target = access->kind == ACCESS_COPY && access->lanes && sm->effect.target.lanes ? &sm->effect.target
                                                                                          : NULL,
        .instruction = warp->last,
        .row = row,
        .issued = sm->state->now,
        .arrival = arrival,
        .is_first_wave = sm->state->blocks_started <= sm->plan->first_wave,
        .store_before = follows_store(sm, warp, record, access) ? &record->access : NULL,
    };
    AccessCost cost;
    Service service = lsu_access(&sm->lsu, &request, &cost);
    if (access->lanes == 0)
        return service;
    record->cost = cost;
    record->access = *access;
    record->instruction = warp->last;
    record->issued = sm->state->now;

    count_access(sm, &sm->counts[warp->last], access, cost);
    bool is_far = access->space == ACCESS_GLOBAL || access->space == ACCESS_LOCAL;
    if (sm->gauges && (access->kind == ACCESS_COPY || (is_far && access->kind == ACCESS_LOAD)))
        gauges_add_load(sm->gauges, sm->state->now, service.done);
    if (access->kind == ACCESS_COPY)
        warp->copies_done = MAX(warp->copies_done, service.done);
    if (access->kind == ACCESS_STORE || access->kind == ACCESS_ATOMIC) {
        warp->stores_done = MAX(warp->stores_done, service.done);
        warp->drained = MAX(warp->drained, service.busy_until + sm->plan->timing->block.store_drain);
    }
    return service;
}

static Service execute_queued(Sm *sm, uint32_t row, const Cost *cost, const Effect *effect, Cycle arrival)
{
    Warp *warp = &sm->warps[row];
    if (effect->kind == EFFECT_ACCESS && effect->upper.lanes) {
        Service lower = access_memory(sm, row, &effect->access, arrival);
        Service upper = access_memory(sm, row, &effect->upper, arrival);
        upper.done = MAX(upper.done, lower.done);
        return upper;
    }
    if (effect->kind == EFFECT_ACCESS)
        return access_memory(sm, row, &effect->access, arrival);
    if (cost->class == CLASS_SPECIAL || cost->class == CLASS_LOAD || effect->kind == EFFECT_MBARRIER)
        return lsu_pass(&sm->lsu, &(LsuRequest){.instruction = warp->last,
                                                .row = row,
                                                .issued = sm->state->now,
                                                .arrival = arrival});
    Cycle turn = arrival;
    if (cost->class == CLASS_BARRIER) {
        turn = lsu_carry_barrier(&sm->lsu, warp->last, sm->state->now, arrival);
        turn = barrier_take_turn(sm, MAX(turn, warp->queued_until));
    }
    return (Service){.turn = turn, .done = turn + cost->latency, .sources_read = turn + 1};
}

// The result comes back by a path that two schedulers share, and through the register file's write ports.
static void return_result(Sm *sm, Scheduler *scheduler, Scheduler *pair, const Cost *cost, Service *service)
{
    const Timing *timing = sm->plan->timing;
    service->done += scheduler_port_delay(sm, scheduler, timing->port.result * cost->write_count);
    if (service->passes == 0 || cost->class != CLASS_LOAD || cost->pipe != PIPE_LSU)
        return;
    pair->return_free =
        MAX(sm->state->now, pair->return_free) + service->passes * timing->array.return_cycles;
    if (cost->unit == UNIT_MIO && cost->write_count > 1)
        pair->return_free += scheduler_port_delay(sm, scheduler, timing->port.wide);
}

// An instruction passes its scheduler's queue and, on the way to L1 or shared memory, one that it shares.
Service queue_take(Sm *sm, uint32_t row, const Cost *cost, const Effect *effect)
{
    Warp *warp = &sm->warps[row];
    Scheduler *scheduler = &sm->schedulers[warp->scheduler], *pair = &sm->schedulers[warp->scheduler / 2 * 2];
    const Timing *timing = sm->plan->timing;
    bool is_lg = cost->unit == UNIT_LG;
    Queue *own = is_lg ? &scheduler->lg : &scheduler->mio, *shared = is_lg ? &sm->state->lg : &pair->pair_mio;
    Cycle at_head = MAX(sm->state->now, own->head_free);
    own->head_free =
        at_head + cost->interval + (is_lg ? scheduler_port_delay(sm, scheduler, timing->port.address) : 0);
    Service service = execute_queued(sm, row, cost, effect, MAX(at_head, pair->return_free));
    if (service.source == SERVED_NOWHERE && service.turn - sm->state->now > cost->latency)
        service.source = SERVED_QUEUE;
    return_result(sm, scheduler, pair, cost, &service);
    InstructionCounts *counts = &sm->counts[warp->last];
    counts->latency += service.done - sm->state->now;
    counts->queued += service.turn - sm->state->now + service.queued;
    if (cost->unit == UNIT_NONE)
        return service;
    if (!timing->has.lsu_queues) {
        scheduler->units[UNIT_MIO].free = MAX(own->head_free, service.busy_until);
        return service;
    }
    Cycle leaves = service.turn;
    if (cost->class == CLASS_BARRIER || cost->pipe == PIPE_ADU) {
        own->head_free = MAX(own->head_free, leaves); // it waits for its unit at the head of the queue
    } else if (effect->kind == EFFECT_ACCESS || service.passes > 0) {
        leaves = MAX(at_head, shared->leaves[shared->oldest]);
        queue_push(shared, is_lg ? timing->lsu.shared_lg : timing->lsu.pair_mio, service.turn);
        warp->queued_until = is_lg ? warp->queued_until : leaves;
    }
    scheduler->units[cost->unit].free = queue_push(own, is_lg ? timing->lsu.lg : timing->lsu.mio, leaves + 1);
    if (!is_lg && scheduler->units[UNIT_MIO].free > sm->state->now + 1)
        warp_give_way(sm, warp);
    service.sources_read = leaves + cost->interval + timing->lsu.source_read;
    return service;
}
