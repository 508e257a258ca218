#include "model/sm/lsu.h"

#include "base/alloc.h"
#include "model/sm/constants.h"
#include "model/sm/global.h"

MemoryLayout memory_add_pages(const Plan *plan, Pages *pages)
{
    MemoryLayout layout = {0};
    layout.servers = pages_add(pages, 1, sizeof(Servers));
    layout.constants = constants_add_page(pages);
    global_add_pages(plan, pages, &layout);
    return layout;
}

void memory_attach(Memory *memory, const Plan *plan, const MemoryLayout *layout, Pages *pages)
{
    *memory = (Memory){plan, layout, pages, pages_write(pages, layout->servers)};
}

static uint32_t latency_of(const Memory *memory, const MemoryRequest *request, uint32_t usual)
{
    uint32_t own = memory->plan->program->instructions[request->instruction].latency_cycles;
    return own > 0 ? own : usual;
}

// Where the machine gives no time for a pass, they follow one another as instructions do.
static uint32_t or_interval(const Plan *plan, uint32_t cycles)
{
    return cycles > 0 ? cycles : MAX(plan->machine.interval.lsu, 1U);
}

static Completion take_passes(Memory *memory, const MemoryRequest *request, bool is_constant, uint32_t passes)
{
    const Plan *plan = memory->plan;
    const ArrayTiming *array = &plan->timing->array;
    Cycle *free = is_constant ? &memory->servers->constant_free : &memory->servers->pipe_free;
    uint32_t cycles = passes * or_interval(plan, is_constant ? array->constant_cycles : array->pass_cycles);
    Cycle turn = request->arrival;
    if (plan->machine.interval.lsu > 0) {
        turn = MAX(turn, *free);
        *free = MAX(*free, request->issued) + cycles;
        memory->servers->busy[is_constant ? BUSY_CONSTANT : BUSY_ARRAY] += (uint64_t)cycles * TICKS;
    }
    return (Completion){
        .turn = turn, .busy_until = turn + cycles, .sources_read = turn + cycles, .passes = passes};
}

// How much later than the stated latency the last pass's data arrives.
static uint32_t later_passes(const Plan *plan, AccessCost cost)
{
    const ArrayTiming *array = &plan->timing->array;
    if (array->return_cycles > 0)
        return (MAX(cost.actual, 1U) - 1) * array->return_cycles;
    return (cost.actual - cost.ideal) * or_interval(plan, array->pass_cycles);
}

Completion memory_pass(Memory *memory, const MemoryRequest *request)
{
    const Plan *plan = memory->plan;
    const Instruction *instruction = &plan->program->instructions[request->instruction];
    Completion completion = take_passes(memory, request, instruction->pipe == PIPE_ADU, 1);
    Cycle there = completion.turn;
    if (instruction->space == SPACE_CONSTANT)
        there = constants_read(memory, CONSTANT_LOAD, instruction->constant_address, there);
    completion.done = MAX(there, completion.turn) + plan->costs[request->instruction].latency;
    return completion;
}

Cycle memory_carry_barrier(Memory *memory, Cycle issued, Cycle arrival)
{
    if (memory->plan->timing->queue.mio == 0)
        return arrival;
    return take_passes(memory, &(MemoryRequest){.issued = issued, .arrival = arrival}, true, 1).turn;
}

void memory_open_barrier(Memory *memory, Cycle cycle)
{
    Servers *servers = memory->servers;
    uint32_t cycles = memory->plan->timing->array.barrier_cycles;
    servers->pipe_free = MAX(servers->pipe_free, cycle) + cycles;
    servers->busy[BUSY_ARRAY] += (uint64_t)cycles * TICKS;
}

Cycle memory_look_up_target(Memory *memory, Cycle cycle)
{
    Cycle turn = MAX(memory->servers->constant_free, cycle);
    memory->servers->constant_free = turn + 2ULL * memory->plan->timing->array.constant_cycles;
    return turn;
}

static Completion access_shared(Memory *memory, const MemoryRequest *request, AccessCost *cost)
{
    const Plan *plan = memory->plan;
    const Access *access = request->access;
    bool is_serial = access->kind == ACCESS_ATOMIC && !plan->costs[request->instruction].merges_lanes;
    *cost = shape_banks(access, plan->timing->array.banks, is_serial);
    // Machine code whose guard is false in every lane still takes its pass.
    Completion completion =
        take_passes(memory, request, false, MAX(cost->actual, plan->is_compiled ? 1U : 0U));
    completion.done = completion.turn + latency_of(memory, request, plan->machine.latency.shared) +
                      later_passes(plan, *cost);
    if (cost->actual > cost->ideal)
        completion.source = is_serial ? SERVED_ATOMIC_IN_TURN : SERVED_BANKS_IN_CONFLICT;
    return completion;
}

static Completion access_constant(Memory *memory, const MemoryRequest *request, AccessCost *cost)
{
    const Access *access = request->access;
    *cost = shape_constant(access);
    uint32_t passes = MAX(cost->actual, 1U);
    Completion completion = take_passes(memory, request, true, passes);
    const Instruction *instruction = &memory->plan->program->instructions[request->instruction];
    Cycle there = completion.turn;
    uint32_t lanes = passes > 1 ? access->lanes : access->lanes & -access->lanes;
    for (; lanes; lanes &= lanes - 1) {
        Cycle line =
            constants_read(memory, CONSTANT_LOAD,
                           constants_address(instruction, access->addresses[__builtin_ctz(lanes)]), there);
        there = MAX(there, line);
    }
    // The cache serves nothing else during a miss.
    if (there > completion.turn)
        memory->servers->constant_free = MAX(memory->servers->constant_free, there);
    Cycle later = (completion.busy_until - completion.turn) / passes * (passes - 1);
    completion.done = there + latency_of(memory, request, memory->plan->machine.latency.constant) + later;
    completion.source = passes > 1 ? SERVED_CONSTANT_IN_TURN : SERVED_NOWHERE;
    return completion;
}

// L1 has the banks of shared memory, and looks up only a few lines in a pass.
static uint32_t l1_passes(const Plan *plan, const Access *access, const LineSet *lines)
{
    const ArrayTiming *array = &plan->timing->array;
    if (array->tags <= 1 || access->space == ACCESS_LOCAL)
        return MAX(lines->count, 1U);
    if (lines->count <= 1 && access->width <= 4 && access->kind != ACCESS_ATOMIC)
        return 1;
    uint32_t lookups = MAX((lines->count + array->tags - 1) / array->tags, 1U);
    if (access->kind == ACCESS_COPY)
        return lookups;
    // Unlike shared memory, L1 hands each lane its own bytes, even where they are the same.
    uint32_t rows = (uint32_t)__builtin_popcount(access->lanes) * access->width / LINE_BYTES;
    uint32_t passes = shape_banks(access, array->banks, access->kind == ACCESS_ATOMIC).actual;
    return MAX(passes, MAX(lookups, rows));
}

static Completion access_global(Memory *memory, const MemoryRequest *request, AccessCost *cost)
{
    const Plan *plan = memory->plan;
    LineSet lines;
    *cost = shape_lines(request->access, plan->timing->array.coalescing, request->row, &lines);
    MemoryRequest looked_up = *request;
    looked_up.arrival = MAX(request->arrival, memory->servers->tags_free);
    Completion completion = take_passes(memory, &looked_up, false, l1_passes(plan, request->access, &lines));
    completion.done = completion.turn + later_passes(plan, (AccessCost){completion.passes, 1});
    if (lines.count == 0)
        completion.done += plan->machine.latency.shared;
    else
        global_access(memory, request, &lines, cost->actual, &completion);
    return completion;
}

Completion memory_access(Memory *memory, const MemoryRequest *request, AccessCost *cost)
{
    if (request->access->space == ACCESS_SHARED)
        return access_shared(memory, request, cost);
    if (request->access->space == ACCESS_CONSTANT)
        return access_constant(memory, request, cost);
    return access_global(memory, request, cost);
}
