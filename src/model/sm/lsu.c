#include "model/sm/lsu.h"

#include "base/alloc.h"
#include "model/sm/constants.h"
#include "model/sm/global.h"
#include "model/sm/l1.h"

LsuLayout lsu_add_pages(const Plan *plan, Pages *pages)
{
    LsuLayout layout = {.state = pages_add(pages, 1, sizeof(LsuState))};
    layout.constants = constants_add_page(plan, pages);
    l1_add_page(plan, pages, &layout);
    return layout;
}

Lsu lsu_attach(const LsuLayout *layout, Chip *chip, InstructionCounts *counts)
{
    return (Lsu){chip->plan, layout, chip->pages, pages_write(chip->pages, layout->state), chip, counts};
}

// Where the machine sets no limit on passes, accesses do not wait for one another, but each pass of one
// still takes a cycle.
static Service take_passes(Lsu *lsu, const LsuRequest *request, bool is_constant, uint32_t passes)
{
    const ArrayTiming *array = &lsu->plan->timing->array;
    LsuStage *stage = is_constant ? &lsu->state->adu : &lsu->state->array;
    uint32_t each = is_constant ? array->constant_cycles : array->pass_cycles,
             cycles = passes * MAX(each, 1U);
    Cycle turn = request->arrival;
    if (each > 0) {
        turn = MAX(turn, stage->free);
        // The pipe is in order, so once L1 has backed up far enough, shared accesses stand in the same line.
        if (!is_constant && lsu->plan->timing->has.lsu_queues)
            turn =
                MAX(turn, lsu->state->tags_free - MIN(lsu->state->tags_free, lsu->plan->timing->lsu.bypass));
        stage->free = MAX(stage->free, request->issued) + cycles;
        if (!is_constant && lsu->state->array_shared_free > request->issued) {
            turn = MAX(turn,
                       MIN(lsu->state->array_shared_free, turn + lsu->plan->timing->async.group_array_lead));
            lsu->state->array_shared_free += cycles;
        }
        stage->busy += cycles;
        lsu->counts[request->instruction].demand[is_constant ? RESOURCE_ADU : RESOURCE_ARRAY] += cycles;
    }
    return (Service){
        .turn = turn, .busy_until = turn + cycles, .sources_read = turn + cycles, .passes = passes};
}

// How much later than the stated latency the last pass's data arrives.
static uint32_t later_passes(const Plan *plan, AccessCost cost)
{
    const ArrayTiming *array = &plan->timing->array;
    if (plan->timing->has.lsu_queues)
        return (MAX(cost.actual, 1U) - 1) * array->return_cycles;
    return (cost.actual - cost.ideal) * MAX(array->pass_cycles, 1U);
}

Service lsu_pass(Lsu *lsu, const LsuRequest *request)
{
    const Plan *plan = lsu->plan;
    const Instruction *instruction = &plan->program->instructions[request->instruction];
    Service service = take_passes(lsu, request, instruction->pipe == PIPE_ADU, 1);
    Cycle there = service.turn;
    if (instruction->space == SPACE_CONSTANT)
        there = constants_read(lsu, CONSTANT_LOAD, instruction->constant_address, there);
    service.done = MAX(there, service.turn) + plan->costs[request->instruction].latency;
    return service;
}

Cycle lsu_carry_barrier(Lsu *lsu, uint32_t instruction, Cycle issued, Cycle arrival)
{
    if (!lsu->plan->timing->has.barriers_in_adu)
        return arrival;
    return take_passes(lsu, &(LsuRequest){.instruction = instruction, .issued = issued, .arrival = arrival},
                       true, 1)
        .turn;
}

void lsu_open_barrier(Lsu *lsu, Cycle cycle)
{
    LsuStage *array = &lsu->state->array;
    uint32_t cycles = lsu->plan->timing->array.barrier_cycles;
    array->free = MAX(array->free, cycle) + cycles;
    array->busy += cycles;
}

Cycle lsu_look_up_target(Lsu *lsu, Cycle cycle)
{
    Cycle turn = MAX(lsu->state->adu.free, cycle);
    lsu->state->adu.free = turn + lsu->plan->timing->control.indirect_lookup;
    return turn;
}

static Service access_shared(Lsu *lsu, const LsuRequest *request, AccessCost *cost)
{
    const Plan *plan = lsu->plan;
    const Access *access = request->access;
    bool is_serial = access->kind == ACCESS_ATOMIC &&
                     !plan->program->instructions[request->instruction].modifiers.merges_lanes;
    *cost = plan->timing->has.double_width_banks ? shape_double_width_banks(access, is_serial)
                                                 : shape_banks(access, plan->timing->array.banks, is_serial);
    // An access whose guard is false in every lane still takes its pass.
    Service service = take_passes(lsu, request, false, MAX(cost->actual, 1U));
    service.done = service.turn + plan->costs[request->instruction].latency + later_passes(plan, *cost);
    if (access->is_remote) {
        service.done += plan->timing->async.remote;
        service.source = SERVED_REMOTE;
    }
    if (cost->actual > cost->ideal)
        service.source = is_serial ? SERVED_ATOMIC_IN_TURN : SERVED_BANKS_IN_CONFLICT;
    return service;
}

static Service access_constant(Lsu *lsu, const LsuRequest *request, AccessCost *cost)
{
    const Access *access = request->access;
    *cost = shape_constant(access);
    uint32_t passes = MAX(cost->actual, 1U);
    Service service = take_passes(lsu, request, true, passes);
    const Instruction *instruction = &lsu->plan->program->instructions[request->instruction];
    Cycle there = service.turn;
    uint32_t lanes = passes > 1 ? access->lanes : access->lanes & -access->lanes;
    for (; lanes; lanes &= lanes - 1) {
        Cycle line =
            constants_read(lsu, CONSTANT_LOAD,
                           constants_address(instruction, access->addresses[__builtin_ctz(lanes)]), there);
        there = MAX(there, line);
    }
    // The cache serves nothing else during a miss.
    if (there > service.turn)
        lsu->state->adu.free = MAX(lsu->state->adu.free, there);
    Cycle later = (service.busy_until - service.turn) / passes * (passes - 1);
    service.done = there + lsu->plan->costs[request->instruction].latency + later;
    service.source = passes > 1 ? SERVED_CONSTANT_IN_TURN : SERVED_NOWHERE;
    return service;
}

static uint32_t conflicts_of(AccessCost cost)
{
    return cost.actual - MIN(cost.ideal, cost.actual);
}

// L1 has the banks of shared memory, and looks up only a few lines in a pass.
static uint32_t l1_passes(const Plan *plan, const LsuRequest *request, const LineSet *lines)
{
    const Access *access = request->access;
    const ArrayTiming *array = &plan->timing->array;
    if (!plan->timing->has.unified_l1 || access->space == ACCESS_LOCAL)
        return MAX(lines->count, 1U);
    if (lines->count <= 1 && access->width <= 4 && access->kind != ACCESS_ATOMIC &&
        access->kind != ACCESS_COPY)
        return 1;
    uint32_t lookups = MAX((lines->count + array->tags - 1) / array->tags, 1U);
    if (access->kind == ACCESS_COPY)
        return lookups +
               (request->target ? conflicts_of(shape_banks(request->target, array->banks, false)) : 0);
    // Unlike shared memory, L1 hands each lane its own bytes, even where they are the same.
    uint32_t rows = (uint32_t)__builtin_popcount(access->lanes) * access->width / LINE_BYTES;
    uint32_t passes = shape_banks(access, array->banks, access->kind == ACCESS_ATOMIC).actual;
    return MAX(passes, MAX(lookups, rows));
}

static Service access_global(Lsu *lsu, const LsuRequest *request, AccessCost *cost)
{
    const Plan *plan = lsu->plan;
    LineSet lines;
    *cost = shape_lines(request->access, plan->timing->array.coalescing, request->row, &lines);
    LsuRequest looked_up = *request;
    looked_up.arrival = MAX(request->arrival, lsu->state->tags_free);
    bool is_texture = plan->costs[request->instruction].pipe == PIPE_TEX;
    if (is_texture) {
        looked_up.arrival = MAX(looked_up.arrival, lsu->state->texture.free);
        lsu->state->texture.free =
            MAX(lsu->state->texture.free, request->issued) + plan->timing->async.texture_interval;
        lsu->state->texture.busy += plan->timing->async.texture_interval;
    }
    Service service = take_passes(lsu, &looked_up, false, l1_passes(plan, request, &lines));
    service.done = service.turn + later_passes(plan, (AccessCost){service.passes, 1});
    if (lines.count == 0)
        service.done += plan->costs[request->instruction].latency;
    else
        global_access(lsu, request, &lines, cost->actual, &service);
    service.done += is_texture ? plan->timing->async.texture_latency : 0;
    return service;
}

Service lsu_access(Lsu *lsu, const LsuRequest *request, AccessCost *cost)
{
    if (request->access->space == ACCESS_SHARED)
        return access_shared(lsu, request, cost);
    if (request->access->space == ACCESS_CONSTANT)
        return access_constant(lsu, request, cost);
    return access_global(lsu, request, cost);
}

void lsu_catch_up(Lsu *lsu, Cycle cycles)
{
    LsuState *state = lsu->state;
    Channel *channels[] = {&state->port.in, &state->port.out, &lsu->chip->state->l2,
                           &lsu->chip->state->l2_entry, &lsu->chip->state->dram};
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        channels[i]->free -= MIN(channels[i]->free, cycles * TICKS);
    state->tags_free -= MIN(state->tags_free, cycles);
    state->array.free -= MIN(state->array.free, cycles);
    state->texture.free -= MIN(state->texture.free, cycles);
}

void lsu_fall_back(Lsu *lsu, Cycle now, Cycle cycles)
{
    LsuState *state = lsu->state;
    LsuStage *busiest = state->texture.busy > state->array.busy ? &state->texture : &state->array;
    if (10 * busiest->busy > 7 * now)
        busiest->free = MAX(busiest->free, now) + cycles;
}
